"""The generators, by the name that --kind gives them."""

from tests.fuzz.generator import program as loops
from tests.fuzz.groups import program as groups

KINDS = {"loops": loops.generate, "groups": groups.generate}
