"""Every sample takes the fast path and prints what its plain build prints. Its argument shortens the run."""

from pathlib import Path

import pytest

from tests.support.commands import SAME_BITS, run
from tests.support.outputs import take_profile
from tests.support.paths import PRAGMACC, ROOT

FLAGS = ["-O2", "-Wall", "-Wextra", "-Werror", "-Wno-unknown-pragmas", *SAME_BITS]
STEPS = "200"


@pytest.mark.parametrize("sample", sorted((ROOT / "samples").glob("*.c")), ids=lambda path: path.stem)
def test_sample(sample: Path, tmp_path: Path) -> None:
    run(["cc", *FLAGS, sample, "-o", "plain", "-lm"], tmp_path)
    run([PRAGMACC, "--pragmacc-strict", *FLAGS, sample, "-o", "fast", "-lm"], tmp_path)
    env = {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive", "PRAGMACC_PROFILE": "profile.csv"}
    assert run(["./fast", STEPS], tmp_path, env).stdout == run(["./plain", STEPS], tmp_path).stdout
    profile = take_profile(tmp_path / "profile.csv")
    assert not any(row.fallbacks for row in profile)
    assert any(row.threads > 1 for row in profile)
