"""Seeded loops with lists that collide or change between calls, `ordered` sums, and error paths.

IRREGULAR_SEEDS=FIRST:END tries other seeds. Each has 20 loops.
"""

import os
from pathlib import Path

import pytest

from tests.fuzz.irregular.loops import LOOPS_PER_PROGRAM, generate
from tests.fuzz.machines import outputs_on_target
from tests.fuzz.recipes import BUILDS, FUSING, NATIVE, deal
from tests.support.commands import SAME_BITS, Command, attempt, run
from tests.support.outputs import diagnostics, internal_fault, take_profile
from tests.support.paths import PRAGMACC
from tests.support.remote import TARGET_VARIABLES

SEEDS = range(*map(int, os.environ.get("IRREGULAR_SEEDS", "0:4").split(":")))
FLAGS = [*SAME_BITS, f"-I{Path(__file__).with_name('irregular')}"]
FORCED = {"PRAGMACC_FORCE": "1", "OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"}
RUNS = [FORCED, {"PRAGMACC_CHOICE_SEED": "2", "OMP_NUM_THREADS": "2"}, {}]
SCARCE_MEMORY = """
#include <stddef.h>
static int calls;
static int fails(void) { return __atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED) % 5 == 0; }
void *__real_calloc(size_t, size_t), *__real_realloc(void *, size_t);
void *__wrap_realloc(void *old, size_t bytes) { return fails() ? NULL : __real_realloc(old, bytes); }
void *__wrap_calloc(size_t count, size_t size) {
  return (size < 20000 || size > 50000) && fails() ? NULL : __real_calloc(count, size);
}
"""


def without_false_pragmas(source: str, folder: Path) -> str:
    """Some loops surely carry a dependence. Writes loops.c without their pragmas."""
    (folder / "loops.c").write_text(source)
    explained = attempt([PRAGMACC, "explain", "loops.c", "--", *FLAGS], folder)
    assert not internal_fault(explained.stderr), str(explained)
    lines = source.splitlines(keepends=True)
    errors = [each.line for each in diagnostics(explained.stderr) if each.severity == "error"]
    for line in errors:
        above = max(number for number in range(line) if "amt " in lines[number])
        lines[above] = "/* amt */\n"
    assert len(errors) < LOOPS_PER_PROGRAM / 2, explained.stderr
    (folder / "loops.c").write_text("".join(lines))
    return "".join(lines)


def plain_output(seed: int, folder: Path) -> str:
    without_false_pragmas(generate(seed), folder)
    run(["gcc", "-O0", *FLAGS, "loops.c", "-lm", "-o", "plain"], folder)
    return run(["./plain"], folder).stdout


def check_build(command: Command, want: str, folder: Path, variables: dict[str, str] | None = None) -> None:
    built = attempt([*command, *FLAGS, "loops.c", "-lm", "-o", "fast"], folder, variables)
    assert built.status == 0 and not internal_fault(built.stderr), str(built)
    for settings in RUNS:
        assert run(["./fast"], folder, settings).stdout.splitlines() == want.splitlines()


@pytest.mark.parametrize("seed", SEEDS)
def test_they_give_the_plain_builds_bits(seed: int, tmp_path: Path) -> None:
    compiler, optimisation = deal(BUILDS, seed)
    command: Command = [PRAGMACC, compiler, *optimisation.replace(FUSING, NATIVE).split()]
    check_build(command, plain_output(seed, tmp_path), tmp_path)
    run(["./fast"], tmp_path, {**FORCED, "PRAGMACC_PROFILE": "profile.csv"})
    rows = take_profile(tmp_path / "profile.csv")
    assert sum(row.threads > 1 for row in rows) >= LOOPS_PER_PROGRAM / 4, "too few ran in parallel"
    assert any(row.fallbacks for row in rows), "no guard ever failed"


@pytest.mark.parametrize("seed", SEEDS[::10])
def test_they_do_so_when_memory_is_scarce(seed: int, tmp_path: Path) -> None:
    (tmp_path / "scarce.c").write_text(SCARCE_MEMORY)
    command: Command = [PRAGMACC, "-O1", "scarce.c", "-Wl,--wrap=realloc,--wrap=calloc"]
    check_build(command, plain_output(seed + 1, tmp_path), tmp_path)


@pytest.mark.parametrize("seed", SEEDS[::10])
def test_they_do_so_once_rewritten_and_under_sanitizers(seed: int, tmp_path: Path) -> None:
    want = plain_output(seed + 2, tmp_path)
    run([PRAGMACC, "rewrite", "loops.c", "--", *FLAGS], tmp_path)
    check_build(
        ["gcc", "-fopenmp", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"], want, tmp_path
    )


@pytest.mark.share(2)
@pytest.mark.parametrize("seed", SEEDS[::10])
def test_they_do_so_under_verify(seed: int, tmp_path: Path) -> None:
    check_build([PRAGMACC, "--pragmacc-verify", "-O0"], plain_output(seed + 3, tmp_path), tmp_path)


@pytest.mark.share(2)
@pytest.mark.parametrize("seed", SEEDS[::10])
@pytest.mark.parametrize("target", ["cuda", "mpi", "mpi+cuda"])
def test_they_do_so_on_other_targets(seed: int, target: str, tmp_path: Path) -> None:
    want = plain_output(seed + 4 + len(target), tmp_path)
    check_build([PRAGMACC, f"--pragmacc-target={target}", "-O0"], want, tmp_path, TARGET_VARIABLES[target])
    for output in outputs_on_target(target, seed, tmp_path):
        assert output.splitlines() == want.splitlines()
