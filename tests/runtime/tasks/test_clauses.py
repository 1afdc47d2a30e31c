"""Seeded properties of the clauses of tasks and kernels."""

import random
import re
from pathlib import Path

from tests.support.commands import attempt
from tests.support.outputs import diagnostics, internal_fault
from tests.support.paths import PRAGMACC
from tests.support.program import FORCED, Program

HEAD = """#include <stdio.h>
#include <unistd.h>
#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define COUNT (g->n)
#define OF(grid) (grid)->n
struct grid { int n, dims[2]; unsigned small : 3; struct grid *next; };
static int x[64], seen[64];
static int same(int value) { return value; }
int main(void) {
  struct grid s = {0}, *g = &s;
  int n = 0, one = 1, *p = &s.n, first = 0;
  s.next = g;
"""
# Each is 0 until the first task of a graph has set `n`, and its members, to 1.
LOADS = [
    "n",
    "s.n",
    "g->n",
    "*p",
    "p[first]",
    "g->next->n",
    "g->dims[one]",
    "COUNT",
    "OF(g)",
    "(*g).n",
    "s.small",
]
FORMS = [
    "({})",
    "{} * {}",
    "({}) * *&one",
    "LEAST({}, {})",
    "same({})",
    "(one ? {} : {})",
    "(long){}",
    "{} * (sizeof x / sizeof *x > 1)",
]
GRAPH = """  n = s.n = s.small = s.dims[1] = 0;
#pragma casper graph
  {{
#pragma casper task
    n = s.n = s.small = s.dims[1] = 1;
#pragma casper task out(x[{k}:{count}])
    {{ usleep(2000); x[{k}] = 7; }}
#pragma casper task in(x[{k}:1])
    seen[{k}] = x[{k}];
  }}
  printf("%d", seen[{k}]);
"""


def expression(dice: random.Random, depth: int) -> str:
    if depth == 0:
        return dice.choice(LOADS)
    return dice.choice(FORMS).format(expression(dice, depth - 1), expression(dice, depth - 1))


def test_a_section_sees_what_earlier_tasks_have_written(tmp_path: Path) -> None:
    """If it were evaluated early it would be empty, and the last task would not wait."""
    dice = random.Random(1)
    counts = [*LOADS, *(expression(dice, dice.randint(1, 2)) for _ in range(30))]
    graphs = "".join(GRAPH.format(k=k, count=count) for k, count in enumerate(counts))
    program = Program(tmp_path, f"{HEAD}{graphs}}}\n")
    assert program.build("--pragmacc-strict").stderr == ""
    assert program.output(OMP_NUM_THREADS="3", **FORCED) == "7" * len(counts)


def damaged(dice: random.Random, text: str) -> str:
    tokens = re.findall(r'"[^"]*"|\w+|->|\S', text)
    for _ in range(dice.randint(1, 2)):
        at = dice.randrange(len(tokens))
        tokens[at : at + dice.randint(0, 1)] = dice.sample(tokens, dice.randint(0, 1))
    return " ".join(tokens)


def test_damaged_clauses_are_accepted_or_refused_in_place(tmp_path: Path) -> None:
    """Refused lines are taken out round by round, so that the others reach the later checks."""
    dice = random.Random(2)
    (tmp_path / "k.py").touch()
    lines = []
    for k in range(150):
        kernel = damaged(dice, 'python("k.py", f) in(a[0:h][0:w]) out(b[1:w])')
        lines += [f"#pragma casper kernel {kernel}", f"void k{k}(int h, int w, float *a, float b[h][w]);"]
    lines += HEAD.splitlines()
    for _ in range(300):
        task = damaged(dice, f"in(g->dims[0:{expression(dice, 1)}], s) out(p[:n], *p) after(a)")
        lines += ["#pragma casper graph", "{", "#pragma casper task name(a)", "n++;"]
        lines += [f"#pragma casper task {task}", "n++;", "}"]
    lines.append("}")
    for _ in range(5):
        (tmp_path / "main.c").write_text("\n".join(lines) + "\n")
        finished = attempt([PRAGMACC, "explain", "main.c"], tmp_path)
        errors = {each.line - 1 for each in diagnostics(finished.stderr) if each.severity == "error"}
        assert (finished.status, internal_fault(finished.stderr)) == (1 if errors else 0, None), str(finished)
        for line in errors:
            pragma = line if lines[line].startswith("#pragma") else line - 1
            assert lines[pragma].startswith("#pragma casper"), lines[line]
            lines[pragma] = ""
        if not errors:
            break
    assert not errors
    assert "casper kernel" in finished.stdout
    assert "by its clause" in finished.stdout
