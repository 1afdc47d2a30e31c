"""A quick seeded run of the fuzzer, and checks of the fuzzer itself."""

from pathlib import Path

import pytest

from tests.fuzz.generator.dice import ALL_RULES
from tests.fuzz.generator.program import generate
from tests.fuzz.generator.scope import Truth
from tests.fuzz.judge import Setup, Verdict, judge
from tests.fuzz.kinds import KINDS
from tests.fuzz.report import fast_path_summary, fast_share
from tests.support.commands import run
from tests.support.paths import PRAGMACC, ROOT

BATCHES = {"loops": 20, "groups": 8}
TRUE_SEED = next(seed for seed in range(100) if generate(seed).truth is Truth.TRUE)


def judge_seeds(seeds: range, setup: Setup) -> list[Verdict]:
    setup.prepare()
    return [judge(seed, setup) for seed in seeds]


def failures(verdicts: list[Verdict]) -> list[str]:
    return [verdict.failure_line() for verdict in verdicts if verdict.failed]


def batch(kind: str, number: int) -> range:
    return range(1 + number * BATCHES[kind], 1 + (number + 1) * BATCHES[kind])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("number", [1, 2, *(pytest.param(n, marks=pytest.mark.share(4)) for n in (0, 3))])
def test_programs_keep_their_results(kind: str, number: int, tmp_path: Path) -> None:
    verdicts = judge_seeds(batch(kind, number), Setup(PRAGMACC, tmp_path, kind, rewrites=False))
    assert failures(verdicts) == []
    assert fast_share(verdicts) > 0.5, "\n".join(fast_path_summary(verdicts))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("target", "count"), [("cuda", 4), ("mpi", 3)])
def test_other_targets_keep_the_results(kind: str, target: str, count: int, tmp_path: Path) -> None:
    verdicts = judge_seeds(range(204, 204 + count), Setup(PRAGMACC, tmp_path, kind, False, target))
    assert failures(verdicts) == []
    assert fast_share(verdicts) > 0, "\n".join(fast_path_summary(verdicts))


@pytest.mark.share(8)
@pytest.mark.parametrize(
    ("kind", "seed"), [(kind, seed) for kind in KINDS for seed in range(101, 101 + 4 * BATCHES[kind])]
)
def test_rewritten_programs_keep_their_results(kind: str, seed: int, tmp_path: Path) -> None:
    assert failures(judge_seeds(range(seed, seed + 1), Setup(PRAGMACC, tmp_path, kind))) == []


@pytest.mark.share(3)
@pytest.mark.parametrize(("kind", "seed"), [(kind, seed) for kind in KINDS for seed in batch(kind, 0)])
def test_programs_have_no_undefined_behaviour(kind: str, seed: int, tmp_path: Path) -> None:
    assert failures(judge_seeds(range(seed, seed + 1), Setup(None, tmp_path, kind))) == []


def test_every_rule_is_reached() -> None:
    assert {rule for make in KINDS.values() for seed in range(1500) for rule in make(seed).rules} == ALL_RULES


def test_long_rows_beside_many_short_ones_fit_in_memory() -> None:
    program = generate(204275)
    numbers = [int(word) for each in [program.ordinary, *program.hostile] for word in each.arguments]
    assert max(numbers) < 50_000_000


def test_a_seed_gives_the_same_program_in_every_process() -> None:
    script = "from tests.fuzz.kinds import KINDS\n"
    script += "print([make(seed).source for make in KINDS.values() for seed in range(60)])"
    first, second = (run(["python3", "-c", script], ROOT, {"PYTHONHASHSEED": salt}).stdout for salt in "12")
    assert first == second


def miscompiling(extra: str) -> str:
    """A compiler that runs one more statement before the kernel."""
    return f"sed -i.old 's/^  kernel(/{extra}; &/' program.c; gcc \"$@\"; mv program.c.old program.c"


FAULTY_COMPILERS = {
    "wrong output": (miscompiling("show_blocks()"), "wrong result"),
    "trap": (miscompiling("__builtin_trap()"), "crash"),
    "safety net": ("echo 'program.c:1:1: warning: internal error' >&2; gcc \"$@\"", "crash"),
    "refusal": ("echo 'program.c:1:1: error: no' >&2; exit 1", "true pragma refused"),
    "unsteady rewrite": ('if [ "$1" = rewrite ]; then echo >>program.c; else gcc "$@"; fi', "rewrite"),
    "lossy restore": ('case $1 in rewrite) ;; restore) echo >>program.c ;; *) gcc "$@" ;; esac', "rewrite"),
}


@pytest.mark.parametrize("fault", FAULTY_COMPILERS)
def test_a_faulty_compiler_is_caught(fault: str, tmp_path: Path) -> None:
    script, outcome = FAULTY_COMPILERS[fault]
    compiler = tmp_path / "faulty"
    compiler.write_text(f"#!/bin/sh\n{script}\n")
    compiler.chmod(0o755)
    [verdict] = judge_seeds(range(TRUE_SEED, TRUE_SEED + 1), Setup(compiler, tmp_path))
    assert (verdict.failed, verdict.outcome) == (True, outcome)
    assert f"./dev fuzz --seed {TRUE_SEED} " in (tmp_path / f"seed-{TRUE_SEED}/failure.txt").read_text()
