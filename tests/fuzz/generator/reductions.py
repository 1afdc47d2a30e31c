"""Accumulations in all their forms. Floating sums and products are exact, so their order cannot show."""

from dataclasses import replace

from tests.fuzz.generator.arrays import new_array
from tests.fuzz.generator.datatypes import (
    DOUBLE,
    FLOAT,
    INT,
    LONG,
    SHORT,
    UNSIGNED,
    UNSIGNED_CHAR,
    UNSIGNED_LONG,
    Domain,
    Type,
)
from tests.fuzz.generator.dice import Grammar
from tests.fuzz.generator.expressions import condition, expression
from tests.fuzz.generator.layouts import Shape
from tests.fuzz.generator.scope import Scope
from tests.fuzz.generator.space import Size
from tests.fuzz.generator.unit import Home, Lines, braced
from tests.fuzz.generator.values import SMALL, signed, storable, unsigned

REDUCTIONS: Grammar[[Scope], Lines] = Grammar()

HOMES = {Home.LOCAL: 7.0, Home.PARAMETER: 1, Home.GLOBAL: 1, Home.POINTED_MEMBER: 1, Home.GLOBAL_MEMBER: 1}
EXACT_UP_TO = {FLOAT: 1 << 24, INT: 1 << 31, DOUBLE: 1 << 53, LONG: 1 << 63}
WRAPPING = [UNSIGNED, UNSIGNED_LONG, UNSIGNED_CHAR, SHORT]


def new_result(scope: Scope, type_: Type, initial: str) -> str:
    unit, name = scope.unit, scope.unit.fresh("total")
    spelling = unit.bind(name, f"{unit.spell(type_)} {name}", initial, scope.dice.weighted(HOMES))
    unit.show(spelling, type_)
    return spelling


def new_accumulator(scope: Scope, operator: str, type_: Type, initial: str) -> str:
    spelling = new_result(scope, type_, initial)
    scope.nest.claim.reductions.append(f"{operator}: {spelling}")
    return spelling


def exact_types(scope: Scope) -> list[Type]:
    """Those that hold any sum of two small terms a trip."""
    return [type_ for type_, limit in EXACT_UP_TO.items() if 2 * (scope.trips + 1) * SMALL < limit]


def exact_term(scope: Scope, type_: Type) -> str:
    term = signed(scope.unit, expression(scope))
    if type_.domain is not Domain.REAL:
        return term.text
    scope.unit.ignore_sign_of_zero()
    return f"{term} * 0.25f"


def spell_accumulation(scope: Scope, variable: str, operator: str, term: str) -> str:
    forms = [f"{variable} = {variable} {operator} {term};", f"{variable} = {term} {operator} {variable};"]
    return scope.dice.choice(forms + [f"{variable} {operator}= {term};"] * 3)


@REDUCTIONS.rule(5, basic=True)
def sum_of_terms(scope: Scope) -> Lines:
    dice = scope.dice
    type_ = dice.choice(exact_types(scope) * 3 + WRAPPING)
    total = new_accumulator(scope, "+", type_, dice.pick("0", "7"))
    lines = [spell_accumulation(scope, total, "+", exact_term(scope, type_))]
    if dice.chance(0.3):
        lines.append(f"{dice.pick('', f'if ({condition(scope)}) ')}{total} -= {exact_term(scope, type_)};")
    return lines


@REDUCTIONS.rule(1.5)
def count(scope: Scope) -> Lines:
    total = new_accumulator(scope, "+", scope.dice.pick(INT, LONG, UNSIGNED, UNSIGNED_CHAR), "2")
    return [f"if ({condition(scope)}) {scope.dice.pick(f'{total}++', f'++{total}', f'{total}--')};"]


@REDUCTIONS.rule(1)
def product(scope: Scope) -> Lines:
    type_ = scope.dice.pick(DOUBLE, FLOAT, INT, UNSIGNED, UNSIGNED_LONG)
    if type_.domain is Domain.UNSIGNED:
        factor = f"({unsigned(scope.unit, expression(scope))} | 1)"
    else:
        factor = f"({condition(scope)} ? -1 : 1)"
    return [spell_accumulation(scope, new_accumulator(scope, "*", type_, "3"), "*", factor)]


@REDUCTIONS.rule(1.2)
def bitwise(scope: Scope) -> Lines:
    operator, type_ = scope.dice.pick("&", "|", "^"), scope.dice.pick(INT, *WRAPPING)
    bit = f"(1u << ({unsigned(scope.unit, expression(scope))} % 29))"
    total = new_accumulator(scope, operator, type_, "-3" if operator == "&" else "16")
    return [spell_accumulation(scope, total, operator, f"~{bit}" if operator == "&" else bit)]


@REDUCTIONS.rule(1)
def logical(scope: Scope) -> Lines:
    operator, term = scope.dice.pick("&&", "||"), signed(scope.unit, expression(scope))
    total = new_accumulator(scope, operator, INT, scope.dice.pick("1", "5") if operator == "&&" else "0")
    return [f"{total} = {total} {operator} {term} {'!=' if operator == '&&' else '=='} 3;"]


def candidate(scope: Scope, type_: Type) -> tuple[Lines, str]:
    """A value of exactly this type, spelled out or in a variable."""
    value = storable(scope.unit, expression(scope), type_)
    if scope.dice.chance(0.4):
        return [], f"({type_.spelling}){value}"
    name = scope.unit.fresh("rival")
    return [scope.declare(type_.spelling, name, value.text)], name


def new_extreme(scope: Scope, type_: Type) -> tuple[str, str]:
    """Returns the variable, and the comparison by which a rival beats it."""
    operator, comparison, start = scope.dice.pick(("max", ">", "-900"), ("min", "<", "900"))
    return new_accumulator(scope, operator, type_, scope.dice.pick(start, start, "1")), comparison


@REDUCTIONS.rule(2)
def extreme_by_selection(scope: Scope) -> Lines:
    unit, type_ = scope.unit, scope.dice.pick(DOUBLE, FLOAT, INT, LONG, UNSIGNED, SHORT)
    (lines, rival), (best, beats) = candidate(scope, type_), new_extreme(scope, type_)
    macro = unit.define("MAX" if beats == ">" else "MIN", "(p_, q_)", f"((p_) {beats} (q_) ? (p_) : (q_))")
    forms = [
        f"{macro}({best}, {rival})",
        f"{macro}({rival}, {best})",
        f"{rival} {beats} {best} ? {rival} : {best}",
    ]
    return [*lines, f"{best} = {scope.dice.choice(forms)};"]


@REDUCTIONS.rule(1)
def extreme_by_library(scope: Scope) -> Lines:
    scope.unit.require("#include <math.h>")
    scope.unit.ignore_sign_of_zero()
    type_, suffix = scope.dice.pick((DOUBLE, ""), (FLOAT, "f"))
    (lines, rival), (best, beats) = candidate(scope, type_), new_extreme(scope, type_)
    operands = scope.dice.pick(f"{best}, {rival}", f"{rival}, {best}")
    return [*lines, f"{best} = {'fmax' if beats == '>' else 'fmin'}{suffix}({operands});"]


@REDUCTIONS.rule(2.5)
def extreme_with_followers(scope: Scope) -> Lines:
    """Ties are common, so the followers show who won."""
    dice, type_ = scope.dice, scope.dice.pick(DOUBLE, FLOAT, INT, UNSIGNED_CHAR)
    (lines, rival), (best, beats) = candidate(scope, type_), new_extreme(scope, type_)
    or_equal, loses = dice.pick("", "="), "<" if beats == ">" else ">"
    test = dice.pick(f"{rival} {beats}{or_equal} {best}", f"{best} {loses}{or_equal} {rival}")
    followed = [counter for counter in scope.counters.values() if dice.chance(0.7)]
    followers = [f"{new_result(scope, LONG, '-1')} = {counter.position};" for counter in followed]
    return [*lines, *braced(f"if ({test})", [f"{best} = {rival};", *followers])]


@REDUCTIONS.rule(1.5)
def histogram(scope: Scope) -> Lines:
    """Only a histogram that wraps stays defined and exact when it overlaps another array."""
    dice, claim = scope.dice, scope.nest.claim
    type_ = dice.pick(UNSIGNED, LONG, replace(DOUBLE, fields="q"))
    first, bins = dice.pick(0, 0, 2), dice.pick(1, 5, 16)
    array = new_array(scope.program, "bins", type_, Shape((Size.constant(first + bins + 1),)))
    array.may_overlap &= type_ is UNSIGNED
    claim.is_inferable = False
    claim.reductions.append(f"+: {array.spelling}[{first}:{bins}]")
    chosen = (
        f"{array.spelling}[{f'{first} + ' * bool(first)}{unsigned(scope.unit, expression(scope))} % {bins}]"
    )
    return [dice.pick(f"{chosen}++;", f"{chosen} += {exact_term(scope, type_)};")]


@REDUCTIONS.rule(1)
def by_function(scope: Scope) -> Lines:
    """Both functions are associative; the second is not commutative."""
    name, body = scope.dice.pick(("merge", "a + b + 2 * a * b"), ("latest", "b % 4 ? a : b"))
    scope.unit.require(f"static unsigned {name}(unsigned a, unsigned b) {{ return {body}; }}")
    scope.nest.claim.is_inferable = False
    total = new_accumulator(scope, name, UNSIGNED, "5")
    return [f"{total} = {name}({total}, {unsigned(scope.unit, expression(scope))});"]


@REDUCTIONS.rule(0.8)
def by_function_on_structs(scope: Scope) -> Lines:
    """Composes affine maps, which has an order and no zero identity."""
    unit, total, step = scope.unit, scope.unit.fresh("total"), scope.unit.fresh("link")
    unit.require("typedef struct { unsigned scale, shift; } Affine;")
    composed = "Affine both = {g.scale * f.scale, g.scale * f.shift + g.shift}; return both;"
    unit.require(f"static Affine compose(Affine f, Affine g) {{ {composed} }}")
    unit.bind(total, f"Affine {total}", "{3, 5}", Home.LOCAL)
    for member in ("scale", "shift"):
        unit.show(f"{total}.{member}", UNSIGNED)
    scope.nest.claim.is_inferable = False
    scope.nest.claim.reductions.append(f"compose: {total}")
    scale, shift = (unsigned(unit, expression(scope, 0)) for _ in range(2))
    return [f"Affine {step} = {{{scale} | 1, {shift}}};", f"{total} = compose({total}, {step});"]
