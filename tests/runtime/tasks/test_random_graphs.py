"""Random graphs print what their plain builds print. GRAPH_SEEDS=FIRST:END tries more."""

import os
import shutil
from pathlib import Path

import pytest

from tests.runtime.tasks.random_graphs import program
from tests.support.commands import run
from tests.support.outputs import take_profile
from tests.support.paths import PRAGMACC

SEEDS = range(*map(int, os.environ.get("GRAPH_SEEDS", "0:2").split(":")))
GRAPHS = 18
INPUTS = ["main.c", "elsewhere.c"]


def build(folder: Path, rewrites: bool) -> None:
    if rewrites:
        run([PRAGMACC, "rewrite", "--strict", "main.c"], folder)
        run(
            [
                "gcc",
                "-fopenmp",
                "-Wall",
                "-Werror",
                "-Wno-unused-function",
                "-Wno-memset-elt-size",
                *INPUTS,
                "-o",
                "fast",
            ],
            folder,
        )
    else:
        run([PRAGMACC, "gcc", "--pragmacc-strict", *INPUTS, "-o", "fast"], folder)


@pytest.mark.parametrize("seed", SEEDS)
def test_random_graphs(seed: int, tmp_path: Path) -> None:
    (tmp_path / "main.c").write_text(program(seed, GRAPHS))
    shutil.copy(Path(__file__).with_name("elsewhere.c"), tmp_path)
    run(["gcc", "-w", *INPUTS, "-o", "plain"], tmp_path)
    want = run(["./plain"], tmp_path).stdout
    build(tmp_path, rewrites=seed % 2 == 1)
    forced = {"PRAGMACC_FORCE": "1", "OMP_WAIT_POLICY": "passive", "PRAGMACC_PROFILE": "profile.csv"}
    for threads, more in (("1", {}), ("3", {}), ("2", {"DAWDLE": "1"}), ("9", {"DAWDLE": "1"})):
        assert run(["./fast"], tmp_path, {**forced, "OMP_NUM_THREADS": threads, **more}).stdout == want
    graphs = [row for row in take_profile(tmp_path / "profile.csv") if row.task.startswith("graph")]
    assert sum(row.threads > 1 for row in graphs) > GRAPHS // 2, "most graphs ran in order"
