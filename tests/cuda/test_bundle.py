"""A small GPU bundle runs on the stand-in, notices a wrong result, and builds with the real nvcc."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

import pytest

from tests.cuda.bundle.make import BENCH, KERNELS, cuda_cases, make_bundle
from tests.support.commands import attempt, run
from tests.support.paths import STANDIN_TOOLKIT


@pytest.fixture(autouse=True)
def stand_in(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("CUDA_HOME", str(STANDIN_TOOLKIT))


def small_bundle(folder: Path, cases: int, timed: Sequence[str] = ()) -> Path:
    """Moved after it is made, since it must hold all that it needs."""
    make_bundle(folder / "made", [case for case in cuda_cases() if case.tolerance][:cases], timed)
    return (folder / "made").rename(folder / "a bundle")


def test_cases_pass_and_fail_with_no_gpu_or_a_wrong_result(tmp_path: Path) -> None:
    bundle = small_bundle(tmp_path, 2)
    assert run(["./run.sh", "cases"], bundle).stdout.endswith("2 passed, 0 failed\n")
    finished = attempt(["./run.sh", "cases"], bundle, {"CUDA_STANDIN_DEVICES": "0"})
    assert (finished.status, "nothing on the GPU" in finished.stdout) == (1, True), str(finished)
    next(bundle.glob("out/cases/*/plain")).write_text("#!/bin/sh\necho 1.5\n")
    finished = attempt(["./run.sh", "cases"], bundle)
    assert (finished.status, "differs from plain.txt" in finished.stdout) == (1, True), str(finished)


@pytest.mark.share(4)
def test_the_benchmarks_run_on_the_stand_in(tmp_path: Path) -> None:
    output = run(["./run.sh", "bench", "small"], small_bundle(tmp_path, 0, ["nw"])).stdout
    patterns = re.findall(r"PATTERN\((\w+), \d", (BENCH / "patterns.c").read_text())
    agreeing = [line.split()[0] for line in output.splitlines() if line.endswith("agree")]
    assert agreeing == [*KERNELS, *patterns, "nw"]


@pytest.mark.share(8)
@pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no real nvcc")
def test_it_builds_with_the_real_nvcc(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("CUDA_HOME")
    finished = attempt(["./run.sh", "cases"], small_bundle(tmp_path, 2, ["nw"]))
    assert "differs" not in finished.stdout and " passed, " in finished.stdout, str(finished)
