"""The annotated statements of a time step."""

from dataclasses import dataclass

from tests.fuzz.generator.dice import Grammar
from tests.fuzz.groups.grid import PAIR, Grid
from tests.fuzz.groups.nests import Nest, annotated, any_nest, pragma, whole_nest


@dataclass(frozen=True)
class Place:
    """Where a statement goes. The variable `t` is in scope everywhere."""

    grid: Grid
    arrays: list[str]
    depth: int = 0
    in_kernel: bool = True  # its variables are in scope
    may_break: bool = False

    def target_and_sources(self) -> tuple[str, list[str]]:
        target = self.grid.dice.choice(self.arrays)
        return target, [array for array in self.arrays if array != target]


STEPS: Grammar[[Place], str] = Grammar()


def update(nest: Nest, target: str, sources: list[str], in_place: float = 0.3) -> str:
    terms = nest.stencil(sources) + [nest.point(target)] * nest.grid.dice.chance(in_place)
    return f"{nest.point(target)} = {nest.blend(terms)};"


@STEPS.rule(12, basic=True)
def stencil_sweep(place: Place) -> str:
    nest = any_nest(place.grid)
    return annotated(place.grid, nest.around(update(nest, *place.target_and_sources())))


@STEPS.rule(1)
def masked_sweep(place: Place) -> str:
    nest, (target, sources) = any_nest(place.grid), place.target_and_sources()
    body = f"if ({nest.point(sources[0])} > 0.02) {update(nest, target, sources)}"
    return annotated(place.grid, nest.around(body))


@STEPS.rule(2)
def imperfect_sweep(place: Place) -> str | None:
    """Two inner loops, of which the second reads the row that the first has written."""
    if place.grid.rank < 2 or len(place.arrays) < 3:
        return None
    dice, first, second = place.grid.dice, any_nest(place.grid), any_nest(place.grid)
    second.spans[:-1] = first.spans[:-1]
    row, target, *sources = dice.sample(place.arrays, len(place.arrays))
    beside = second.point(row, [0] * (place.grid.rank - 1) + [dice.randint(-2, 2)])
    bodies = update(first, row, sources), f"{second.point(target)} = scale * {beside};"
    inner = [nest.loops(nest.spans[-1:], body) for nest, body in zip((first, second), bodies, strict=True)]
    scale = f"double scale = 1.0 / (1 + {first.spans[0].counter} % 3);"
    return pragma(place.grid, "amt map") + first.loops(first.spans[:-1], "\n".join([scale, *inner]))


@STEPS.rule(1.5)
def sweep_with_scratch(place: Place) -> str | None:
    """Each row goes through a work vector, which later code may read."""
    if place.grid.rank < 2:
        return None
    grid, nest, (target, sources) = place.grid, any_nest(place.grid), place.target_and_sources()
    work, column = grid.dice.pick("work", "work", "(work + 1)"), nest.spans[-1].counter
    grid.require(f"static {grid.element} work[{grid.axes[-1].capacity + 1}];")
    bodies = [
        f"{work}[{column}] = {nest.blend(nest.stencil(sources))};",
        f"{nest.point(target)} = {work}[{column}];",
    ]
    rows = nest.loops(nest.spans[:-1], "\n".join(nest.loops(nest.spans[-1:], body) for body in bodies))
    return pragma(grid, "amt map") + rows + grid.dice.pick("", "", "\nif (t % 4 == 3) total += work[3];")


@STEPS.rule(2)
def parity_sweep(place: Place) -> str:
    nest = any_nest(place.grid)
    terms = [*nest.stencil([PAIR]), nest.point(place.grid.dice.choice(place.arrays))]
    body = f"{nest.point(PAIR, level='(t + 1) % 2')} = {nest.blend(terms)};"
    return annotated(place.grid, nest.around(body))


@STEPS.rule(1)
def one_colour(place: Place) -> str:
    """In place, on every other plane."""
    dice, nest, array = place.grid.dice, whole_nest(place.grid), place.grid.dice.choice(place.arrays)
    axis = dice.randrange(place.grid.rank)
    nest.spans[axis].step, nest.spans[axis].before = dice.pick(2, -2), dice.pick(1, 2)
    terms = [
        nest.point(array, [side * (each == axis) for each in range(place.grid.rank)]) for side in (-1, 1)
    ]
    return annotated(place.grid, nest.around(f"{nest.point(array)} = {nest.blend(terms)};"))


@STEPS.rule(1.5)
def resampling(place: Place) -> str:
    """One axis is read backwards, at twice or half the pace, or through an index array."""
    grid, nest, (target, sources) = place.grid, any_nest(place.grid), place.target_and_sources()
    subscripts, axis = [span.counter for span in nest.spans], grid.dice.randrange(grid.rank)
    counter, size = subscripts[axis], grid.size(axis)
    subscripts[axis] = grid.dice.pick(
        f"{size} - 1 - {counter}", f"2 * {counter}", f"{counter} / 2", f"order[{counter}]"
    )
    if subscripts[axis].startswith("2 *"):
        nest.spans[axis].part = "lower"
    body = f"{nest.point(target)} = {nest.blend([grid.at(sources[0], subscripts)])};"
    return pragma(grid, "amt map") + nest.around(body)


@STEPS.rule(2)
def vertical_region(place: Place) -> str | None:
    if place.grid.rank < 2:
        return None
    grid, (target, sources) = place.grid, place.target_and_sources()
    nests = [any_nest(grid) for _ in range(grid.dice.randint(1, 2))]
    levels = whole_nest(grid).spans[0]
    levels.step = grid.dice.pick(1, -1)
    stages = []
    for nest in nests:
        nest.spans[0] = levels
        carried = [nest.point(target, [-levels.step] + [0] * (grid.rank - 1))] * grid.dice.chance(0.7)
        body = f"{nest.point(target)} = {nest.blend(nest.stencil(sources) + carried)};"
        stages.append(nest.loops(nest.spans[1:], body))
        target, sources = sources[0], [target, *sources[1:]]
    return pragma(grid, "sir vertical_region") + nests[0].loops([levels], "\n".join(stages))


@STEPS.rule(0.7)
def wavefront(place: Place) -> str | None:
    """Gauss-Seidel, or with only earlier neighbours an alignment table."""
    if place.grid.rank < 2:
        return None
    grid, nest, (target, sources) = place.grid, whole_nest(place.grid), place.target_and_sources()
    for span in nest.spans:
        span.step = grid.dice.pick(1, 1, 1, -1)
    offsets = [nest.offsets(grid.dice.pick(1, 1, 2)) for _ in range(grid.dice.randint(2, 5))]
    if grid.dice.chance(0.5):
        offsets = [[-abs(by) * span.step for by, span in zip(o, nest.spans, strict=True)] for o in offsets]
    terms = [*(nest.point(target, each) for each in offsets), nest.point(sources[0])]
    return pragma(grid, "amt dp") + nest.loops(nest.spans, f"{nest.point(target)} = {nest.blend(terms)};")


@STEPS.rule(1)
def product(place: Place) -> str | None:
    if place.grid.rank < 2:
        return None
    grid, nest, (target, sources) = place.grid, whole_nest(place.grid), place.target_and_sources()
    *batch, row, column = (span.counter for span in nest.spans)
    left, right = (grid.dice.choice(sources) for _ in range(2))
    term = f"0.02 * {grid.at(left, [*batch, row, 'm'])} * {grid.at(right, [*batch, 'm', column])}"
    inner, cell = "for (int m = 0; m < shortest; m++)", nest.point(target)
    last = nest.spans[-1:]
    forms = [
        nest.loops(last, f"{inner} {cell} += {term};"),
        nest.loops(last, f"{grid.element} dot = 0;\n{inner} dot += {term};\n{cell} = dot;"),
        f"{nest.loops(last, f'{cell} *= 0.5;')}\n{inner}\n{nest.loops(last, f'{cell} += {term};')}",
    ]
    return pragma(grid, "amt map") + nest.loops(nest.spans[:-1], grid.dice.choice(forms))


def reduce_into(place: Place, variable: str, is_cleared: bool = True) -> str:
    """The order of a sum must not show. Its terms are exact, but an earlier maximum is not an exact start.
    So `level` never holds a maximum, and a sum that goes on from any other variable is `ordered`."""
    grid, nest, (target, sources) = place.grid, any_nest(place.grid), place.target_and_sources()
    value = nest.stencil(sources)[0]
    accumulations = {
        "+": f"{variable} += {value} > 0.03 ? 0.5 : 0.25;",
        "max": f"if ({value} > {variable}) {variable} = {value};",
    }
    operator = grid.dice.pick("+", "+" if variable == "level" else "max")
    work = update(nest, target, sources) if grid.dice.chance(0.6) else ""
    clause = f"({operator}: {variable})" if variable.isidentifier() else ""
    if operator == "+" and not is_cleared and variable != "level":
        clause += " ordered"
    return pragma(grid, f"amt reduce{clause}") + nest.around(f"{work}\n{accumulations[operator]}")


def use_of_result(place: Place, variable: str) -> str:
    grid, nest = place.grid, any_nest(place.grid)
    cell = nest.point(grid.dice.choice(place.arrays))
    scaling = annotated(grid, nest.around(f"{cell} = 0.9 * {cell} + 0.1 / (1 + {variable});"))
    uses = {
        f"history[t] += {variable};": 6,
        f"if ({variable} > total) total = {variable};": 2,
        f"total = 0.5 * total + {variable};": 2,
        f"{grid.at(place.arrays[0], ['1'] * grid.rank)} = 1 / (1 + {variable});": 1,
        scaling: 1,
        f"if (t > 2 && {variable} < history[t - 1]) break;\nhistory[t] = {variable};": place.may_break,
    }
    return grid.dice.weighted(uses)


@STEPS.rule(3)
def reduction(place: Place) -> str:
    grid = place.grid
    variable = grid.dice.pick(
        "fresh", "returned", "norm" if place.in_kernel else "fresh", "level", "tally->sum"
    )
    if variable == "returned":
        name = grid.define("double", f"double fresh = 0;\n{reduce_into(place, 'fresh')}\nreturn fresh;")
        return f"{{\ndouble {variable} = {name}({grid.arguments()});\n{use_of_result(place, variable)}\n}}"
    start = "double fresh = 0;" if variable == "fresh" else f"{variable} = 0;" * grid.dice.chance(0.8)
    turn = "tally = tally == tallies ? tallies + 1 : tallies;" * (variable == "tally->sum")
    loop = reduce_into(place, variable, is_cleared=bool(start))
    return f"{{\n{start}\n{loop}\n{turn}\n{use_of_result(place, variable)}\n}}"
