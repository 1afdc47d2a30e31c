"""A value that is stored as a float keeps that rounding, in whichever vector code it falls."""

from pathlib import Path

from tests.support.program import FORCED, Program

SOURCE = """\
#include <stdio.h>
static double in[500][4], out[500][4];
static float kept[500][4];
int main(void) {
  for (int i = 0; i < 500 * 4; i++) in[i / 4][i % 4] = 1.0 / (3 + i);
#pragma amt map
  for (int i = 0; i < 500; i++)
    for (int c = 0; c < 4; c++) {
      kept[i][c] = 0.7 * in[i][c];
      out[i][c] = 0.3 * kept[i][c];
    }
  for (int i = 0; i < 500; i += 7) printf("%a %a\\n", out[i][i % 4], kept[i][0]);
}
"""


def test_a_kernel_rounds_as_the_plain_build_does(tmp_path: Path) -> None:
    program = Program(tmp_path, SOURCE)
    program.build("-O3", "-march=native", "-ffp-contract=off")
    assert program.output() == program.output(**FORCED) == program.plain_output("-O0")
