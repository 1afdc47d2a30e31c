"""Sweeps that hold a hazard, and calls between sweeps that see more than they seem to."""

from tests.fuzz.generator.dice import Grammar
from tests.fuzz.generator.scope import Claim, Truth
from tests.fuzz.generator.values import TO_INT
from tests.fuzz.groups.between import some_element
from tests.fuzz.groups.grid import ARRAYS
from tests.fuzz.groups.nests import annotated, any_nest, pragma
from tests.fuzz.groups.sweeps import Place, update
from tests.fuzz.hazards import HAZARDS, Site

HAZARDOUS_STEPS: Grammar[[Place], str] = Grammar()

# It keeps the fields finite and small, whatever a hazard computes.
SQUASH = "static double squash(double x) { return x > -1e9 && x < 1e9 ? x / (8 + x * x) : 0.03; }"


class SweepSite(Site):
    def __init__(self, place: Place) -> None:
        super().__init__(place.grid.dice, place.grid.features, Claim("amt map"), is_conditional=False)
        self.grid, self.nest = place.grid, any_nest(place.grid)
        self.target, self.sources = place.target_and_sources()
        self.opening: list[str] = []
        self.closing: list[str] = []
        self.require(SQUASH)

    def fresh(self, stem: str) -> str:
        return self.grid.fresh(stem)

    def require(self, text: str) -> None:
        self.grid.require(text)

    def prepare(self, statement: str) -> None:
        self.grid.preparations.append(statement)

    def before(self, statement: str) -> None:
        self.opening.append(statement)

    def observe(self, value: str) -> None:
        self.closing.append(f"history[t] += squash({value});")

    def variable(self, spelled_type: str, initial: str) -> str:
        name, is_global = self.fresh("outer"), self.dice.chance(0.25)
        if is_global:
            self.require(f"static {spelled_type} {name};")
        self.before(f"{name} = {initial};" if is_global else f"{spelled_type} {name} = {initial};")
        return name

    def new_block(self, name: str) -> int:
        self.grid.blocks.append(name)
        return len(self.grid.blocks) - 1

    def switch(self) -> str:
        return f"(steps >> {self.dice.randrange(3)} & 1)"

    def real(self) -> str:
        return f"(9.0 * {self.nest.stencil(self.sources)[0]} - 1)"

    def small(self) -> str:
        self.require(TO_INT)
        return f"((to_int({self.real()}) + {self.position()}) % 97)"

    def position(self) -> str:
        return self.dice.choice(self.nest.spans).counter

    def publish(self, value: str) -> str:
        return f"{self.nest.point(self.target)} += 0.1 * squash({value});"

    def published_block(self) -> int:
        """Never a temporary's, whose contents a later reader could not rely on."""
        return ARRAYS.index(self.target) if self.target in self.grid.fields else 0

    def clauses(self) -> list[str]:
        claim = self.claim
        self.grid.truth = max(self.grid.truth, claim.truth)
        self.grid.may_overlap &= not claim.is_promised
        promise = ["assume(independent)"] * claim.is_promised
        return [*(f"reduce({each})" for each in claim.reductions), *claim.clauses, *promise]


@HAZARDOUS_STEPS.rule(8, basic=True)
def sweep_with_a_hazard(place: Place) -> str:
    site = SweepSite(place)
    body = "\n".join([update(site.nest, site.target, site.sources), *HAZARDS.expand(site.dice, site)])
    sweep = pragma(place.grid, " ".join(["amt map", *site.clauses()])) + site.nest.around(body)
    return "\n".join(["{", *site.opening, sweep, *site.closing, "}"])


@HAZARDOUS_STEPS.rule(1.5)
def call_reads_between_sweeps(place: Place) -> str:
    """No two calls of the `const` function have the same arguments, so the C compiler cannot merge them."""
    grid, at = place.grid, f"&{some_element(place)}, sizeof({place.grid.element})"
    grid.require("static int tickets;")
    call = grid.dice.pick(f"peek_const({at}, tickets++)", f"peek_pure({at})")
    return f"{grid.dice.pick('total', 'history[t]')} += {call};"


@HAZARDOUS_STEPS.rule(1)
def pure_call_between_sweeps(place: Place) -> str:
    grid = place.grid
    grid.preparations.append(f"watch({grid.dice.randrange(2)});")
    return f"total += peek_watched({grid.dice.randrange(5000)} + t);"


@HAZARDOUS_STEPS.rule(0.7)
def counter_between_sweeps(place: Place) -> str:
    """A callee changes its static while the sweeps that read it may still be waiting."""
    grid, nest = place.grid, any_nest(place.grid)
    name, cell = grid.fresh("clock"), nest.point(grid.dice.choice(place.arrays))
    grid.require(f"static int *{name}(void) {{ static int ticks; return &ticks; }}")
    grid.truth = max(grid.truth, Truth.UNDECIDABLE)
    sweep = annotated(grid, nest.around(f"{cell} = 0.9 * {cell} + 0.001 * *{name}();"))
    return f"{sweep}\n++*{name}();"
