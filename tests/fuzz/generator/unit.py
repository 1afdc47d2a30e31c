"""The C file being assembled: its declarations, the kernel function, and a main that feeds it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from enum import Enum, auto

from tests.fuzz.generator.datatypes import Domain, Type
from tests.fuzz.generator.dice import Dice
from tests.fuzz.generator.language import Feature, function_body, in_dialect
from tests.fuzz.generator.scenario import Scenario

Lines = list[str]

# Names that generated code or system headers are likely to want for themselves.
COVETED_NAMES = ["time", "index", "env", "box", "lo", "hi", "leaf", "lane", "first", "last", "tile"]


class Home(Enum):
    """Where a variable of the kernel lives."""

    PARAMETER = auto()
    LOCAL = auto()
    GLOBAL = auto()
    POINTED_MEMBER = auto()  # grid->name
    GLOBAL_MEMBER = auto()  # state.name


ANY_HOME = {
    Home.PARAMETER: 6.0,
    Home.LOCAL: 1,
    Home.GLOBAL: 1.5,
    Home.POINTED_MEMBER: 1.5,
    Home.GLOBAL_MEMBER: 0.7,
}


def indent(lines: Iterable[str]) -> Lines:
    return [f"  {line}" for line in lines]


def braced(head: str, body: Lines) -> Lines:
    return [f"{head} {{".lstrip(), *indent(body), "}"]


def identifiers(text: str) -> list[str]:
    return re.findall(r"\b[A-Za-z_]\w*", text)


class Unit:
    def __init__(self, dice: Dice, features: Feature) -> None:
        self.dice, self.features = dice, features
        # Unsigned programs never let a counter, a bound or a subscript go below zero.
        self.is_unsigned = dice.chance(0.15)
        self.size_type = dice.pick(*self.index_types)
        self.blocks: list[str] = []  # the arrays' names, by their number in the harness
        self.pointed_spans: dict[str, Callable[[Scenario], int]] = {}
        self.pitches: list[str] = []
        self.flags: list[str] = []
        self.name_counts: defaultdict[str, int] = defaultdict(int)
        self.arguments: list[Callable[[Scenario], int]] = []
        self.preamble: Lines = ['#include "harness.h"']
        self.macros: dict[str, str] = {}
        self.members: dict[Home, Lines] = {Home.POINTED_MEMBER: [], Home.GLOBAL_MEMBER: []}
        self.globals: Lines = []
        self.functions: Lines = []
        self.parameters: dict[str, str] = {}  # declaration: value
        self.variables: dict[str, str] = {}  # the kernel's parameters and locals, name: declaration
        self.allocations: Lines = []  # main begins with these
        self.assignments: Lines = []
        self.prologue: Lines = []  # the kernel begins with these
        self.epilogue: Lines = []

    @property
    def index_types(self) -> list[str]:
        if self.is_unsigned:
            return ["unsigned", "unsigned", "unsigned long", "int"]
        return ["int"] * 6 + ["long", "long long"]

    def fresh(self, stem: str) -> str:
        self.name_counts[stem] += 1
        return f"{stem}{self.name_counts[stem]}"

    def fresh_local(self, stem: str) -> str:
        name = self.dice.choice(COVETED_NAMES)
        if self.name_counts[name] or self.dice.chance(0.85):
            return self.fresh(stem)
        self.name_counts[name] = 1
        return name

    def argument(self, value: Callable[[Scenario], int]) -> str:
        """A C expression for a number that each scenario gives on the command line."""
        self.arguments.append(value)
        return f"argument({len(self.arguments) - 1})"

    def require(self, line: str) -> None:
        if line not in self.preamble:
            self.preamble.append(line)

    def define(self, name: str, parameters: str, body: str) -> str:
        self.macros[name] = f"#define {name}{parameters} {body}"
        return name

    def spell(self, type_: Type) -> str:
        if type_.spelling != "double" or self.dice.chance(0.8):
            return type_.spelling
        self.require("typedef double real_t;")
        return self.dice.pick("real_t", self.define("REAL", "", "double"))

    def bind(self, name: str, declaration: str, value: str, home: Home) -> str:
        """Gives the kernel a variable with an initial value, and returns how the kernel spells it."""
        spelling = {Home.POINTED_MEMBER: "grid->", Home.GLOBAL_MEMBER: "state."}.get(home, "") + name
        if home is Home.PARAMETER:
            self.parameters[declaration] = value
            self.variables[name] = declaration
        elif home is Home.LOCAL:
            self.prologue.append(f"{declaration} = {value};")
            self.variables[name] = declaration
        else:
            self.declare_outside(declaration, home)
            self.assignments.append(f"{spelling} = {value};")
        return spelling

    def declare_outside(self, declaration: str, home: Home) -> None:
        if home is Home.GLOBAL:
            self.globals.append(f"{self.dice.pick('static ', '')}{declaration};")
            return
        if home is Home.POINTED_MEMBER and not self.members[home]:
            self.bind("grid", "struct grid *grid", "grid", Home.PARAMETER)
            self.assignments.append("struct grid the_grid, *grid = &the_grid;")
        self.members[home].append(f"{declaration};")

    def show(self, spelling: str, type_: Type) -> None:
        """Makes a scalar live after the loops."""
        function = "show_real" if type_.domain in (Domain.REAL, Domain.COMPLEX) else "show_integer"
        for part in ("__real__ ", "__imag__ ") if type_.domain is Domain.COMPLEX else ("",):
            self.epilogue.append(f'{function}("{part}{spelling}", {part}{spelling});')

    def ignore_sign_of_zero(self) -> None:
        if "ignore_sign_of_zero();" not in self.allocations:
            self.allocations.append("ignore_sign_of_zero();")

    def structs(self) -> Lines:
        lines = []
        if members := self.members[Home.POINTED_MEMBER]:
            lines += ["struct grid {", *indent(members), "};"]
        if members := self.members[Home.GLOBAL_MEMBER]:
            lines += ["static struct {", *indent(members), "} state;"]
        return lines

    def render(self, body: Lines) -> tuple[str, str]:
        """Returns the declarations and callees, and the rest."""
        head = f"{self.dice.pick('static ', '')}void kernel({', '.join(self.parameters) or 'void'})"
        call = f"kernel({', '.join(self.parameters.values())});"
        main = ["start(argc, argv);", *self.allocations, *self.assignments, call, "return 0;"]
        kernel = [*self.prologue, *body, *self.epilogue, "show_blocks();"]
        sections = [
            [*self.preamble, *self.macros.values()],
            [*self.structs(), *self.globals],
            self.functions,
            braced(head, function_body(self.features, kernel)),
            braced("int main(int argc, char **argv)", main),
        ]
        texts = [in_dialect(self.features, "\n".join(section)) + "\n" for section in sections if section]
        return "\n".join(texts[:-2]) + "\n", "\n".join(texts[-2:])
