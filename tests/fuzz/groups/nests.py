"""Loop nests over the grid, and the stencils in them."""

from dataclasses import dataclass, field

from tests.fuzz.groups.grid import PAIR, REACH, Grid


def plus(text: str, amount: int) -> str:
    return f"{text} {'+' if amount > 0 else '-'} {abs(amount)}" if amount else text


@dataclass
class Span:
    """What a nest covers of one axis, and how it keeps its neighbours inside the grid."""

    counter: str
    size: str
    edge: str = "interior"  # or clamped, periodic
    before: int = 0  # points left out at each end
    after: int = 0
    part: str = "all"  # or lower, upper
    step: int = 1

    def neighbour(self, offset: int) -> str:
        moved = plus(self.counter, offset)
        if self.edge == "interior" or offset == 0:
            self.before, self.after = max(self.before, -offset), max(self.after, offset)
            return moved
        if self.edge == "periodic":
            return f"({moved} + {self.size}) % {self.size}"
        if offset < 0:
            return f"({moved} < 0 ? 0 : {moved})"
        return f"({moved} < {self.size} ? {moved} : {self.size} - 1)"

    def header(self, declares: bool) -> str:
        first = f"{self.size} / 2 + {self.before}" if self.part == "upper" else str(self.before)
        end = plus(f"{self.size} / 2" if self.part == "lower" else self.size, -self.after)
        counter, start = self.counter, f"{'int ' * declares}{self.counter}"
        if self.step > 0:
            return f"for ({start} = {first}; {counter} < {end}; {counter} += {self.step})"
        return f"for ({start} = {end} - 1; {counter} >= {first}; {counter} -= {-self.step})"


@dataclass
class Nest:
    """Its bounds follow from the neighbours that are asked for, so it is printed last."""

    grid: Grid
    spans: list[Span] = field(default_factory=list)

    def point(self, array: str, offsets: list[int] | None = None, level: str = "t % 2") -> str:
        offsets = offsets or [0] * len(self.spans)
        subscripts = [span.neighbour(offset) for span, offset in zip(self.spans, offsets, strict=True)]
        return self.grid.at(array, [level, *subscripts] if array == PAIR else subscripts)

    def offsets(self, radius: int) -> list[int]:
        dice = self.grid.dice
        return [dice.randint(-radius, radius) if dice.chance(0.6) else 0 for _ in self.spans]

    def blend(self, terms: list[str]) -> str:
        """The weights keep values bounded, and differ so that no two terms can be mistaken."""
        dice = self.grid.dice
        return " + ".join(f"{dice.uniform(0.6, 1) / len(terms):.3f} * {term}" for term in terms) + " + 0.01"

    def stencil(self, sources: list[str]) -> list[str]:
        dice = self.grid.dice
        radius = dice.pick(0, 1, 1, 1, 2, REACH)
        return [self.point(dice.choice(sources), self.offsets(radius)) for _ in range(dice.randint(1, 4))]

    def loops(self, spans: list[Span], body: str) -> str:
        headers = [span.header(self.grid.counters == "inside") for span in spans]
        return "\n".join([*headers, f"{{\n{body}\n}}"])

    def around(self, body: str) -> str:
        is_permuted = self.grid.dice.chance(0.12)
        return self.loops(
            self.grid.dice.sample(self.spans, len(self.spans)) if is_permuted else self.spans, body
        )


def whole_nest(grid: Grid) -> Nest:
    return Nest(grid, [Span(axis.counter, grid.size(index)) for index, axis in enumerate(grid.axes)])


def any_nest(grid: Grid) -> Nest:
    dice, nest = grid.dice, whole_nest(grid)
    for span in nest.spans:
        span.edge = dice.weighted(
            {"interior": 8, "clamped": dice.taste("clamped"), "periodic": dice.taste("periodic") / 2}
        )
        span.before, span.after = dice.pick(0, 0, 0, 1, 2), dice.pick(0, 0, 0, 1, 2)
        span.part = dice.weighted({"all": 20, "lower": dice.taste("parts"), "upper": dice.taste("parts")})
        odd = dice.taste("steps")
        span.step = dice.weighted({1: 12, -1: 2 * odd, 2: odd / 2, 3: odd / 4, -2: odd / 4})
    return nest


def pragma(grid: Grid, pattern: str) -> str:
    dice, clauses = grid.dice, grid.threads
    if dice.chance(0.04):
        clauses += f" tile({', '.join(str(dice.pick(1, 2, 5, 16, 100)) for _ in grid.axes)})"
    if dice.chance(0.04):
        clauses += f" time_tile({dice.randint(1, 6)})"
    return f"\n#pragma {pattern}{clauses}\n"


def annotated(grid: Grid, loops: str) -> str:
    return pragma(grid, grid.dice.pick("amt map", "amt stencil")) + loops
