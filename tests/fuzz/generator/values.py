"""Arithmetic on C expressions that tracks magnitudes, so that nothing signed ever overflows."""

from dataclasses import dataclass

from tests.fuzz.generator.datatypes import Domain, Type
from tests.fuzz.generator.unit import Unit

SMALL = 96
ROOMY = 1 << 29  # the sum of two such values is still an int
TO_INT = "static int to_int(double x) { return x > -12 && x < 12 ? (int)(8 * x) : 1; }"


@dataclass(frozen=True)
class Value:
    text: str  # an operand: it can stand beside any operator
    domain: Domain
    bound: int = 0  # of a signed value's magnitude

    def __str__(self) -> str:
        return self.text

    @staticmethod
    def of(text: str, type_: Type) -> "Value":
        return Value(text, type_.domain, type_.bound)


def real_part(value: Value) -> Value:
    return Value(f"(__real__ {value})", Domain.REAL) if value.domain is Domain.COMPLEX else value


def signed(unit: Unit, value: Value, bound: int = SMALL) -> Value:
    """A signed value of at most this magnitude, which must not be below SMALL."""
    value = real_part(value)
    if value.domain is Domain.SIGNED:
        return value if value.bound <= bound else Value(f"({value} % {SMALL + 1})", Domain.SIGNED, SMALL)
    if value.domain is Domain.UNSIGNED:
        return Value(f"(int)({value} % {SMALL + 1})", Domain.SIGNED, SMALL)
    unit.require(TO_INT)
    return Value(f"to_int({value})", Domain.SIGNED, SMALL)


def unsigned(unit: Unit, value: Value) -> Value:
    if value.domain is Domain.UNSIGNED:
        return value
    return Value(f"(unsigned){signed(unit, value, ROOMY)}", Domain.UNSIGNED)


def common_domain(unit: Unit, left: Value, right: Value) -> tuple[Value, Value, Domain]:
    domains = {left.domain, right.domain}
    if floating := domains & {Domain.REAL, Domain.COMPLEX}:
        return left, right, Domain.COMPLEX if Domain.COMPLEX in floating else Domain.REAL
    if Domain.UNSIGNED in domains:  # the cast matters: unsigned with long would be signed
        return unsigned(unit, left), unsigned(unit, right), Domain.UNSIGNED
    return left, right, Domain.SIGNED


def arithmetic(unit: Unit, left: Value, operator: str, right: Value) -> Value:
    """For `+`, `-` and `*`."""
    left, right, domain = common_domain(unit, left, right)
    bound = left.bound * right.bound if operator == "*" else left.bound + right.bound
    if domain is Domain.SIGNED and bound > ROOMY:
        return arithmetic(unit, signed(unit, left), operator, signed(unit, right))
    return Value(f"({left} {operator} {right})", domain, bound)


def select(unit: Unit, condition: str, chosen: Value, otherwise: Value) -> Value:
    chosen, otherwise, domain = common_domain(unit, chosen, otherwise)
    return Value(f"({condition} ? {chosen} : {otherwise})", domain, max(chosen.bound, otherwise.bound))


def storable(unit: Unit, value: Value, type_: Type) -> Value:
    """Something that converts to the type with no undefined behaviour, and within its bound."""
    if type_.domain is Domain.SIGNED:
        return signed(unit, value, ROOMY if type_.wraps else type_.bound)
    if type_.domain is Domain.UNSIGNED:
        return unsigned(unit, value)
    return real_part(value) if type_.domain is Domain.REAL else value


def assign(unit: Unit, target: str, type_: Type, value: Value) -> str:
    return f"{target} = {storable(unit, value, type_)};"


def update(unit: Unit, target: str, type_: Type, value: Value) -> str:
    """A statement that makes the target depend on its old value too."""
    operator = unit.dice.pick("+", "+", "-", "*" if type_.domain is Domain.REAL else "+")
    if (type_.domain is not Domain.SIGNED or type_.wraps) and unit.dice.chance(0.7):
        return f"{target} {operator}= {storable(unit, value, type_)};"
    factor = Value("0.5f", Domain.REAL) if type_.domain is Domain.REAL else Value("3", Domain.SIGNED, 3)
    scaled = arithmetic(unit, factor, "*", Value.of(target, type_))
    return assign(unit, target, type_, arithmetic(unit, scaled, operator, value))
