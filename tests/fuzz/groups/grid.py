"""The arrays of one program. All have one shape and one layout, so that any two can be swapped."""

from dataclasses import dataclass, field

from tests.fuzz.generator.dice import Dice
from tests.fuzz.generator.language import Feature, function_body
from tests.fuzz.generator.scope import Truth

REACH = 3  # of the widest stencil; every axis is longer
SLACK = 64  # elements by which an array may start later than its block
SHORTEST_PITCH = 60  # if constant: a claim that holds only for very short rows is refused
FIELDS = ["a", "b", "c", "d"]
TEMPORARIES = ["p", "q", "r"]
ALIAS = "d"
PAIR = "w"  # it has a leading dimension of 2, for t % 2
ARRAYS = [*FIELDS, *TEMPORARIES, PAIR]

LAYOUTS = {"flat": 3, "constant pitch": 2, "vla": 2, "fixed rows": 1, "static": 2, "row pointers": 3}


@dataclass(frozen=True)
class Axis:
    counter: str
    size: str
    capacity: int


@dataclass
class Grid:
    dice: Dice
    axes: list[Axis]
    layout: str
    holder: str  # parameters, globals or struct
    element: str
    fields: list[str]
    counters: str  # declared inside, outside or global
    threads: str  # a clause that all loops share, since a group needs them to agree
    may_overlap: bool  # in its hostile runs
    features: Feature
    truth: Truth = Truth.TRUE
    aliased: str = ""  # the temporary on which its hostile runs lay ALIAS
    blocks: list[str] = field(default_factory=lambda: [*ARRAYS, "order", "history"])
    preamble: list[str] = field(default_factory=list)
    functions: list[str] = field(default_factory=list)
    preparations: list[str] = field(default_factory=list)  # main runs these before the kernel
    names_made: int = 0

    @property
    def rank(self) -> int:
        return len(self.axes)

    def fresh(self, stem: str) -> str:
        self.names_made += 1
        return f"{stem}{self.names_made}"

    def require(self, text: str) -> None:
        if text not in self.preamble:
            self.preamble.append(text)

    def name(self, variable: str) -> str:
        return f"g->{variable}" if self.holder == "struct" else variable

    def size(self, axis: int) -> str:
        return self.name(self.axes[axis].size)

    def pitches(self, array: str) -> list[str]:
        """The room in each dimension."""
        if self.layout in ("constant pitch", "fixed rows", "static"):
            room = [str(axis.capacity) for axis in self.axes]
        else:
            room = [*(self.size(axis) for axis in range(self.rank - 1)), self.name("pitch")]
        return ["2", *room] if array == PAIR else room

    def at(self, array: str, subscripts: list[str]) -> str:
        if self.layout not in ("flat", "constant pitch"):
            return self.name(array) + "".join(f"[{each}]" for each in subscripts)
        offset = subscripts[0]
        for pitch, subscript in zip(self.pitches(array)[1:], subscripts[1:], strict=True):
            offset = f"({offset}) * {pitch} + ({subscript})"
        return f"{self.name(array)}[{offset}]"

    def declaration(self, array: str, declarator: str) -> str:
        pitches = self.pitches(array)
        if self.layout == "static":
            return f"{self.element} {declarator}" + "".join(f"[{each}]" for each in pitches)
        if self.layout in ("vla", "fixed rows"):
            return f"{self.element} (*{declarator})" + "".join(f"[{each}]" for each in pitches[1:])
        return f"{self.element} {'*' * (len(pitches) if self.layout == 'row pointers' else 1)}{declarator}"

    def sizes(self) -> list[str]:
        return [*(axis.size for axis in self.axes), "pitch"]

    def variables(self) -> list[str]:
        return [
            *(f"int {size}" for size in self.sizes()),
            *(self.declaration(array, array) for array in ARRAYS),
        ]

    def parameters(self) -> str:
        shared = {"parameters": self.variables(), "struct": ["struct grid *g"], "globals": []}
        return ", ".join(["int t", *shared[self.holder]])

    def arguments(self, step: str = "t") -> str:
        shared = {"parameters": [*self.sizes(), *ARRAYS], "struct": ["g"], "globals": []}
        return ", ".join([step, *shared[self.holder]])

    def define(self, result: str, body: str) -> str:
        """Adds a function that sees the whole grid, and returns its name."""
        name = f"part{len(self.functions)}"
        counters = "int k, j, i;\n" if self.counters == "outside" else ""
        body = "\n".join(function_body(self.features, [body]))
        self.functions.append(f"static {result} {name}({self.parameters()}) {{\n{counters}{body}\n}}")
        return name

    def shared_declarations(self) -> str:
        lines = ["static int k, j, i;"] if self.counters == "global" else []
        if self.holder == "globals":
            lines += [f"static {each};" for each in self.variables()]
        if self.holder == "struct":
            lines.append(f"struct grid {{ {'; '.join(self.variables())}; }};")
        if self.layout not in ("vla", "static"):
            first, second, held = (self.declaration("a", name) for name in ("*x", "*y", "held"))
            lines.append(f"static void exchange({first}, {second}) {{ {held} = *x; *x = *y; *y = held; }}")
        return "\n".join(lines)

    def place(self, array: str, start: str, row_order: str) -> str:
        """The value of the array's pointer, given its first element."""
        if self.layout != "row pointers":
            return start
        pitches = self.pitches(array)
        for level in range(len(pitches) - 1, 0, -1):
            entry = self.element if level == len(pitches) - 1 else "void *"
            start = (
                f"rows({start}, {' * '.join(pitches[:level])}, {pitches[level]} * sizeof({entry}), "
                f"{row_order})"
            )
        return start


def new_grid(dice: Dice, capacities: list[int], features: Feature) -> Grid:
    names = [("k", "nz"), ("j", "ny"), ("i", "nx")][-len(capacities) :]
    layout = dice.weighted(LAYOUTS)
    if layout == "constant pitch":
        capacities = [capacities[0], *(max(capacity, SHORTEST_PITCH) for capacity in capacities[1:])]
    axes = [Axis(*name, capacity) for name, capacity in zip(names, capacities, strict=True)]
    holders = {"vla": ["parameters"], "static": ["globals"]}.get(layout, ["parameters", "globals", "struct"])
    return Grid(
        dice,
        axes,
        layout,
        dice.choice(holders),
        dice.pick("double", "double", "float"),
        FIELDS[: dice.randint(2, len(FIELDS))],
        dice.weighted({"inside": 12, "outside": 4, "global": 1}),
        f" threads({dice.randint(1, 5)})" if dice.chance(0.08) else "",
        layout != "static" and dice.chance(0.5),
        features,
    )
