"""Other -D values for a generated program."""

import re

from tests.fuzz.generator.dice import Dice

DEFINITION = re.compile(r"^#define (\w+)(\([^)]*\))? (?!_Pragma)(.*)$", re.MULTILINE)


def with_defaults(source: str) -> str:
    """Lets -D override each macro."""
    return DEFINITION.sub(lambda found: f"#ifndef {found[1]}\n{found[0]}\n#endif", source)


def other_bodies(body: str) -> list[str]:
    if body.isdigit():
        less = int(body) - 1
        return [str(less), str(less), str(max(1, less // 2)), f"{less}+1"]
    changed = [body.replace(">", "<", 1), body.replace("<", ">", 1), body.replace(" + ", " - 0 * ", 1)]
    return [each for each in [*changed, body.replace("double", "float")] if each != body]


def other_definitions(source: str, dice: Dice) -> list[str]:
    """One flag that changes one macro, a size if there is one; none if no macro can change."""
    found = DEFINITION.findall(source)
    sizes = [each for each in found if each[2].isdigit()]
    flags = [
        f"-D{name}{parameters}={other}"
        for name, parameters, body in sizes or found
        for other in other_bodies(body)
    ]
    return [dice.choice(flags)] if flags else []
