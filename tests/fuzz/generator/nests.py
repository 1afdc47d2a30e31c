"""Loop nests over the spatial axes, down to the body of one point."""

from collections.abc import Callable

from tests.fuzz.generator.flaws import OBSCURITIES, flaw
from tests.fuzz.generator.loops import loop, open_loop
from tests.fuzz.generator.reductions import REDUCTIONS
from tests.fuzz.generator.scalars import DEFINITIONS
from tests.fuzz.generator.scope import Claim, Nest, Scope
from tests.fuzz.generator.sites import PointSite
from tests.fuzz.generator.space import Axis
from tests.fuzz.generator.statements import some_statements, stored
from tests.fuzz.generator.unit import Lines
from tests.fuzz.hazards import HAZARDS

Body = Callable[[Scope], Lines]


def enter(scope: Scope, claim: Claim, parallel: list[Axis], level: Axis | None = None) -> Scope:
    inner = scope.inner()
    inner.nest = Nest(claim, parallel, level)
    return inner


def point_body(scope: Scope, ending: Body = stored) -> Lines:
    """It never is just one loop, which would pass for a further dimension of the nest."""
    program, dice = scope.program, scope.dice
    lines = some_statements(scope, 4)
    if program.wants_flaw and dice.chance(0.8):
        program.wants_flaw = False
        lines += flaw(scope)
    elif program.wants_hazard:
        program.wants_hazard = False
        lines += HAZARDS.expand(dice, PointSite(scope))
    elif dice.chance(0.04):
        lines += OBSCURITIES.expand(dice, scope)
    return lines + ending(scope)


def reducing_body(scope: Scope) -> Lines:
    def ending(inner: Scope) -> Lines:
        return [
            line for _ in range(inner.dice.pick(1, 1, 2)) for line in REDUCTIONS.expand(inner.dice, inner)
        ]

    return point_body(scope, ending)


def nest(scope: Scope, axes: list[Axis], body: Body = point_body, is_perfect: bool = False) -> Lines:
    if not axes:
        return body(scope)
    dice, is_pointwise = scope.dice, scope.nest.claim.is_pointwise
    header, inner = open_loop(scope, axes[0])
    if not is_pointwise or len(axes) == 1:
        inner.jumps = (
            ("continue",) if axes[0] in scope.nest.parallel or is_pointwise else ("continue", "break")
        )
    if len(axes) == 1 or is_perfect or dice.chance(0.65):
        return loop(dice, header, nest(inner, axes[1:], body, is_perfect))
    before = DEFINITIONS.expand(dice, inner) if is_pointwise else some_statements(inner, 2)
    within = nest(inner, axes[1:], body)
    return loop(
        dice, header, before + within + (stored(inner) if not is_pointwise and dice.chance(0.4) else [])
    )
