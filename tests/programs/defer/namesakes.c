/* expect: fast */
/* cflags: -Wall -Wextra -Wno-unknown-pragmas -Werror */
/* An array's name may also be a member, a parameter, a local, a label or a tag, in system headers too. */
#include <pragmacc.h>

static double quot[__dace_defer][__dace_defer + 1], u[__dace_defer][__dace_defer];
static size_t quot_size[2] = {0, 0}, u_size[2];
static int box[__dace_defer], value[__dace_defer], packed[__dace_defer]; /* words of generated code, and of gcc */
static size_t box_size[1], value_size[1], packed_size[1];

#include <stdio.h>
#include <stdlib.h>

struct u {
  double u, v;
} __attribute__((packed));

static double twice(double u);
static double twice(double u) { return 2 * u; }

static double first(const double u[__dace_defer]) { return u[0]; }

static double corner(double u[__dace_defer][__dace_defer], const size_t u_size[2]) {
  struct u here = {.u = u[u_size[0] - 1][u_size[1] - 1]};
  return here.u;
}

static double inner(int n) {
  double sum = u[1][1];
  {
    float u[2][__dace_defer];
    size_t u_size[2] = {2, 0};
    dace_write_size(u, 2, n);
    u[1][n - 1] = 3;
    sum += u[1][n - 1] + (double)dace_read_size(u, 1);
  }
  for (int u = 0; u < 3; u++) sum += u;
  if (n > 100) goto u;
  sum += u[2][1];
u:
  return sum;
}

int main(void) {
  struct u cell = {1.5, 2}, *at = &cell;
  int n = 4;
#pragma dace fit(n, pow2) max(4)
  { dace_write_size(box, n), dace_write_size(value, n), dace_write_size(packed, n); }
  box[3] = value[2] = packed[1] = n;
  dace_write_size(u, 40, 30);
  dace_write_size(quot, 40, 29);
#pragma amt map
  for (int j = 0; j < 40; j++)
    for (int i = 0; i < 30; i++) {
      u[j][i] = at->u * j + twice(i);
      quot[j][i] = u[j][i] + cell.u;
    }
  quot[3][4] += div(17, 5).quot + (double)offsetof(struct u, u);
  printf("%g %g %g %g\n", corner(u, u_size), first(u[3]), inner(5), quot[3][4]);
  return 0;
}
