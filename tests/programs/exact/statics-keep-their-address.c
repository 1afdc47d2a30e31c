/* expect: same */
/* A static variable has one address, in loops, in the code between sweeps and in a recursion. */
#include <stdint.h>
#include <stdio.h>
enum { N = 20000 };
typedef struct { double density; } Material;
static const Material *cell[N], *chosen;
static double a[N], b[N];
static uintptr_t place[N];

static const Material *material(int kind) {
  static const Material all[2] = {{1}, {7.8}};
  return &all[kind];
}

static Material *spare(void) {
  static Material it;
  return &it;
}

static void choose(int t) {
  static const Material own = {3};
  chosen = &own;
#pragma amt map
  for (int i = 0; i < N; i++) a[i] += t;
}

#pragma amt recursion
static int count(const Material *seen, int depth) {
  static const Material marker = {0};
  if (depth == 0) return seen == &marker;
  return count(&marker, depth - 1) + count(seen, depth - 1);
}

int main(void) {
  int same = 0;
#pragma amt map
  for (int i = 0; i < N; i++) cell[i] = i % 3 ? material(i % 2) : spare();
  for (int i = 0; i < N; i++) same += cell[i] == material(1) || cell[i] == spare();
#pragma amt map
  for (int i = 0; i < N; i++) b[i] = (cell[i] - material(0) == 1 && i % 3) + material(i % 2)->density;
#pragma amt map
  for (int i = 0; i < N; i++) place[i] = (uintptr_t)material(0);
  printf("%d %g %g %d\n", same, b[1], b[N - 1], place[N - 1] == (uintptr_t)material(0));
  choose(0);
  const Material *first = chosen;
  for (int t = 0; t < 3; t++) {
    choose(t);
#pragma amt map
    for (int i = 0; i < N; i++) b[i] += a[i];
  }
  printf("%d %g %d\n", chosen == first, b[7], count(NULL, 16));
  return 0;
}
