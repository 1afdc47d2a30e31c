"""An error path that ends the program: the first in the serial order speaks, once."""

from pathlib import Path

import pytest

from tests.support.commands import attempt, run
from tests.support.program import FORCED, Program

SOURCE = """
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
enum {{ N = 40000 }};
static double in[N], out[N];
static void show(void) {{
  double sum = 0;
  for (int i = 0; i < N; i++) sum += out[i] * (i % 7);
  printf("%a\\n", sum);
}}
static void scale(int n, const double *factor, double *y, const double *x) {{
#pragma amt map
  for (int i = 0; i < n; i++) {{
    {check}
    y[i] {store} *factor * x[i];
  }}
}}
int main(void) {{
  double two = 2;
  {start}
  for (int i = 0; i < N; i++) in[i] = 1 + i % 5;
  scale(N, &two, out, in);
  in[N / 2 - 9] = in[N / 2 + 3] = in[N - 2] = -1;
  scale(N, {factor}, out, in);
  show();
}}
"""
EXIT = 'if (x[i] < 0) { fprintf(stderr, "at %d\\n", i); exit(3); }'
CASES = {
    "exit": (EXIT, "=", "", "&two"),
    "in-place": (EXIT, "+=", "", "&two"),
    "handler": (EXIT, "=", "atexit(show);", "&two"),
    "neighbour": ('if (x[i] < 0) { printf("%g\\n", y[i + 20]); exit(3); }', "=", "", "&two"),
    "assert": ("assert(x[i] > 0);", "+=", "", "&two"),
    "null": ('if (!factor) { puts("no factor"); exit(4); }', "=", "", "NULL"),
}


@pytest.mark.parametrize("name", CASES)
def test_the_program_ends_as_the_plain_build_does(name: str, tmp_path: Path) -> None:
    check, store, start, factor = CASES[name]
    program = Program(tmp_path, SOURCE.format(check=check, store=store, start=start, factor=factor))
    run(["gcc", "-w", "main.c", "-o", "fast"], tmp_path)
    want = attempt(["./fast"], tmp_path)
    assert want.status != 0
    program.build("-O2", "--pragmacc-strict")
    for threads in "25":
        got = program.attempt(OMP_NUM_THREADS=threads, **FORCED)
        assert (got.status, got.stdout, got.stderr) == (want.status, want.stdout, want.stderr)


SENTINEL = """\
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
int scale(int bound, double *x) {
#pragma amt map name(scale) threads(2)
  for (int i = 0; i < bound; i++) {
    if (MARKER < 0) {
      printf("%d values\\n", i);
      return i;
    }
    x[i] *= 1.5;
  }
  return bound;
}
int main(void) {
  double *x = malloc(USED * sizeof *x), *next = malloc(sizeof *next);
  for (int i = 0; i < USED; i++) x[i] = i + 1 < USED || BOUND == USED ? i : -1;
  *next = 4;
  for (int call = 0; call < CALLS; call++) scale(BOUND, x);
  printf("%g %g\\n", x[USED - 2], *next);
}
"""


# The kernel needs no test for the first.
MARKERS = {"plain": "-DMARKER=x[i]", "computed": "-DMARKER=cbrt(x[i])"}


@pytest.mark.parametrize("marker", MARKERS)
@pytest.mark.parametrize(("bound", "options"), [(3000, []), (3000000, []), (3000, ["--pragmacc-verify"])])
def test_a_bound_beyond_the_array_is_harmless_if_the_loop_ends_before(
    marker: str, bound: int, options: list[str], tmp_path: Path
) -> None:
    program, flags = (
        Program(tmp_path, SENTINEL),
        ["-O2", MARKERS[marker], "-DUSED=100", f"-DBOUND={bound}", "-DCALLS=5"],
    )
    program.build(*flags, *options)
    assert program.output() == program.output(**FORCED) == program.plain_output(*flags)


@pytest.mark.parametrize(
    ("marker", "calls", "threads"), [("plain", 1, "2"), ("computed", 1, "1"), ("computed", 2, "2")]
)
def test_threads_take_a_loop_that_is_known_to_run_to_its_end(
    marker: str, calls: int, threads: str, tmp_path: Path
) -> None:
    program = Program(tmp_path, SENTINEL)
    flags = ["-O2", MARKERS[marker], "-DUSED=9000", "-DBOUND=9000", f"-DCALLS={calls}"]
    program.build(*flags)
    output, rows = program.profiled()
    assert (output, rows["scale"]["threads"]) == (program.plain_output(*flags), threads)


@pytest.mark.parametrize("marker", MARKERS)
def test_a_call_that_ends_early_counts_once(marker: str, tmp_path: Path) -> None:
    program = Program(tmp_path, SENTINEL)
    program.build("-O2", MARKERS[marker], "-DUSED=100", "-DBOUND=101", "-DCALLS=3")
    row = program.profiled()[1]["scale"]
    assert (row["calls"], row["fallbacks"]) == ("3", "3")


SHORT_ARRAY = """\
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
enum { BOUND = 400000, USED = 50 };
void *volatile filler;
void copy(int bound, const double *x, double *y) {
#pragma amt map
  for (int i = 0; i < bound; i++) {
    if (MARKER < 0) {
      printf("only %d values\\n", i);
      exit(3);
    }
    y[i] = x[i] + 1;
  }
}
int main(void) {
  double *x = calloc(BOUND, sizeof *x);
  double *y = malloc(USED * sizeof *y);
  /* The heap grows, so that all of the bound is writable. */
  for (int i = 0; i < 64; i++) {
    filler = malloc(100000);
    if (i == 2) puts("this line waits in a buffer that follows the array");
  }
  x[USED] = -1;
  copy(BOUND, x, y);
}
"""


@pytest.mark.parametrize("marker", MARKERS)
def test_later_iterations_store_nothing_beyond_a_short_array(marker: str, tmp_path: Path) -> None:
    program = Program(tmp_path, SHORT_ARRAY)
    program.build("-O2", MARKERS[marker], "--pragmacc-strict")
    for settings in ({}, FORCED):
        got = program.attempt(OMP_NUM_THREADS="7", **settings)
        assert (got.status, got.stdout) == (
            3,
            "this line waits in a buffer that follows the array\nonly 50 values\n",
        )
