"""`suggest` supplies what deferred arrays need, and treats their loops as it treats those of fixed arrays."""

import pytest

from tests.suggest.test_choice import verdicts
from tests.wrapper.project import Project

GRID = """\
#include <pragmacc.h>
#include <stdio.h>
#define NX __dace_defer
#define NY __dace_defer
static double u[5][NX + 1][NY], /* state */
              v[NY][NX];
static int mask[NX]; /* wet cells */
int main(void) {
  // resize
  u[4][3][6] = v[6][2] = mask[2] = 1;
  printf("%zu %zu %zu %zu\\n", dace_read_size(u, 1), dace_read_size(u, 2),
         dace_read_size(v, 0), dace_read_size(mask, 0));
  return 0;
}
"""
SOLVER = """\
void solve(int n, int c, int nk, int nj, int ni, double a[][{k}][{j}][{i}]) {{
  for (int k = 1; k < nk; k++)
    for (int j = 0; j < nj; j++)
      for (int i = 0; i < ni; i++) {{
        a[c + 1][k][j][i] -= a[c][k][j][i] * a[c + 1][k - 1][j][i];
        a[c + 2][k][j][i] -= a[c][k][j][i] * a[c + 2][k - 1][j][i];
      }}
}}
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_one_call_sizes_every_array(project: Project, line_end: str) -> None:
    project.write("grid.c", GRID.replace("\n", line_end))
    assert "3 size arrays declared" in project.cc("suggest", "--apply", "grid.c").stdout
    text = project.read("grid.c").decode()
    assert "static void resize_grid_arrays(size_t new_NX, size_t new_NY) {" + line_end in text
    assert "size arrays" not in project.cc("suggest", "--apply", "grid.c").stdout
    assert project.read("grid.c").decode() == text
    project.write("grid.c", text.replace("// resize", "resize_grid_arrays(3, 7);"))
    project.cc("-Wall", "-Werror", "grid.c", "-o", "app")
    assert project.must("./app").stdout == "3 7 7 3\n"


def test_without_apply_the_lines_are_only_shown(project: Project) -> None:
    project.write("grid.c", GRID)
    assert "'mask' needs static size_t mask_size[1] = {0};" in project.cc("suggest", "grid.c").stdout
    assert project.read("grid.c").decode() == GRID


def test_pitches_that_no_loop_steps_are_dimensions_too(project: Project) -> None:
    project.write("fixed.c", SOLVER.format(k=64, j=64, i=64))
    project.write("variable.c", SOLVER.format(k="n", j="n + 1", i="n + 2"))
    for name in "fixed.c", "variable.c":
        assert verdicts(project.cc("suggest", "--apply", name).stdout)[2].endswith("sir vertical_region")
        assert "][k - 1 .. k][0 .. nj - 1][0 .. ni - 1]" in project.cc("explain", name).stdout
