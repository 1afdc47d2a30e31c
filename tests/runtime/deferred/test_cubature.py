"""The cubature sample against closed forms, with the width or the depth fitted."""

from pathlib import Path

from tests.support.commands import run
from tests.support.outputs import take_profile
from tests.support.paths import PRAGMACC, ROOT, STANDIN_TOOLKIT

SAMPLE = ROOT / "samples/cubature/cubature.c"
FLAGS: list[str | Path] = ["-O2", "-Wall", "-Wextra", "-Werror", SAMPLE, "-lm"]
# Each with the relative tolerance that the sample asks of it.
INTEGRALS = {"corner": (41 / 3780, 1e-10), "gaussian": (1.79132603674878e-6, 1e-3)}
# A region takes 112 bytes, and each place in its pool 100. So 60 MiB hold these, and no more.
BUDGET = "60M"
FITTED = {"width": (2048, 256), "depth": (1024, 512)}


def integrate(program: Path, name: str, fitted: str, **variables: str) -> tuple[int, int]:
    """Checks the result, and returns the width and the depth."""
    env = {"PRAGMACC_MEMORY": BUDGET, "PRAGMACC_PROFILE": "profile.csv", "OMP_NUM_THREADS": "2"}
    output = run(
        [program, name, fitted], program.parent, env | {"OMP_WAIT_POLICY": "passive"} | variables
    ).stdout
    result = {key: float(value) for key, value in map(str.split, output.splitlines())}
    exact, tolerance = INTEGRALS[name]
    assert abs(result["integral"] - exact) <= result["error"] <= tolerance * exact
    return int(result["width"]), int(result["depth"])


def test_plain(tmp_path: Path) -> None:
    run(["cc", f"-I{ROOT}/include", *FLAGS, "-o", "plain"], tmp_path)
    assert {integrate(tmp_path / "plain", name, "width") for name in INTEGRALS} == {(1024, 256)}


def test_on_the_processor(tmp_path: Path) -> None:
    run([PRAGMACC, "--pragmacc-strict", *FLAGS, "-o", "fast"], tmp_path)
    for name in INTEGRALS:
        for fitted, shape in FITTED.items():
            assert integrate(tmp_path / "fast", name, fitted) == shape
            profile = take_profile(tmp_path / "profile.csv")
            assert not any(row.fallbacks for row in profile)
            assert any(row.task == "refine" and row.threads == 2 for row in profile)


def test_on_the_device(tmp_path: Path) -> None:
    command: list[str | Path] = [
        PRAGMACC,
        "--pragmacc-strict",
        "--pragmacc-target=cuda",
        *FLAGS,
        "-o",
        "fast",
    ]
    run(command, tmp_path, {"CUDA_HOME": str(STANDIN_TOOLKIT)})
    for name, (fitted, shape) in zip(INTEGRALS, FITTED.items(), strict=True):
        assert integrate(tmp_path / "fast", name, fitted, PRAGMACC_FORCE="1") == shape
        profile = take_profile(tmp_path / "profile.csv")
        assert {(row.target, row.fallbacks) for row in profile} == {("cuda", 0)}
        assert any("refine" in row.task for row in profile)
