"""Scratch variables, and variables that hold subscripts."""

from tests.fuzz.generator.arrays import input_field
from tests.fuzz.generator.datatypes import Type
from tests.fuzz.generator.dice import Grammar
from tests.fuzz.generator.expressions import expression, new_flag
from tests.fuzz.generator.layouts import FlatArray
from tests.fuzz.generator.scope import NamedIndex, Scalar, Scope, Truth
from tests.fuzz.generator.space import Index
from tests.fuzz.generator.subscripts import subscript
from tests.fuzz.generator.unit import Home, Lines
from tests.fuzz.generator.values import Value, assign, storable

# These write no array, so they may also stand between the loops of a stencil or on a vertical level.
DEFINITIONS: Grammar[[Scope], Lines] = Grammar()


def outer_scalar(scope: Scope, type_: Type, initial: str = "3") -> Scalar:
    """Declared before the loops. Whether the last of only some iterations may set a live one is arguable."""
    unit, dice = scope.unit, scope.dice
    is_live = scope.in_callee or dice.chance(0.1 if scope.is_conditional else 0.7)
    is_global = scope.in_callee or (is_live and dice.chance(0.3))
    name = unit.fresh("tmp") if is_global else unit.fresh_local("tmp")
    unit.bind(name, f"{unit.spell(type_)} {name}", initial, Home.GLOBAL if is_global else Home.LOCAL)
    if is_live:
        unit.show(name, type_)
        if scope.is_conditional:
            scope.program.doubt(Truth.FALSE)
    return Scalar(name, type_)


def make_usable(scope: Scope, scalar: Scalar) -> None:
    scope.scalars.append(scalar)
    scope.mutable.append(scalar)


def new_scratch(scope: Scope, type_: Type, value: Value) -> tuple[Scalar, str]:
    """Returns a scalar from inside or outside the loops, and the line that first sets it."""
    unit = scope.unit
    if scope.dice.chance(0.1 if scope.in_callee else 0.5):
        scalar = outer_scalar(scope, type_)
        line = assign(unit, scalar.spelling, type_, value)
    else:
        scalar = Scalar(unit.fresh_local("tmp"), type_)
        line = scope.declare(unit.spell(type_), scalar.spelling, storable(unit, value, type_).text)
    make_usable(scope, scalar)
    return scalar, line


@DEFINITIONS.rule(5, basic=True)
def scratch_scalar(scope: Scope) -> Lines:
    return [new_scratch(scope, scope.program.any_type(), expression(scope))[1]]


@DEFINITIONS.rule(0.8)
def scalar_under_flag(scope: Scope) -> Lines | None:
    """With the flag off, it keeps its initial value."""
    if scope.is_conditional or scope.in_callee:
        return None
    value, scalar = expression(scope), outer_scalar(scope, scope.program.any_type())
    scope.scalars.append(scalar)
    return [f"if ({new_flag(scope)}) {assign(scope.unit, scalar.spelling, scalar.type, value)}"]


def define_index(scope: Scope, stem: str, value: object) -> tuple[str, str]:
    """Returns the variable's name and the line that sets it."""
    unit, name = scope.unit, scope.unit.fresh_local(stem)
    if scope.in_callee or scope.dice.chance(0.7):
        return name, scope.declare(unit.size_type, name, str(value))
    unit.bind(name, f"{unit.size_type} {name}", "0", Home.LOCAL)
    return name, f"{name} = {value};"


@DEFINITIONS.rule(2)
def index_temporary(scope: Scope) -> Lines | None:
    if not scope.counters:
        return None
    axis, is_from_data = scope.dice.choice(list(scope.counters)), scope.dice.chance(0.5)
    name, line = define_index(scope, "at", subscript(scope, axis, 0, is_from_data))
    scope.indices.append(NamedIndex(name, axis, is_from_data))
    return [line]


@DEFINITIONS.rule(1.2)
def index_clamped_by_if(scope: Scope) -> Lines | None:
    if not scope.counters:
        return None
    counter = scope.dice.choice(list(scope.counters.values()))
    size, step = counter.axis.size.spelling, 1 if scope.unit.is_unsigned else scope.dice.pick(1, -1)
    name, line = define_index(scope, "at", counter.position + step)
    scope.indices.append(NamedIndex(name, counter.axis, is_from_data=False))
    test = f"{name} >= {size}" if step > 0 else f"{name} < 0"
    return [line, f"if ({test}) {name} = {scope.dice.pick('0', f'{size} - 1')};"]


@DEFINITIONS.rule(2.5)
def flat_offset(scope: Scope) -> Lines | None:
    field = input_field(scope)
    if not isinstance(field.array, FlatArray) or not field.axes:
        return None
    pitches, centre = field.array.pitches, [*field.before, *scope.positions(field.axes), *field.after]
    name, line = define_index(scope, "centre", pitches.offset(centre))
    scope.flat_offsets.append((name, pitches, centre))
    return [line]


@DEFINITIONS.rule(2)
def row_pointer(scope: Scope) -> Lines | None:
    fields = [
        field
        for field in scope.program.fields
        if len(field.axes) > 1 and not field.after and all(axis in scope.counters for axis in field.axes[:-1])
    ]
    if not fields:
        return None
    field, name = scope.dice.choice(fields), scope.unit.fresh("row")
    array, leading = field.array, [*field.before, *scope.positions(field.axes[:-1])]
    scope.row_pointers.append((name, array, leading))
    return [scope.declare(f"{array.spelled_type} *", name, f"&{array.at([*leading, Index()])}")]
