/* expect: fast */
/* cflags: -DDACE_DEFER_CAPACITY=48 */
/* Parameters in every form: inlined, cloned, handed on, a plane of a cube, through a pointer, and K&R. */
#include <pragmacc.h>
#include <stdio.h>

typedef double plane_function(double plane[__dace_defer][__dace_defer + 2], const size_t plane_size[2]);
static double total(double[__dace_defer][__dace_defer + 2], const size_t[2]);

static double at(double (*plane)[__dace_defer + 2], const size_t *plane_size, int j, int i) {
  return plane[j][i] + plane[j][i + 2];
}

static void blur(double out[][__dace_defer + 2], const size_t out_size[2], double in[][__dace_defer + 2],
                 const size_t in_size[2]) {
#pragma amt stencil
  for (int j = 0; j < (int)out_size[0]; j++)
    for (int i = 0; i < (int)out_size[1]; i++) out[j][i + 1] = 0.5 * at(in, in_size, j, i);
}

static double total(double plane[__dace_defer][__dace_defer + 2], const size_t plane_size[2]) {
  double sum = 0;
  for (size_t j = 0; j < dace_read_size(plane, 0); j++)
    for (size_t i = 0; i < dace_read_size(plane, 1) + 2; i++) sum += (j + 1) * *(*(plane + j) + i);
  return sum;
}

static void fill(cube, cube_size)
double cube[3][__dace_defer][__dace_defer + 2];
const size_t cube_size[3];
{
#pragma amt map
  for (int k = 0; k < 3; k++)
    for (int j = 0; j < (int)cube_size[1]; j++)
      for (int i = 0; i < (int)cube_size[2] + 2; i++) cube[k][j][i] = (k * 7 + j * 3 + i * i) % 11;
}

static double cube[3][__dace_defer][__dace_defer + 2];
static size_t cube_size[3] = {3, 0, 0};

int main(void) {
  double wide[__dace_defer][__dace_defer + 2];
  size_t wide_size[2] = {0, 0};
  plane_function *measure = total;
  dace_write_size(cube, 3, 40, 33);
  dace_write_size(wide, 40, 45);
  for (int j = 0; j < 40; j++)
    for (int i = 0; i < 47; i++) wide[j][i] = j - i;
  fill(cube, cube_size);
  for (int t = 0; t < 6; t++) blur(cube[(t + 1) % 2], cube_size + 1, cube[t % 2], &cube_size[1]);
  blur(cube[2], cube_size + 1, wide, wide_size);
  for (int k = 0; k < 3; k++) printf("%.17g\n", measure(cube[k], cube_size + 1));
  return 0;
}
