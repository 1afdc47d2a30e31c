"""Subscripts that stay inside an array, whatever the sizes and the data."""

from dataclasses import dataclass

from tests.fuzz.generator.arrays import index_array, input_field, shape_of, some_axes
from tests.fuzz.generator.datatypes import Domain
from tests.fuzz.generator.dice import Grammar
from tests.fuzz.generator.scope import Scope
from tests.fuzz.generator.space import Axis, Counter, Index


@dataclass(frozen=True)
class Wanted:
    scope: Scope
    counter: Counter
    ghost: int
    may_depend_on_data: bool

    @property
    def offsets(self) -> range:
        return self.counter.offsets(self.ghost)

    @property
    def size(self) -> str:
        return self.counter.axis.size.spelling

    @property
    def may_be_far(self) -> bool:
        return not self.scope.nest.claim.is_pointwise


SUBSCRIPTS: Grammar[[Wanted], Index] = Grammar()


def subscript(scope: Scope, axis: Axis, ghost: int, may_depend_on_data: bool) -> Index:
    return SUBSCRIPTS.expand(scope.dice, Wanted(scope, scope.counters[axis], ghost, may_depend_on_data))


@SUBSCRIPTS.rule(12, basic=True)
def own_position(wanted: Wanted) -> Index:
    return wanted.counter.position


@SUBSCRIPTS.rule(6, basic=True)
def neighbour(wanted: Wanted) -> Index:
    return wanted.counter.position + wanted.scope.dice.choice(wanted.offsets)


@SUBSCRIPTS.rule(1)
def clamped(wanted: Wanted) -> Index:
    unit, dice = wanted.scope.unit, wanted.scope.dice
    at, last, reach = wanted.counter.position, wanted.counter.axis.size.end - 1, dice.pick(1, 1, 2)
    if not unit.is_unsigned and dice.chance(0.4):
        if dice.chance(0.5):
            return Index(f"{unit.define('MAX', '(p_, q_)', '((p_) > (q_) ? (p_) : (q_))')}({at - reach}, 0)")
        return Index(f"{unit.define('MIN', '(p_, q_)', '((p_) < (q_) ? (p_) : (q_))')}({at + reach}, {last})")
    below, above = (
        f"{at} >= {reach} ? {at - reach} : 0",
        f"{at + reach} < {wanted.size} ? {at + reach} : {last}",
    )
    return Index(f"({dice.pick(below, above)})")


@SUBSCRIPTS.rule(1)
def wrapped(wanted: Wanted) -> Index:
    at, size = wanted.counter.position, wanted.size
    forms = [f"({at + 1}) % {size}", f"({at} + {size} - 1) % {size}", f"{at} == 0 ? {size} - 1 : {at - 1}"]
    return Index(f"({wanted.scope.dice.choice(forms)})")


def mirror_image(counter: Counter) -> Index:
    return Index(
        f"({counter.axis.size.spelling} - {counter.position.operand})", -1 - counter.position.constant
    )


@SUBSCRIPTS.rule(0.5)
def mirrored(wanted: Wanted) -> Index | None:
    return mirror_image(wanted.counter) if wanted.may_be_far else None


@SUBSCRIPTS.rule(0.6)
def edge_or_coarse(wanted: Wanted) -> Index | None:
    at = wanted.counter.position
    options = [Index(), wanted.counter.axis.size.end - 1, Index(f"({at.factor} / 2)")]
    return wanted.scope.dice.choice(options) if wanted.may_be_far else None


@SUBSCRIPTS.rule(2)
def other_counter(wanted: Wanted) -> Index | None:
    """Along another axis of the same size: transposes and diagonals."""
    size = wanted.counter.axis.size
    peers = [
        each for each in wanted.scope.counters.values() if each.axis.size is size and each != wanted.counter
    ]
    return wanted.scope.dice.choice(peers).position if peers and wanted.may_be_far else None


@SUBSCRIPTS.rule(12, basic=True)
def named_index(wanted: Wanted) -> Index | None:
    names = [
        index.name
        for index in wanted.scope.indices
        if index.axis is wanted.counter.axis and (wanted.may_depend_on_data or not index.is_from_data)
    ]
    return Index(wanted.scope.dice.choice(names)) if names else None


@SUBSCRIPTS.rule(25, basic=True)
def within_window(wanted: Wanted) -> Index | None:
    if not wanted.scope.windows or -1 not in wanted.offsets or 1 not in wanted.offsets:
        return None
    at = wanted.counter.position
    return Index(f"({at.operand} + {wanted.scope.dice.choice(wanted.scope.windows)})", at.constant)


@SUBSCRIPTS.rule(1)
def upwind(wanted: Wanted) -> Index | None:
    if not wanted.may_depend_on_data or len(wanted.offsets) < 2:
        return None
    scope, wind = wanted.scope, input_field(wanted.scope)
    speed = wind.array.at([*wind.before, *scope.positions(wind.axes), *wind.after]) + wind.member
    test = f"{'__real__ ' * (wind.type.domain is Domain.COMPLEX)}{speed} > 0"
    first, second = (wanted.counter.position + offset for offset in scope.dice.sample(wanted.offsets, 2))
    return Index(f"({test} ? {first} : {second})")


@SUBSCRIPTS.rule(1)
def gathered(wanted: Wanted) -> Index | None:
    if not wanted.may_depend_on_data or not wanted.may_be_far:
        return None
    scope, axis = wanted.scope, wanted.counter.axis
    axes = some_axes(scope, [axis], keep=0.3)
    return Index(
        index_array(scope.program, shape_of(axes), "make_indices", axis.size).at(scope.positions(axes))
    )
