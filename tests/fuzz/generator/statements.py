"""The statements of a loop body that keep the pragma true."""

from dataclasses import replace

from tests.fuzz.generator.accesses import owned_indices, spell, target
from tests.fuzz.generator.arrays import (
    index_array,
    new_array,
    output_field,
    private_field,
    shape_of,
    some_axes,
)
from tests.fuzz.generator.datatypes import CELL, DOUBLE, INT, UNSIGNED, Domain
from tests.fuzz.generator.dice import Grammar
from tests.fuzz.generator.expressions import condition, expression
from tests.fuzz.generator.flaws import publish
from tests.fuzz.generator.functions import callee_scope, outline
from tests.fuzz.generator.layouts import Shape
from tests.fuzz.generator.loops import loop, open_loop
from tests.fuzz.generator.reductions import REDUCTIONS
from tests.fuzz.generator.scalars import DEFINITIONS, make_usable, new_scratch, outer_scalar
from tests.fuzz.generator.scope import Field, Scalar, Scope, Truth
from tests.fuzz.generator.space import Axis, Index
from tests.fuzz.generator.subscripts import subscript
from tests.fuzz.generator.unit import Home, Lines, braced, indent
from tests.fuzz.generator.values import Value, arithmetic, assign, signed, update

STATEMENTS: Grammar[[Scope], Lines] = Grammar()
ZERO = Value("0", Domain.SIGNED)


def some_statements(scope: Scope, at_most: int) -> Lines:
    """The whole program has a budget, which keeps it small."""
    lines: Lines = []
    for _ in range(scope.dice.randint(at_most // 2, at_most)):
        if scope.program.statements_left > 0:
            scope.program.statements_left -= 1
            lines += STATEMENTS.expand(scope.dice, scope)
    return lines


def block(scope: Scope) -> Lines:
    """Ends with something that has an effect."""
    lines = some_statements(scope, 1)
    return lines + (changed_scalar(scope) if scope.mutable and scope.dice.chance(0.4) else stored(scope))


def stored(scope: Scope) -> Lines:
    field, dice = output_field(scope), scope.dice
    place = target(scope, field)
    return [
        dice.pick(assign, assign, update)(
            scope.unit, place, field.type, expression(scope, dice.pick(1, 1, 2))
        )
    ]


def changed_scalar(scope: Scope) -> Lines:
    scalar = scope.dice.choice(scope.mutable)
    return [update(scope.unit, scalar.spelling, scalar.type, expression(scope))]


def unopened_axes(scope: Scope) -> list[Axis]:
    """At most four loops are open at a time, which bounds the work."""
    program = scope.program
    axes = program.short_axes + ([] if scope.nest.claim.is_pointwise else program.axes)
    return [axis for axis in axes if axis not in scope.counters and len(scope.counters) < 4]


@STATEMENTS.rule(3, basic=True)
def store(scope: Scope) -> Lines:
    return stored(scope)


@STATEMENTS.rule(7, basic=True)
def definition(scope: Scope) -> Lines:
    return DEFINITIONS.expand(scope.dice, scope)


@STATEMENTS.rule(1.5)
def reduction(scope: Scope) -> Lines | None:
    return None if scope.in_callee else REDUCTIONS.expand(scope.dice, scope)


@STATEMENTS.rule(2)
def branch(scope: Scope) -> Lines:
    lines = braced(f"if ({condition(scope)})", block(scope.inner(conditional=True)))
    if scope.dice.chance(0.5):
        return lines
    return lines[:-1] + braced("} else", block(scope.inner(conditional=True)))


@STATEMENTS.rule(1)
def scalar_set_on_both_branches(scope: Scope) -> Lines:
    scalar = outer_scalar(scope, scope.program.any_type())
    first, second = (assign(scope.unit, scalar.spelling, scalar.type, expression(scope)) for _ in range(2))
    lines = [f"if ({condition(scope)}) {first}", f"else {second}"]
    make_usable(scope, scalar)
    return lines


@STATEMENTS.rule(0.8)
def switch(scope: Scope) -> Lines:
    selector, arms = signed(scope.unit, expression(scope, 0)), []
    for label in scope.dice.sample(["case 0:", "case 1:", "case -1: case 2:", "default:"], 2):
        arms += braced(label, block(scope.inner(conditional=True)))
        arms += ["break;"] * scope.dice.chance(0.75)
    return braced(f"switch ({selector} % 3)", arms)


@STATEMENTS.rule(1.5)
def jump(scope: Scope) -> Lines | None:
    if not scope.jumps:
        return None
    line = f"if ({condition(scope)}) {scope.dice.choice(scope.jumps)};"
    scope.is_conditional = True
    return [line]


@STATEMENTS.rule(0.8)
def while_loop(scope: Scope) -> Lines:
    """Runs at most seven times: the count halves."""
    name = scope.unit.fresh("left")
    declaration = scope.declare("int", name, signed(scope.unit, expression(scope, 0)).text)
    inner = scope.inner(conditional=True, trips=7)
    inner.scalars.append(Scalar(name, INT))
    inner.jumps = ("break", "continue")
    body = [f"{name} /= 2;", *block(inner)]
    if scope.dice.chance(0.7):
        return [declaration, *braced(f"while ({name} > 0)", body)]
    return [declaration, "do {", *indent(body), f"}} while ({name});"]


@STATEMENTS.rule(0.8)
def backward_goto(scope: Scope) -> Lines:
    name, label = scope.unit.fresh("left"), scope.unit.fresh("again")
    declaration = scope.declare("int", name, signed(scope.unit, expression(scope, 0)).text)
    inner = scope.inner(conditional=True, trips=8)
    inner.scalars.append(Scalar(name, INT))
    return [declaration, f"{label}:", *braced("", block(inner)), f"if ({name} /= 2) goto {label};"]


@STATEMENTS.rule(1.5)
def running_index(scope: Scope) -> Lines:
    """It has a closed form unless the iterations step it unequally often."""
    unit, name = scope.unit, scope.unit.fresh("running")
    unit.bind(name, f"unsigned {name}", "5", Home.GLOBAL if scope.in_callee else Home.LOCAL)
    unit.show(name, UNSIGNED)
    if scope.is_conditional or len(scope.counters) > 1 or scope.nest.claim.is_pointwise:
        scope.program.doubt(Truth.FALSE)
    step = scope.dice.pick(f"{name}++", f"--{name}", f"({name} += 3)")
    return [publish(scope, Value.of(step, UNSIGNED))]


@STATEMENTS.rule(0.8)
def static_in_a_callee(scope: Scope) -> Lines:
    """A table without `const`, and a variable that each call sets before it reads it."""
    inner, name = callee_scope(scope), scope.unit.fresh("saved")
    entry = Value.of(f"{name}_table[{signed(scope.unit, expression(inner, 0))} & 1]", INT)
    body = [f"static int {name}_table[] = {{2, -3}}, {name};", assign(scope.unit, name, INT, entry)]
    inner.scalars.append(Scalar(name, INT))
    return [f"{outline(scope, 'void', [*body, publish(inner, Value.of(name, INT))])};"]


@STATEMENTS.rule(3)
def inner_loop(scope: Scope) -> Lines | None:
    if not (axes := unopened_axes(scope)):
        return None
    lines = [new_scratch(scope, scope.program.any_type(), ZERO)[1]] if scope.dice.chance(0.6) else []
    header, inner = open_loop(scope, scope.dice.choice(axes))
    inner.jumps = ("break", "continue")
    return lines + loop(scope.dice, header, block(inner))


@STATEMENTS.rule(0.8)
def window_sum(scope: Scope) -> Lines:
    total, line = new_scratch(scope, scope.program.any_type(), ZERO)
    name, inner = scope.unit.fresh("shift"), scope.inner(trips=3)
    inner.windows.append(name)
    header = f"for ({inner.declare('int', name, '-1')} {name} <= 1; {name}++)"
    return [line, header, *indent([update(scope.unit, total.spelling, total.type, expression(inner))])]


@STATEMENTS.rule(1.5)
def sparse_row(scope: Scope) -> Lines | None:
    """One row of a product with a matrix in compressed sparse rows."""
    if scope.nest.claim.is_pointwise:
        return None
    program, counter = scope.program, scope.dice.choice(list(scope.counters.values()))
    axes, size, entry = (counter.axis,), counter.axis.size, scope.unit.fresh("entry")
    ghost = 0 if scope.unit.is_unsigned else 1  # without one, the last row's end is not in the array
    starts = index_array(program, Shape((size,), ghost), "make_row_starts", size)
    columns = index_array(program, shape_of(axes), "make_indices", size)
    weights, vector = (private_field(program, stem, DOUBLE, axes).array for stem in ("weight", "dense"))
    total, line = new_scratch(scope, DOUBLE, ZERO)
    first, end = starts.at([counter.position]), starts.at([counter.position + 1])
    term = f"{weights.at([Index(entry)])} * {vector.at([Index(columns.at([Index(entry)]))])}"
    rows = [f"for (int {entry} = {first}; {entry} < {end}; {entry}++)", f"  {total.spelling} += {term};"]
    if ghost or counter.high_margin:
        return [line, *rows]
    return [line, *braced(f"if ({counter.position + 1} < {size.spelling})", rows)]


@STATEMENTS.rule(2)
def work_array(scope: Scope) -> Lines | None:
    """Filled whole by each iteration before any of it is read."""
    if not (axes := unopened_axes(scope)):
        return None
    if scope.is_conditional:
        if scope.dice.chance(0.8):
            return None
        scope.program.doubt(Truth.FALSE)  # as for a live scalar that only some iterations set
    axis = scope.dice.choice(axes)
    work = private_field(scope.program, "work", scope.program.any_type(), (axis,))
    header, inner = open_loop(scope, axis, whole=True)
    write = assign(scope.unit, spell(inner, work, inner.positions(work.axes)), work.type, expression(inner))
    fill = loop(scope.dice, header, [write])
    scope.work_arrays.append(work)
    header, inner = open_loop(scope, axis)
    return fill + loop(scope.dice, header, block(inner))


@STATEMENTS.rule(0.7)
def array_in_the_body(scope: Scope) -> Lines:
    unit, type_, name = scope.unit, scope.program.any_type(), scope.unit.fresh("local")
    writes = [assign(unit, f"{name}[{at}]", type_, expression(scope, 0)) for at in range(2)]
    picked = Value.of(f"{name}[{signed(unit, expression(scope, 0))} & 1]", type_)
    return [f"{unit.spell(type_)} {name}[2];", *writes, new_scratch(scope, type_, picked)[1]]


@STATEMENTS.rule(1.5)
def procedure_call(scope: Scope) -> Lines:
    inner = callee_scope(scope)
    inner.jumps = ("return",)
    body = (jump(inner) or []) if scope.dice.chance(0.4) else []
    return [f"{outline(scope, 'void', body + block(inner))};"]


@STATEMENTS.rule(1.5)
def call_with_an_address(scope: Scope) -> Lines:
    """The callee writes an element or a scratch scalar through its parameter."""
    if scope.mutable and scope.dice.chance(0.5):
        scalar = scope.dice.choice(scope.mutable)
        place, type_ = scalar.spelling, scalar.type
    else:
        field = output_field(scope)
        place, type_ = target(scope, field), field.type
    inner, pointer = callee_scope(scope), scope.unit.fresh("out")
    body = [update(scope.unit, f"(*{pointer})", type_, expression(inner))]
    if scope.dice.chance(0.4):
        body.insert(0, f"if ({condition(inner)}) return;")
    return [f"{outline(scope, 'void', body, {f'{type_.spelling} *{pointer}': f'&{place}'})};"]


@STATEMENTS.rule(0.7)
def struct_copy(scope: Scope) -> Lines:
    program, name = scope.program, scope.unit.fresh("copy")
    axes = some_axes(scope, scope.nest.parallel, keep=0.85)
    source, result = (Field(new_array(program, "cells", CELL, shape_of(axes)), axes, CELL) for _ in range(2))
    original = spell(scope, source, [subscript(scope, axis, 0, may_depend_on_data=True) for axis in axes])
    change = arithmetic(scope.unit, Value.of(f"{name}.heat", DOUBLE), "+", expression(scope, 0))
    place = spell(scope, result, owned_indices(scope, result))
    # From here on it is read as any other output is, by one member.
    scope.nest.owned[replace(result, type=DOUBLE, member=".mass")] = scope.nest.owned.pop(result)
    return [
        f"struct cell {name} = {original};",
        assign(scope.unit, f"{name}.mass", DOUBLE, change),
        f"{place} = {name};",
    ]
