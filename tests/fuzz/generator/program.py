"""From a seed to a C program with its runs."""

import re
from dataclasses import dataclass

from tests.fuzz.generator.arrays import new_size
from tests.fuzz.generator.inputs import hostile, ordinary
from tests.fuzz.generator.language import Feature
from tests.fuzz.generator.patterns import PATTERNS
from tests.fuzz.generator.scope import Claim, Nest, Program, Scope, Truth
from tests.fuzz.generator.space import Axis

# By the number of axes. Large programs reach threads without PRAGMACC_FORCE, and span many reduction blocks.
SMALL_CAPACITIES = {1: (9, 300), 2: (9, 40), 3: (9, 13)}
LARGE_CAPACITIES = {1: (30000, 70000), 2: (180, 260), 3: (30, 40)}
HOSTILE_RUNS = 4
LOOP_PRAGMA = re.compile(r'(?:pragma +|_Pragma\(")(?:amt|sir) (?!pipeline|nonsense)')


@dataclass(frozen=True)
class Run:
    label: str
    arguments: list[str]


@dataclass(frozen=True)
class Generated:
    head: str  # the declarations and callees, which could stand in a header
    rest: str
    truth: Truth
    ordinary: Run
    hostile: list[Run]
    rules: frozenset[str]

    @property
    def source(self) -> str:
        return self.head + self.rest

    @property
    def loops(self) -> int:
        """How many are annotated. A nest or an annotated time loop counts once."""
        return len(LOOP_PRAGMA.findall(self.source))


def make_axes(program: Program) -> None:
    dice, rank = program.dice, program.dice.pick(1, 1, 2, 2, 2, 3, 3)
    capacities = (LARGE_CAPACITIES if dice.chance(0.04) else SMALL_CAPACITIES)[rank]
    for letter, name in [("k", "nz"), ("j", "ny"), ("i", "nx")][-rank:]:
        is_square = program.axes and dice.chance(0.3)
        size = program.axes[-1].size if is_square else new_size(program, name, dice.randint(*capacities))
        program.axes.append(Axis(letter, size))
    short = new_size(program, "nl", 6)
    program.short_axes = [Axis("l", short), Axis("m", short)]


def generate(seed: int, features: Feature = Feature.NONE) -> Generated:
    program = Program(seed, features)
    make_axes(program)
    body = PATTERNS.expand(program.dice, Scope(program, Nest(Claim(""), [])))
    scenarios = [ordinary(program), *(hostile(program) for _ in range(HOSTILE_RUNS))]
    runs = [
        Run(
            each.label,
            [str(int(each.with_nans)), *(str(int(value(each))) for value in program.unit.arguments)],
        )
        for each in scenarios
    ]
    head, rest = program.unit.render(body)
    return Generated(head, rest, program.truth, runs[0], runs[1:], frozenset(program.dice.rules_used))
