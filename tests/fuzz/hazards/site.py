"""The place of a hazard: the body of one point of an annotated nest."""

from abc import ABC, abstractmethod

from tests.fuzz.generator.dice import Dice, Grammar
from tests.fuzz.generator.language import Feature
from tests.fuzz.generator.scope import Claim, Truth
from tests.fuzz.generator.unit import Lines


class Site(ABC):
    def __init__(self, dice: Dice, features: Feature, claim: Claim, is_conditional: bool) -> None:
        self.dice, self.features, self.claim = dice, features, claim
        self.is_conditional = is_conditional  # whether an iteration may pass this place by

    @abstractmethod
    def fresh(self, stem: str) -> str: ...

    @abstractmethod
    def require(self, text: str) -> None:
        """Puts text at file scope, once."""

    @abstractmethod
    def prepare(self, statement: str) -> None:
        """Runs a statement early in main."""

    @abstractmethod
    def before(self, statement: str) -> None: ...

    @abstractmethod
    def observe(self, value: str) -> None:
        """Makes the output depend on a value that is taken after the loop."""

    @abstractmethod
    def variable(self, spelled_type: str, initial: str) -> str:
        """One that is declared outside the loop."""

    @abstractmethod
    def new_block(self, name: str) -> int: ...

    @abstractmethod
    def switch(self) -> str:
        """An operand that is 0 in some runs and 1 in others."""

    @abstractmethod
    def real(self) -> str:
        """A floating operand that depends on the data."""

    @abstractmethod
    def small(self) -> str:
        """A signed operand of at most 96 in magnitude."""

    @abstractmethod
    def position(self) -> str:
        """An int operand that follows a counter, and is not negative."""

    @abstractmethod
    def publish(self, value: str) -> str:
        """A statement that stores a number where a wrong one would show."""

    @abstractmethod
    def published_block(self) -> int: ...

    def doubt(self, truth: Truth) -> None:
        self.claim.truth = max(self.claim.truth, truth)

    def buffer(self, spelled_type: str, fields: str, count: int) -> tuple[str, int]:
        """An array that overlaps no other, named or behind a pointer. Returns its spelling and its block."""
        name = self.fresh("buffer")
        block = self.new_block(name)
        if self.dice.chance(0.3):
            self.require(f"static {spelled_type} {name}[{count}];")
            self.prepare(f'adopt({block}, "{name}", "{fields}", {count}, {name});')
            return name, block
        self.prepare(f'allocate({block}, "{name}", "{fields}", {count});')
        return self.variable(f"{spelled_type} *", f"element({block}, 0)"), block

    def function(self, result: str, parameters: str, body: str) -> str:
        name = self.fresh("helper")
        self.require(
            f"{self.dice.pick('static ', 'static inline ', '')}{result} {name}({parameters}) {{ {body} }}"
        )
        return name


HAZARDS: Grammar[[Site], Lines] = Grammar()
