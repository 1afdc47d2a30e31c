"""The C types of elements and scalars."""

from dataclasses import dataclass
from enum import Enum, auto


class Domain(Enum):
    SIGNED = auto()  # whatever promotes to a signed type; overflow must be ruled out
    UNSIGNED = auto()
    REAL = auto()
    COMPLEX = auto()
    STRUCT = auto()


@dataclass(frozen=True)
class Type:
    spelling: str
    domain: Domain
    fields: str  # in the harness's letters
    bound: int = 0  # of a signed object's magnitude
    wraps: bool = False  # whether conversion to the type keeps the bound; if not, every store must


DOUBLE = Type("double", Domain.REAL, "d")
FLOAT = Type("float", Domain.REAL, "f")
LONG_DOUBLE = Type("long double", Domain.REAL, "e")
INT = Type("int", Domain.SIGNED, "i", 999)
LONG = Type("long", Domain.SIGNED, "l", 999)
SHORT = Type("short", Domain.SIGNED, "h", 1 << 15, wraps=True)
SIGNED_CHAR = Type("signed char", Domain.SIGNED, "b", 128, wraps=True)
UNSIGNED_CHAR = Type("unsigned char", Domain.SIGNED, "b", 255, wraps=True)
UNSIGNED = Type("unsigned", Domain.UNSIGNED, "i")
UNSIGNED_LONG = Type("unsigned long", Domain.UNSIGNED, "l")
COMPLEX = Type("double _Complex", Domain.COMPLEX, "dd")
FLOAT_COMPLEX = Type("float _Complex", Domain.COMPLEX, "ff")

# With -funsigned-char, and with -fshort-enums.
CHAR = Type("char", Domain.SIGNED, "b", 255, wraps=True)
SHADE = Type("enum shade", Domain.SIGNED, "b", 255, wraps=True)
SHADE_DEFINITION = "enum shade { DARK, LIGHT = 200 };"

ARITHMETIC = {
    DOUBLE: 12.0,
    FLOAT: 5,
    INT: 5,
    UNSIGNED: 1.5,
    LONG: 1,
    SHORT: 1,
    UNSIGNED_CHAR: 1,
    SIGNED_CHAR: 0.5,
    UNSIGNED_LONG: 0.5,
    LONG_DOUBLE: 0.5,
    COMPLEX: 0.7,
    FLOAT_COMPLEX: 0.3,
}

CELL = Type("struct cell", Domain.STRUCT, "dfbi")
CELL_MEMBERS = {"mass": DOUBLE, "heat": FLOAT, "kind": UNSIGNED_CHAR, "age": INT}
CELL_DEFINITION = "struct cell { double mass; float heat; unsigned char kind; int age; };"
