"""An inspection is used again only while its indices are unchanged, and never faults."""

from pathlib import Path

from tests.support.program import FORCED, Program

HEAD = """
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
enum { N = 4096 };
static double a[N], level[N];
static int *mapped(void) {
  int *list = mmap(0, N * sizeof *list, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int i = 0; i < N; i++) list[i] = i * 5 % N;
  return list;
}
static void show(void) {
  double sum = 0;
  for (int i = 0; i < N; i++) sum += a[i] * (i % 7);
  printf("%a\\n", sum);
}
"""

MOVED_ROWS = """
static void raise_all(int **lists) {
#pragma amt map name(loop)
  for (int i = 0; i < N; i++) a[lists[i % 2][i]] = a[lists[i % 2][i]] / 2 + i;
}
int main(void) {
  int *lists[2] = {mapped(), mapped()};
  for (int step = 0; step < 6; step++) {
    int *old = lists[step % 2];
    raise_all(lists), raise_all(lists);
    lists[step % 2] = mapped();
    munmap(old, N * sizeof *old);
  }
  show();
}
"""

GUESSED_LOADS = """
static void raise_wet(const int *list) {
#pragma amt map name(loop)
  for (int i = 0; i < N; i++)
    if (level[i] > 0) a[list[i]] = a[list[i]] / 2 + i;
}
int main(void) {
  int *list = mapped();
  for (int i = 0; i < N; i++) level[i] = 1;
  raise_wet(list), raise_wet(list);
  for (int i = N / 2; i < N; i++) level[i] = 0;
  munmap(list + N / 2, N / 2 * sizeof *list);
  raise_wet(list);
  show();
}
"""

ONE_BYTE_AT_A_TIME = """
static struct { char flag; int to; double weight; } items[N];
static void move(void) {
#pragma amt map name(loop)
  for (int i = 0; i < N; i++) a[items[i].to] = a[items[i].to] / 2 + items[i].weight;
}
int main(void) {
  for (int i = 0; i < N; i++) items[i].to = i;
  for (int step = 0; step < 40; step++) {
    int i = step * 1237 % N, bit = 1 << step % 12;
    items[i].weight += step;
    move();
    items[i].to ^= bit;
    move();
    items[i].to ^= bit;
  }
  show();
}
"""


def fallbacks_of(source: str, folder: Path) -> int:
    program = Program(folder, HEAD + source)
    program.build("-O2", "--pragmacc-strict")
    output, rows = program.profiled(OMP_NUM_THREADS="3", **FORCED)
    assert output == program.plain_output()
    return int(rows["loop"]["fallbacks"])


def test_a_list_that_has_been_unmapped_is_not_compared(tmp_path: Path) -> None:
    assert fallbacks_of(MOVED_ROWS, tmp_path) == 0


def test_an_index_that_cannot_be_read_runs_the_original_loop(tmp_path: Path) -> None:
    assert fallbacks_of(GUESSED_LOADS, tmp_path) == 1


def test_each_change_of_an_index_is_noticed(tmp_path: Path) -> None:
    assert fallbacks_of(ONE_BYTE_AT_A_TIME, tmp_path) == 40
