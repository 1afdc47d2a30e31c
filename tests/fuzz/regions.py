"""Seeded vertical regions, each with a reference that spells out the model.

The reference shares no method with the compiler. It takes a statement's extent from a fixed point over
boxes with the run's numbers in them, gives every statement a nest of its own, and every local a plane.
"""

import random
from dataclasses import dataclass, field, replace

LEVELS, ROWS, COLUMNS, MARGIN = 6, 34, 38, 13
FIELDS = "abcd"
Box = tuple[int, int, int, int]  # first and last row, first and last column

# How a field is declared as a parameter, passed, and subscripted.
LAYOUTS = {
    "global": ("", "", "{name}[{k}][{j}][{i}]"),
    "array": ("double {name}[][ROWS][COLUMNS]", "{name}", "{name}[{k}][{j}][{i}]"),
    "vla": ("double {name}[][ny][nx]", "{name}", "{name}[{k}][{j}][{i}]"),
    "flat": ("double *{name}", "**{name}", "{name}[AT({k}, {j}, {i})]"),
    "restrict": ("double *restrict {name}", "**{name}", "{name}[(({k}) * ROWS + {j}) * COLUMNS + {i}]"),
    "rows": ("double ***{name}", "table({name})", "{name}[{k}][{j}][{i}]"),
    "member": ("", "", "grid->{name}[AT({k}, {j}, {i})]"),
    "call": ("double *{name}", "**{name}", "(*element({name}, ny, nx, {k}, {j}, {i}))"),
}


@dataclass(frozen=True)
class Read:
    name: str
    level: int = 0
    row: int = 0
    column: int = 0

    @property
    def is_shifted(self) -> bool:
        return bool(self.row or self.column)


@dataclass(eq=False)
class Statement:
    target: str  # a field, a local, or "count"
    reads: list[Read]
    condition: Read | None = None
    adds: bool = False

    @property
    def all_reads(self) -> list[Read]:
        own = [Read(self.target)] if self.adds else []
        return [*self.reads, *own, *([self.condition] if self.condition else [])]


@dataclass(eq=False)
class Nest:
    domain: Box
    statements: list[Statement]


@dataclass(eq=False)
class Region:
    extends: bool
    direction: int
    nests: list[Nest]
    levels_inside: bool = False


@dataclass
class Program:
    layout: str
    depth: int
    has_constant_bounds: bool
    declares_outside: bool
    regions: list[Region] = field(default_factory=list)


class RefusedError(Exception):
    """The model gives the program no meaning."""


class TooWideError(Exception):
    """Widening would leave the arrays."""


def random_read(dice: random.Random, program: Program, names: list[str]) -> Read:
    name = dice.choice(names)
    if name not in FIELDS:
        return Read(name)
    row, column = (dice.choice([0, 0, 0, -1, 1, 2]) for _ in range(2))
    return Read(name, dice.choice([0] * 14 + [-1, 1]), row if program.depth == 2 else 0, column)


def random_statement(dice: random.Random, program: Program, names: list[str]) -> Statement:
    reads = [random_read(dice, program, names) for _ in range(dice.randint(1, 3))]
    target = dice.choice([*FIELDS, *FIELDS, "t", "w", "count"])
    is_new = target not in [*names, "count"]
    condition = random_read(dice, program, names) if not is_new and dice.random() < 0.2 else None
    statement = Statement(target, reads, condition, not is_new and dice.random() < 0.15)
    if is_new:
        names.append(target)
    if condition and dice.random() < 0.9:
        own = [Read(target) if read.name == target else read for read in [condition, *reads]]
        statement.condition, *statement.reads = own
    return statement


def random_nest(dice: random.Random, program: Program, extends: bool) -> Nest:
    domain = [MARGIN, ROWS - MARGIN, MARGIN, COLUMNS - MARGIN]
    if dice.random() < 0.25:
        domain[dice.randrange(4)] += dice.choice([-1, 1])
    if dice.random() < 0.06:
        domain[3] = domain[2] - 1
    if program.depth == 1:
        domain[:2] = 1, 1
    names = list(FIELDS)
    statements = [random_statement(dice, program, names) for _ in range(dice.randint(1, 4))]
    written = {statement.target for statement in statements}
    for statement in statements if not extends else []:
        statement.reads = [replace(r, row=0, column=0) if r.name in written else r for r in statement.reads]
        statement.condition = statement.condition and Read(statement.condition.name)
    return Nest((domain[0], domain[1], domain[2], domain[3]), statements)


def random_program(dice: random.Random) -> Program:
    program = Program(
        dice.choice(list(LAYOUTS)), dice.choice([1, 2, 2, 2]), dice.random() < 0.4, dice.random() < 0.3
    )
    for _ in range(dice.choice([1, 1, 2, 3])):
        extends = dice.random() < 0.8
        nests = [random_nest(dice, program, extends) for _ in range(dice.choice([1, 1, 2]))]
        levels_inside = extends and len(nests) == 1 and dice.random() < 0.2
        program.regions.append(Region(extends, dice.choice([1, -1]), nests, levels_inside))
    return program


Place = tuple[Region, Nest, Statement]


def is_empty(box: Box) -> bool:
    return box[0] > box[1] or box[2] > box[3]


def writers_seen(places: list[Place], reader: int, read: Read) -> list[int]:
    """Walks back through the order of execution, until a store hides all before it."""
    region, nest, statement = places[reader]
    inside = [index for index, place in enumerate(places) if place[0] is region]
    if read.level == 0:
        before = list(range(reader))
    else:
        before = list(range(inside[-1] + 1 if read.level * region.direction < 0 else inside[0]))
    if read.name not in FIELDS:
        before = [index for index in before if places[index][1] is nest]
    writers = [index for index in before if places[index][2].target == read.name]

    def is_hidden(writer: int) -> bool:
        return any(
            later > writer
            and not places[later][2].condition
            and (
                places[later][1].domain == places[writer][1].domain
                or (places[later][1].domain == nest.domain and read.level == 0)
            )
            for later in writers
        )

    if statement.condition and read.name == statement.target and read.level == 0 and read.is_shifted:
        raise RefusedError
    return [writer for writer in writers if not is_hidden(writer)]


def extents(program: Program) -> dict[Statement, Box]:
    places = [(r, n, s) for r in program.regions if r.extends for n in r.nests for s in n.statements]
    flows = [
        (places[writer], statement, read)
        for index, (_, _, statement) in enumerate(places)
        for read in statement.all_reads
        for writer in writers_seen(places, index, read)
    ]

    def fixed_point(boxes: dict[Statement, Box]) -> dict[Statement, Box]:
        for _ in range(100):
            before = dict(boxes)
            for (_, _, writer), reader, read in flows:
                own, used = boxes[writer], boxes[reader]
                if not is_empty(own) and not is_empty(used):
                    boxes[writer] = (
                        min(own[0], used[0] + read.row),
                        max(own[1], used[1] + read.row),
                        min(own[2], used[2] + read.column),
                        max(own[3], used[3] + read.column),
                    )
            if boxes == before:
                return boxes
        raise RefusedError

    reach = fixed_point({statement: (0, 0, 0, 0) for _, _, statement in places})
    if any(abs(side) > MARGIN - 4 for box in reach.values() for side in box):
        raise TooWideError
    return fixed_point({statement: nest.domain for _, nest, statement in places})


def shifted(counter: str, offset: int) -> str:
    return f"{counter} {'+' if offset > 0 else '-'} {abs(offset)}" if offset else counter


class Writer:
    """Prints a program as the user would write it."""

    def __init__(self, program: Program) -> None:
        self.program = program

    def element(self, read: Read) -> str:
        if read.name not in FIELDS:
            return read.name
        row = shifted("j", read.row) if self.program.depth == 2 else "1"
        return LAYOUTS[self.program.layout][2].format(
            name=read.name, k=shifted("k", read.level), j=row, i=shifted("i", read.column)
        )

    def value(self, statement: Statement) -> str:
        terms = [f"0.{3 + index} * {self.element(read)}" for index, read in enumerate(statement.reads)]
        return " - ".join(terms) + " + 0.01 * i"

    def store(self, statement: Statement, value: str) -> str:
        if statement.target == "count":
            text = f"count += {value} > 0.2;"
        else:
            text = f"{self.element(Read(statement.target))} {'+=' if statement.adds else '='} {value};"
        return f"if ({self.element(statement.condition)} > 0.3) {text}" if statement.condition else text

    def counter(self, name: str) -> str:
        return name if self.program.declares_outside else f"int {name}"

    def loops(self, box: Box) -> str:
        zero = "" if self.program.has_constant_bounds else "zero + "
        rows = f"for ({self.counter('j')} = {zero}{box[0]}; j <= {zero}{box[1]}; j++) "
        columns = f"for ({self.counter('i')} = {box[2]}; i < {zero}{box[3] + 1}; i++)"
        return rows + columns if self.program.depth == 2 else columns

    def levels(self, region: Region) -> str:
        header = "1; k < LEVELS - 1; k++" if region.direction > 0 else "LEVELS - 2; k > 0; k--"
        return f"for ({self.counter('k')} = {header})"

    def body(self, nest: Nest) -> str:
        lines, declared = [], {*FIELDS, "count", *("tw" if self.program.declares_outside else "")}
        for statement in nest.statements:
            prefix = "" if statement.target in declared else "double "
            declared.add(statement.target)
            lines.append(f"    {prefix}{self.store(statement, self.value(statement))}\n")
        return "{\n" + "".join(lines) + "  }\n"

    def region(self, region: Region) -> str:
        counts = any(s.target == "count" for nest in region.nests for s in nest.statements)
        clauses = " extend" * region.extends + " reduce(+: count)" * counts
        if region.levels_inside:
            [nest] = region.nests
            loops = f"{self.loops(nest.domain)} {self.levels(region)}"
            return f"#pragma sir vertical_region(k){clauses}\n  {loops} {self.body(nest)}"
        nests = "".join(f"  {self.loops(nest.domain)} {self.body(nest)}" for nest in region.nests)
        return f"#pragma sir vertical_region{clauses}\n  {self.levels(region)} {{\n{nests}  }}\n"

    def regions(self) -> str:
        return "#pragma amt pipeline\n  {\n" + "".join(map(self.region, self.program.regions)) + "  }\n"


class Reference(Writer):
    """Prints the model's meaning."""

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.extents = extents(program)
        self.point = "[j][i]" if program.depth == 2 else "[1][i]"

    def element(self, read: Read) -> str:
        return super().element(read) if read.name in FIELDS else f"{read.name}_plane{self.point}"

    def sweeps(self, nest: Nest, statement: Statement) -> str:
        loops = self.loops(self.extents.get(statement, nest.domain))
        value, kept = self.value(statement), f"next{self.point}"
        return f"    {loops} {kept} = {value};\n    {loops} {self.store(statement, kept)}\n"

    def region(self, region: Region) -> str:
        sweeps = "".join(
            self.sweeps(nest, statement) for nest in region.nests for statement in nest.statements
        )
        return f"  {self.levels(region)} {{\n{sweeps}  }}\n"

    def regions(self) -> str:
        return "".join(map(self.region, self.program.regions))


FRAME = """\
#include <stdio.h>
#include <stdlib.h>
enum {{ LEVELS = {levels}, ROWS = {rows}, COLUMNS = {columns} }};
#define AT(k, j, i) ((i) + nx * ((j) + ny * (k)))
typedef double Field[LEVELS][ROWS][COLUMNS];
typedef struct {{ double *a, *b, *c, *d; }} Grid;
Field a, b, c, d;
double t_plane[ROWS][COLUMNS], w_plane[ROWS][COLUMNS], next[ROWS][COLUMNS];
double *element(double *f, int ny, int nx, int k, int j, int i) {{ return &f[AT(k, j, i)]; }}

double ***table(Field f) {{
  double ***levels = malloc(LEVELS * sizeof *levels);
  for (int k = 0; k < LEVELS; k++) {{
    levels[k] = malloc(ROWS * sizeof **levels);
    for (int j = 0; j < ROWS; j++) levels[k][j] = f[k][j];
  }}
  return levels;
}}

long kernel(const Grid *grid, int zero, int ny, int nx{parameters}) {{
  long count = 0;
  {outside}
{regions}  return count;
}}

int main(void) {{
  Grid grid = {{**a, **b, **c, **d}};
  double *all[] = {{**a, **b, **c, **d}};
  unsigned state = 1;
  volatile int zero = 0;
  for (int f = 0; f < 4; f++)
    for (size_t n = 0; n < sizeof a / sizeof(double); n++)
      all[f][n] = (state = state * 1664525u + 1013904223u) / 4294967297.0;
  printf("%ld\\n", kernel(&grid, zero, ROWS + zero, COLUMNS + zero{arguments}));
  for (int f = 0; f < 4; f++) {{
    for (size_t n = 0; n < sizeof a; n++) state = (state ^ ((unsigned char *)all[f])[n]) * 16777619u;
    printf("%08x\\n", state);
  }}
  return 0;
}}
"""


def source(writer: Writer) -> str:
    parameter, argument, _ = LAYOUTS[writer.program.layout]
    names = FIELDS if parameter else ""
    return FRAME.format(
        levels=LEVELS,
        rows=ROWS,
        columns=COLUMNS,
        parameters="".join(f", {parameter.format(name=name)}" for name in names),
        arguments="".join(f", {argument.format(name=name)}" for name in names),
        outside="int i, j, k; double t, w;" if writer.program.declares_outside else "",
        regions=writer.regions(),
    )


def generate(seed: int) -> tuple[str, str | None]:
    """The annotated source, and its reference or None if it must be refused."""
    dice = random.Random(seed)
    while True:
        program = random_program(dice)
        try:
            return source(Writer(program)), source(Reference(program))
        except RefusedError:
            if dice.random() < 0.3:
                return source(Writer(program)), None
        except TooWideError:
            continue
