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
