"""Reductions at the edges of what their clauses say."""

from tests.fuzz.generator.scope import Truth
from tests.fuzz.generator.unit import Lines
from tests.fuzz.hazards.site import HAZARDS, Site

BINS = 4
# They tie as floats or as doubles, so the bits of the winner show who came first.
NEAR_ZERO = ["0.0", "-0.0", "1e-60", "-1e-60", "0.0", "-0.0", '__builtin_nan("")']
NEAR_A_TENTH = ["0.1", "0.1f", "0.100000001", "0.099999999", "0.10000001", "0.1", '__builtin_nan("")']


@HAZARDS.rule(1.5)
def section_too_short_or_aliased(site: Site) -> Lines:
    """In some runs the updates leave the section, and in some a second pointer reads the array."""
    dice = site.dice
    (bins, block), (_, elsewhere) = (site.buffer("unsigned", "i", 2 * BINS + 1) for _ in range(2))
    first = dice.pick(0, 0, 1)
    site.claim.reductions.append(f"+: {bins}[{first}:{BINS}]")
    site.claim.is_inferable = site.claim.may_promise = False
    site.doubt(Truth.UNDECIDABLE)
    used = site.variable("unsigned", f"{BINS} << {site.switch()}")
    where = f"element({site.switch()} ? {block} : {elsewhere}, {dice.randint(2, 2 * BINS)})"
    reader = site.variable("const unsigned *", where)
    update = f"{bins}[{first} + (unsigned){site.small()} % {used}] += 1;"
    return [update, site.publish(f"({reader}[0] % 97)")] if dice.chance(0.8) else [update]


def selection(site: Site, best: str, beats: str, rival: str) -> str:
    test = f"{rival} {beats}{site.dice.pick('', '', '=')} {best}"
    return site.dice.pick(
        f"if ({test}) {best} = {rival};",
        f"if ({test}) {best} = {rival};",
        f"{best} = {test} ? {rival} : {best};",
        f"{best} = {best} {beats} {rival} ? {best} : {rival};",
    )


@HAZARDS.rule(2)
def extreme_among_ties(site: Site) -> Lines:
    dice, table, rival = site.dice, site.fresh("rivals"), site.fresh("rival")
    operator, beats, loser = dice.pick(("min", "<", "5"), ("max", ">", "-5"))
    kept, offered = dice.pick(
        ("float", "double"), ("float", "double"), ("double", "double"), ("float", "float")
    )
    values = [loser, *dice.choices(dice.pick(NEAR_ZERO, NEAR_ZERO[2:4], NEAR_A_TENTH), k=8)]
    site.require(f"static {offered} {table}[] = {{{', '.join(values)}}};")
    best = site.variable(kept, dice.pick(loser, loser, "0.0", "-0.0"))
    site.claim.reductions.append(f"{operator}: {best}")
    site.doubt(Truth.TRUE if kept == offered else Truth.UNDECIDABLE)
    site.observe(f"1e8 * ({best} - 0.1)")
    site.observe(f"1 / {best} < 0")
    # If rivals are rare, the parts of the loop have different winners.
    index = (
        f"({site.position()} + {site.small()}) % {dice.pick(1, 7, 29, 101)} ? 0 : 1 + ({site.small()} & 7)"
    )
    return [f"{offered} {rival} = {table}[{index}];", selection(site, best, beats, rival)]


@HAZARDS.rule(0.4)
def extreme_that_wraps(site: Site) -> Lines:
    """The winner is cut short when it is stored, so the order matters."""
    operator, beats = site.dice.pick(("min", "<"), ("max", ">"))
    best, rival = site.variable(site.dice.pick("signed char", "unsigned char"), "9"), site.fresh("rival")
    site.claim.reductions.append(f"{operator}: {best}")
    site.doubt(Truth.FALSE)
    site.observe(best)
    return [f"int {rival} = 37 * {site.small()};", selection(site, best, beats, rival)]
