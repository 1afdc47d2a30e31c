/* expect: fast */
/* targets: cuda */
/* What CUDA C++ lacks: steps of a _Bool, jumps past lists, compound literals, designators and DBL_MAX's suffix. */
#include <float.h>
#include <stdio.h>

typedef struct { double x, y, z; } vector;
typedef struct { int id; vector at; double weights[2]; } particle;

static vector scaled(vector v, double f) { return (vector){v.x * f, v.y * f, v.z * f}; }

static double by_kind(int kind, double x) {
  switch (kind) {
  case 0:;
    static const double table[2] = {3, 5};
    double pair[2] = {x, 2 * x};
    return pair[1] * table[0];
  case 1:;
    vector v = {x, 1};
    return v.x + v.y + v.z + table[1];
  }
  return x > 40 ? DBL_MAX : -DBL_MIN + DBL_EPSILON * x;
}

static struct padded { double mass; char kind; } dust = {2, 1}, grains[90];
static particle all[90];
static _Bool flags[90];

int main(void) {
#pragma amt map
  for (int i = 0; i < 90; i++) {
    particle p = {.weights = {1, i}, .at = {.z = by_kind(i % 3, i), .x = i}};
    _Bool odd = i % 2;
    p.at = scaled(p.at, 0.5);
    p.id = odd--;
    p.id += 2 * --odd + 4 * flags[i]++;
    all[i] = p;
    grains[i] = dust;
  }
  for (int i = 0; i < 90; i++)
    printf("%d %d %a %a %a %a\n", flags[i], all[i].id, all[i].at.x, all[i].at.y, all[i].at.z, all[i].weights[1]);
  printf("%g %d\n", grains[89].mass, grains[89].kind);
  return 0;
}
