"""The ways in which C code stores an array and spells its elements."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from tests.fuzz.generator.datatypes import Type
from tests.fuzz.generator.scenario import RowOrder, Scenario
from tests.fuzz.generator.space import Index, Size
from tests.fuzz.generator.unit import ANY_HOME, Home, Unit

MACRO_PARAMETERS = ["p_", "q_", "r_", "s_"]


@dataclass(frozen=True)
class Shape:
    """Valid indices are [-ghost, size + ghost) in each dimension."""

    sizes: tuple[Size, ...]
    ghost: int = 0

    @property
    def rank(self) -> int:
        return len(self.sizes)

    @property
    def capacities(self) -> list[int]:
        return [size.capacity + 2 * self.ghost for size in self.sizes]

    def extents(self, scenario: Scenario) -> list[int]:
        return [max(scenario.size(size), 1) + 2 * self.ghost for size in self.sizes]

    def spelled_extents(self) -> list[Index]:
        return [size.end + 2 * self.ghost for size in self.sizes]


def brackets(subscripts: Sequence[object]) -> str:
    return "".join(f"[{subscript}]" for subscript in subscripts)


class Array(ABC):
    def __init__(self, unit: Unit, name: str, element: Type, shape: Shape, qualifier: str = "") -> None:
        self.unit, self.name, self.element, self.shape, self.qualifier = unit, name, element, shape, qualifier
        self.spelled_type = qualifier + unit.spell(element)
        self.block = len(unit.blocks)
        self.spelling = name
        self.may_overlap = True  # false where the program relies on what the array holds
        unit.blocks.append(name)

    @abstractmethod
    def span(self, scenario: Scenario) -> int:
        """How many elements lie between its first and its last, both included."""

    def at(self, indices: Sequence[Index]) -> str:
        return self.spelling + brackets([index + self.shape.ghost for index in indices])

    def identity(self) -> str:
        return f'{self.block}, "{self.name}", "{self.element.fields}"'


class NamedArray(Array):
    """A true array: at file scope, inside a global struct, or automatic."""

    def declare(self, home: Home) -> "NamedArray":
        declaration = f"{self.spelled_type} {self.name}{brackets(self.shape.capacities)}"
        self.is_automatic = home is Home.LOCAL
        self.spelling = f"state.{self.name}" if home is Home.GLOBAL_MEMBER else self.name
        adoption = f"adopt({self.identity()}, {math.prod(self.shape.capacities)}, {self.spelling});"
        if self.is_automatic:
            self.unit.variables[self.name] = declaration
            self.unit.prologue += [f"{declaration};", adoption]
        else:
            self.unit.declare_outside(declaration, home)
            self.unit.allocations.append(adoption)
        return self

    def span(self, scenario: Scenario) -> int:
        return math.prod(self.shape.capacities)


class PointedArray(Array):
    """An array behind a pointer. It has a block of its own, but a scenario may lodge it in another's."""

    def origin(self, scenario: Scenario) -> int:
        """How far into the array the pointer points."""
        return 0

    def allocate(self) -> str:
        """Returns the pointer's value."""
        unit = self.unit
        unit.pointed_spans[self.name] = self.span
        unit.allocations.append(f"allocate({self.identity()}, {unit.argument(self.block_length)});")
        block = unit.argument(lambda scenario: unit.blocks.index(self.lodging(scenario)[0]))
        offset = unit.argument(lambda scenario: self.lodging(scenario)[1] + self.origin(scenario))
        return f"element({block}, {offset})"

    def lodging(self, scenario: Scenario) -> tuple[str, int]:
        return scenario.lodgings.get(self.name, (self.name, 0))

    def block_length(self, scenario: Scenario) -> int:
        ends = [
            offset + self.unit.pointed_spans[guest](scenario)
            for guest, (host, offset) in scenario.lodgings.items()
            if host == self.name
        ]
        return max([self.span(scenario), *ends])


class PointerToRows(PointedArray):
    """`T (*a)[n]` or a parameter `T a[m][n]`, with constant or variable extents."""

    def declare(self, is_variable: bool) -> "PointerToRows":
        dice, shape = self.unit.dice, self.shape
        self.is_variable = is_variable
        extents: list[object] = [*(shape.spelled_extents() if is_variable else shape.capacities)]
        home = dice.weighted(ANY_HOME)
        if is_variable:
            home = Home.LOCAL if any(size.is_local for size in shape.sizes) else Home.PARAMETER
            for size in shape.sizes:
                size.require(1)
        if home is Home.PARAMETER and dice.chance(0.7):
            leading = dice.pick(extents[0], extents[0], "", 2)  # it means nothing, and may be wrong
            declarator = self.name + brackets([leading, *extents[1:]])
        else:
            declarator = f"(*{self.name}){brackets(extents[1:])}"
        self.spelling = self.unit.bind(self.name, f"{self.spelled_type} {declarator}", self.allocate(), home)
        return self

    def span(self, scenario: Scenario) -> int:
        extents = self.shape.extents(scenario)
        return extents[0] * math.prod(extents[1:] if self.is_variable else self.shape.capacities[1:])


class Pitches:
    """How flat arrays of one shape turn indices into an offset. Several arrays may share it."""

    def __init__(self, unit: Unit, shape: Shape) -> None:
        dice = unit.dice
        self.unit, self.shape = unit, shape
        self.bias = dice.pick(0, shape.ghost)  # without one, ghost cells have negative subscripts
        self.style = dice.pick("nested", "nested-from-left", "strides")
        self.names = [unit.fresh("pitch") if dice.chance(0.4) else "" for _ in shape.sizes[1:]]
        self.spellings = [self.declare(dimension) for dimension in range(1, shape.rank)]
        self.macro = self.define_macro() if shape.rank > 1 and dice.chance(0.4) else ""

    def declare(self, dimension: int) -> str:
        unit, name = self.unit, self.names[dimension - 1]
        if not name:
            return self.shape.spelled_extents()[dimension].factor
        unit.pitches.append(name)
        value = unit.argument(lambda scenario: self.values(scenario)[dimension - 1])
        return unit.bind(name, f"{unit.size_type} {name}", value, unit.dice.weighted(ANY_HOME))

    def define_macro(self) -> str:
        parameters = MACRO_PARAMETERS[: self.shape.rank]
        body = self.spelled_offset([Index(f"({parameter})") for parameter in parameters])
        return self.unit.define(self.unit.fresh("IDX"), f"({', '.join(parameters)})", f"({body})")

    def values(self, scenario: Scenario) -> list[int]:
        extents = zip(self.shape.extents(scenario)[1:], self.names, strict=True)
        return [max(extent + scenario.padding.get(name, 0), 0) for extent, name in extents]

    def distance(self, scenario: Scenario, steps: Sequence[int]) -> int:
        pitches = self.values(scenario)
        return sum(step * math.prod(pitches[dimension:]) for dimension, step in enumerate(steps))

    def spelled_offset(self, indices: Sequence[Index]) -> str:
        indices = [index + self.bias for index in indices]
        if self.style == "strides":
            terms = [" * ".join([index.factor, *self.spellings[at:]]) for at, index in enumerate(indices)]
            return " + ".join(terms) or "0"
        text = str(indices[0]) if indices else "0"
        for index, pitch in zip(indices[1:], self.spellings, strict=True):
            outer = text if text.isalnum() else f"({text})"
            text = (
                f"{index} + {pitch} * {outer}" if self.style == "nested" else f"{outer} * {pitch} + {index}"
            )
        return text

    def offset(self, indices: Sequence[Index]) -> str:
        return f"{self.macro}({', '.join(map(str, indices))})" if self.macro else self.spelled_offset(indices)

    def offset_from(self, base: str, steps: Sequence[int]) -> str:
        """A neighbour of the element at `base`, as in `c - nx + 1`."""
        for dimension, step in enumerate(steps):
            factors = [str(abs(step))] * (abs(step) != 1) + self.spellings[dimension:]
            if step:
                base += f" {'+' if step > 0 else '-'} {' * '.join(factors) or 1}"
        return base


class FlatArray(PointedArray):
    """A plain pointer with linearised subscripts."""

    def declare(self, pitches: Pitches, restrict: bool = False) -> "FlatArray":
        unit, dice = self.unit, self.unit.dice
        self.pitches, self.may_overlap = pitches, not restrict
        self.pointer_type = f"{self.spelled_type} *"
        declaration = f"{self.pointer_type}{'restrict ' * restrict}{self.name}"
        home = Home.PARAMETER if restrict else dice.weighted(ANY_HOME)
        self.spelling = unit.bind(self.name, declaration, self.allocate(), home)
        self.macro = self.define_macro() if self.shape.rank and dice.chance(0.15) else ""
        return self

    def define_macro(self) -> str:
        """As translated Fortran has: the first subscript varies fastest, and counts from a lower bound."""
        self.lower_bound = self.unit.dice.pick(0, 1, 1)
        parameters = MACRO_PARAMETERS[: self.shape.rank]
        offset = self.pitches.offset([Index(f"({name})", -self.lower_bound) for name in reversed(parameters)])
        return self.unit.define(self.name.upper(), f"({', '.join(parameters)})", f"{self.spelling}[{offset}]")

    def at(self, indices: Sequence[Index]) -> str:
        if self.macro:
            return f"{self.macro}({', '.join(str(index + self.lower_bound) for index in reversed(indices))})"
        offset = self.pitches.offset(indices)
        return (
            f"(*({self.spelling} + ({offset})))"
            if self.unit.dice.chance(0.07)
            else f"{self.spelling}[{offset}]"
        )

    def origin(self, scenario: Scenario) -> int:
        return self.pitches.distance(scenario, [self.shape.ghost - self.pitches.bias] * self.shape.rank)

    def span(self, scenario: Scenario) -> int:
        return self.pitches.distance(scenario, [extent - 1 for extent in self.shape.extents(scenario)]) + 1


class RowTable(PointedArray):
    """`T **` or `T ***`. Its rows lie in one block, in the scenario's order and with its padding."""

    def declare(self, bias: int) -> "RowTable":
        unit = self.unit
        self.bias = bias
        self.pointer_type = f"{self.spelled_type} {'*' * self.shape.rank}"
        unit.pitches.append(self.name)
        step = f"{unit.argument(self.row_step)} * sizeof({self.element.spelling})"
        order = unit.argument(lambda scenario: scenario.row_orders.get(self.name, RowOrder.ASCENDING))
        table = self.table(self.allocate(), unit.argument(self.row_count), step, order)
        if self.shape.rank == 3:
            planes = unit.argument(lambda scenario: self.shape.extents(scenario)[0])
            rows = unit.argument(lambda scenario: self.shape.extents(scenario)[1])
            table = self.table(table, planes, f"{rows} * sizeof(void *)", "ROWS_ASCENDING")
        self.spelling = unit.bind(
            self.name, self.pointer_type + self.name, table, unit.dice.weighted(ANY_HOME)
        )
        return self

    def table(self, first: str, count: str, step: str, order: str) -> str:
        table, shift = f"rows({first}, {count}, {step}, {order})", self.shape.ghost - self.bias
        return f"(void *)((void **){table} + {shift})" if shift else table

    def at(self, indices: Sequence[Index]) -> str:
        return self.spelling + brackets([index + self.bias for index in indices])

    def row_length(self, scenario: Scenario) -> int:
        return self.shape.extents(scenario)[-1]

    def row_step(self, scenario: Scenario) -> int:
        return max(self.row_length(scenario) + scenario.padding.get(self.name, 0), 0)

    def row_count(self, scenario: Scenario) -> int:
        return math.prod(self.shape.extents(scenario)[:-1])

    def origin(self, scenario: Scenario) -> int:
        return self.shape.ghost - self.bias

    def span(self, scenario: Scenario) -> int:
        return (self.row_count(scenario) - 1) * self.row_step(scenario) + self.row_length(scenario)
