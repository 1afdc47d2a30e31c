from tests.behaviour.conftest import compiler

__all__ = ["compiler"]
