"""What a program may or must use, given the flags that it will be built with."""

import re
from enum import Flag, auto


class Feature(Flag):
    NONE = 0
    HAZARDS = auto()  # the constructs of tests/fuzz/hazards
    PRIVATE_CLAUSE = auto()
    NO_OPENMP = auto()  # it is built with -fopenmp, which would wake its own `omp` pragmas
    WRAPV = auto()
    UNSIGNED_CHAR = auto()
    SHORT_ENUMS = auto()
    C89 = auto()  # with the extensions that gcc and clang accept there
    C23 = auto()


FOR_DECLARATION = re.compile(r"\bfor \(((?:(?:unsigned|long|int) )+)(\w+) =")
C89_SPELLINGS = {"restrict ": "__restrict ", "inline ": "__inline__ ", " // so": "", "0x1.8p-1": "0.75"}


def function_body(features: Feature, lines: list[str]) -> list[str]:
    """C89 declares counters at the top of the function."""
    if Feature.C89 not in features:
        return lines
    types = {name: type_ for line in lines for type_, name in FOR_DECLARATION.findall(line)}
    declarations = [f"{type_}{name};" for name, type_ in types.items()]
    return declarations + [FOR_DECLARATION.sub(r"for (\2 =", line) for line in lines]


def in_dialect(features: Feature, source: str) -> str:
    for modern, old in C89_SPELLINGS.items() if Feature.C89 in features else ():
        source = source.replace(modern, old)
    return source
