"""Makes sizes and arrays as the code needs them, and picks the fields that a nest reads and writes."""

import math
from typing import TypeVar

from tests.fuzz.generator.datatypes import CELL, CELL_DEFINITION, CELL_MEMBERS, INT, Type
from tests.fuzz.generator.dice import Grammar
from tests.fuzz.generator.layouts import Array, FlatArray, NamedArray, Pitches, PointerToRows, RowTable, Shape
from tests.fuzz.generator.scope import Field, Program, Scope
from tests.fuzz.generator.space import Axis, Index, Size
from tests.fuzz.generator.unit import ANY_HOME, Home

LAYOUTS: Grammar[[Program, str, Type, Shape, str], Array] = Grammar()
MAX_AUTOMATIC_ELEMENTS = 4000

SomeArray = TypeVar("SomeArray", bound=Array)


def new_size(program: Program, name: str, capacity: int) -> Size:
    unit, dice = program.unit, program.dice
    size = Size(name, capacity, minimum=0 if unit.is_unsigned else -1)
    value = unit.argument(lambda scenario: scenario.size(size))
    form = dice.weighted({"variable": 10, "macro": 2, "literal": 0.5, "element": 0.7})
    if form == "variable":
        home = dice.weighted(ANY_HOME)
        size.spelling, size.is_local = (
            unit.bind(name, f"{unit.size_type} {name}", value, home),
            home is Home.LOCAL,
        )
    elif form == "element":
        size.spelling = f"{name}_by_level[1]"
        unit.declare_outside(f"{unit.size_type} {name}_by_level[2]", Home.GLOBAL)
        unit.assignments.append(f"{size.spelling} = {value};")
    else:
        size.spelling = unit.define(name.upper(), "", str(capacity)) if form == "macro" else str(capacity)
        size.require(capacity)
    program.sizes.append(size)
    return size


def pitches_for(program: Program, shape: Shape) -> Pitches:
    shared = [pitches for pitches in program.pitches if pitches.shape == shape]
    if shared and program.dice.chance(0.75):
        return program.dice.choice(shared)
    program.pitches.append(Pitches(program.unit, shape))
    return program.pitches[-1]


@LAYOUTS.rule(5, basic=True)
def flat_pointer(program: Program, name: str, element: Type, shape: Shape, qualifier: str) -> Array:
    return FlatArray(program.unit, name, element, shape, qualifier).declare(pitches_for(program, shape))


@LAYOUTS.rule(0.5)
def restrict_pointer(program: Program, name: str, element: Type, shape: Shape, qualifier: str) -> Array:
    array = FlatArray(program.unit, name, element, shape, qualifier)
    return array.declare(pitches_for(program, shape), restrict=True)


@LAYOUTS.rule(2.5)
def true_array(program: Program, name: str, element: Type, shape: Shape, _qualifier: str) -> Array | None:
    if not shape.rank:
        return None
    fits_the_stack = math.prod(shape.capacities) <= MAX_AUTOMATIC_ELEMENTS
    home = program.dice.weighted({Home.GLOBAL: 4, Home.GLOBAL_MEMBER: 1, Home.LOCAL: fits_the_stack})
    return NamedArray(program.unit, name, element, shape).declare(home)


@LAYOUTS.rule(1.5)
def variable_length(
    program: Program, name: str, element: Type, shape: Shape, _qualifier: str
) -> Array | None:
    return PointerToRows(program.unit, name, element, shape).declare(is_variable=True) if shape.rank else None


@LAYOUTS.rule(1)
def pointer_to_array(
    program: Program, name: str, element: Type, shape: Shape, _qualifier: str
) -> Array | None:
    return (
        PointerToRows(program.unit, name, element, shape).declare(is_variable=False) if shape.rank else None
    )


@LAYOUTS.rule(3)
def row_pointers(program: Program, name: str, element: Type, shape: Shape, qualifier: str) -> Array | None:
    if shape.rank not in (2, 3):
        return None
    return RowTable(program.unit, name, element, shape, qualifier).declare(program.dice.pick(0, shape.ghost))


def registered(program: Program, array: SomeArray) -> SomeArray:
    program.arrays.append(array)
    return array


def new_array(program: Program, stem: str, element: Type, shape: Shape, qualifier: str = "") -> Array:
    if element is CELL:
        program.unit.require(CELL_DEFINITION)
    name = program.unit.fresh(stem)
    return registered(program, LAYOUTS.expand(program.dice, program, name, element, shape, qualifier))


def shape_of(axes: tuple[Axis, ...], ghost: int = 0) -> Shape:
    return Shape(tuple(axis.size for axis in axes), ghost)


def any_ghost(program: Program) -> int:
    return 0 if program.unit.is_unsigned else program.dice.pick(0, 0, 0, 1, 1, 2)


def private_field(program: Program, stem: str, type_: Type, axes: tuple[Axis, ...]) -> Field:
    """One that only its maker uses."""
    return Field(new_array(program, stem, type_, shape_of(axes)), axes, type_)


def index_array(program: Program, shape: Shape, filler: str, limit: Size) -> Array:
    """An array of ints that one of the harness's make_ functions fills."""
    array = new_array(program, "map", INT, shape, "const ")
    array.may_overlap = False
    program.unit.prologue.append(f"{filler}({array.block}, {limit.spelling});")
    return array


def new_shared_field(program: Program, axes: tuple[Axis, ...], qualifier: str = "") -> Field:
    """Its siblings in the same array become usable too."""
    dice, type_ = program.dice, program.any_type()
    form = dice.weighted({"whole": 10, "members": 1.2, "components": 0.8 * (0 < len(axes) < 4)})
    shape = shape_of(axes, any_ghost(program))
    if form == "members":
        array = new_array(program, "cells", CELL, shape, qualifier)
        fields = [Field(array, axes, CELL_MEMBERS[name], member=f".{name}") for name in CELL_MEMBERS]
    elif form == "components":
        array = new_array(program, "vec", type_, Shape((*shape.sizes, Size.constant(3))), qualifier)
        fields = [Field(array, axes, type_, after=(Index("", component),)) for component in range(3)]
    else:
        fields = [Field(new_array(program, "a", type_, shape, qualifier), axes, type_)]
    program.fields += fields
    return dice.choice(fields)


def some_axes(scope: Scope, required: list[Axis], keep: float) -> tuple[Axis, ...]:
    axes = [axis for axis in scope.counters if axis in required or scope.dice.chance(keep)]
    while len(axes) > 3:
        axes.remove(scope.dice.choice([axis for axis in axes if axis not in required]))
    if scope.dice.chance(0.1):
        scope.dice.shuffle(axes)
    return tuple(axes)


def input_field(scope: Scope) -> Field:
    """One that the nest does not write, and from now on never will."""
    nest, dice = scope.nest, scope.dice
    known = [field for field in scope.program.fields if scope.reaches(field) and field not in nest.owned]
    if dice.chance(1 - 0.4 ** len(known)):
        field = dice.choice(known)
    else:
        field = new_shared_field(scope.program, some_axes(scope, [], keep=0.85), dice.pick("", "const "))
    nest.read_freely.append(field)
    return field


def output_field(scope: Scope) -> Field:
    """One that runs along every parallel axis, and that the nest reads only as its owner."""
    nest = scope.nest
    known = [
        field
        for field in scope.program.fields
        if scope.reaches(field) and set(nest.parallel) <= set(field.axes)
        if field not in nest.read_freely and not field.array.qualifier
    ]
    if known and scope.dice.chance(0.7):
        return scope.dice.choice(known)
    return new_shared_field(scope.program, some_axes(scope, nest.parallel, keep=0.85))


def swappable_pair(program: Program, type_: Type, shape: Shape) -> list[FlatArray] | list[RowTable]:
    unit, names = program.unit, [program.unit.fresh("u"), program.unit.fresh("u")]
    if shape.rank > 1 and program.dice.chance(0.3):
        bias = program.dice.pick(0, shape.ghost)
        return [registered(program, RowTable(unit, name, type_, shape).declare(bias)) for name in names]
    pitches = pitches_for(program, shape)
    return [registered(program, FlatArray(unit, name, type_, shape).declare(pitches)) for name in names]
