"""Runs each Criterion program of the sanitizer build."""

import re

import pytest

from tests.support.commands import run
from tests.support.paths import ROOT, SANITIZED_BUILD

NAMES = sorted(f"{path.parent.name}_{path.stem}" for path in (ROOT / "tests/unit").glob("*/*.c"))


@pytest.mark.parametrize("name", NAMES)
def test_unit(name: str) -> None:
    program = SANITIZED_BUILD / "tests" / f"unit_{name}"
    assert program.exists(), f"tests/meson.build does not list {name}"
    report = run([program, "--jobs=1", "--color=never"], ROOT).stderr
    assert re.search(r"Tested: ([1-9]\d*) \| Passing: \1 ", report), report
    # Criterion only warns about a test that crashes on its way out, which is when leaks are found.
    assert not re.search("Sanitizer|runtime error|crashed", report), report
