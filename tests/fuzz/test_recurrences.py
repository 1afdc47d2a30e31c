"""Seeded loops under `amt dp` whose scalars carry values, of which only some can be replayed."""

import os
from pathlib import Path
from random import Random

import pytest

from tests.fuzz.recipes import BUILDS, FUSING, NATIVE, deal
from tests.support.program import FORCED, Program

SEEDS = range(*map(int, os.environ.get("RECURRENCE_SEEDS", "0:3").split(":")))
LOOPS = 15
HEADERS = ["i = 0; i < n; i++", "i = n - 1; i >= 0; i--", "i = 2; i <= n; ++i", "i = 0; i < n; i += 2"]
STEPS = [
    "x += dx;",
    "x = x * 0.99 + i;",
    "dx *= 1.01;",
    "{ double old = x; x = dx; dx = old + 0.5; }",
    "if (i % 3) x -= in[0];",
    "seed = seed * 1103515245u + 12345;",
    "t = skip(&seed); x += t;",
    "global = global / 2 + 1;",
    "narrow += 0.1f;",
    "at += 3;",
]
OBSTACLES = [
    "x += in[i];",
    "x += out[0][0];",
    "x = sqrt(x * x + 1);",
    "if (in[i] > 0.8) continue;",
    "for (int j = 0; j < 3; j++) x += 0.1;",
    "if (in[i] > 0.99) break;",
]
WORK = [
    "out[i][0] = sin(x) + narrow + global;",
    "for (int j = 0; j < M; j++) out[i][j] += x * j + dx + at;",
    "{ unsigned own = seed; for (int j = 0; j < M; j++) out[i][j] = skip(&own); }",
    "{ double s = x; for (int j = 0; j < M; j++) out[i][j] = s = s * 0.9 + in[j] + global; }",
    "for (int j = 0; j < M; j++) work[j] = dx * j; for (int j = 0; j < M; j++) out[i][j] -= work[M - 1 - j];",
    "out[seed % 2 + i][1] = cos(dx);",
]
PROGRAM = """#include <math.h>
#include <stdio.h>
enum { N = 70, M = 40 };
static double grid[N + 2][M], data[N + 2], work[M], global = 3;
static double skip(unsigned *state) { return (*state = *state * 69069u + 1) / 4e9; }
static void show(double result) {
  for (int i = 0; i < (N + 2) * M; i++) result = result * 0.999 + grid[i / M][i % M];
  printf("%a %a\\n", result, global);
}
LOOPS
int main(void) {
  for (int i = 0; i < N + 2; i++) data[i] = i * 37 % 100 / 100.0;
CALLS
}
"""
LOOP = """static double NAME(int n, double (*out)[M], const double *in) {
  double x = 0.3, dx = 0.01, t = 0;
  float narrow = 1;
  unsigned seed = 7;
  int i, at = 0;
#pragma amt dp
  for (HEADER) {
BODY
  }
  return RESULT;
}
"""


def write_loop(random: Random, name: str) -> str:
    statements = random.sample(STEPS, random.randint(1, 3)) + random.sample(WORK, random.randint(1, 2))
    statements += random.sample(OBSTACLES, random.random() < 0.25)
    random.shuffle(statements)
    result = random.choice(["0", "x + dx + t + narrow + seed + at + i"])
    text = LOOP.replace("NAME", name).replace("HEADER", random.choice(HEADERS)).replace("RESULT", result)
    return text.replace("BODY", "\n".join(statements))


@pytest.mark.parametrize("seed", SEEDS)
def test_they_give_the_plain_builds_bits(seed: int, tmp_path: Path) -> None:
    random = Random(seed)
    names = [f"loop_{number}" for number in range(LOOPS)]
    arguments = ["N, grid, data", "1, grid, data", "M - 3, grid, grid[0]"]
    calls = "".join(f"  show({name}({each}));\n" for name in names for each in arguments)
    source = PROGRAM.replace("LOOPS", "".join(write_loop(random, name) for name in names))
    compiler, optimisation = deal(BUILDS, seed)
    program = Program(tmp_path, source.replace("CALLS", calls), compiler)
    program.build(*optimisation.replace(FUSING, NATIVE).split())
    assert program.explanation().count("replays") >= 2
    want = program.plain_output()
    assert program.output(**FORCED, OMP_NUM_THREADS="3") == want
    assert program.output() == want
