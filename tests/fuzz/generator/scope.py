"""What is known about the whole program, one pragma, one nest, and one place in the code."""

from copy import copy
from dataclasses import dataclass, field
from enum import IntEnum

from tests.fuzz.generator.datatypes import ARITHMETIC, CHAR, SHADE, SHADE_DEFINITION, Type
from tests.fuzz.generator.dice import Dice
from tests.fuzz.generator.language import Feature
from tests.fuzz.generator.layouts import Array, Pitches
from tests.fuzz.generator.space import Axis, Counter, Index, Size
from tests.fuzz.generator.unit import Unit


class Truth(IntEnum):
    """A program has the worst of its pragmas' truths. None of them allows a wrong result."""

    TRUE = 0  # must not be refused, and should take the fast path on ordinary data
    UNDECIDABLE = 1  # must not be refused, and may be kept
    FALSE = 2  # may be refused; this includes claims that can be read either way


@dataclass(frozen=True)
class Field:
    """Values along some axes. Fields of one array are disjoint: members, components or time planes."""

    array: Array
    axes: tuple[Axis, ...]
    type: Type
    before: tuple[Index, ...] = ()
    after: tuple[Index, ...] = ()
    member: str = ""

    @property
    def ghost(self) -> int:
        return self.array.shape.ghost


@dataclass(frozen=True)
class Scalar:
    spelling: str
    type: Type


@dataclass(frozen=True)
class NamedIndex:
    """A variable that holds a position in [0, size)."""

    name: str
    axis: Axis
    is_from_data: bool


class Program:
    def __init__(self, seed: int, features: Feature) -> None:
        self.dice = Dice(seed)
        self.unit = Unit(self.dice, features)
        self.truth = Truth.TRUE
        self.wants_flaw = self.dice.chance(0.15 if Feature.HAZARDS in features else 0.3)
        self.wants_hazard = Feature.HAZARDS in features and not self.wants_flaw and self.dice.chance(0.85)
        self.promises_no_overlap = False
        self.promises_independence = False
        self.usual_type = self.choose_usual_type()  # arrays of one type can overlap
        self.statements_left = self.dice.pick(0, 1, 2, 3, 4, 6)
        self.sizes: list[Size] = []
        self.axes: list[Axis] = []  # the spatial ones, outermost first
        self.short_axes: list[Axis] = []  # for inner sums and work arrays
        self.outer_counters: dict[str, bool] = {}  # name: whether it is declared before the loops
        self.arrays: list[Array] = []
        self.fields: list[Field] = []  # those that any nest may use
        self.pitches: list[Pitches] = []

    def choose_usual_type(self) -> Type:
        if Feature.SHORT_ENUMS in self.unit.features and self.dice.chance(0.4):
            self.unit.require(SHADE_DEFINITION)
            return SHADE
        if Feature.UNSIGNED_CHAR in self.unit.features and self.dice.chance(0.4):
            return CHAR
        return self.dice.weighted(ARITHMETIC)

    def doubt(self, truth: Truth) -> None:
        self.truth = max(self.truth, truth)

    def any_type(self) -> Type:
        return self.usual_type if self.dice.chance(0.65) else self.dice.weighted(ARITHMETIC)


@dataclass
class Claim:
    """What one pragma will say."""

    directive: str
    reductions: list[str] = field(default_factory=list)  # each `op: variable`
    is_inferable: bool = True  # whether a bare `amt reduce` says as much
    is_undecidable: bool = False
    clauses: list[str] = field(default_factory=list)
    is_promised: bool = False  # it says assume(independent), unless something else has made that a lie
    may_promise: bool = True  # false if the data of some runs would break a promise
    truth: Truth = Truth.TRUE  # as far as its hazard goes

    @property
    def is_pointwise(self) -> bool:
        """Whether every spatial loop is independent, and reads stay near the point."""
        return self.directive != "amt map"


@dataclass
class Nest:
    """Why its iterations are independent: a field that it writes has one subscript on each parallel axis."""

    claim: Claim
    parallel: list[Axis]
    level: Axis | None = None  # the enclosing vertical loop's axis
    owned: dict[Field, dict[Axis, Index]] = field(default_factory=dict)
    read_freely: list[Field] = field(default_factory=list)


@dataclass
class Scope:
    program: Program
    nest: Nest
    counters: dict[Axis, Counter] = field(default_factory=dict)
    scalars: list[Scalar] = field(default_factory=list)  # readable here
    mutable: list[Scalar] = field(default_factory=list)  # already written by this parallel iteration
    work_arrays: list[Field] = field(default_factory=list)  # already filled by this parallel iteration
    indices: list[NamedIndex] = field(default_factory=list)
    windows: list[str] = field(default_factory=list)  # counters that run from -1 to 1
    flat_offsets: list[tuple[str, Pitches, list[Index]]] = field(default_factory=list)
    row_pointers: list[tuple[str, Array, list[Index]]] = field(default_factory=list)
    declarations: dict[str, str] = field(default_factory=dict)  # of the loops' own variables, by name
    jumps: tuple[str, ...] = ()  # statements that may skip the rest of this block
    trips: int = 1  # at most this many executions in a run
    is_conditional: bool = False  # whether an iteration may pass this place by
    in_callee: bool = False

    @property
    def dice(self) -> Dice:
        return self.program.dice

    @property
    def unit(self) -> Unit:
        return self.program.unit

    def inner(self, conditional: bool = False, trips: int = 1) -> "Scope":
        scope = copy(self)
        for name, value in vars(self).items():
            if isinstance(value, list | dict):
                setattr(scope, name, value.copy())
        scope.jumps = ()
        scope.trips *= trips
        scope.is_conditional |= conditional
        return scope

    def reaches(self, candidate: Field) -> bool:
        return all(axis in self.counters for axis in candidate.axes)

    def positions(self, axes: tuple[Axis, ...]) -> list[Index]:
        return [self.counters[axis].position for axis in axes]

    def declare(self, spelled_type: str, name: str, value: str) -> str:
        self.declarations[name] = f"{spelled_type} {name}".replace("* ", "*")
        return f"{self.declarations[name]} = {value};"
