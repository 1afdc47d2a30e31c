/* expect: fast */
/* At -O3, gcc 12 splits the inner loop in two and changes what it stores. */
#include <stdio.h>

struct cell { double mass; float heat; unsigned char kind; int age; };

static struct { double field[23][29]; } state;
static struct cell given[25][19], made[24][15];

static void reset(int j, int i) { state.field[i + 5][j + 2] = 1e-2f + i; }

static int columns(int ny, int nx, struct cell (*cells)[nx], double shift) {
  int j = 0;
  #pragma sir vertical_region(i)
  for (j = 2; j < ny - 2; j++)
    for (int i = 1; i < nx - 1; ++i) {
      struct cell copy = given[j + 2][i];
      copy.mass = copy.heat + shift;
      cells[j][i] = copy;
      reset(j, i);
      state.field[i][j + 2] = state.field[i + 2][j + 2] * cells[j][i - 1].mass;
    }
  return j;
}

int main(int argc, char **argv) {
  double sum = 0;
  (void)argv;
  for (int j = 0; j < 25; j++)
    for (int i = 0; i < 19; i++) given[j][i].heat = i + 0.5f * j;
  for (int j = 0; j < 23; j++)
    for (int i = 0; i < 29; i++) state.field[j][i] = j + i;
  sum = columns(23 + argc, 14 + argc, made, 0.7);
  for (int j = 0; j < 23; j++)
    for (int i = 0; i < 29; i++) sum += state.field[j][i] * (j + 1);
  printf("%a\n", sum);
  return 0;
}
