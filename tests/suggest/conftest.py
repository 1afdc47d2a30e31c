from tests.wrapper.conftest import compiler, project

__all__ = ["compiler", "project"]
