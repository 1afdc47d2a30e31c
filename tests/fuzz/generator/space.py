"""Sizes, the axes that run along them, and positions on those."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Index:
    """A C operand plus a constant."""

    operand: str = ""
    constant: int = 0

    def __add__(self, amount: int) -> "Index":
        return Index(self.operand, self.constant + amount)

    def __sub__(self, amount: int) -> "Index":
        return self + -amount

    def __str__(self) -> str:
        if self.operand and self.constant:
            return f"{self.operand} {'+' if self.constant > 0 else '-'} {abs(self.constant)}"
        return self.operand or str(self.constant)

    @property
    def factor(self) -> str:
        """Spelled so that it can stand beside any operator."""
        return f"({self})" if (self.operand and self.constant) or str(self).startswith("-") else str(self)


@dataclass(eq=False)
class Size:
    name: str
    capacity: int  # true arrays are this large; a constant size equals it
    minimum: int  # scenarios stay at or above it
    spelling: str = ""
    is_local: bool = False  # so no parameter's type can name it

    def require(self, minimum: int) -> None:
        self.minimum = max(self.minimum, minimum)

    @property
    def end(self) -> Index:
        return Index(self.spelling)

    @staticmethod
    def constant(value: int) -> "Size":
        return Size(str(value), value, value, str(value))


@dataclass(eq=False)
class Axis:
    letter: str  # its counter's usual name
    size: Size


@dataclass(frozen=True)
class Counter:
    """An open loop. Its position stays in [low_margin, size - high_margin)."""

    axis: Axis
    position: Index
    low_margin: int = 0
    high_margin: int = 0
    gap: int = 1  # two of its positions differ by a multiple of this

    def offsets(self, ghost: int) -> range:
        """Those that stay inside an array with this many extra cells on each side."""
        return range(-self.low_margin - ghost, self.high_margin + ghost + 1)
