"""Reads and writes of array elements that keep a nest's iterations independent."""

from collections.abc import Sequence

from tests.fuzz.generator.arrays import input_field
from tests.fuzz.generator.layouts import FlatArray
from tests.fuzz.generator.scope import Field, Scope
from tests.fuzz.generator.space import Axis, Index
from tests.fuzz.generator.subscripts import mirror_image, subscript


def spell(scope: Scope, field: Field, indices: Sequence[Index]) -> str:
    """Spells an element, through a row pointer or an offset variable where one is in scope."""
    array, indices = field.array, [*field.before, *indices, *field.after]
    for name, pointed, leading in scope.row_pointers:
        if pointed is array and leading == indices[:-1]:
            return f"{name}[{indices[-1]}]{field.member}"
    for name, pitches, centre in scope.flat_offsets:
        is_flat_peer = isinstance(array, FlatArray) and array.pitches is pitches
        if is_flat_peer and [index.operand for index in indices] == [index.operand for index in centre]:
            steps = [index.constant - origin.constant for index, origin in zip(indices, centre, strict=True)]
            return f"{array.spelling}[{pitches.offset_from(name, steps)}]{field.member}"
    return array.at(indices) + field.member


def free_indices(scope: Scope, field: Field, may_depend_on_data: bool) -> list[Index]:
    return [subscript(scope, axis, field.ghost, may_depend_on_data) for axis in field.axes]


def own_subscript(scope: Scope, field: Field, axis: Axis) -> Index:
    """One that no two iterations along the axis share."""
    counter, dice = scope.counters[axis], scope.dice
    if not scope.nest.claim.is_pointwise and dice.chance(0.07):
        return mirror_image(counter)
    return counter.position + (dice.choice(counter.offsets(field.ghost)) if dice.chance(0.2) else 0)


def owned_indices(scope: Scope, field: Field) -> list[Index]:
    """Claims the field for the nest. On an axis that is not parallel, any subscript will do."""
    nest = scope.nest
    if field not in nest.owned:
        fixed = [axis for axis in field.axes if axis in nest.parallel or axis is nest.level]
        nest.owned[field] = {axis: own_subscript(scope, field, axis) for axis in fixed}
    own = nest.owned[field]
    return [
        own.get(axis) or subscript(scope, axis, field.ghost, may_depend_on_data=False) for axis in field.axes
    ]


def target(scope: Scope, field: Field) -> str:
    return spell(scope, field, owned_indices(scope, field))


def unwritten_neighbours(scope: Scope, field: Field, axis: Axis) -> list[Index]:
    """Subscripts that the nest never writes: on another level, or between the points of a strided loop."""
    counter, own = scope.counters[axis], scope.nest.owned[field][axis]
    near = [counter.position + offset for offset in counter.offsets(field.ghost)]
    if axis is scope.nest.level:
        return [index for index in near if index != own]
    return [
        index
        for index in near
        if index.operand == own.operand and (index.constant - own.constant) % counter.gap
    ]


def read_owned(scope: Scope, field: Field) -> str:
    options = [
        (axis, index)
        for axis in scope.nest.owned[field]
        for index in unwritten_neighbours(scope, field, axis)
    ]
    if not options or scope.dice.chance(0.3):
        return target(scope, field)
    axis, index = scope.dice.choice(options)
    indices = free_indices(scope, field, may_depend_on_data=False)
    indices[field.axes.index(axis)] = index
    return spell(scope, field, indices)


def read(scope: Scope) -> tuple[str, Field]:
    dice = scope.dice
    work_arrays = [field for field in scope.work_arrays if scope.reaches(field)]
    owned = [field for field in scope.nest.owned if scope.reaches(field)]
    if work_arrays and dice.chance(0.6):
        field = dice.choice(work_arrays)
        return spell(scope, field, free_indices(scope, field, may_depend_on_data=False)), field
    if owned and dice.chance(0.25):
        field = dice.choice(owned)
        return read_owned(scope, field), field
    field = input_field(scope)
    return spell(scope, field, free_indices(scope, field, may_depend_on_data=True)), field
