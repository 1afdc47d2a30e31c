"""Pointers into an array survive growth of its leading dimension, wherever its addresses come from."""

import shutil
from pathlib import Path

import pytest

from tests.support.commands import SANITIZE, attempt, run
from tests.support.program import Program

HEADERS = "#include <pragmacc.h>\n#include <pthread.h>\n#include <stdio.h>\n#include <stdlib.h>\n"

GROWTH = """
static long list[__dace_defer], grid[__dace_defer][__dace_defer], narrow[2][__dace_defer];
static size_t list_size[1], grid_size[2], narrow_size[2] = {2, 0};
static _Alignas(1 << 16) char aligned[__dace_defer];
static size_t aligned_size[1];

static long append(void) {
  dace_write_size(list, list_size[0] + 1);
  return (long)list_size[0] - 1;
}

static void *scratch(void *rounds) {
  long wrong = 0;
  for (long round = 0; round < (long)rounds; round++) {
    long own[__dace_defer];
    size_t own_size[1] = {0};
    long *first = own, count = 1 + round * 977 % 50000;
    dace_write_size(own, count);
    wrong += first != own || own[0] || own[count / 2] || own[count - 1];
    own[0] = own[count / 2] = own[count - 1] = 1;
  }
  return (void *)wrong;
}

static long nested(long depth) {
  long own[__dace_defer];
  size_t own_size[1] = {0};
  dace_write_size(own, 1);
  long *first = own, wrong = depth ? nested(depth - 1) : 0;
  *first = depth;
  dace_write_size(own, 256);
  return wrong + (first != own || own[0] != depth || own[255]);
}

static void *recurse(void *depth) { return (void *)nested((long)depth); }

int main(void) {
  long wrong = 0, *first = list, rows = atol(getenv("ROWS"));
  dace_write_size(grid, 1, 5);
  long *corner = &grid[0][4];
  for (long n = 0; n < rows; n++) {
    list[append()] = n;
    dace_write_size(grid, n + 1, 5);
    ++*corner;
    wrong += first != list || first[n] != n;
  }
  dace_write_size(aligned, 100000);
  for (int round = 0; round < 6000; round++) {
    dace_write_size(narrow, 2, 2 + round % 2);
    wrong += narrow[1][0]++ != round || (round % 2 && narrow[1][2]++);
  }
  wrong += grid[0][4] != rows || (size_t)aligned % (1 << 16);
  pthread_t threads[3];
  pthread_attr_t large;
  pthread_attr_init(&large);
  pthread_attr_setstacksize(&large, 64 << 20);
  pthread_create(&threads[0], &large, recurse, (void *)atol(getenv("DEPTH")));
  for (int t = 1; t < 3; t++) pthread_create(&threads[t], NULL, scratch, (void *)200);
  for (int t = 0; t < 3; t++) {
    void *result;
    pthread_join(threads[t], &result);
    wrong += (long)result;
  }
  printf("%ld\\n", wrong);
}
"""

HEMMED_IN = """
#include <sys/mman.h>
static char list[__dace_defer];
static size_t list_size[1];

int main(void) {
  dace_write_size(list, atol(getenv("FIRST")));
  void *ahead = (void *)(((size_t)list + (1 << 20)) & -(size_t)65536);
  if (mmap(ahead, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != ahead) return 2;
  dace_write_size(list, 2 << 20);
  printf("%d\\n", list[(2 << 20) - 1]);
}
"""


@pytest.fixture(scope="module")
def growth(tmp_path_factory: pytest.TempPathFactory) -> Program:
    program = Program(tmp_path_factory.mktemp("growth"), HEADERS + GROWTH)
    program.build("-O1", "-pthread")
    return program


def test_with_more_arrays_than_slots(growth: Program) -> None:
    assert growth.output(ROWS="1000000", DEPTH="20000") == "0\n"


def test_under_a_limit_on_addresses(growth: Program) -> None:
    finished = run(
        ["sh", "-c", "ulimit -v 300000; ./fast"], growth.folder, {"ROWS": "1000000", "DEPTH": "3000"}
    )
    assert finished.stdout == "0\n"


@pytest.mark.share(4)
@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")
def test_under_valgrind(growth: Program) -> None:
    command = ["valgrind", "-q", "--error-exitcode=9", "./fast"]
    assert run(command, growth.folder, {"ROWS": "20000", "DEPTH": "100"}).stdout == "0\n"


@pytest.mark.parametrize("flags", [SANITIZE, ["-fsanitize=thread"]], ids=["address", "thread"])
def test_under_a_sanitizer(flags: list[str], tmp_path: Path) -> None:
    program = Program(tmp_path, HEADERS + GROWTH)
    program.build("-pthread", *flags)
    finished = attempt(["setarch", "-R", "./fast"], tmp_path, {"ROWS": "100000", "DEPTH": "300"})
    assert (finished.status, finished.stdout, finished.stderr) == (0, "0\n", "")


def test_an_array_with_elements_stops_rather_than_moves(tmp_path: Path) -> None:
    program = Program(tmp_path, HEADERS + HEMMED_IN)
    program.build()
    assert program.output(FIRST="0") == "0\n"
    finished = program.attempt(FIRST="1")
    assert finished.status == 1 and "'list' cannot take the size [2097152]: the addresses" in finished.stderr
