"""From a seed to a time loop or a pipeline, with its runs."""

import math
from dataclasses import replace

from tests.fuzz.generator.dice import Dice, Grammar
from tests.fuzz.generator.language import Feature, in_dialect
from tests.fuzz.generator.program import Generated, Run
from tests.fuzz.groups.between import some_element, statements
from tests.fuzz.groups.grid import ALIAS, ARRAYS, FIELDS, PAIR, REACH, SLACK, TEMPORARIES, Grid, new_grid
from tests.fuzz.groups.hazards import HAZARDOUS_STEPS
from tests.fuzz.groups.nests import annotated, any_nest, pragma, whole_nest
from tests.fuzz.groups.sweeps import Place, stencil_sweep, update

# By the number of axes. The large ones are queued and tiled without PRAGMACC_FORCE.
SMALL_CAPACITIES = {1: (40, 400), 2: (20, 70), 3: (10, 26)}
LARGE_CAPACITIES = {1: (100000, 300000), 2: (300, 500), 3: (45, 64)}
MOST_STEPS = 12
HOSTILE_RUNS = 4

SHAPES: Grammar[[Grid], str] = Grammar()


def repeated(grid: Grid, body: str, above: str = "") -> str:
    return grid.dice.weighted(
        {
            f"{above}for (t = 0; t < steps; t++) {{\n{body}\n}}": 4,
            f"{above}for (t = steps - 1; t >= 0; t--) {{\n{body}\n}}": 1,
            f"{above}while (t < steps) {{\n{body}\nt++;\n}}": 1,
            f"{above}do {{\n{body}\n}} while (++t < steps);": 1,
        }
    )


def time_step(place: Place) -> str:
    parts = [statements(place, 0, 2), stencil_sweep(place) or "", statements(place, 1, 3)]
    if Feature.HAZARDS in place.grid.features and place.grid.dice.chance(0.9):
        parts.insert(place.grid.dice.randint(2, 3), HAZARDOUS_STEPS.expand(place.grid.dice, place))
    return "\n".join(parts)


def temporary_clause(grid: Grid, arrays: list[str]) -> str:
    return pragma(grid, f"amt pipeline temporary({', '.join(grid.name(array) for array in arrays)})")


@SHAPES.rule(6, basic=True)
def time_loop(grid: Grid) -> str:
    above = pragma(grid, "amt pipeline") if grid.dice.chance(0.2) else ""
    return repeated(grid, time_step(Place(grid, grid.fields, may_break=True)), above)


@SHAPES.rule(1)
def annotated_time_loop(grid: Grid) -> str:
    first, second = grid.fields[:2]
    nests = [(any_nest(grid), first, second), (any_nest(grid), second, first)]
    body = "\n".join(nest.around(update(nest, target, [source])) for nest, target, source in nests)
    return f"{pragma(grid, 'amt stencil')}for (t = 0; t < steps; t++) {{\n{body}\n}}"


@SHAPES.rule(1)
def neighbours(grid: Grid) -> str:
    return time_step(Place(grid, grid.fields))


@SHAPES.rule(1.5)
def scope_with_temporaries(grid: Grid) -> str:
    temporaries = TEMPORARIES[: grid.dice.randint(1, len(TEMPORARIES))]
    place, above = Place(grid, grid.fields[:2] + temporaries), temporary_clause(grid, temporaries)
    return grid.dice.pick(f"{above}{{\n{time_step(place)}\n}}", repeated(grid, time_step(place), above))


@SHAPES.rule(4)
def chain_of_temporaries(grid: Grid) -> str:
    """Each is written before it is read, and always in the same places, so the scope may be entered again."""
    dice, (result, *sources) = grid.dice, grid.fields
    temporaries, stages = TEMPORARIES[: dice.randint(1, len(TEMPORARIES))], []
    margin, shrinks = 0, dice.chance(0.5)
    for index, target in enumerate([*temporaries, result]):
        nest = whole_nest(grid) if shrinks else any_nest(grid)
        readable = sources + temporaries[:index] * 3
        body = update(nest, target, readable, in_place=0.3 * (target == result))
        if target != result and dice.chance(0.2):
            body += update(nest, target, readable, in_place=1)
        if shrinks:
            margin += max(max(span.before, span.after) for span in nest.spans)
            nest.spans = [replace(span, before=margin, after=margin) for span in nest.spans]
        stages.append(annotated(grid, nest.around(body)))
    scope = temporary_clause(grid, temporaries) + "\n".join(["{", *stages, "}"])
    return dice.pick(scope, repeated(grid, f"{scope}\n{statements(Place(grid, grid.fields), 1, 2)}"))


@SHAPES.rule(2.5)
def temporary_with_an_alias(grid: Grid) -> str | None:
    """A second pointer reads or writes the temporary, in the hostile runs or in full view in all."""
    if Feature.HAZARDS not in grid.features or grid.layout == "static":
        return None
    dice, grid.aliased = grid.dice, TEMPORARIES[0]
    is_pointwise = dice.chance(0.6)  # so that the nests have equal headers, and become one

    def stage(target: str, sources: list[str]) -> str:
        nest = whole_nest(grid) if is_pointwise else dice.pick(whole_nest, any_nest)(grid)
        terms = [*map(nest.point, sources), *([] if is_pointwise else nest.stencil(sources))]
        return annotated(grid, nest.around(f"{nest.point(target)} = {nest.blend(terms)};"))

    element = some_element(Place(grid, [ALIAS]))
    between = dice.pick("", "", "", "", stage(ALIAS, ["b"]), f"{element} += 0.1;", f"total += {element};")
    sources = [grid.aliased, ALIAS] if not between or dice.chance(0.4) else [grid.aliased]
    body = "\n".join([stage(grid.aliased, ["b"]), between, stage("a", sources)])
    above = temporary_clause(grid, [grid.aliased])
    in_time = repeated(grid, f"{body}\n{stage('b', ['a'])}", above)
    scope = in_time if dice.chance(0.3) else f"{above}{{\n{body}\n}}"
    shift = dice.pick(0, 1, 2) if grid.layout in ("flat", "constant pitch") else 0
    in_view = f"{grid.name(ALIAS)} = {grid.name(grid.aliased)} + {shift};\n"
    return in_view * dice.chance(0.25) + scope


def allocation(grid: Grid, block: int, array: str) -> str:
    count = math.prod(axis.capacity for axis in grid.axes) * (2 if array == PAIR else 1)
    kind = f'{block}, "{array}", "{grid.element[0]}"'
    if grid.layout == "static":
        return f"adopt({kind}, {count}, {array});"
    return f"allocate({kind}, {count + SLACK});"


def placement(grid: Grid, block: int, array: str) -> str:
    """A field starts where the command line says, which may be inside another array."""
    where = grid.rank + 3 + 2 * block
    start = f"argument({where}), argument({where + 1})" if array in FIELDS else f"{block}, 0"
    # A shared row would make the data of one temporary element that of another.
    order = f"argument({grid.rank + 2})" + " % ROWS_ONE_SHARED" * (array in TEMPORARIES)
    pointer = grid.place(array, f"element({start})", order)
    return f"{grid.name(array)} = {pointer};"


def main_function(grid: Grid, kernel: str) -> str:
    sizes = [f"{grid.name(size)} = argument({index});" for index, size in enumerate(grid.sizes())]
    lines = ["start(argc, argv);", f"steps = argument({grid.rank + 1});"]
    if grid.holder == "parameters":
        lines += [f"int {size}" for size in sizes] + [f"{grid.declaration(each, each)};" for each in ARRAYS]
    else:
        lines += ["struct grid own, *g = &own;"] * (grid.holder == "struct") + sizes
    lines.append(f"shortest = longest = {grid.size(0)};")
    for axis in range(1, grid.rank):
        lines.append(f"if ({grid.size(axis)} < shortest) shortest = {grid.size(axis)};")
        lines.append(f"if ({grid.size(axis)} > longest) longest = {grid.size(axis)};")
    lines += [allocation(grid, block, array) for block, array in enumerate(ARRAYS)]
    if grid.layout != "static":
        lines += [placement(grid, block, array) for block, array in enumerate(ARRAYS)]
    extra = len(ARRAYS)
    lines += [
        f'allocate({extra}, "order", "i", longest);\nmake_indices({extra}, shortest);',
        f"order = element({extra}, 0);",
        f'adopt({extra + 1}, "history", "d", {MOST_STEPS + 1}, history);',
        *grid.preparations,
        f"{kernel}({grid.arguments('0')});",
        # What a temporary holds afterwards is not defined.
        *(f"forget({ARRAYS.index(each)});" for each in TEMPORARIES),
        *(f'show_real("{each}", {each});' for each in ("total", "level", "tallies[0].sum", "tallies[1].sum")),
        "show_blocks();\nreturn 0;",
    ]
    return "\n".join(["int main(int argc, char **argv) {", *lines, "}"])


def render(grid: Grid, body: str) -> tuple[str, str]:
    """Returns the declarations and callees, and the rest."""
    kernel = grid.define("void", f'double norm = 0;\n{body}\nshow_real("norm", norm);\nshow_integer("t", t);')
    head = [
        '#include <string.h>\n#include "harness.h"',
        "static int steps, shortest, longest, *order;",
        f"static double total, level, history[{MOST_STEPS + 1}];",
        "static struct tally { double sum; } tallies[2], *tally = tallies;",
        grid.shared_declarations(),
        *grid.preamble,
    ]
    rest = [*grid.functions, main_function(grid, kernel)]
    return in_dialect(grid.features, "\n".join(head) + "\n"), "\n".join(rest) + "\n"


def new_run(grid: Grid, is_hostile: bool) -> Run:
    """After the sizes come the pitch, the steps, the order of rows, and each field's block and offset."""
    dice, label = grid.dice, "ordinary"
    sizes = [dice.randint(axis.capacity * 3 // 4, axis.capacity) for axis in grid.axes]
    starts = [(block, 0) for block in range(len(FIELDS))]
    steps, order = dice.randint(3, MOST_STEPS), dice.randint(0, 2)
    if is_hostile:
        label = dice.weighted({"other sizes": 2, "thin": 2, "overlapping": 3 * grid.may_overlap})
        steps = dice.pick(0, 1, 2, steps, steps, steps)
    if label == "thin":
        sizes[dice.randrange(grid.rank)] = REACH + dice.randint(1, 3)
    pitch = dice.pick(sizes[-1], grid.axes[-1].capacity)
    if label == "overlapping":
        moved, host = dice.sample(range(len(grid.fields)), 2)
        offset = dice.pick(0, 1, 2, min(pitch, SLACK), dice.randint(0, SLACK))
        starts[moved], order = (min(moved, host), offset), dice.randint(0, 3)
        starts[host] = (min(moved, host), 0)
    elif is_hostile and grid.aliased:
        offset = dice.pick(0, 0, 1, 2, min(pitch, SLACK))
        label = f"{label}, {ALIAS} at {grid.aliased} + {offset}"
        starts[FIELDS.index(ALIAS)] = (ARRAYS.index(grid.aliased), offset)
    numbers = [0, *sizes, pitch, steps, order, *(number for start in starts for number in start)]
    return Run(label, [str(number) for number in numbers])


def generate(seed: int, features: Feature = Feature.NONE) -> Generated:
    dice = Dice(seed)
    rank = dice.pick(1, 2, 2, 2, 3, 3)
    capacities = (LARGE_CAPACITIES if dice.chance(0.08) else SMALL_CAPACITIES)[rank]
    grid = new_grid(dice, [dice.randint(*capacities) for _ in range(rank)], features)
    head, rest = render(grid, SHAPES.expand(dice, grid))
    hostile = [new_run(grid, True) for _ in range(HOSTILE_RUNS)]
    return Generated(head, rest, grid.truth, new_run(grid, False), hostile, frozenset(dice.rules_used))
