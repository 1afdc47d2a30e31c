"""What one run of a program is given: a program is compiled once and run on several of these."""

from dataclasses import dataclass, field
from enum import IntEnum

from tests.fuzz.generator.space import Size


class RowOrder(IntEnum):
    """As in harness.h."""

    ASCENDING = 0
    DESCENDING = 1
    SHUFFLED = 2
    ONE_SHARED = 3


@dataclass
class Scenario:
    """Everything is keyed by its name in the C program."""

    label: str = "ordinary"
    with_nans: bool = False
    sizes: dict[str, int] = field(default_factory=dict)
    flags: dict[str, int] = field(default_factory=dict)
    padding: dict[str, int] = field(default_factory=dict)  # of a pitch; if negative, rows run into each other
    row_orders: dict[str, RowOrder] = field(default_factory=dict)
    lodgings: dict[str, tuple[str, int]] = field(
        default_factory=dict
    )  # another array's block, and where in it

    def size(self, size: Size) -> int:
        return self.sizes.get(size.name, size.capacity)
