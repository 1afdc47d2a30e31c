"""Random C expressions, written with no more parentheses than precedence needs.

Each carries a bound on its magnitude, so that nothing overflows, divides by zero or converts out of range.
"""

from dataclasses import dataclass
from random import Random

INTEGERS = [
    *("_Bool", "char", "signed char", "unsigned char", "short", "unsigned short"),
    *("int", "unsigned", "long", "unsigned long", "long long", "unsigned long long"),
]
REALS = ["float", "double", "long double"]
COMPLEXES = [f"{real} _Complex" for real in REALS]
TYPES = INTEGERS + REALS + COMPLEXES

INPUT_BOUND = 100
INT_MAX = 2**31 - 1
ANY_INTEGER = 2.0**64
# Far enough below FLT_MAX that the product of two is finite.
FLOATING_BOUND = 1e18

LEVELS = [",", "?", "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"]
PRECEDENCE = {operator: level for level, operators in enumerate(LEVELS) for operator in operators.split()}
UNARY, PRIMARY = len(LEVELS), len(LEVELS) + 1

LITERALS = [
    (
        "int",
        255,
        ["0", "1", "7", "017", "0xfF", "'a'", r"'\n'", r"'\377'", r"'\''", "L'x'", "SEVEN", "MINUS"],
    ),
    ("int", ANY_INTEGER, ["2147483647", "(-2147483647 - 1)"]),
    ("unsigned", ANY_INTEGER, ["3u", "0x80000000", "4294967295U"]),
    ("long", 9, ["5L", "9ll"]),
    ("long", ANY_INTEGER, ["2147483648", "0x100000000", "(-9223372036854775807L - 1)"]),
    ("unsigned long", ANY_INTEGER, ["2ul", "18446744073709551615ULL", "sizeof(short)", "sizeof 1.f"]),
    ("float", 100, ["0.1f", "3.F", "1e-3f", "0x1.8p1f"]),
    ("double", 100, ["0.1", ".5", "0.", "1e+2", "0x1p-4", "0.30000000000000004", "4.9e-324"]),
    ("long double", 100, ["0.1L", "3.14159265358979323846264L"]),
    ("float _Complex", 100, ["1.5fi"]),
    ("double _Complex", 100, ["0.1i"]),
]


@dataclass(frozen=True)
class Expression:
    text: str
    type: str
    bound: float
    level: int = PRIMARY

    def at(self, level: int) -> str:
        return self.text if self.level >= level else f"({self.text})"


def input_array(type_name: str) -> str:
    return "in_" + type_name.replace(" ", "_")


def common_type(*operands: Expression) -> str:
    """Exact enough to tell integer, real and complex apart, and whether an integer surely wraps."""
    return max("int", *(operand.type for operand in operands), key=TYPES.index)


def is_unsigned(type_name: str) -> bool:
    return type_name.startswith("unsigned") or type_name == "char"


def cast(type_name: str, operand: Expression) -> Expression:
    if type_name in INTEGERS[1:] and operand.type not in INTEGERS:
        operand = cast("long", operand) if type_name != "long" else operand
    bound = operand.bound * 2
    if type_name in INTEGERS and is_unsigned(type_name):
        bound = 65535 if TYPES.index(type_name) < TYPES.index("int") else ANY_INTEGER
    elif type_name in INTEGERS:
        bound = min(bound, ANY_INTEGER)
    return Expression(f"({type_name}){operand.at(UNARY)}", type_name, bound, UNARY)


def binary(left: Expression, operator: str, right: Expression, bound: float) -> Expression:
    level, type_name = PRECEDENCE[operator], common_type(left, right)
    if operator in ("||", "&&", "==", "!=", "<", ">", "<=", ">="):
        type_name = "int"
    elif operator in ("<<", ">>"):
        type_name = common_type(left)
    if type_name in INTEGERS and is_unsigned(type_name):
        bound = ANY_INTEGER
    return Expression(f"{left.at(level)} {operator} {right.at(level + 1)}", type_name, bound, level)


def constant(value: int) -> Expression:
    return Expression(str(value), "int", value)


def small(operand: Expression) -> Expression:
    """The operand, cut down if its square might overflow."""
    if operand.type in INTEGERS:
        wraps_to_small = operand.bound**2 > INT_MAX
        return (
            Expression(f"(signed char){operand.at(UNARY)}", "int", 128, UNARY) if wraps_to_small else operand
        )
    return operand if operand.bound**2 < FLOATING_BOUND else binary(operand, "!=", constant(1), 1)


def real(operand: Expression) -> Expression:
    if operand.type not in COMPLEXES:
        return operand
    return Expression(f"__imag__ {operand.at(UNARY)}", operand.type.split(" _")[0], operand.bound, UNARY)


def integer(operand: Expression) -> Expression:
    return operand if operand.type in INTEGERS else cast("long", small(operand))


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = Random(seed)

    def expression(self, depth: int) -> Expression:
        if depth == 0 or self.random.random() < 0.1:
            return self.leaf()
        forms = [self.arithmetic, self.division, self.bitwise, self.shift, self.test, self.choice, self.unary]
        form = self.random.choices(forms, weights=[6, 2, 2, 1, 2, 1, 4])[0]
        return form(depth - 1)

    def leaf(self) -> Expression:
        if self.random.random() < 0.3:
            type_name, bound, spellings = self.random.choice(LITERALS)
            return Expression(self.random.choice(spellings), type_name, bound)
        type_name = self.random.choice(TYPES)
        index = self.random.choice(["i", "i", "i", "3"])
        wraps = is_unsigned(type_name)
        return Expression(
            f"{input_array(type_name)}[{index}]", type_name, ANY_INTEGER if wraps else INPUT_BOUND
        )

    def arithmetic(self, depth: int) -> Expression:
        left, operator, right = self.expression(depth), self.random.choice("+-*"), self.expression(depth)
        wraps = any(common_type(side) == "unsigned long long" for side in (left, right))
        if not wraps or common_type(left, right) not in INTEGERS:
            left, right = small(left), small(right)
        bound = 2 * left.bound * right.bound if operator == "*" else left.bound + right.bound
        return binary(left, operator, right, bound)

    def division(self, depth: int) -> Expression:
        left, right = self.expression(depth), self.expression(depth)
        if right.type not in INTEGERS:
            left, right = real(left), real(small(right))
            divisor = binary(binary(right, "*", right, right.bound**2), "+", constant(1), right.bound**2 + 1)
            return binary(left, "/", divisor, left.bound)
        # An even divisor is not -1, which overflows the least integer.
        divisor = binary(binary(right, "&", constant(-4), ANY_INTEGER), "|", constant(2), ANY_INTEGER)
        if left.type in COMPLEXES:
            divisor = cast("double", divisor)
        return binary(left, self.random.choice("/%") if left.type in INTEGERS else "/", divisor, left.bound)

    def bitwise(self, depth: int) -> Expression:
        left, right = integer(self.expression(depth)), integer(self.expression(depth))
        return binary(left, self.random.choice("&|^"), right, 2 * max(left.bound, right.bound))

    def shift(self, depth: int) -> Expression:
        left = integer(self.expression(depth))
        count = binary(integer(self.expression(depth)), "&", constant(15), 15)
        if self.random.random() < 0.5:
            return binary(left, ">>", count, left.bound)
        return binary(cast(self.random.choice(["unsigned", "unsigned long"]), left), "<<", count, ANY_INTEGER)

    def test(self, depth: int) -> Expression:
        left, right = self.expression(depth), self.expression(depth)
        operator = self.random.choice(["||", "&&", "==", "!=", "<", ">", "<=", ">="])
        if PRECEDENCE[operator] == PRECEDENCE["<"]:
            left, right = real(left), real(right)
        return binary(left, operator, right, 1)

    def choice(self, depth: int) -> Expression:
        test, then, otherwise = (self.expression(depth) for _ in range(3))
        level = PRECEDENCE["?"]
        text = f"{test.at(level + 1)} ? {then.text} : {otherwise.at(level)}"
        type_name = common_type(then, otherwise)
        bound = ANY_INTEGER if is_unsigned(type_name) else max(then.bound, otherwise.bound)
        return Expression(text, type_name, bound, level)

    def unary(self, depth: int) -> Expression:
        operand, operator = self.expression(depth), self.random.choice(["cast", "cast", "cast", *"-+~!,"])
        if operator == "cast":
            return cast(self.random.choice(TYPES), operand if operand.type in INTEGERS else small(operand))
        if operator == ",":
            return Expression(f"{self.leaf().text}, {operand.at(1)}", operand.type, operand.bound, 0)
        if operator == "!":
            return Expression(f"!{operand.at(UNARY)}", "int", 1, UNARY)
        if operator == "-" and not is_unsigned(common_type(operand)):
            operand = small(operand)
        elif operator == "~":
            operand = operand if operand.type in COMPLEXES else integer(operand)
        return Expression(f"{operator} {operand.at(UNARY)}", common_type(operand), operand.bound + 1, UNARY)
