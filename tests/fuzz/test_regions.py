"""Seeded vertical regions against their reference. REGION_SEEDS=FIRST:END tries others."""

import os
import re
from pathlib import Path

import pytest

from tests.fuzz.regions import generate
from tests.support.commands import SAME_BITS, attempt, run
from tests.support.outputs import internal_fault
from tests.support.paths import PRAGMACC

SEEDS = range(*map(int, os.environ.get("REGION_SEEDS", "0:24").split(":")))
OPTIONS = ["--pragmacc-target=cpu", "--pragmacc-target=cpu", "--pragmacc-verify", "--pragmacc-target=serial"]


@pytest.mark.parametrize("seed", SEEDS)
def test_region_has_the_meaning_of_the_model(seed: int, tmp_path: Path) -> None:
    annotated, reference = generate(seed)
    (tmp_path / "regions.c").write_text(annotated)
    option = OPTIONS[seed % len(OPTIONS)]
    built = attempt([PRAGMACC, "--pragmacc-strict", option, *SAME_BITS, "regions.c", "-o", "fast"], tmp_path)
    assert not internal_fault(built.stderr), str(built)
    if reference is None:
        assert built.status == 1, str(built)
        assert re.search("widening has no end|in the same 'if'", built.stderr), str(built)
        return
    assert built.status == 0, str(built)
    (tmp_path / "reference.c").write_text(reference)
    run(["cc", *SAME_BITS, "reference.c", "-o", "plain"], tmp_path)
    want = run(["./plain"], tmp_path).stdout
    for settings in ({}, {"PRAGMACC_FORCE": "1"}):
        env = {"OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive", **settings}
        assert run(["./fast"], tmp_path, env).stdout == want


def test_both_outcomes_are_generated() -> None:
    refused = sum(generate(seed)[1] is None for seed in range(200))
    assert 0 < refused < 60
