from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.wrapper.project import Project, need


@pytest.fixture
def project(tmp_path: Path) -> Iterator[Project]:
    made = Project(tmp_path)
    yield made
    assert not list(made.temp.glob("pragmacc*")), "litter in TMPDIR"


@pytest.fixture(params=["gcc", "clang-19"])
def compiler(request: pytest.FixtureRequest, project: Project) -> str:
    """Runs the test with each compiler beneath pragmacc."""
    name = str(request.param)
    need(name)
    project.env["PRAGMACC_CC"] = name
    return name
