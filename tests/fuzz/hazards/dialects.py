"""Code whose meaning depends on a flag. Where its flag is given, a rule here is the likeliest of all."""

from tests.fuzz.generator.datatypes import SHADE_DEFINITION
from tests.fuzz.generator.language import Feature
from tests.fuzz.generator.scope import Truth
from tests.fuzz.generator.unit import Lines
from tests.fuzz.hazards.site import HAZARDS, Site


@HAZARDS.rule(4, basic=True)
def overflowing_arithmetic(site: Site) -> Lines | None:
    if Feature.WRAPV not in site.features:
        return None
    x, step = site.fresh("wide"), site.fresh("step")
    start = f"int {x} = (int){site.small()} * 1103515245 + 2147483000;"
    if site.dice.chance(0.25):
        until_it_wraps = f"for (int {step} = 2147483647 - ({x} & 3); {step} > 0; {step}++)"
        return [start, f"{until_it_wraps} {site.publish(f'({step} & 7)')}"]
    value = site.dice.pick(f"({x} + 1500000000 > {x})", f"({x} * 4 / 4 % 97)", f"((long){x} * 3 == {x} * 3)")
    return [start, site.publish(value)]


@HAZARDS.rule(4, basic=True)
def overflowing_position(site: Site) -> Lines | None:
    """Without wrapping, the test would never hold, and the branch behind it would carry nothing."""
    if Feature.WRAPV not in site.features:
        return None
    base = site.variable("int", f"2147483647 - {site.dice.randint(1, 8)}")
    has_wrapped = f"{base} + {site.position()} < {base}"
    if site.dice.chance(0.5):
        return [site.publish(f"({has_wrapped} ? 1 : 2)")]
    cells, _ = site.buffer("double", "d", 1)
    site.doubt(Truth.FALSE)
    site.claim.may_promise = False
    return [f"if ({has_wrapped}) {cells}[0] = 0.5 * {cells}[0] + {site.real()};", site.publish("1")]


@HAZARDS.rule(2, basic=True)
def overflowing_sum(site: Site) -> Lines | None:
    if Feature.WRAPV not in site.features:
        return None
    operator, total = site.dice.pick("+", "*"), site.variable("int", "2147483001")
    site.claim.reductions.append(f"{operator}: {total}")
    site.observe(f"{total} % 97")
    return [f"{total} {operator}= (int){site.small()} * 1103515246 + 1;"]


@HAZARDS.rule(2, basic=True)
def overflowing_subscript(site: Site) -> Lines | None:
    """Without wrapping, the two subscripts would be 2^32 apart."""
    if Feature.WRAPV not in site.features:
        return None
    (cells, _), half = site.buffer("double", "d", 2), site.variable("int", "-2147483647 - 1")
    site.doubt(Truth.FALSE)
    site.claim.may_promise = False
    read = site.publish(f"{cells}[1 + {half} + {half}]")
    return [read, f"{cells}[1] = {site.real()};"] if site.dice.chance(0.4) else [read]


@HAZARDS.rule(8, basic=True)
def plain_char(site: Site) -> Lines | None:
    if Feature.UNSIGNED_CHAR not in site.features:
        return None
    (text, _), (table, _) = site.buffer("char", "b", 8), site.buffer("double", "d", 256)
    letter = f"{text}[{site.small()} & 7]"
    if site.dice.chance(0.25):
        best = site.variable("char", "'a'")
        site.claim.reductions.append(f"max: {best}")
        site.observe(best)
        return [f"if ({letter} > {best}) {best} = {letter};"]
    values = [letter, f"({letter} < 0)", f"{table}[(int){letter}]", f"((char){site.small()} + '\\377')"]
    return [site.publish(site.dice.choice(values))]


@HAZARDS.rule(8, basic=True)
def short_enumeration(site: Site) -> Lines | None:
    if Feature.SHORT_ENUMS not in site.features:
        return None
    site.require(SHADE_DEFINITION)
    shades, _ = site.buffer("enum shade", "b", 8)
    values = [
        f"{shades}[{site.small()} & 7]",
        f"(enum shade)(7 * {site.small()})",
        f"(sizeof(enum shade) + ({shades}[1] == LIGHT))",
        site.variable("enum shade", "LIGHT"),
    ]
    return [site.publish(site.dice.choice(values))]


@HAZARDS.rule(12, basic=True)
def c23_construct(site: Site) -> Lines | None:
    if Feature.C23 not in site.features:
        return None
    name, real, small = site.fresh("modern"), site.real(), site.small()
    site.require("enum grade : unsigned char { LOW, HIGH = 200 };")
    site.require("constexpr double third = 1.0 / 3;")
    declaration, value = site.dice.pick(
        (f"auto {name} = {real} + 3.5;", name),
        (f"constexpr float {name} = 0.375f;", f"({name} * {real} + third)"),
        (f"typeof({real}) {name} = {real}; typeof_unqual(third) {name}_too = {name};", f"{name}_too"),
        (f"bool {name} = {small};", f"({name} == true)"),
        (f"const double *{name} = {small} > 0 ? &third : nullptr;", f"({name} != nullptr ? *{name} : 2)"),
        (f"[[maybe_unused]] int {name} = 1'000 + 0b101 * {small};", f"({name} % 97)"),
        (f"unsigned _BitInt(5) {name} = {small}; {name} *= {name};", f"(int){name}"),
        (f"enum grade {name} = 7 * {small};", f"(int){name}"),
        (f"double {name}[2] = {{}}; {name}[{small} & 1] = {real};", f"{name}[0]"),
    )
    return [declaration, site.publish(value)]
