"""Random task graphs. Early tasks dawdle, so a later one that lacks an edge overtakes them."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field

HEAD = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define N 48
#define SIDE 6

__attribute__((const)) unsigned dawdle(int microseconds);
void hidden_blend(unsigned *to, const unsigned *from, int n, unsigned salt);
void hidden_add(unsigned *total, const unsigned *from, int n);

struct view { unsigned *at; int n; };

static unsigned pool[N], table[N], grid[SIDE][SIDE], tally, *rows[SIDE];
static struct { unsigned left, right; } pair;
static int order[N];

static void blend(unsigned *to, const unsigned *from, int n, unsigned salt) {
  for (int i = 0; i < n; i++) to[i] = to[i] * 31 + from[i] + salt;
}

static void scale(unsigned *x, int n, unsigned salt) {
#pragma amt map
  for (int i = 0; i < n; i++) x[i] = x[i] * 7 + salt;
}

static unsigned sum(const unsigned *x, int n, unsigned total) {
  while (n-- > 0) total = total * 3 + *x++;
  return total;
}

static unsigned ticket(unsigned salt) {
  static unsigned last;
  return last = last * 5 + salt + 1;
}

static void blend_view(const struct view *view, unsigned salt) { scale(view->at, view->n, salt); }
"""

GRAPH = """
static void graph{number}(unsigned *heap) {{
  unsigned local[N], a = 1, b = 2, boxed = 3, *p = heap + {skew}, *q = pool + {skew}, *box = &boxed;
  int i, count = 0;
  struct view view = {{local, 1}}, *seen = &view;
  for (i = 0; i < N; i++) local[i] = (unsigned)i;
  for (int round = 0; round < 2; round++) {{
#pragma casper graph
    {{
{tasks}
    }}
  }}
  printf("{number}: %u %u %u %d %u\\n", a, b, *box, count, sum(local, N, 0) + sum(p, 1, *q) + seen->at[0]);
}}
"""

MAIN = r"""
int main(void) {{
  unsigned *heap = calloc(N, sizeof *heap);
  for (int i = 0; i < N; i++) order[i] = i * 5 % N;
  for (int i = 0; i < SIDE; i++) rows[i] = grid[SIDE - 1 - i];
{calls}
  free(heap);
  return 0;
}}
"""
STATE = (
    '  printf("%u %u %u %u %u %u\\n", sum(heap, N, 0), sum(pool, N, 0), sum(table, N, 0),\n'
    "         sum(rows[SIDE - 1], SIDE, sum(grid[1], SIDE, sum(grid[4], SIDE, 0))),\n"
    "         tally, pair.left ^ pair.right);"
)

ARRAYS = ["heap", "p", "pool", "q", "table", "local"]
SCALARS = ["a", "b", "boxed", "tally", "pair.left", "pair.right"]
LONGEST = 12


@dataclass
class Task:
    """`sections` holds all the arrays that `code` uses."""

    code: str
    sections: list[str] = field(default_factory=list)


class Writer:
    def __init__(self, dice: random.Random) -> None:
        self.dice = dice
        self.salt = "0"
        self.arrays, self.lengths = ARRAYS, ["count"]
        self.kinds: list[Callable[[], Task]] = []

    def span(self) -> tuple[str, int]:
        return self.dice.choice(self.arrays), self.dice.choice([0, 12, 24, *self.dice.sample(range(12), 3)])

    def length(self) -> str:
        return self.dice.choice(self.lengths)

    def blend(self) -> Task:
        (to, at), (source, start), n = self.span(), self.span(), self.length()
        name = self.dice.choice(["blend", "blend", "hidden_blend"])
        code = f"{name}({to} + {at}, &{source}[{start}], {n}, {self.salt});"
        return Task(code, [f"inout({to}[{at}:{n}])", f"in({source}[{start}:{n}])"])

    def scale(self) -> Task:
        (array, at), n = self.span(), self.length()
        return Task(f"scale({array} + {at}, {n}, {self.salt});", [f"inout({array}[{at}:{n}])"])

    def loop(self) -> Task:
        (array, at), n, scalar = self.span(), self.length(), self.dice.choice(SCALARS)
        pragma = self.dice.choice(["", "#pragma amt map\n"])
        code = f"{pragma}for (i = {at}; i < {at} + {n}; i++) {array}[i] += {scalar} * 3 + {self.salt};"
        return Task(code, [f"inout({array}[{at}:{n}])"])

    def total(self) -> Task:
        (array, at), n, scalar = self.span(), self.length(), self.dice.choice(SCALARS)
        code = self.dice.choice(
            [
                f"{scalar} = sum({array} + {at}, {n}, {self.salt});",
                f"{{ unsigned wait = {self.salt}; hidden_add(&{scalar}, {array} + {at} + wait % 1, {n}); }}"
                if scalar not in ("a", "b")
                else f"{scalar} += {self.salt};",
                f"#pragma amt reduce(+: a)\nfor (i = 0; i < {n}; i++) a += {array}[{at} + i] + {self.salt};",
            ]
        )
        return Task(code, [f"in({array}[{at}:{n}])"])

    def scalars(self) -> Task:
        target, source = (
            self.dice.choice(SCALARS),
            self.dice.choice([*SCALARS, "ticket(1)", "(unsigned)rand()"]),
        )
        return Task(f"{{ unsigned salt = {self.salt}; {target} = salt + {source} * 3; }}")

    def through_box(self) -> Task:
        return Task(f"*box = {self.salt} + *box * 3;", ["inout(box[0:1])"])

    def resize(self) -> Task:
        target, source = self.dice.choice(["count", "view.n"]), self.dice.choice(SCALARS)
        return Task(f"{target} = (int)(({self.salt} + {source}) % {LONGEST});")

    def repoint(self) -> Task:
        target, source = self.dice.choice(["p", "q", "view.at"]), self.dice.choice(["heap", "pool", "local"])
        return Task(f"{target} = {source} + ({self.salt} + {self.dice.choice(SCALARS)}) % 13;")

    def view(self) -> Task:
        return Task(f"blend_view(seen, {self.salt});", ["inout(seen->at[0:seen->n])"])

    def block(self) -> Task:
        array = self.dice.choice(["grid", "rows"])
        row, column = self.dice.randrange(4), self.dice.randrange(4)
        code = (
            f"for (int j = {row}; j < {row + 3}; j++)\n  for (i = {column}; i < {column + 3}; i++) "
            f"{array}[j][i] = {array}[j][i] * 3 + {self.salt};"
        )
        return Task(code, [f"inout({array}[{row}:3][{column}:3])"])

    def swap_rows(self) -> Task:
        code = f"{{ unsigned *row = rows[1] + ({self.salt}) % 1; rows[1] = rows[3]; rows[3] = row; }}"
        return Task(code, ["inout(rows[1:3])"])

    def gather(self) -> Task:
        to, at = self.span()
        code = f"for (i = 0; i < 4; i++) {to}[{at} + i] += heap[order[i]] + {self.salt};"
        return Task(code, [f"inout({to}[{at}:4])", "in(order, heap[0:N])"])

    def reorder(self) -> Task:
        code = f"for (i = 0; i < 4; i++) order[i] = (order[i] + (int)(({self.salt}) % 29)) % N;"
        return Task(code, ["inout(order[0:4])"])

    def fill(self) -> Task:
        (array, at), n = self.span(), self.length()
        code = f"memset({array} + {at}, (int)({self.salt}), (size_t){n} * sizeof *{array});"
        return Task(code, [f"out({array}[{at}:{n}])"])

    def output(self) -> Task:
        (array, at), scalar = self.span(), self.dice.choice(SCALARS)
        return Task(
            f'printf("%u\\n", sum({array} + {at}, 4, {self.salt}) + {scalar});', [f"in({array}[{at}:4])"]
        )

    def task(self, index: int, count: int) -> str:
        self.salt = f"(dawdle({(count - index) * 150}) + {self.dice.randint(1, 99)})"
        task = self.dice.choice(self.kinds)()
        if self.dice.random() < 0.04:
            return task.code
        clauses = [f"name(t{index})", *(task.sections if self.dice.random() < 0.5 else [])]
        return f"#pragma casper task {' '.join(clauses)}\n{task.code}"

    def graph(self, number: int) -> str:
        """A few kinds of task on a few arrays, so that they often meet."""
        themes: list[list[Callable[[], Task]]] = [
            [self.resize],
            [self.repoint, self.view],
            [self.block, self.swap_rows],
            [self.gather, self.reorder],
            [self.total, self.scalars, self.through_box],
            [self.total, self.output],
        ]
        plain = self.dice.sample([self.blend, self.scale, self.loop, self.fill], 2)
        self.kinds = plain + themes[number % len(themes)] + self.dice.choice([[], *themes])
        self.arrays = self.dice.sample(ARRAYS, self.dice.randint(2, 4))
        self.lengths = ["count", "view.n", "seen->n", str(LONGEST), str(self.dice.randint(0, LONGEST))]
        if self.resize in self.kinds:
            self.arrays, self.lengths = self.arrays[:1], ["count", "seen->n", str(LONGEST)]
        count = self.dice.randint(4, 10)
        tasks = "\n".join(self.task(index, count) for index in range(count))
        return GRAPH.format(number=number, skew=self.dice.randint(0, 8), tasks=tasks)


def program(seed: int, graphs: int) -> str:
    writer = Writer(random.Random(seed))
    calls = "\n".join(f"  graph{number}(heap);\n{STATE}" for number in range(graphs))
    return HEAD + "".join(writer.graph(number) for number in range(graphs)) + MAIN.format(calls=calls)
