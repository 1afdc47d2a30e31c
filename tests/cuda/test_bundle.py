"""A GPU bundle of a few cases runs on the stand-in, notices a wrong result, and builds with the real nvcc."""

import shutil
from pathlib import Path

import pytest

from tests.cuda.bundle.make import KERNELS, cuda_cases, make_bundle
from tests.support.commands import attempt, run
from tests.support.remote import TARGET_VARIABLES

STANDIN = TARGET_VARIABLES["cuda"]


@pytest.fixture
def bundle(tmp_path: Path) -> Path:
    """Moved after it is made, since it must hold all that it needs."""
    make_bundle(tmp_path / "made", [next(case for case in cuda_cases() if case.tolerance)])
    return (tmp_path / "made").rename(tmp_path / "a bundle")


def test_a_case_passes_on_the_stand_in(bundle: Path) -> None:
    assert run(["./run.sh", "cases"], bundle, STANDIN).stdout.endswith("1 passed, 0 failed\n")


@pytest.mark.share(4)
def test_the_benchmarks_run_on_the_stand_in(bundle: Path) -> None:
    rows = [line.split() for line in run(["./run.sh", "bench", "small"], bundle, STANDIN).stdout.splitlines()]
    assert [(row[0], row[-1]) for row in rows[2:]] == [(kernel, "agree") for kernel in KERNELS]


@pytest.mark.share(2)
def test_a_case_fails_with_no_gpu_or_a_wrong_result(bundle: Path) -> None:
    finished = attempt(["./run.sh", "cases"], bundle, STANDIN | {"CUDA_STANDIN_DEVICES": "0"})
    assert (finished.status, "nothing on the GPU" in finished.stdout) == (1, True), str(finished)
    [original] = bundle.glob("cases/*/original/*.c")
    original.write_text('#include <stdio.h>\nint main(void) { return puts("1.5") < 0; }\n')
    finished = attempt(["./run.sh", "cases"], bundle, STANDIN)
    assert (finished.status, "differs from plain.txt" in finished.stdout) == (1, True), str(finished)


@pytest.mark.share(8)
@pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no real nvcc")
def test_it_builds_with_the_real_nvcc(bundle: Path) -> None:
    run(["./run.sh", "build"], bundle, {"CUDA_HOME": "", "NVCC_FLAGS": ""})
    assert (bundle / "out/bench/fast").exists()
