/* expect: fast */
/* cflags: -DDACE_DEFER_CAPACITY=96 */
/* explain: time loop */
/* explain: dace_write_size */
/* Sweeps that wait in a queue finish before a resize moves their arrays, of any storage class. */
#include <pragmacc.h>
#include <stdio.h>

static double u[__dace_defer][__dace_defer], cells[__dace_defer][3];
static size_t u_size[2] = {0, 0}, cells_size[2] = {0, 3};

static void add_cell(double value) {
  dace_write_size(cells, cells_size[0] + 1, 3);
  cells[cells_size[0] - 1][1] = value;
}

int main(void) {
  double v[__dace_defer][__dace_defer];
  size_t v_size[2] = {0, 0};
  static double w[__dace_defer][__dace_defer];
  static size_t w_size[2];
  int ny = 20, nx = 24;
  dace_write_size(u, ny, nx);
  dace_write_size(v, ny, nx);
  dace_write_size(w, ny, nx);
  u[10][10] = 1000;
#pragma amt stencil
  for (int t = 0; t < 40; t++) {
    for (int j = 1; j < ny - 1; j++)
      for (int i = 1; i < nx - 1; i++) v[j][i] = 0.25 * (u[j - 1][i] + u[j + 1][i] + u[j][i - 1] + u[j][i + 1]);
    for (int j = 1; j < ny - 1; j++)
      for (int i = 1; i < nx - 1; i++) u[j][i] = v[j][i] + 0.01 * (w[j][i] += 0.001 * i);
    if (t % 8 == 7) {
      ny += 9, nx += 13;
      dace_write_size(u, ny, nx), dace_write_size(v, ny, nx);
      dace_write_size(w, ny, nx);
    }
    if (t % 16 == 0) add_cell(u[9][9]);
  }
  double sum = 0;
  for (int j = 0; j < ny; j++)
    for (int i = 0; i < nx; i++) sum += u[j][i] * (j + 2 * i) + w[j][i];
  printf("%.17g %.17g\n", sum, cells[2][1]);
  return 0;
}
