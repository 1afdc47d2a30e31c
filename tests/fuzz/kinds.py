"""The generators, by the name that --kind gives them."""

from tests.fuzz.generator import program as loops
from tests.fuzz.groups import program as groups
from tests.fuzz.groups.hazards import HAZARDOUS_STEPS, sweep_with_a_hazard
from tests.fuzz.hazards import HAZARDS

KINDS = {"loops": loops.generate, "groups": groups.generate}

# The rules by which a summary counts programs.
HAZARD_RULES = {
    *(rule.__name__ for rule, _, _ in HAZARDS.rules),
    *(rule.__name__ for rule, _, _ in HAZARDOUS_STEPS.rules),
    groups.temporary_with_an_alias.__name__,
} - {sweep_with_a_hazard.__name__}
