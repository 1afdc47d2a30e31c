"""A sparse product needs no check of its indices where every caller passes different arrays."""

from pathlib import Path

import pytest

from tests.support.program import FORCED, Program

SOURCE = """#include <stdio.h>
#include <stdlib.h>
enum { N = 600 };
static double first[2 * N], second[2 * N], weight[3 * N];
static int start[N + 1], column[3 * N];
LINKAGE void multiply(int n, const double *x, double *y) {
  BEFORE
#pragma amt map
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = start[i]; k < start[i + 1]; k++) sum += weight[k] * x[column[k]];
    y[i] = sum;
  }
}
static void relay(double *to, double *from) { multiply(N, from, to); }
int main(void) {
  double *own = calloc(2 * N, sizeof *own), *either = first, total = 0;
  void (*indirect)(double *, double *) = 0;
  for (int i = 0; i < 3 * N; i++) weight[i] = i % 7 / 9.0, column[i] = i * 31 % N, first[i / 2] = i;
  for (int i = 0; i <= N; i++) start[i] = 3 * i;
  relay(second, first);
  CALL;
  for (int i = 0; i < N; i++) total = total * 0.99 + first[i] + second[i] + own[i];
  printf("%a\\n", total);
}
"""
# The function's linkage, what it does first, one more call, and whether the arrays are known to be apart.
CASES = {
    "named arrays": ("static", "", "multiply(N, &second[1], first + 2)", True),
    "an allocation": ("static", "", "relay(own, first)", True),
    "one array": ("static", "", "relay(first + 5, first)", False),
    "one allocation": ("static", "", "relay(own, first), relay(own, own)", False),
    "another pointer": ("static", "", "relay(either, first)", False),
    "an indirect call": ("static", "", "indirect = relay, indirect(first, first)", False),
    "a changed parameter": ("static", "if (n > 9) x = y;", "", False),
    "other callers": ("", "", "", False),
}


@pytest.mark.parametrize("name", CASES)
def test_callers_decide(name: str, tmp_path: Path) -> None:
    linkage, before, call, is_apart = CASES[name]
    source = SOURCE.replace("LINKAGE", linkage).replace("BEFORE", before).replace("CALL", call)
    program = Program(tmp_path, source)
    program.build("--pragmacc-strict", "-O1")
    assert program.output(**FORCED) == program.plain_output()
    guards = [line for line in program.explanation().splitlines() if line.startswith("  guard")]
    assert any("x" in line.replace(",", " ").split() for line in guards) != is_apart, guards
