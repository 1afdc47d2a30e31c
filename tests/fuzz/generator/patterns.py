"""Whole annotated constructs: maps, reductions, stencils, time loops, pipelines and vertical regions."""

from tests.fuzz.generator.accesses import free_indices, spell, target
from tests.fuzz.generator.arrays import any_ghost, new_array, new_size, shape_of, swappable_pair
from tests.fuzz.generator.datatypes import INT
from tests.fuzz.generator.dice import Grammar
from tests.fuzz.generator.expressions import expression
from tests.fuzz.generator.layouts import Shape
from tests.fuzz.generator.loops import loop, open_decoded_loop, open_loop
from tests.fuzz.generator.nests import Body, enter, nest, point_body, reducing_body
from tests.fuzz.generator.pragmas import annotate
from tests.fuzz.generator.scalars import DEFINITIONS
from tests.fuzz.generator.scope import Claim, Field, Scalar, Scope
from tests.fuzz.generator.space import Index, Size
from tests.fuzz.generator.unit import Lines, braced, indent
from tests.fuzz.generator.values import Value, arithmetic, assign

PATTERNS: Grammar[[Scope], Lines] = Grammar()


def mapped(scope: Scope, body: Body) -> Lines:
    claim, dice, axes = Claim("amt map"), scope.dice, scope.program.axes.copy()
    if dice.chance(0.15):
        dice.shuffle(axes)
    if len(axes) > 1 and dice.chance(0.2):
        axes.pop()  # the body may still open it
    return annotate(scope.program, claim, nest(enter(scope, claim, axes[:1]), axes, body))


def swept(scope: Scope, claim: Claim, body: Body) -> Lines:
    return nest(enter(scope, claim, scope.program.axes), scope.program.axes, body)


@PATTERNS.rule(7, basic=True)
def map_loop(scope: Scope) -> Lines:
    return mapped(scope, point_body)


@PATTERNS.rule(4, basic=True)
def reduce_loop(scope: Scope) -> Lines:
    return mapped(scope, reducing_body)


@PATTERNS.rule(3, basic=True)
def stencil_sweep(scope: Scope) -> Lines:
    claim, body = Claim("amt stencil"), reducing_body if scope.dice.chance(0.15) else point_body
    return annotate(scope.program, claim, swept(scope, claim, body))


@PATTERNS.rule(1.2)
def decoded_map(scope: Scope) -> Lines | None:
    claim, axes = Claim("amt map"), scope.program.axes
    if len(axes) < 2:
        return None
    header, decoding, inner = open_decoded_loop(enter(scope, claim, axes[:2]), axes[0], axes[1])
    body = nest(inner, axes[2:], scope.dice.pick(point_body, point_body, reducing_body))
    return annotate(scope.program, claim, braced(header, decoding + body))


@PATTERNS.rule(0.7)
def map_as_an_unbraced_body(scope: Scope) -> Lines:
    guard = f"if ({scope.program.axes[0].size.spelling} != 4)"
    head = scope.dice.pick(guard, "for (int again = 0; again < 2; again++)")
    return [head, *indent(mapped(scope.inner(trips=2), point_body))]


@PATTERNS.rule(1)
def neighbouring_maps(scope: Scope) -> Lines:
    """The later one tends to read what the earlier one wrote."""
    lines = mapped(scope, point_body) + mapped(scope, scope.dice.pick(point_body, reducing_body))
    return ["#pragma amt pipeline", *braced("", lines)] if scope.dice.chance(0.4) else lines


def sweep_between(scope: Scope, claim: Claim, source: Field, result: Field) -> Lines:
    def ending(inner: Scope) -> Lines:
        old = Value.of(
            spell(inner, source, free_indices(inner, source, may_depend_on_data=True)), source.type
        )
        value = arithmetic(inner.unit, old, "+", expression(inner))
        return [assign(inner.unit, target(inner, result), result.type, value)]

    def body(inner: Scope) -> Lines:
        target(inner, result)  # claims it before anything can read it freely
        return point_body(inner, ending)

    inner = enter(scope, claim, scope.program.axes)
    inner.nest.read_freely.append(source)
    return nest(inner, scope.program.axes, body)


def time_buffers(scope: Scope, step: str) -> tuple[list[tuple[Field, Field]], Lines]:
    """Returns each sweep's source and result, and the lines that end a step."""
    program, axes, type_ = scope.program, tuple(scope.program.axes), scope.program.any_type()
    shape = shape_of(axes, any_ghost(program))
    form = scope.dice.pick("swap", "parity", "there and back")
    if form == "parity":
        array = new_array(program, "u", type_, Shape((Size.constant(2), *shape.sizes)))
        old, new = (Field(array, axes, type_, before=(Index(f"({t} % 2)"),)) for t in (step, f"({step} + 1)"))
        return [(old, new)], []
    if form == "there and back":
        old, new = (Field(new_array(program, "u", type_, shape), axes, type_) for _ in range(2))
        return [(old, new), (new, old)], []
    first, second = swappable_pair(program, type_, shape)
    this, that = first.spelling, second.spelling
    swap = f"{first.pointer_type}spare = {this}; {this} = {that}; {that} = spare;"
    return [(Field(first, axes, type_), Field(second, axes, type_))], [swap]


@PATTERNS.rule(2, basic=True)
def time_loop(scope: Scope) -> Lines:
    """The pragma stands above the time loop, or above each sweep."""
    program, steps = scope.program, new_size(scope.program, "steps", 3)
    inner, whole, is_annotated_whole = scope.inner(trips=3), Claim("amt stencil"), scope.dice.chance(0.5)
    header = f"for ({inner.declare('int', 'step', '0')} step < (int){steps.spelling}; step++)"
    inner.scalars.append(Scalar("step", INT))
    sweeps, ending = time_buffers(inner, "step")
    program.fields += sweeps[0]
    body: Lines = []
    for source, result in sweeps:
        claim = whole if is_annotated_whole else Claim("amt stencil")
        lines = sweep_between(inner, claim, source, result)
        body += lines if is_annotated_whole else annotate(program, claim, lines)
    lines = braced(header, body + ending)
    return annotate(program, whole, lines) if is_annotated_whole else lines


def horizontal_stage(level: Scope) -> Lines:
    vertical, *horizontal = level.program.axes
    if len(horizontal) == 2 and level.dice.chance(0.15):
        horizontal = [level.dice.choice(horizontal)]
    at, is_conditional = level.counters[vertical].position, level.dice.chance(0.25)
    scope = enter(level, level.nest.claim, horizontal, vertical).inner(is_conditional)
    lines = nest(scope, horizontal, reducing_body if level.dice.chance(0.1) else point_body)
    test = level.dice.pick(f"{at} > 1", f"{at} == 2", f"{at.factor} % 2")
    return braced(f"if ({test})", lines) if is_conditional else lines


@PATTERNS.rule(4, basic=True)
def vertical_region(scope: Scope) -> Lines | None:
    claim, axes = Claim("sir vertical_region"), scope.program.axes
    if len(axes) < 2:
        return None
    header, level = open_loop(enter(scope, claim, []), axes[0])
    body: Lines = []
    for _ in range(scope.dice.pick(1, 1, 2, 2, 3)):
        if scope.dice.chance(0.3):
            body += DEFINITIONS.expand(scope.dice, level)
        body += horizontal_stage(level)
    return annotate(scope.program, claim, loop(scope.dice, header, body))


@PATTERNS.rule(1)
def vertical_counter_inside(scope: Scope) -> Lines | None:
    """Values may cross levels, but only within a column."""
    claim, axes = Claim("sir vertical_region"), scope.program.axes
    if len(axes) < 2:
        return None
    vertical = scope.dice.choice(axes[1:])

    def body(inner: Scope) -> Lines:
        claim.directive = f"sir vertical_region({inner.counters[vertical].position.operand})"
        inner.mutable = []
        return point_body(inner)

    inner = enter(scope, claim, [axis for axis in axes if axis is not vertical])
    lines = nest(inner, axes, body, is_perfect=True)
    return annotate(scope.program, claim, lines)
