/* Runs each spelled nest at several sizes, on the same data, and prints what it leaves. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 210, PITCH = 263, ARRAYS = 5 };

static const int sizes[][3] = {{41, 37, 29}, {19, 43, 5}, {7, 16, 33}, {1, 1, 1}, {13, 0, 4}, {14, 33, 0}};
static unsigned long kept;

static unsigned long mixed(unsigned long hash, double value) {
  unsigned long bits = 0;
  if (!isnan(value)) memcpy(&bits, &value, sizeof bits);
  return (hash ^ bits ^ hash >> 29) * 1099511628211UL;
}

static void keep(double value) { kept = mixed(kept, value); }

/* The diagonal of the third array is large, so that it can be factorised. */
#define FOR_TYPE(T, unit)                                                                                    \
  static T least_##T(T x, T y, T z) {                                                                        \
    if (y < x) x = y;                                                                                        \
    if (z < x) return z;                                                                                     \
    return x;                                                                                                \
  }                                                                                                          \
  static T weighed_##T(const T *at, const T *weight, long pitch, int taps) {                                 \
    T sum = 0;                                                                                               \
    for (int row = 0; row < 2; row++, at += pitch - taps)                                                    \
      for (int tap = 0; tap < taps; tap++) sum += *weight++ * *at++;                                         \
    weight += pitch - 1;                                                                                     \
    for (int tap = 0; tap < taps; tap++) sum -= *weight-- * sum;                                             \
    return sum;                                                                                              \
  }                                                                                                          \
  static T dot_##T(int count, const T *x, const T *y, long stride) {                                         \
    T sum = 0;                                                                                               \
    if (count <= 0) return 0;                                                                                \
    while (count--) sum += *x++ * *y, y += stride;                                                           \
    return sum;                                                                                              \
  }                                                                                                          \
  static void try_##T(const char *name, void (*nest)(int, int, int, int, T **, T **const *)) {               \
    static T memory[ARRAYS][ROWS * PITCH], first[ARRAYS][ROWS * PITCH], *rows[ARRAYS][ROWS], *data[ARRAYS];  \
    T **tables[ARRAYS];                                                                                      \
    unsigned long hash = 0, state = 1;                                                                       \
    for (int array = 0; array < ARRAYS; array++) {                                                           \
      for (int at = 0; !data[array] && at < ROWS * PITCH; at++) {                                            \
        state = state * 6364136223846793005UL + 1;                                                           \
        first[array][at] =                                                                                   \
            (T)((int)(state >> 33) % 61 - 30) / (unit) + 9 * (array == 2 && at % (PITCH + 1) == 0);          \
      }                                                                                                      \
      for (int row = 0; row < ROWS; row++) rows[array][row] = memory[array] + row * PITCH;                   \
      data[array] = memory[array], tables[array] = rows[array];                                              \
    }                                                                                                        \
    kept = 0;                                                                                                \
    for (size_t size = 0; size < sizeof sizes / sizeof *sizes; size++) {                                     \
      memcpy(memory, first, sizeof memory);                                                                  \
      errno = 0;                                                                                             \
      nest(sizes[size][0], sizes[size][1], sizes[size][2], PITCH, data, tables);                             \
      keep(errno);                                                                                           \
      for (int at = 0; at < PITCH; at++) keep(memory[4][at]);                                                \
      for (int array = 0; array < 4; array++)                                                                \
        for (int row = 0; row < ROWS; row++)                                                                 \
          if (memcmp(rows[array][row], first[array] + row * PITCH, sizeof(T) * PITCH) != 0)                  \
            for (int at = 0; at < PITCH; at++) hash = mixed(hash + row, rows[array][row][at]);               \
    }                                                                                                        \
    printf("%s %lx %lx\n", name, hash, kept);                                                                \
  }
FOR_TYPE(double, 30)
FOR_TYPE(float, 30)
FOR_TYPE(long, 8)

#define TRY(nest, T) try_##T(#nest, nest)
