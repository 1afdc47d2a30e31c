"""Follows samples/seepage/README.md."""

import shutil
from pathlib import Path

from tests.support.commands import SAME_BITS, run
from tests.support.outputs import take_profile
from tests.support.paths import PRAGMACC, ROOT

SAMPLE = ROOT / "samples/seepage"
THREADS = {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive", "PRAGMACC_PROFILE": "profile.csv"}


def make(folder: Path, *words: str) -> None:
    assert run(["make", "-s", f"PRAGMACC={PRAGMACC}", *words], folder).stderr == ""


def outcome(folder: Path, *variables: str, defines: str = "") -> tuple[str, int]:
    """What the program prints, and how many of its loops and groups always ran in parallel."""
    make(folder, "clean", "seepage", f"CPPFLAGS={' '.join([defines, *SAME_BITS])}", *variables)
    output = run(["./seepage", "10"], folder, THREADS | {"PRAGMACC_FORCE": "1"}).stdout
    return output, sum(row.threads > 1 and not row.fallbacks for row in take_profile(folder / "profile.csv"))


def test_by_the_wrapper(tmp_path: Path) -> None:
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    want, _ = outcome(tmp_path)
    assert outcome(tmp_path, f"CC={PRAGMACC}", "PRAGMACC_FLAGS=--verify") == (want, 3)
    assert outcome(tmp_path, f"CC={PRAGMACC}") == (want, 2)


def test_by_rewriting(tmp_path: Path) -> None:
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    parallel_loops = {"": 2, "-DNX=333": 2, "-DREAL=float": 0}
    wanted = {defines: outcome(tmp_path, defines=defines)[0] for defines in parallel_loops}
    make(tmp_path, "rewrite", "check")
    assert outcome(tmp_path) == (wanted[""], 0)
    for defines, count in parallel_loops.items():
        assert outcome(tmp_path, "OPENMP=-fopenmp", defines=defines) == (wanted[defines], count)
    make(tmp_path, "restore", "clean")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {
        path.name: path.read_bytes() for path in SAMPLE.iterdir()
    }
