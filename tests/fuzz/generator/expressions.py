"""Expressions without side effects."""

from tests.fuzz.generator.accesses import read, spell
from tests.fuzz.generator.arrays import input_field
from tests.fuzz.generator.datatypes import DOUBLE, FLOAT, Domain
from tests.fuzz.generator.dice import Grammar
from tests.fuzz.generator.functions import callee_scope, outline
from tests.fuzz.generator.scope import Scope
from tests.fuzz.generator.unit import ANY_HOME
from tests.fuzz.generator.values import (
    Value,
    arithmetic,
    real_part,
    select,
    signed,
    storable,
    unsigned,
)

LEAVES: Grammar[[Scope], Value] = Grammar()
EXPRESSIONS: Grammar[[Scope, int], Value] = Grammar()  # the int is the operands' depth


def expression(scope: Scope, depth: int = 1) -> Value:
    if depth <= 0:
        return LEAVES.expand(scope.dice, scope)
    return EXPRESSIONS.expand(scope.dice, scope, depth - scope.dice.pick(1, 1, 2))


def load(scope: Scope) -> Value:
    text, field = read(scope)
    return Value.of(text, field.type)


def condition(scope: Scope) -> str:
    dice = scope.dice
    form = dice.weighted({"data": 6, "position": 2 * bool(scope.counters), "flag": 1, "both": 1})
    if form == "position":
        at = dice.choice(list(scope.counters.values())).position
        return dice.pick(f"{at.factor} % 2 == 0", f"{at} > 2", f"{at} != 3", f"({at.factor} & 3) == 1")
    if form == "flag":
        return new_flag(scope)
    if form == "both":
        return f"({condition(scope)} {dice.pick('&&', '||')} {condition(scope)})"
    return f"{real_part(load(scope))} {dice.pick('<', '>', '<=', '>=')} {real_part(expression(scope, 0))}"


def new_flag(scope: Scope) -> str:
    """A loop-invariant condition that differs among scenarios."""
    unit, name = scope.unit, scope.unit.fresh("flag")
    unit.flags.append(name)
    value = unit.argument(lambda scenario: scenario.flags[name])
    return unit.bind(name, f"int {name}", value, scope.dice.weighted(ANY_HOME))


@LEAVES.rule(10, basic=True)
def element(scope: Scope) -> Value:
    return load(scope)


@LEAVES.rule(8, basic=True)
def scalar(scope: Scope) -> Value | None:
    if not scope.scalars:
        return None
    chosen = scope.dice.choice(scope.scalars)
    return Value.of(chosen.spelling, chosen.type)


@LEAVES.rule(2.5, basic=True)
def literal(scope: Scope) -> Value:
    if scope.program.usual_type.domain is not Domain.REAL or scope.dice.chance(0.2):
        return Value(str(scope.dice.randint(0, 9)), Domain.SIGNED, 9)
    return Value(
        scope.dice.pick("0.1", "0.1f", "0.5", "(-0.3)", "1e-2f", "0x1.8p-1", "(1.0 / 3)"), Domain.REAL
    )


@LEAVES.rule(1.5)
def position(scope: Scope) -> Value | None:
    if not scope.counters:
        return None
    counter = scope.dice.choice(list(scope.counters.values()))
    cast = "(int)" * scope.unit.is_unsigned
    return Value(cast + counter.position.factor, Domain.SIGNED, counter.axis.size.capacity)


@LEAVES.rule(1)
def coefficient(scope: Scope) -> Value:
    unit, type_, name = scope.unit, scope.dice.pick(DOUBLE, FLOAT), scope.unit.fresh("coeff")
    return Value.of(
        unit.bind(name, f"{unit.spell(type_)} {name}", "0.7", scope.dice.weighted(ANY_HOME)), type_
    )


@LEAVES.rule(0.8)
def guarded_element(scope: Scope) -> Value | None:
    """A read that would leave the array if it were done before its test."""
    field = input_field(scope)
    if not field.axes:
        return None
    indices, dimension = scope.positions(field.axes), scope.dice.randrange(len(field.axes))
    at, size, reach = indices[dimension], field.axes[dimension].size, field.ghost + 3
    step, test = scope.dice.pick((reach, f"{at + reach} < {size.spelling}"), (-reach, f"{at} >= {reach}"))
    indices[dimension] += step
    inside = Value.of(spell(scope, field, indices), field.type)
    return select(scope.unit, test, inside, Value("1", Domain.SIGNED, 1))


@EXPRESSIONS.rule(12, basic=True)
def sum_or_product(scope: Scope, depth: int) -> Value:
    left, right = expression(scope, depth), expression(scope, depth)
    return arithmetic(scope.unit, left, scope.dice.pick("+", "+", "-", "*"), right)


@EXPRESSIONS.rule(1.2)
def quotient(scope: Scope, depth: int) -> Value:
    top, bottom = real_part(expression(scope, depth)), expression(scope, 0)
    divisor = signed(scope.unit, bottom)
    if top.domain is Domain.REAL:
        return Value(f"({top} / ({divisor} + 0.5f))", Domain.REAL)
    top = signed(scope.unit, top, 1 << 20)
    return Value(
        f"({divisor} != 0 ? {top} {scope.dice.pick('/', '%')} {divisor} : 2)", Domain.SIGNED, top.bound + 2
    )


@EXPRESSIONS.rule(1.5)
def conditional(scope: Scope, depth: int) -> Value:
    return select(scope.unit, condition(scope), expression(scope, depth), expression(scope, 0))


@EXPRESSIONS.rule(0.8)
def bit_operation(scope: Scope, depth: int) -> Value:
    left, right = unsigned(scope.unit, expression(scope, depth)), unsigned(scope.unit, expression(scope, 0))
    forms = [f"{left} ^ {right}", f"{left} & ~{right}", f"{left} >> ({right} & 7)", f"{left} << 3 | {right}"]
    return Value(f"({scope.dice.choice(forms)})", Domain.UNSIGNED)


@EXPRESSIONS.rule(1)
def conversion(scope: Scope, depth: int) -> Value:
    type_ = scope.program.any_type()
    return Value.of(
        f"({scope.unit.spell(type_)}){storable(scope.unit, expression(scope, depth), type_)}", type_
    )


@EXPRESSIONS.rule(0.6)
def negation(scope: Scope, depth: int) -> Value:
    value = expression(scope, depth)
    if scope.dice.chance(0.3):
        return Value(f"(!{real_part(value)})", Domain.SIGNED, 1)
    return Value(f"(-{value})", value.domain, value.bound)


@EXPRESSIONS.rule(1)
def library_call(scope: Scope, depth: int) -> Value:
    """The argument holds a load, since a compiler folds constants with more care than libm."""
    unit = scope.unit
    unit.require("#include <math.h>")
    x = real_part(arithmetic(unit, load(scope), "+", expression(scope, depth)))
    form = scope.dice.pick(
        "sqrt(fabs({}))", "sqrtf(fabsf({}))", "floor({})", "sin({})", "tanh({})", "fmax({}, 0.25)"
    )
    return Value(form.format(x), Domain.REAL)


@EXPRESSIONS.rule(0.4)
def const_call(scope: Scope, depth: int) -> Value:
    """The attribute is all that the compiler knows of it."""
    return Value(f"opaque_const({real_part(expression(scope, depth))})", Domain.REAL)


@EXPRESSIONS.rule(1.2)
def visible_call(scope: Scope, depth: int) -> Value:
    unit, type_, inner = scope.unit, scope.program.any_type(), callee_scope(scope)
    body = []
    if scope.dice.chance(0.5):
        body.append(f"if ({condition(inner)}) return {storable(unit, expression(inner, 0), type_)};")
    body.append(f"return {storable(unit, expression(inner, depth), type_)};")
    return Value.of(outline(scope, unit.spell(type_), body), type_)
