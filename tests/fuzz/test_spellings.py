"""Seeded nests in several spellings, under the planner's schedules and under random legal ones.

SPELLING_SEEDS=FIRST:END tries other seeds. Each has 20 loops.
"""

import os
from pathlib import Path

import pytest

from tests.fuzz.machines import outputs_on_target
from tests.fuzz.recipes import BUILDS, FUSING, NATIVE, deal
from tests.fuzz.spellings.speller import generate
from tests.support.commands import SAME_BITS, Command, attempt, run
from tests.support.outputs import internal_fault
from tests.support.paths import PRAGMACC
from tests.support.remote import TARGET_VARIABLES

SEEDS = range(*map(int, os.environ.get("SPELLING_SEEDS", "0:6").split(":")))
INCLUDE = f"-I{Path(__file__).with_name('spellings')}"
RUNS = [
    {"PRAGMACC_FORCE": "1", "OMP_NUM_THREADS": "3"},
    {"PRAGMACC_CHOICE_SEED": "2", "OMP_NUM_THREADS": "2"},
    {},
]


FLAGS = [*SAME_BITS, INCLUDE]
SCARCE_MEMORY = """
#include <stddef.h>
static int calls;
static int fails(void) { return __atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED) % 3 != 0; }
void *__real_malloc(size_t), *__real_calloc(size_t, size_t);
void *__wrap_malloc(size_t bytes) { return fails() ? NULL : __real_malloc(bytes); }
void *__wrap_calloc(size_t count, size_t size) {
  return fails() || size > 2000 ? NULL : __real_calloc(count, size);
}
"""


def plain_lines(seed: int, folder: Path) -> list[str]:
    """Writes nests.c. All spellings of a computation must leave the same arrays."""
    source, spelled = generate(seed)
    (folder / "nests.c").write_text(source)
    run(["clang-19", "-O0", *FLAGS, "nests.c", "-lm", "-o", "plain"], folder)
    lines = run(["./plain"], folder).stdout.splitlines()
    arrays = {(each.computation, line.split()[1]) for each, line in zip(spelled, lines, strict=True)}
    assert len(arrays) == len({each.computation for each in spelled}), "spellings differ in the plain build"
    return lines


def check_build(command: Command, want: list[str], folder: Path, variables: dict[str, str]) -> None:
    built = attempt([*command, *FLAGS, "nests.c", "-lm", "-o", "fast"], folder, variables)
    assert built.status == 0 and not internal_fault(built.stderr), str(built)
    for settings in RUNS:
        assert run(["./fast"], folder, settings).stdout.splitlines() == want


@pytest.mark.parametrize("seed", SEEDS)
def test_every_spelling_and_schedule_gives_the_plain_builds_bits(seed: int, tmp_path: Path) -> None:
    compiler, optimisation = deal(BUILDS, seed)
    command: Command = [PRAGMACC, compiler, *optimisation.replace(FUSING, NATIVE).split()]
    check_build(
        command, plain_lines(seed, tmp_path), tmp_path, {"PRAGMACC_SCHEDULE_SEED": str(seed % 2 * seed)}
    )


@pytest.mark.parametrize("seed", SEEDS[::10])
def test_they_do_so_when_memory_is_scarce(seed: int, tmp_path: Path) -> None:
    (tmp_path / "scarce.c").write_text(SCARCE_MEMORY)
    command: Command = [PRAGMACC, "-O1", "scarce.c", "-Wl,--wrap=malloc,--wrap=calloc"]
    check_build(command, plain_lines(seed + 1, tmp_path), tmp_path, {})


@pytest.mark.parametrize("seed", SEEDS[::10])
def test_they_do_so_once_rewritten(seed: int, tmp_path: Path) -> None:
    want = plain_lines(seed + 2, tmp_path)
    run([PRAGMACC, "rewrite", "nests.c", "--", *FLAGS], tmp_path)
    check_build(["gcc", "-O1", "-fopenmp"], want, tmp_path, {})


@pytest.mark.parametrize("seed", SEEDS[::10])
@pytest.mark.parametrize("target", ["cuda", pytest.param("mpi+cuda", marks=pytest.mark.share(2))])
def test_they_do_so_on_other_targets(seed: int, target: str, tmp_path: Path) -> None:
    want = plain_lines(seed + len(target), tmp_path)
    check_build([PRAGMACC, f"--pragmacc-target={target}", "-O0"], want, tmp_path, TARGET_VARIABLES[target])
    for output in outputs_on_target(target, seed, tmp_path):
        assert output.splitlines() == want


def test_most_kinds_of_schedule_are_reached(tmp_path: Path) -> None:
    (tmp_path / "nests.c").write_text(generate(23, computations=12)[0])
    dumps = [
        run(
            [PRAGMACC, "explain", "nests.c", "--dump=schedule", "--", INCLUDE],
            tmp_path,
            {"PRAGMACC_SCHEDULE_SEED": seed},
        ).stdout
        for seed in "01"
    ]
    assert dumps[0] != dumps[1]
    for word in ("tiling: rows", "in a pipeline", "lanes", "tile j", "diagonals", "at_row"):
        assert word in dumps[0], word
