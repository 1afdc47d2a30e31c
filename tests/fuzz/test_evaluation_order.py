"""Seeded expressions whose calls change what their other operands use.

C leaves the order of those operands to the compiler, and the plain build shows the one that it takes.
"""

import os
from pathlib import Path
from random import Random

import pytest

from tests.fuzz.recipes import BUILDS, FUSING, NATIVE, deal
from tests.support.program import FORCED, Program

SEEDS = range(*map(int, os.environ.get("ORDER_SEEDS", "0:4").split(":")))
LOOPS = 16
# Each row has the uses of one object.
USES = [
    ["seed[i]", "twin[i]", "rand_r(&seed[i])", "rand_r(&twin[i])", "next(&seed[i])", "next(alias)"],
    ["own", "rand_r(&own)", "next(&own)"],
    ["shared", "rand_r(&shared)", "next(&shared)"],
    ["cell[i].count", "cell[i].seed", "rand_r(&cell[i].seed)", "next(&cell[i].seed)"],
]
FORMS = [
    "(A + B)",
    "(A - 3 * B)",
    "(A * (B | 1))",
    "(-A + B)",
    "(A < B)",
    "mix(A, B)",
    "note(A, B, &cell[i].count)",
    "table[A % 4][B % 4]",
    "((Cell){A, B}).count",
    "(A % 2 ? B : 5)",
]
STORES = [
    "out[i][0] = A;",
    "out[i][A % 4] = B;",
    "out[i][A % 4] += B;",
    "cell[i].count += A;",
    "seed[i] ^= A;",
    "own -= A; out[i][1] = own;",
]
SUMS = [
    "sum += A;",
    "sum = sum + A - B;",
    "sum = A + (sum - B);",
    "bins[A % 4]++;",
    "bins[A % 2 + B % 2] -= 2;",
    "bins[A % 4] += B;",
]
PROGRAM = """#include <stdio.h>
#include <stdlib.h>
enum { N = 50 };
typedef struct { unsigned seed, count; } Cell;
static Cell cells[N];
static unsigned seeds[N], others[N], out[N][4], bins[4], table[4][4] = {{1, 2, 3}, {4, 5}, {6, 7}, {8}};
unsigned shared;
unsigned next(unsigned *state) { return (*state = *state * 69069u + 1) >> 8; }
unsigned mix(unsigned a, unsigned b) { return 3 * a + b; }
unsigned note(unsigned a, unsigned b, unsigned *last) { return (*last = a) - b; }
static void show(const char *name, unsigned hash) {
  for (int i = 0; i < N; i++) {
    hash = hash * 31 + seeds[i] + 3 * others[i] + 5 * cells[i].seed + 7 * cells[i].count + bins[i % 4];
    for (int j = 0; j < 4; j++) hash = hash * 31 + out[i][j], out[i][j] = j;
    seeds[i] = others[i] = cells[i].seed = cells[i].count = i;
  }
  printf("%s %u %u\\n", name, hash + table[0][0], shared);
  bins[0] = bins[1] = bins[2] = bins[3] = shared = 0;
}
LOOPS
int main(void) {
CALLS
}
"""
START = "static unsigned NAME(int n, unsigned *seed, unsigned *twin, Cell *cell) {\n  unsigned sum = 0;\n"
LOCALS = "    unsigned own = i, *alias = &seed[i];\n    shared = i;\n"
PARALLEL = "#pragma amt PATTERN\n  for (int i = 0; i < n; i++) {\n" + LOCALS + "    STATEMENT\n  }\n"
SWEEP = "#pragma amt map\n    for (int j = 0; j < n; j++) out[j][3] += seed[j];\n"
BETWEEN_SWEEPS = "  for (int i = 0; i < n; i++) {\n" + LOCALS + SWEEP + "    STATEMENT\n" + SWEEP + "  }\n"


def write_expression(random: Random, operands: list[str], depth: int) -> str:
    if depth == 0:
        return f"(unsigned){random.choice(operands)}"
    return fill(random, random.choice(FORMS), operands, depth - 1)


def fill(random: Random, form: str, operands: list[str], depth: int) -> str:
    parts = [write_expression(random, operands, random.randint(0, depth)) for _ in "AB"]
    return form.replace("A", parts[0]).replace("B", parts[1])


def write_loop(random: Random, name: str) -> str:
    form = random.choice(STORES + SUMS)
    operands = [*random.choice(USES), *random.choice(USES)[:1]]
    statement = fill(random, form, random.sample(operands, random.randint(1, 3)), 2)
    pattern = "map" if form in STORES else random.choice(["reduce", "reduce ordered"])
    loop = random.choice([PARALLEL, PARALLEL, BETWEEN_SWEEPS]).replace("PATTERN", pattern)
    end = "  return sum + n + *seed + *twin + cell->seed;\n}\n"
    return START.replace("NAME", name) + loop.replace("STATEMENT", statement) + end


@pytest.mark.parametrize("seed", SEEDS)
def test_they_give_the_plain_builds_values(seed: int, tmp_path: Path) -> None:
    random = Random(seed)
    names = [f"loop_{number}" for number in range(LOOPS)]
    calls = "".join(
        f'  show("{name}", {name}(N, seeds, {twin}, cells));\n'
        for name in names
        for twin in ("others", "seeds")
    )
    source = PROGRAM.replace("LOOPS", "".join(write_loop(random, name) for name in names))
    compiler, optimisation = deal(BUILDS, seed)
    program = Program(tmp_path, source.replace("CALLS", calls), compiler)
    flags = optimisation.replace(FUSING, NATIVE).split()
    program.build(*flags, "-w")
    assert program.output(**FORCED, OMP_NUM_THREADS="3") == program.plain_output(*flags)
