"""Calls whose effects, or whose objects' addresses, do not show at the call."""

from tests.fuzz.generator.scope import Truth
from tests.fuzz.generator.unit import Lines
from tests.fuzz.hazards.site import HAZARDS, Site

# Each has a bad argument for some of the data: a domain error, a pole or an overflow.
FAILING_CALLS = [
    "sqrt({} + 0.9)",
    "log({} + 1)",
    "acos(1.1 * {})",
    "exp(800 * {})",
    "sqrtf({})",
    "pow({}, 1.5)",
]


@HAZARDS.rule(1, basic=True)
def constant_table(site: Site) -> Lines:
    table = site.function(
        "double", "int at", "static const double it[] = {0.5, -2, 3, 0.1}; return it[at & 3];"
    )
    return [site.publish(f"{table}({site.small()})")]


def singleton(site: Site) -> str:
    body = site.dice.pick(
        "static const double it = 2; return &it;",
        "static const double it[2] = {1, 2}; return it + 1;",
        "static const struct { int kind; double mass; } it = {1, 2}; return &it.mass;",
        "static double it; return &it;",
    )
    accessor = site.function("const double *", "void", body)
    return (
        site.function("const double *", "void", f"return {accessor}();")
        if site.dice.chance(0.3)
        else accessor
    )


@HAZARDS.rule(1)
def singleton_compared(site: Site) -> Lines:
    accessor = singleton(site)
    known = site.variable("const double *", f"{accessor}()")
    test = site.dice.pick(
        f"{known} == {accessor}()", f"(unsigned long){accessor}() != (unsigned long){known}"
    )
    return [site.publish(f"({test} ? *{known} : 5)")]


@HAZARDS.rule(0.7)
def singleton_stored(site: Site) -> Lines | None:
    if site.is_conditional:
        return None
    accessor, latest = singleton(site), site.variable("const double *", "0")
    site.observe(f"{latest} == {accessor}()")
    return [f"{latest} = {accessor}();", site.publish(f"*{latest}")]


@HAZARDS.rule(1)
def static_work_variable(site: Site) -> Lines:
    body = site.dice.pick(
        "static double held; held = x * x; return held + 0.5 * x;",
        "static double held[3]; held[0] = x; held[1] = 1 - x; held[2] = x * x; return held[x > 0] * held[2];",
    )
    site.claim.is_promised |= site.dice.chance(0.4)
    return [site.publish(f"{site.function('double', 'double x', body)}({site.real()})")]


@HAZARDS.rule(0.5)
def static_counter(site: Site) -> Lines:
    """The source shows this dependence, so no promise waives it."""
    counter = site.function(
        "unsigned", "unsigned step", "static unsigned calls; return calls = 3 * calls + step;"
    )
    site.doubt(Truth.FALSE)
    site.claim.is_promised |= site.dice.chance(0.5)
    site.observe(f"{counter}(0) % 97")
    return [site.dice.pick(f"{counter}(1);", site.publish(f"({counter}(2) % 97)"))]


@HAZARDS.rule(1)
def call_reads_its_argument(site: Site) -> Lines:
    """A `const` function gets only what never changes, since the C compiler may move its calls."""
    table, _ = site.buffer("double", "d", 8)
    at = f"{table} + ({site.small()} & 7)"
    if site.dice.chance(0.5):
        return [site.publish(f"peek_const({at}, sizeof(double), 0)")]
    site.doubt(Truth.UNDECIDABLE)
    if site.dice.chance(0.5):
        return [site.publish(f"peek_pure({at}, sizeof(double))")]
    return [f"{table}[0] = {site.real()};", site.publish(f"peek_pure({table}, sizeof(double))")]


@HAZARDS.rule(1)
def pure_call_reads_a_global(site: Site) -> Lines:
    """In some runs that leads to what the loop writes."""
    _, elsewhere = site.buffer("double", "d", 8)
    site.doubt(Truth.UNDECIDABLE)
    site.claim.may_promise = False
    site.before(f"watch({site.switch()} ? {site.published_block()} : {elsewhere});")
    return [site.publish(f"peek_watched(37 * ({site.small()} + 96))")]


@HAZARDS.rule(1.5)
def errno_after_libm(site: Site) -> Lines:
    """Where the calls fail in different ways, the last failure counts."""
    site.require("#include <errno.h>")
    site.require("#include <math.h>")
    site.before(f"errno = {site.dice.pick(0, 0, 'EINTR')};")
    site.observe("errno")
    lines = []
    for call in site.dice.sample(FAILING_CALLS, site.dice.pick(1, 1, 2)):
        if site.dice.chance(0.3):
            call = site.function("double", "double x", f"return {call.format('x')};") + "({})"
        result = site.fresh("result")
        lines += [
            f"double {result} = {call.format(site.real())};",
            site.publish(f"({result} < 9 ? {result} : 9)"),
        ]
    return lines
