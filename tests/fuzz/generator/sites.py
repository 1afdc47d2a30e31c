"""The body of a point, as a hazard sees it."""

from functools import cached_property

from tests.fuzz.generator.accesses import target
from tests.fuzz.generator.arrays import pitches_for, registered, shape_of, some_axes
from tests.fuzz.generator.datatypes import DOUBLE
from tests.fuzz.generator.expressions import load
from tests.fuzz.generator.layouts import FlatArray
from tests.fuzz.generator.scope import Field, Scope
from tests.fuzz.generator.unit import Home
from tests.fuzz.generator.values import real_part, signed
from tests.fuzz.hazards import Site


class PointSite(Site):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope.dice, scope.unit.features, scope.nest.claim, scope.is_conditional)
        self.scope, self.unit = scope, scope.unit

    @cached_property
    def published(self) -> Field:
        program, axes = self.scope.program, some_axes(self.scope, self.scope.nest.parallel, keep=1)
        array = FlatArray(self.unit, self.fresh("seen"), DOUBLE, shape_of(axes))
        return Field(registered(program, array.declare(pitches_for(program, array.shape))), axes, DOUBLE)

    def fresh(self, stem: str) -> str:
        return self.unit.fresh(stem)

    def require(self, text: str) -> None:
        self.unit.require(text)

    def prepare(self, statement: str) -> None:
        self.unit.allocations.append(statement)

    def before(self, statement: str) -> None:
        self.unit.prologue.append(statement)

    def observe(self, value: str) -> None:
        self.unit.epilogue.insert(0, f'show_real("{value}", {value});')

    def variable(self, spelled_type: str, initial: str) -> str:
        name, home = (
            self.fresh("outer"),
            self.dice.weighted({Home.LOCAL: 4, Home.PARAMETER: 2, Home.GLOBAL: 1}),
        )
        return self.unit.bind(name, f"{spelled_type} {name}", initial, home)

    def new_block(self, name: str) -> int:
        self.unit.blocks.append(name)
        return len(self.unit.blocks) - 1

    def switch(self) -> str:
        name = self.fresh("flag")
        self.unit.flags.append(name)
        return self.unit.argument(lambda scenario: scenario.flags[name])

    def real(self) -> str:
        return f"((double){real_part(load(self.scope))})"

    def small(self) -> str:
        return signed(self.unit, load(self.scope)).text

    def position(self) -> str:
        return f"(int){self.dice.choice(list(self.scope.counters.values())).position.factor}"

    def publish(self, value: str) -> str:
        return f"{target(self.scope, self.published)} += {value};"

    def published_block(self) -> int:
        return self.published.array.block
