"""Seeded searches over floating sums, of which several iterations may run side by side.

Some of them pass a value from one iteration to the next one's sum, which must then wait for it.
"""

import os
from pathlib import Path
from random import Random

import pytest

from tests.fuzz.recipes import BUILDS, FUSING, NATIVE, deal
from tests.support.program import FORCED, Program

SEEDS = range(*map(int, os.environ.get("CHAIN_SEEDS", "0:3").split(":")))
LOOPS = 24
# Each choice is a list of the common spellings, and a list of rarer ones that may forbid the jam.
CHOICES = {
    "PATTERN": (["map", "reduce(+: total)", "reduce(+: total) ordered"], []),
    "OUTER": (
        ["c = 0; c < k; c++", "c = k - 1; c >= 0; c--", "c = 1; c <= k; c += 2", "c = 0; c != k; c++"],
        ["c = 0; c < k && least > 0.5; c++", "c = i % 3, least = 7; c < k; c++"],
    ),
    "BEFORE": (
        ["d = 0;", "d = c;", "d = w = a[c][0];", "w = 2; d = 0;"],
        ["d = least / 9;", "if (c % 2) d = 0;", "d = 0; w += 1;", "d = 0; if (c == 5) continue;"],
    ),
    "INNER": (
        [
            "f = 0; f < m; f++",
            "f = m - 1; f >= 0; f -= 2",
            "f = c; f < c + m; f++",
            "f = 0; f < m + i % 2; f++",
        ],
        ["f = c; f < m; f++", "f = 0; f < best; f++", "f = 0; f < length[c]; f++", "; f < m; f++"],
    ),
    "TERM": (
        [
            "d += (a[i][f] - a[c][f]) * (a[i][f] - a[c][f]);",
            "d = d / 2 + fabs(a[f][c]);",
            "{ double t = a[c][f] * w; d -= t * a[i][f]; }",
            "if (a[c][f] > a[i][f]) d += a[c][f];",
        ],
        ["d += a[best][f];", "{ if (f == c) continue; d += a[c][f]; }", "{ d += a[c][f]; w += d; }"],
    ),
    "AFTER": (
        [
            "if (d < least) least = d, best = c;",
            "d = sqrt(fabs(d)); if (d <= least) { least = d; best = c; }",
            "least = least / 2 + d + f;",
        ],
        ["if (d > 4) break; least += d;", "w = d; least -= w;", "a[i][SIDE - 1] = least = d;"],
    ),
    "RESULT": (["least + best"], ["least + d", "least + w", "least + c", "least + f"]),
    "RETURNED": (["0"], ["c", "f", "d"]),
}
SCALARS = "int c, f, best; double d, w, least;"
LOOP = """static double NAME(int n, int k, int m) {
  double total = 0;
  OUTSIDE
#pragma amt PATTERN
  for (int i = 0; i < n; i++) {
    INSIDE
    f = best = 0, d = w = 1, least = 9;
    for (OUTER) {
      BEFORE
      for (INNER) TERM
      AFTER
    }
    out[i] = RESULT;
    ACCUMULATION
  }
  return total + RETURNED;
}
"""
PROGRAM = """#include <math.h>
#include <stdio.h>
enum { N = 20, SIDE = 40 };
static double a[SIDE][SIDE], out[N];
int length[SIDE];
static void check(double (*loop)(int, int, int), int k, int m) {
  for (int i = 0; i < SIDE * SIDE; i++) a[i / SIDE][i % SIDE] = i * i % 31 / 29.0, length[i % SIDE] = i % 7;
  printf("%a", loop(N, k, m));
  for (int i = 0; i < N; i++) printf(" %a", out[i]);
  puts("");
}
LOOPS
int main(int argc, char **argv) {
  double (*loops[])(int, int, int) = {NAMES};
  for (unsigned i = 0; i < sizeof loops / sizeof *loops; i++)
    for (int k = 0; k < 12; k++) check(loops[i], k * argc, k * 7 % 10 + !argv);
}
"""


def write_loop(random: Random, name: str) -> str:
    parts = {
        key: random.choice(rare if rare and random.random() < 0.12 else common)
        for key, (common, rare) in CHOICES.items()
    }
    is_outside = parts["RETURNED"] != "0" or random.random() < 0.5
    parts["OUTSIDE"], parts["INSIDE"] = (SCALARS, "") if is_outside else ("", SCALARS)
    # A whole number, so that the order of an unordered sum does not matter.
    parts["ACCUMULATION"] = "" if parts["PATTERN"] == "map" else "total += best;"
    loop = LOOP.replace("NAME", name)
    for key, text in parts.items():
        loop = loop.replace(key, text)
    return loop


@pytest.mark.parametrize("seed", SEEDS)
def test_they_give_the_plain_builds_values(seed: int, tmp_path: Path) -> None:
    random = Random(seed)
    names = [f"loop_{number}" for number in range(LOOPS)]
    source = PROGRAM.replace("NAMES", ", ".join(names))
    source = source.replace("LOOPS", "".join(write_loop(random, name) for name in names))
    compiler, optimisation = deal(BUILDS, seed)
    program = Program(tmp_path, source, compiler)
    flags = optimisation.replace(FUSING, NATIVE).split()
    program.build(*flags, "-w")
    assert program.output(**FORCED, OMP_NUM_THREADS="3") == program.plain_output(*flags)
    assert "the sums of 4 iterations" in program.explanation()
