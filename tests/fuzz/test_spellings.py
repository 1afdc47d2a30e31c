"""Seeded nests in several spellings, under the planner's schedules and under random legal ones.

SPELLING_SEEDS=FIRST:END tries other seeds. Each has 20 loops.
"""

import os
from pathlib import Path

import pytest

from tests.fuzz.recipes import BUILDS, FUSING, NATIVE, deal
from tests.fuzz.spellings.speller import generate
from tests.support.commands import SAME_BITS, attempt, run
from tests.support.outputs import internal_fault
from tests.support.paths import PRAGMACC

SEEDS = range(*map(int, os.environ.get("SPELLING_SEEDS", "0:6").split(":")))
INCLUDE = f"-I{Path(__file__).with_name('spellings')}"
RUNS = [
    {"PRAGMACC_FORCE": "1", "OMP_NUM_THREADS": "3"},
    {"PRAGMACC_CHOICE_SEED": "2", "OMP_NUM_THREADS": "2"},
    {},
]


@pytest.mark.parametrize("seed", SEEDS)
def test_every_spelling_and_schedule_gives_the_plain_builds_bits(seed: int, tmp_path: Path) -> None:
    source, spelled = generate(seed)
    (tmp_path / "nests.c").write_text(source)
    compiler, optimisation = deal(BUILDS, seed)
    flags = [*SAME_BITS, INCLUDE, "nests.c", "-lm"]
    run(["clang-19", "-O0", *flags, "-o", "plain"], tmp_path)
    want = run(["./plain"], tmp_path).stdout.splitlines()
    arrays = {(each.computation, line.split()[1]) for each, line in zip(spelled, want, strict=True)}
    assert len(arrays) == len({each.computation for each in spelled}), "spellings differ in the plain build"
    own = [*optimisation.replace(FUSING, NATIVE).split(), *flags, "-o", "fast"]
    built = attempt([PRAGMACC, compiler, *own], tmp_path, {"PRAGMACC_SCHEDULE_SEED": str(seed % 2 * seed)})
    assert built.status == 0 and not internal_fault(built.stderr), str(built)
    for variables in RUNS:
        assert run(["./fast"], tmp_path, variables).stdout.splitlines() == want


def test_most_kinds_of_schedule_are_reached(tmp_path: Path) -> None:
    (tmp_path / "nests.c").write_text(generate(1, computations=20)[0])
    dumps = [
        run(
            [PRAGMACC, "explain", "nests.c", "--dump=schedule", "--", INCLUDE],
            tmp_path,
            {"PRAGMACC_SCHEDULE_SEED": seed},
        ).stdout
        for seed in "01"
    ]
    assert dumps[0] != dumps[1]
    for word in ("tiling: rows", "in a pipeline", "lanes", "tile j", "at_row"):
        assert word in dumps[0], word
