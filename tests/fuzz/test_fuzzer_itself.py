"""The generators are repeatable and complete, and the judge catches a faulty compiler and names the seed."""

from dataclasses import replace
from pathlib import Path

import pytest

from tests.fuzz.bench import Setup
from tests.fuzz.generator.dice import ALL_RULES
from tests.fuzz.generator.language import Feature
from tests.fuzz.generator.program import generate
from tests.fuzz.generator.scope import Truth
from tests.fuzz.judge import judge
from tests.fuzz.kinds import KINDS
from tests.fuzz.recipes import BUILDS, PACK_SIZE, Recipe, recipe_of
from tests.fuzz.verdicts import Verdict
from tests.support.commands import run
from tests.support.paths import ROOT

PLAIN = Recipe(optimisation="-O0")
SEEDS = range(2, 6)
CULPRIT = 3


def test_every_rule_is_reached() -> None:
    features = [recipe_of(seed * PACK_SIZE).features | Feature.PRIVATE_CLAUSE for seed in range(1200)]
    reached = {rule for make in KINDS.values() for each in enumerate(features) for rule in make(*each).rules}
    assert reached == ALL_RULES


def test_a_turn_of_the_deck_has_every_build() -> None:
    recipes = [recipe_of(pack * PACK_SIZE) for pack in range(sum(BUILDS.values()))]
    assert {(recipe.compiler, recipe.optimisation) for recipe in recipes} == set(BUILDS)


def test_long_rows_beside_many_short_ones_fit_in_memory() -> None:
    program = generate(204275)
    numbers = [int(word) for each in [program.ordinary, *program.hostile] for word in each.arguments]
    assert max(numbers) < 50_000_000


def test_a_seed_gives_the_same_program_in_every_process() -> None:
    script = "from tests.fuzz.kinds import KINDS\nfrom tests.fuzz.recipes import recipe_of\n"
    script += "for seed in range(0, 600, 10):\n"
    script += (
        "  print(recipe_of(seed), [make(seed, recipe_of(seed).features).source for make in KINDS.values()])"
    )
    first, second = (run(["python3", "-c", script], ROOT, {"PYTHONHASHSEED": salt}).stdout for salt in "12")
    assert first == second


def judge_with(
    script: str, seeds: range, folder: Path, recipe: Recipe = PLAIN, edits: float = 0
) -> list[Verdict]:
    """The script stands in for pragmacc. $line is the line of the culprit's kernel, if the file holds it."""
    compiler, mark = folder / "faulty", generate(CULPRIT).rest.split("\n")[0]
    find = f"line=$(grep -nF -e 'void kernel_{CULPRIT}(' -e '{mark}' program.c | cut -d: -f1)"
    compiler.write_text(f"#!/bin/sh\n{find}\n{script}\n")
    compiler.chmod(0o755)
    setup = Setup(compiler, folder, edits=edits, recipe=recipe)
    setup.prepare()
    return judge(seeds, setup).verdicts


def miscompiling(extra: str) -> str:
    """The culprit's kernel begins with one more statement."""
    return f'sed -i.old "${{line}}s/$/ {extra};/" program.c; "$@"; mv program.c.old program.c'


FAULTS = {
    "wrong output": (miscompiling("show_blocks()"), "wrong result"),
    "trap": (miscompiling("__builtin_trap()"), "crash"),
    "bad code": (miscompiling("nonsense").replace("; mv", "; status=$?; mv") + "; exit $status", "crash"),
    "safety net": ("echo 'program.c:1:1: warning: internal error' >&2; \"$@\"", "crash"),
    "abort": ("exit 134", "crash"),
    "refusal": ('echo "program.c:$line:1: error: no" >&2; exit 1', "true pragma refused"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_narrowed_to_its_seed(fault: str, tmp_path: Path) -> None:
    script, outcome = FAULTS[fault]
    verdicts = judge_with(f'[ -n "$line" ] || exec "$@"\n{script}', SEEDS, tmp_path)
    assert [(each.seed, each.outcome) for each in verdicts if each.failed] == [(CULPRIT, outcome)]
    assert all(each.loops_run for each in verdicts if each.seed != CULPRIT)
    saved = tmp_path / f"seed-{CULPRIT}"
    assert f"./dev fuzz --seed {CULPRIT} --count 1 " in (saved / "failure.txt").read_text()
    assert (saved / "program.c").read_text() == generate(CULPRIT).source


def test_a_fault_that_needs_the_pack_is_reported_with_it(tmp_path: Path) -> None:
    script = f'grep -q chosen_seed program.c || exec "$@"\n{miscompiling("show_blocks()")}'
    [verdict] = [each for each in judge_with(script, SEEDS, tmp_path) if each.failed]
    assert (verdict.seed, verdict.outcome) == (CULPRIT, "wrong result")
    assert f"--seed {SEEDS[0]} --count {len(SEEDS)} " in verdict.command


def test_a_false_pragma_that_is_accepted_is_run(tmp_path: Path) -> None:
    seed = next(seed for seed in range(100) if generate(seed).truth is Truth.FALSE)
    script = "sed -i.old 's/^  kernel(/show_blocks(); &/' program.c; \"$@\"; mv program.c.old program.c"
    [verdict] = judge_with(script, range(seed, seed + 1), tmp_path)
    assert verdict.outcome == "wrong result"


@pytest.mark.parametrize("verb", ["rewrite", "restore"])
def test_a_verb_that_changes_too_much_is_caught(verb: str, tmp_path: Path) -> None:
    script = f'if [ "$1" = {verb} ]; then echo >>program.c; fi'
    [verdict] = judge_with(script, range(CULPRIT, CULPRIT + 1), tmp_path, replace(PLAIN, rewrites=True))
    assert (verdict.failed, verdict.outcome) == (True, "rewrite")


def rewriting_into(directive: str) -> str:
    """The rewritten file begins with a directive. `before.c` is a copy from the time of the rewrite."""
    rewrite = "{ cat project.h 2>/dev/null; grep -v project.h program.c; } >before.c"
    rewrite += f"; sed -i -e '1i {directive}' -e '1i #if 0' -e '$a #endif' program.c"
    return f"case $1 in rewrite) {rewrite} ;; restore) sed -i '1,2d;$d' program.c ;; *) \"$@\" ;; esac"


@pytest.mark.parametrize(
    ("directive", "outcome"),
    [('#include "before.c"', "stale code"), ("#error stop", "rewrite"), ("#error run pragmacc again", None)],
)
def test_after_an_edit_only_the_right_result_or_a_clear_stop_passes(
    directive: str, outcome: str | None, tmp_path: Path
) -> None:
    verdicts = judge_with(rewriting_into(directive), range(8), tmp_path, edits=1)
    edited = [each for each in verdicts if "-D" not in each.reason]
    assert {each.outcome for each in edited if each.failed} == ({outcome} if outcome else set())
    assert outcome or any(each.edit.endswith("stopped") for each in edited)
