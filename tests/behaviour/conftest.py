import pytest

from tests.wrapper.project import need


@pytest.fixture(params=["gcc", "clang-19"])
def compiler(request: pytest.FixtureRequest) -> str:
    need(request.param)
    return str(request.param)
