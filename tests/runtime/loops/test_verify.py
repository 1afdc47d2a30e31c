"""--verify leaves a correct program's output alone, and stops a false one at the first difference."""

import re
from pathlib import Path

import pytest

from tests.support.paths import ROOT
from tests.support.program import FORCED, Program

STRICT_C89 = ["-O2", "-std=c89", "-Wall", "-Wextra", "-Wshadow", "-pedantic", "-Werror"]

TEMPLATE = """\
#include <pragmacc.h>
#include <stdio.h>
#define N 64
double a[N * N], b[N * N], work[N], *rows[N], total;
int bins[8], order[N];
void kernel(int n, double *x, double *y) {{
  int i = 0, j = 0;
{body}
  printf("%d %d %d\\n", i, j, x == y);
}}
int main(void) {{
  int i;
  for (i = 0; i < N * N; i++) a[i] = 1.0 / (i + 1), b[i] = i % 7;
  for (i = 0; i < N; i++) rows[i] = b + i * 5 % N * N, order[i] = i * 3 % N;
  kernel(N, a, b);
  kernel(N - 1, b, a);
  for (i = 0; i < N * N; i++) printf("%.17g %.17g %.17g %d\\n", a[i], b[i], work[i % N], bins[i % 8]);
  printf("%.17g\\n", total);
  return 0;
}}
"""

CORRECT = {
    "update in place": ("map", "y[i] += 2 * x[i];"),
    "stencil": ("stencil", "for (j = 1; j < n - 1; j++) y[i * n + j] = x[i * n + j - 1] + x[i * n + j + 1];"),
    "scratch": (
        "map",
        "{ for (j = 0; j < n; j++) work[j] = x[i * n + j];"
        " for (j = 0; j < n; j++) y[i * n + j] += work[n - 1 - j]; }",
    ),
    "row pointers": ("map", "for (j = 0; j < n; j++) rows[i][j] += a[i * n + j];"),
    "gather": ("map", "y[i] += x[order[i]];"),
    "true assumption": ("map assume(independent)", "y[order[i]] += x[i];"),
    "maximum": ("reduce(max: total)", "if (x[i] > total) total = x[i];"),
    "histogram": ("reduce(+: bins[0:8])", "bins[order[i] % 8]++;"),
}
FLOATING_SUMS = {
    "scalar": ("reduce(+: total)", "for (j = 0; j < n; j++) total += x[i * n + j];"),
    "section": ("reduce(+: work[0:n])", "for (j = 0; j < n; j++) work[j] += x[i * n + j];"),
}


def loop_program(folder: Path, compiler: str, pragma: str, statement: str) -> Program:
    body = f"#pragma amt {pragma}\n  for (i = 0; i < n; i++) {statement}"
    return Program(folder, TEMPLATE.format(body=body), compiler)


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_loop_passes(tmp_path: Path, compiler: str, name: str) -> None:
    program = loop_program(tmp_path, compiler, *CORRECT[name])
    assert program.build(*STRICT_C89, "--pragmacc-verify", "--pragmacc-strict").stderr == ""
    expected = program.plain_output("-O2", f"-I{ROOT}/include")
    assert program.output() == expected
    assert program.fast_output() == expected


@pytest.mark.parametrize("name", FLOATING_SUMS)
def test_a_floating_sum_keeps_the_bits_of_its_tree(tmp_path: Path, compiler: str, name: str) -> None:
    program = loop_program(tmp_path, compiler, *FLOATING_SUMS[name])
    program.build(*STRICT_C89, "--pragmacc-strict")
    expected = program.fast_output()
    program.build(*STRICT_C89, "--pragmacc-verify", "--pragmacc-strict")
    assert program.output() == expected
    assert program.fast_output() == expected


# Each iteration reads what the one before wrote. Vector code loads several elements before it stores any, so
# it goes wrong in the same way on every run, even on one thread.
CHAIN = """\
#include <stdio.h>
{type} data[65];
int previous[64];
__attribute__((noinline)) void chain(int n, {type} *to, {type} *from) {{
#pragma amt map name(chain) assume({assumption})
  for (int i = 0; i < n; i++) {statement}
}}
int main(void) {{
  for (int i = 0; i < 64; i++) previous[i] = i - 1;
  chain(64, data + 1, data);
  puts("went on");
  return 0;
}}
"""
FALSE = {
    "noalias": ("noalias", "to[i] = from[i] + 1;"),
    "independent": ("independent", "to[i] = to[previous[i]] + 1;"),
    "invariant load": ("noalias", "to[i] = from[1] + 1;"),
}


@pytest.mark.parametrize("element", ["int", "double"])
@pytest.mark.parametrize("name", FALSE)
def test_a_false_assumption_stops_the_program(tmp_path: Path, name: str, element: str) -> None:
    assumption, statement = FALSE[name]
    program = Program(tmp_path, CHAIN.format(type=element, assumption=assumption, statement=statement))
    program.build("-O2", "--pragmacc-verify", "--pragmacc-strict")
    finished = program.attempt(OMP_NUM_THREADS="1", **FORCED)
    assert (finished.status, finished.stdout) == (1, ""), finished
    place = rf"main\.c:{program.line_of('#pragma')}:1: error: 'amt map' \(chain\)"
    assert re.fullmatch(
        rf"{place} changes the result: to\[1\] is 1, but the original loop gives 2\n", finished.stderr
    )


UNREADABLE_ROWS = """\
#include <stdio.h>
double table[3][8], *all[5] = {(double *)64, (double *)256, table[0], table[1], table[2]};
void add(int n, const int *cell, double **rows) {
#pragma amt reduce(+: rows) ordered
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 8; k++) rows[cell[i] % 3][k] += i + k;
}
int main(void) {
  int cell[50];
  for (int i = 0; i < 50; i++) cell[i] = i;
  add(50, cell, all + 2);
  printf("%g\\n", table[1][3]);
}
"""


def test_a_loop_that_cannot_be_undone_runs_once(tmp_path: Path) -> None:
    program = Program(tmp_path, UNREADABLE_ROWS)
    program.build("-O2", "--pragmacc-verify")
    finished = program.attempt(**FORCED)
    assert finished.stdout == program.plain_output()
    assert "so that it can be undone" in finished.stderr


BESIDE_A_THREAD = """\
#include <pthread.h>
#include <stdio.h>
enum { ROWS = 200, COLUMNS = 200, COUNTS = 3000000 };
long grid[ROWS][COLUMNS];
int is_done;
void *count(void *cell) {
  for (int i = 0; i < COUNTS; i++) __atomic_add_fetch((long *)cell, 1, __ATOMIC_RELAXED);
  while (!__atomic_load_n(&is_done, __ATOMIC_RELAXED)) continue;
  return cell;
}
int main(void) {
  pthread_t other;
  pthread_create(&other, NULL, count, &grid[ROWS / 2][0]);
  for (int round = 0; round < 20; round++)
#pragma amt map
    for (int j = 0; j < ROWS; j++)
      for (int i = FIRST; i < COLUMNS; i++) CONDITION grid[j][i] += i;
  __atomic_store_n(&is_done, 1, __ATOMIC_RELAXED);
  pthread_join(other, NULL);
  printf("%ld %ld\\n", grid[ROWS / 2][0], grid[3][4]);
}
"""


@pytest.mark.parametrize(("first", "condition"), [(1, ""), (0, "if (i % 7)")])
def test_another_threads_elements_are_left_alone(tmp_path: Path, first: int, condition: str) -> None:
    program = Program(tmp_path, BESIDE_A_THREAD)
    program.build("-O2", "-pthread", f"-DFIRST={first}", f"-DCONDITION={condition}", "--pragmacc-verify")
    finished = program.attempt(**FORCED)
    assert (finished.status, finished.stdout) == (0, "3000000 80\n"), finished
    assert ("no other thread" in finished.stderr) == bool(condition)
