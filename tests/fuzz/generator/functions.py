"""Moves generated code into a function, which gets every variable that the code names as a parameter."""

from tests.fuzz.generator.language import function_body
from tests.fuzz.generator.scope import Scope
from tests.fuzz.generator.unit import Lines, Unit, braced, identifiers


def callee_scope(scope: Scope) -> Scope:
    inner = scope.inner()
    inner.in_callee, inner.mutable = True, []
    return inner


def names_needed(unit: Unit, code: Lines, variables: dict[str, str]) -> set[str]:
    """Also those that macros and variable-length types bring in."""
    needed: set[str] = set()
    pending = identifiers(" ".join(code))
    while pending:
        name = pending.pop()
        if name not in needed:
            needed.add(name)
            pending += identifiers(unit.macros.get(name) or variables.get(name, ""))
    return needed


def outline(caller: Scope, result_type: str, body: Lines, extra: dict[str, str] | None = None) -> str:
    """Returns the call. `extra` maps further parameters' declarations to their arguments."""
    unit, variables = caller.unit, caller.unit.variables | caller.declarations
    needed = names_needed(unit, body, variables)
    parameters = {declaration: name for name, declaration in variables.items() if name in needed} | (
        extra or {}
    )
    name, specifiers = unit.fresh("part"), unit.dice.pick("static ", "static inline ", "")
    body = function_body(unit.features, body)
    unit.functions += braced(f"{specifiers}{result_type} {name}({', '.join(parameters) or 'void'})", body)
    return f"{name}({', '.join(parameters.values())})"
