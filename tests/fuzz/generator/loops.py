"""Loop headers: every comparison, direction, stride and counter type, over rectangles and triangles."""

from dataclasses import dataclass

from tests.fuzz.generator.datatypes import LONG
from tests.fuzz.generator.dice import Dice, Grammar
from tests.fuzz.generator.language import Feature
from tests.fuzz.generator.scope import Scope
from tests.fuzz.generator.space import Axis, Counter, Index
from tests.fuzz.generator.unit import ANY_HOME, Home, Lines, Unit, braced, indent


@dataclass(frozen=True)
class Interval:
    """The positions [first, end) that a loop is to visit, with a stride."""

    axis: Axis
    first: Index
    end: Index
    stride: int
    is_unsigned: bool
    is_rectangular: bool


@dataclass(frozen=True)
class LoopForm:
    start: Index
    comparison: str
    limit: Index
    step: int
    bias: int = 0  # position minus counter
    test: str = "{0}"  # what is compared with the limit, if the test steps the counter: then `step` is 0


LOOP_FORMS: Grammar[[Dice, Interval], LoopForm] = Grammar()
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "!=": "!="}


@LOOP_FORMS.rule(10, basic=True)
def up_to(_dice: Dice, span: Interval) -> LoopForm:
    return LoopForm(span.first, "<", span.end, span.stride)


@LOOP_FORMS.rule(2)
def up_through(dice: Dice, span: Interval) -> LoopForm:
    bias = -1 if span.is_unsigned else dice.pick(0, -1, -1, 2)
    return LoopForm(span.first - bias, "<=", span.end - 1 - bias, span.stride, bias)


@LOOP_FORMS.rule(2)
def down_through(_dice: Dice, span: Interval) -> LoopForm | None:
    return None if span.is_unsigned else LoopForm(span.end - 1, ">=", span.first, -span.stride)


@LOOP_FORMS.rule(1)
def down_to(_dice: Dice, span: Interval) -> LoopForm | None:
    if span.is_unsigned and span.stride > 1:
        return None
    return LoopForm(span.end, ">", span.first, -span.stride, bias=-1)


@LOOP_FORMS.rule(1)
def until_equal(dice: Dice, span: Interval) -> LoopForm | None:
    if span.stride > 1 or not span.is_rectangular:
        return None
    span.axis.size.require(span.first.constant - span.end.constant)
    return dice.pick(
        LoopForm(span.first, "!=", span.end, 1), LoopForm(span.end, "!=", span.first, -1, bias=-1)
    )


@LOOP_FORMS.rule(0.8)
def stepped_by_the_test(dice: Dice, span: Interval) -> LoopForm | None:
    if span.stride > 1:
        return None
    if span.is_unsigned or dice.chance(0.6):
        return LoopForm(span.end, ">", span.first, 0, test="{0}--")
    return dice.pick(
        LoopForm(span.end, ">=", span.first, 0, test="--{0}"),
        LoopForm(span.first, "<", span.end, 0, bias=-1, test="{0}++"),
    )


@LOOP_FORMS.rule(1)
def down_until_it_wraps(_dice: Dice, span: Interval) -> LoopForm | None:
    if span.stride > 1 or span.first != Index() or not span.is_rectangular:
        return None
    span.axis.size.require(-span.end.constant)
    return LoopForm(Index(f"(long){span.end.factor}", -1), "!=", Index("-1"), -1)


def spell_step(unit: Unit, name: str, step: int) -> str:
    dice, sign = unit.dice, "+" if step > 0 else "-"
    if step == 0:
        return ""
    if abs(step) > 1 and dice.chance(0.4):
        stride = unit.fresh("stride")
        spelling = unit.bind(stride, f"{unit.size_type} {stride}", str(abs(step)), dice.weighted(ANY_HOME))
        return f"{name} {sign}= {spelling}"
    general = [f"{name} {sign}= {abs(step)}", f"{name} = {name} {sign} {abs(step)}"]
    return dice.choice(general + [f"{name}{sign}{sign}", f"{sign}{sign}{name}"] * 4 * (abs(step) == 1))


def declare_counter(scope: Scope, letter: str) -> tuple[str, str]:
    """Returns its name, and the type to put in the header unless it is declared before the loops."""
    unit, dice, outer = scope.unit, scope.dice, scope.program.outer_counters
    # A loop that may be skipped gets a counter of its own, which nothing reads afterwards.
    name = unit.fresh(letter) if scope.is_conditional or scope.in_callee else letter
    spelled_type = unit.size_type if dice.chance(0.7) else dice.choice(unit.index_types)
    if name not in outer:
        outer[name] = not scope.in_callee and dice.chance(0.4)
        if outer[name]:
            unit.bind(
                name,
                f"{spelled_type} {name}",
                "77",
                dice.weighted({Home.LOCAL: 9, Home.GLOBAL: name == letter}),
            )
            if name == letter and dice.chance(0.6):
                unit.show(name, LONG)
    if outer[name]:
        return name, ""
    scope.declarations[name] = f"{spelled_type} {name}"
    return name, f"{spelled_type} "


def spell_header(scope: Scope, name: str, prefix: str, form: LoopForm) -> str:
    unit, dice = scope.unit, scope.dice
    limit = str(form.limit)
    if form.limit.operand and dice.chance(0.05):
        limit = unit.define(unit.fresh("LIMIT"), "", form.limit.factor)
    tested = form.test.format(name)
    test = (
        f"{limit} {MIRRORED[form.comparison]} {tested}"
        if dice.chance(0.07)
        else f"{tested} {form.comparison} {limit}"
    )
    header = f"for ({prefix}{name} = {form.start}; {test}; {spell_step(unit, name, form.step)})"
    may_be_macro = not prefix or Feature.C89 not in unit.features
    return unit.define(unit.fresh("EACH"), "", header) if dice.chance(0.06) and may_be_macro else header


def choose_interval(scope: Scope, axis: Axis, low: int, high: int) -> Interval:
    dice, is_unsigned = scope.dice, scope.unit.is_unsigned
    stride = dice.weighted({1: 10, 2: 1.5, 3: 0.7, 5: 0.2})
    first, end = Index("", low), axis.size.end - high
    peers = [counter for counter in scope.counters.values() if counter.axis.size is axis.size]
    is_rectangular = not peers or scope.nest.claim.is_pointwise or dice.chance(0.5)
    if not is_rectangular:
        diagonal = dice.choice(peers).position + dice.pick(0, 1)
        first, end = dice.pick((first, diagonal), (diagonal + low, end))
    if is_unsigned:
        axis.size.require(high)
    return Interval(axis, first, end, stride, is_unsigned, is_rectangular)


def open_loop(scope: Scope, axis: Axis, whole: bool = False) -> tuple[str, Scope]:
    """Returns a loop's header and its body's scope. A whole loop visits every position."""
    dice, inner = scope.dice, scope.inner(trips=axis.size.capacity)
    if whole:
        low, high = 0, 0
        span = Interval(axis, Index(), axis.size.end, 1, scope.unit.is_unsigned, is_rectangular=True)
    else:
        low, high = dice.pick((0, 0), (0, 0), (1, 1), (1, 1), (2, 2), (0, 1), (1, 0), (2, 1))
        span = choose_interval(scope, axis, low, high)
    form = LOOP_FORMS.expand(dice, dice, span)
    name, prefix = declare_counter(inner, axis.letter)
    high = high if span.end.operand == axis.size.spelling else 0
    inner.counters[axis] = Counter(
        axis, Index(name, form.bias), low, high, span.stride if span.is_rectangular else 1
    )
    if axis in scope.nest.parallel:
        inner.mutable = []
    return spell_header(scope, name, prefix, form), inner


def open_decoded_loop(scope: Scope, slow: Axis, fast: Axis) -> tuple[str, Lines, Scope]:
    """One counter over two axes. Also returns the lines that take it apart."""
    inner = scope.inner(trips=slow.size.capacity * fast.size.capacity)
    name, prefix = declare_counter(inner, "cell")
    width, spelled_type = fast.size.spelling, scope.unit.size_type
    row, column = scope.unit.fresh(slow.letter), scope.unit.fresh(fast.letter)
    remainder = scope.dice.pick(f"{name} % {width}", f"{name} - {row} * {width}")
    lines = [
        inner.declare(spelled_type, row, f"{name} / {width}"),
        inner.declare(spelled_type, column, remainder),
    ]
    for axis, position in ((slow, row), (fast, column)):
        axis.size.require(0)
        inner.counters[axis] = Counter(axis, Index(position))
    form = LoopForm(Index(), "<", Index(f"({slow.size.spelling} * {width})"), 1)
    return spell_header(scope, name, prefix, form), lines, inner


def loop(dice: Dice, header: str, body: Lines) -> Lines:
    """The body must end in a statement. If that is all of it, it may go without braces."""
    is_one_statement = all(line.startswith((" ", "}")) for line in body[1:])
    return [header, *indent(body)] if is_one_statement and dice.chance(0.7) else braced(header, body)
