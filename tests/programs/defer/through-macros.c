/* expect: fast */
/* cflags: -DDACE_DEFER_CAPACITY=64 */
/* Dimensions, whole declarations, resizes and accesses may all come from macros and typedefs. */
#include <pragmacc.h>
#include <stdio.h>

#define NMAX __dace_defer
#define HALO 2
#define PADDED (NMAX + 2 * HALO)
#define FIELD(name)                   \
  static double name[PADDED][PADDED]; \
  static size_t name##_size[2] = {0, 0}
#define RESIZE(field, n) dace_write_size(field, n, (n) + 3)
#define EXTENT(field, d) ((int)dace_read_size(field, d) + 2 * HALO)
#define EACH(field) for (int j = 0; j < EXTENT(field, 0); j++) for (int i = 0; i < EXTENT(field, 1); i++)
#define AT(j, i) height[(j) + HALO][(i) + HALO]
#define SHOW(value) printf(#value " = %g\n", value)

FIELD(height);
FIELD(depth);

typedef int triangle[NMAX * (NMAX + 1) / 2];
static triangle packed[3];
static size_t packed_size[2] = {3, 0};

static unsigned char bits[(NMAX + 7) / 8], rounded[2][(NMAX + 7) & ~7];
static size_t bits_size[1], rounded_size[2] = {[0] = 2};

int main(void) {
  AT(1, 1) = 7; /* the halo is there before any resize */
  RESIZE(height, 30);
  RESIZE(depth, 30);
#pragma amt map
  EACH(depth) depth[j][i] = height[j][i] + j - 0.5 * i;
  SHOW(depth[3][3]);
  SHOW(depth[33][36]);
  for (int n = 1; n <= 20; n++) {
    dace_write_size(packed, 3, n);
    dace_write_size(bits, n);
    dace_write_size(rounded, 2, n);
    packed[n % 3][n * (n + 1) / 2 - 1] = n;
    bits[(n - 1) / 8] |= 1 << (n - 1) % 8;
    rounded[1][(n - 1) | 7]++;
  }
  printf("%d %d %d %d %d\n", packed[2][209], packed[1][0], bits[2], rounded[1][7], (int)bits_size[0]);
  return 0;
}
