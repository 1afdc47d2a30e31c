"""The real nvcc's code for generated kernels is as lean as that for straightforward ones."""

import shutil
from pathlib import Path

import pytest

from tests.cuda.machine_code import (
    SWEEPS,
    TOOLS,
    Kernel,
    compile_direct,
    compile_generated,
    spills,
    total_cost,
)
from tests.runtime.offload.built import RELAX
from tests.support.commands import run
from tests.support.paths import PRAGMACC

pytestmark = pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc on PATH")
ALLOWANCE = 1.15


@pytest.fixture(scope="module")
def direct(tmp_path_factory: pytest.TempPathFactory) -> dict[str, Kernel]:
    return compile_direct(tmp_path_factory.mktemp("direct"))


@pytest.mark.parametrize("name", SWEEPS)
def test_a_point_costs_no_more_than_by_hand(name: str, direct: dict[str, Kernel], tmp_path: Path) -> None:
    kernels, (own_sweeps, direct_sweeps) = compile_generated(name, tmp_path), SWEEPS[name]
    own, by_hand = total_cost(own_sweeps, kernels), total_cost(direct_sweeps, direct)
    assert spills(kernels) == 0
    assert 0 < own.loads <= ALLOWANCE * by_hand.loads
    assert own.instructions <= ALLOWANCE * by_hand.instructions


@pytest.mark.share(2)
def test_the_default_build_has_machine_code_for_current_cards(tmp_path: Path) -> None:
    run([PRAGMACC, "--pragmacc-target=cuda", "-c", RELAX], tmp_path, {"CUDA_HOME": ""})
    images = run([TOOLS / "cuobjdump", "--list-elf", "relax.o"], tmp_path).stdout
    assert all(f"sm_{family}.cubin" in images for family in (80, 90, 100, 120))
