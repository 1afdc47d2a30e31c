"""An `extend` region under --verify, and in a rewritten file that is built with other macros."""

from pathlib import Path

import pytest

from tests.support.commands import attempt, run
from tests.support.paths import PRAGMACC
from tests.support.program import Program

SOURCE = """\
#include <stdio.h>
#ifndef N
#define N 20
#endif
#ifndef NEXT
#define NEXT(i) ((i) + 1)
#endif
double a[3][8][N], b[3][8][N], c[3][8][N];
void kernel(int end) {
  double sum = 0;
#pragma amt pipeline
  {
#pragma sir vertical_region extend
    for (int k = 1; k < 3; k++)
      for (int j = 0; j < 8; j++)
        for (int i = 1; i < end; i++) a[k][j][i] = a[k - 1][j][i] + 1;
#pragma sir vertical_region extend reduce(+: sum)
    for (int k = 1; k < 3; k++)
      for (int j = 0; j < 8; j++)
        for (int i = 1; i < end; i++) {
          b[k][j][i] = a[k][j][NEXT(i)];
          sum += b[k][j][i];
        }
  }
  printf("%g\\n", sum);
}
int main(int argc, char **argv) {
  kernel(N - 1 + (argc > 1 && argv[1][0]));
  return 0;
}
"""
STOPPED = "this extend region needs its generated code"


def expected(size: int) -> str:
    """Each point reads 1 on one level and 2 on the next, also in the last column."""
    return f"{3 * 8 * (size - 2)}\n"


def test_verify_compares_with_the_model(tmp_path: Path) -> None:
    program = Program(tmp_path, SOURCE)
    program.build("-O2", "--pragmacc-verify")
    assert program.fast_output() == expected(20)


def test_verify_stops_at_a_subscript_out_of_range(tmp_path: Path) -> None:
    program = Program(tmp_path, SOURCE)
    program.build("-O2", "--pragmacc-verify")
    finished = attempt(["./fast", "one more column"], tmp_path)
    assert finished.status == 1
    assert "is out of range: a subscript is 20, and its dimension has 20 elements" in finished.stderr
    assert f"main.c:{program.line_of('a[k][j][i] =')}:" in finished.stderr


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
@pytest.mark.parametrize("level", ["-O0", pytest.param("-O2", marks=pytest.mark.share(4))])
def test_a_rewritten_region_keeps_its_meaning_or_stops_the_compile(
    compiler: str, level: str, tmp_path: Path
) -> None:
    (tmp_path / "main.c").write_text(SOURCE)
    run([PRAGMACC, "rewrite", "main.c"], tmp_path)
    command = [compiler, level, "-Wall", "-Wextra", "-Werror", "main.c", "-o", "fast"]
    run([*command, "-DN=31"], tmp_path)
    assert run(["./fast"], tmp_path).stdout == expected(31)
    for flag in ("-DNEXT(i)=(i)", "-DN=30+1", "-DPRAGMACC_DISABLE"):
        built = attempt([*command, flag], tmp_path)
        assert built.status != 0
        assert STOPPED in built.stderr, str(built)
