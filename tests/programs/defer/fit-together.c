/* expect: same */
/* reference: yes */
/* env: PRAGMACC_MEMORY=10K */
/* explain: dace fit */
/* explain: raises n by steps of 3 */
/* explain: square: 4 * (n + 2) * (n + 2) bytes */
/* explain: edge: 24 * square_size[0] bytes */
/* Sizes may follow from each other and from calls; the limits are the budget, max() and the variable's type. */
#include <pragmacc.h>
#include <stdio.h>

static float square[__dace_defer + 2][__dace_defer + 2];
static size_t square_size[2];
static double edge[__dace_defer][3];
static size_t edge_size[2] = {0, 3};
static char bytes[__dace_defer];
static size_t bytes_size[1];

static int same(int n) { return n; }

int main(void) {
  int n = 2;
  signed char small = 3;
  size_t zero = 0;
#ifdef REFERENCE
  n = 44; /* 4 * 46 * 46 + 24 * 44 = 9520; 47 would take 10732 */
  small = 96;
#endif
#pragma dace fit(n, step(3))
  {
    const int side = same(n);
    dace_write_size(square, n, n);
    if (side > 0) dace_write_size(edge, dace_read_size(square, 0), 3);
  }
#pragma dace fit(small, pow2)
  dace_write_size(bytes, small);
  printf("%d %zu %zu %d %zu\n", n, square_size[1], edge_size[0], small, bytes_size[0]);
#pragma dace fit(zero, pow2) max((size_t)-1)
  { dace_write_size(bytes, zero); }
  printf("%zu\n", bytes_size[0]);
  return 0;
}
