"""What stands between the sweeps of a time step."""

from dataclasses import replace

from tests.fuzz.groups.grid import PAIR, REACH, Grid
from tests.fuzz.groups.nests import annotated, any_nest, whole_nest
from tests.fuzz.groups.sweeps import STEPS, Place, stencil_sweep, update

DEEPEST = 2


def statements(place: Place, fewest: int, most: int) -> str:
    dice = place.grid.dice
    return "\n".join(STEPS.expand(dice, place) for _ in range(dice.randint(fewest, most)))


def some_element(place: Place) -> str:
    grid, dice = place.grid, place.grid.dice
    sizes = [grid.size(axis) for axis in range(grid.rank)]
    subscripts = [dice.pick("0", "1", f"{size} / 2", f"{size} - 1", f"t % {size}") for size in sizes]
    return grid.at(dice.choice(place.arrays), subscripts)


def perhaps_annotated(grid: Grid, loops: str) -> str:
    return annotated(grid, loops) if grid.dice.chance(0.4) else loops


@STEPS.rule(4)
def edges(place: Place) -> str:
    """Sets one or both ends of an axis: to a value, to their neighbours, or from the other end."""
    grid, dice, nest = place.grid, place.grid.dice, whole_nest(place.grid)
    array, axis = dice.choice([*place.arrays, PAIR]), dice.randrange(grid.rank)
    size, lines = grid.size(axis), []

    def plane(subscript: str) -> str:
        subscripts = [subscript if each == axis else span.counter for each, span in enumerate(nest.spans)]
        return grid.at(array, [dice.pick("0", "t % 2"), *subscripts] if array == PAIR else subscripts)

    kind = dice.weighted({"value": 3, "neighbour": 4, "other end": 1 + 4 * dice.taste("periodic")})
    ends = [("0", "1", f"{size} - 2"), (f"{size} - 1", f"{size} - 2", "1")]
    for end, neighbour, other in dice.sample(ends, dice.randint(1, 2)):
        value = "0.01 * t" if kind == "value" else plane(neighbour if kind == "neighbour" else other)
        lines.append(f"{plane(end)} = {value};")
    return nest.loops(nest.spans[:axis] + nest.spans[axis + 1 :], "\n".join(lines))


@STEPS.rule(2)
def single_access(place: Place) -> str:
    first, second = some_element(place), some_element(place)
    return place.grid.dice.pick(
        f"{first} += 0.1;",
        f"{first} = 0.5 * {second};",
        f"{first} = {second}, {second} = 0.2;",
        f"history[t] += {first};",
        f"total += {first};",
        f"if ({first} > 0.05) {second} = 0;",
    )


@STEPS.rule(1)
def unannotated_nest(place: Place) -> str:
    """Half of them carry a dependence."""
    nest, (target, sources) = any_nest(place.grid), place.target_and_sources()
    return nest.around(update(nest, target, place.grid.dice.pick(sources, [target])))


@STEPS.rule(3)
def copy_back(place: Place) -> str:
    grid, (target, (source, *_)) = place.grid, place.target_and_sources()
    nest, form = whole_nest(grid), grid.dice.pick("nest", "flat", "bytes")
    if form == "bytes":
        rows = nest.spans[:-1] if grid.layout == "row pointers" else []
        start = [span.counter for span in rows] + ["0"] * (grid.rank - len(rows))
        count = grid.size(-1) if rows else " * ".join(grid.pitches(target))
        call = grid.dice.weighted({"memcpy": 3 * (not grid.may_overlap), "memmove": 2, "memset": 1})
        value = "0" if call == "memset" else f"&{grid.at(source, start)}"
        return nest.loops(
            rows, f"{call}(&{grid.at(target, start)}, {value}, {count} * sizeof({grid.element}));"
        )
    if form == "flat" and grid.layout in ("flat", "constant pitch"):
        header = f"for (int m = 0; m < {' * '.join(grid.pitches(target))}; m++)"
        return perhaps_annotated(grid, f"{header} {grid.name(target)}[m] = {grid.name(source)}[m];")
    return perhaps_annotated(grid, nest.around(f"{nest.point(target)} = {nest.point(source)};"))


@STEPS.rule(4)
def swap(place: Place) -> str | None:
    grid = place.grid
    if grid.layout == "static":
        return None
    first, second = (grid.name(array) for array in grid.dice.sample(grid.fields, 2))
    if grid.layout != "vla" and grid.dice.chance(0.5):
        return f"exchange(&{first}, &{second});"
    return f"{{ {grid.declaration('a', 'held')} = {first}; {first} = {second}; {second} = held; }}"


@STEPS.rule(1)
def row_swap(place: Place) -> str | None:
    grid = place.grid
    if grid.layout != "row pointers" or grid.rank < 2:
        return None
    first, second = (
        grid.at(grid.dice.choice(grid.fields), [str(grid.dice.randint(0, REACH))] * (grid.rank - 1))
        for _ in range(2)
    )
    return f"{{ {grid.element} *held = {first}; {first} = {second}; {second} = held; }}"


@STEPS.rule(0.5)
def new_order(place: Place) -> str:
    loop = "for (int m = 0; m < longest; m++) order[m] = (order[m] + m + t) % shortest;"
    return perhaps_annotated(place.grid, loop)


@STEPS.rule(1)
def output(place: Place) -> str:
    call = place.grid.dice.pick(f'show_real("seen", {some_element(place)});', 'show_real("total", total);')
    return f"if (t % {place.grid.dice.randint(1, 5)} == 0) {call}"


@STEPS.rule(2)
def control_flow(place: Place) -> str | None:
    if place.depth == DEEPEST:
        return None
    dice, inner = place.grid.dice, replace(place, depth=place.depth + 1, may_break=False)
    first, second = statements(inner, 1, 2), stencil_sweep(inner)
    return dice.pick(
        f"if (t % 3 != 1) {{\n{first}\n}}",
        f"if (t & 1) {{\n{first}\n}} else {{\n{second}\n}}",
        f"for (int cycle{place.depth} = 0; cycle{place.depth} < 2; cycle{place.depth}++) {{\n{first}\n}}",
        f"switch (t % 3) {{\ncase 0: {{\n{first}\n}} break;\ncase 1: {{\n{second}\n}}\n}}",
    )


@STEPS.rule(3)
def other_function(place: Place) -> str | None:
    if place.depth == DEEPEST:
        return None
    body = statements(replace(place, depth=place.depth + 1, in_kernel=False, may_break=False), 1, 2)
    leaves_early = "if (t == 2) return;\n" * place.grid.dice.chance(0.1)
    return f"{place.grid.define('void', leaves_early + body)}({place.grid.arguments()});"
