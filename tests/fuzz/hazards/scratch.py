"""Variables that all iterations share, but through which no value passes from one to the next."""

from tests.fuzz.generator.language import Feature
from tests.fuzz.generator.scope import Truth
from tests.fuzz.generator.unit import Lines, braced
from tests.fuzz.hazards.site import HAZARDS, Site

LEVELS = 8


def surely_set(site: Site) -> str:
    """The loop may be kept, but not refused."""
    scalar = site.variable("double", "0")
    site.doubt(Truth.UNDECIDABLE)
    if not site.is_conditional and site.dice.chance(0.5):
        site.observe(scalar)
    return scalar


@HAZARDS.rule(1)
def set_by_a_loop_that_runs(site: Site) -> Lines:
    scalar, left, x = surely_set(site), site.fresh("left"), site.real()
    halving = f"{scalar} = {x} + {left}; {left} /= 2;"
    loop = site.dice.pick(
        [f"int {left} = {site.small()};", f"do {{ {halving} }} while ({left});"],
        [f"double {left} = 1;", f"while ({left} > 0.2) {{ {halving} }}"],
        [f"int {left} = ({site.small()} & 3) + 1;", f"while ({left}) {{ {halving} }}"],
        [f"int {left} = {site.small()};", f"for (;;) {{ {halving} if (!{left}) break; }}"],
        [
            f"for (int {left} = 0; {left} < 3; {left}++)",
            f"  if ({left} == 0 || {x} > {scalar}) {scalar} = {x} - {left};",
        ],
    )
    return [*loop, site.publish(scalar)]


@HAZARDS.rule(1)
def set_by_exhaustive_tests(site: Site) -> Lines:
    scalar, x = surely_set(site), site.fresh("tested")
    spelled_type, tests = site.dice.pick(
        ("double", ["{0} > 0", "{0} <= 0 || {0} != {0}"]),
        ("double", ["{0} < 0.5", "!({0} < 0.5)"]),
        ("int", ["{0} < 0", "{0} == 0", "{0} > 0"]),
        ("int", ["{0} % 2 == 0", "{0} % 2 != 0"]),
        ("int", ["({0} & 3) < 2", "({0} & 3) == 2", "({0} & 3) == 3"]),
    )
    arms = [f"if ({test.format(x)}) {scalar} = {x} + {number};" for number, test in enumerate(tests)]
    otherwise = site.dice.pick("", "else ")
    return [
        f"{spelled_type} {x} = {site.real() if spelled_type == 'double' else site.small()};",
        arms[0],
        *(otherwise + arm for arm in arms[1:]),
        site.publish(scalar),
    ]


@HAZARDS.rule(0.8)
def reset_at_the_end(site: Site) -> Lines:
    scalar, term = surely_set(site), site.fresh("term")
    site.claim.is_inferable = False
    adding = f"for (int {term} = 0; {term} < ({site.small()} & 3); {term}++) {scalar} += {site.real()};"
    return [adding, site.publish(scalar), f"{scalar} = 0;"]


def column_solve(site: Site, work: str) -> Lines:
    """The data decide which part of the work vector is used."""
    top, low, level = (site.fresh(stem) for stem in ("top", "low", "level"))
    down = f"{work}[{level}] = {site.real()} + 0.5 * {work}[{level} - 1];"
    up = f"{work}[{level}] -= 0.25 * {work}[{level} + 1];"
    return [
        f"int {top} = {site.small()} & 3, {low} = {top} + ({site.small()} & 3), {level};",
        f"{work}[{top}] = {site.real()};",
        *braced(f"for ({level} = {top} + 1; {level} <= {low}; {level}++)", [down]),
        *braced(f"for ({level} = {low} - 1; {level} >= {top}; {level}--)", [up]),
        site.publish(f"{work}[{top}]"),
    ]


def slot_by_data(site: Site, work: str) -> Lines:
    slot = site.fresh("slot")
    return [
        f"int {slot} = {site.small()} & {LEVELS - 1};",
        f"{work}[{slot}] = {site.real()};",
        site.publish(f"opaque({work}[{slot}])" if site.claim.is_promised else f"{work}[{slot}]"),
        site.publish(f"{work}[{slot}]"),
    ]


@HAZARDS.rule(1.5)
def scratch_under_a_promise(site: Site) -> Lines:
    work, _ = site.buffer("double", "d", LEVELS)
    site.doubt(Truth.UNDECIDABLE)
    site.claim.is_promised = True
    return site.dice.pick(column_solve, column_solve, slot_by_data)(site, work)


@HAZARDS.rule(0.5)
def running_sum_under_a_promise(site: Site) -> Lines:
    """The call invites the promise. The source shows the sum, so the promise does not waive it."""
    total = site.variable("double", "0")
    site.doubt(Truth.FALSE)
    site.claim.is_promised = True
    site.claim.is_inferable = False  # a bare reduce would rightly sum it in a tree
    site.observe(total)
    return [f"{total} += opaque({site.real()});", site.publish(site.dice.pick(total, "1"))]


@HAZARDS.rule(2)
def private_section(site: Site) -> Lines | None:
    if Feature.PRIVATE_CLAUSE not in site.features or not site.claim.directive.startswith("amt"):
        return None
    first = site.dice.pick(0, 0, 2)
    array, block = site.buffer("double", "d", first + LEVELS)
    site.claim.clauses.append(f"private({array}[{first}:{LEVELS}])")
    site.prepare(f"forget({block});")
    work = f"({array} + {first})" if first else array
    if site.dice.chance(0.7):
        return site.dice.pick(column_solve, slot_by_data)(site, work)
    site.doubt(Truth.UNDECIDABLE)
    site.claim.is_promised = True
    return [f"fill({work}, {LEVELS}, {site.real()});", site.publish(f"{work}[{site.small()} & {LEVELS - 1}]")]
