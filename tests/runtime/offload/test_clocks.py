"""A clock that is read between sweeps waits for them, and leaves their data on the device."""

import csv
from pathlib import Path

import pytest

from tests.support.commands import SAME_BITS, run
from tests.support.paths import PRAGMACC
from tests.support.remote import TARGET_VARIABLES

WTIME = """#include <sys/time.h>
void wtime(double *seconds) {
  static long first = -1;
  struct timeval now;
  gettimeofday(&now, (void *)0);
  if (first < 0) first = now.tv_sec;
  *seconds = now.tv_sec - first + 1e-6 * now.tv_usec;
}
"""
MAIN = """#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
enum { N = 80 };
static double a[N][N], b[N][N], spent[4], seen;
void wtime(double *seconds);
static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}
static void add_time(int timer) { spent[timer] += now(); }
static void look(void) { seen += b[9][9] + (now() < 0); }
int main(int count, char **words) {
  double total = 0, seconds;
  int steps = atoi(words[1]);
  for (int c = 0; c < N * N; c++) a[c / N][c % N] = c % 7;
  for (int step = 0; step < steps; step++) {
#pragma amt stencil
    for (int j = 1; j < N - 1; j++)
      for (int i = 1; i < N - 1; i++) b[j][i] = (a[j - 1][i] + a[j + 1][i] + a[j][i + 1]) / 3;
    CLOCK;
#pragma amt stencil
    for (int j = 1; j < N - 1; j++)
      for (int i = 1; i < N - 1; i++) a[j][i] = (b[j - 1][i] + b[j + 1][i] + b[j][i - 1]) / 3;
  }
  printf("%a %a %d\\n", a[9][9], seen, total + spent[1] >= 0);
}
"""


def bytes_moved(clock: str, folder: Path) -> list[int]:
    (folder / "wtime.c").write_text(WTIME)
    (folder / "main.c").write_text(MAIN.replace("CLOCK;", f"{clock};"))
    line = [*SAME_BITS, "main.c", "wtime.c", "-lgomp", "-o"]
    run(["gcc", *line, "plain"], folder)
    run([PRAGMACC, "--pragmacc-target=cuda", *line, "fast"], folder, TARGET_VARIABLES["cuda"])
    moved = []
    for steps in "3", "12":
        got = run(["./fast", steps], folder, {"PRAGMACC_FORCE": "1", "PRAGMACC_PROFILE": "profile.csv"})
        assert got.stdout == run(["./plain", steps], folder).stdout
        rows = csv.DictReader((folder / "profile.csv").read_text().splitlines())
        moved.append(sum(int(row["bytes_moved"]) for row in rows))
    return moved


@pytest.mark.parametrize(
    "clock", ["total += omp_get_wtime()", "total += now() - 1", "add_time(1)", "wtime(&seconds)"]
)
def test_it_moves_nothing(clock: str, tmp_path: Path) -> None:
    few, many = bytes_moved(clock, tmp_path)
    assert few == many > 0


def test_a_timer_that_reads_a_field_gets_it(tmp_path: Path) -> None:
    few, many = bytes_moved("look()", tmp_path)
    assert few < many
