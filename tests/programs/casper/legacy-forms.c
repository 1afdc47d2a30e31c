/* expect: fast */
/* cflags: -std=c89 -frounding-math -Wall -Wextra -Wshadow -pedantic -Werror */
/* explain: casper task rounding: ordered against all others */
/* explain: because   it calls 'fesetround' */
/* explain: barrier   before it, since its clauses need 'length' */
/* explain: because   'calls' is thread-local */
/* Statements that are no tasks declare and jump; tasks come from macros, size what later ones use, and need the
 * caller's rounding mode or its thread. */
#include <errno.h>
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>

#define TASK(clauses) _Pragma(#clauses)
#define WIDTH (mesh->width)
#define LEAST(a, b) ((a) < (b) ? (a) : (b))

typedef struct {
  int width;
  double *u;
} Mesh;

static __thread int calls;
static double third[2];

static void grow(Mesh *mesh, int width) {
  mesh->width = width;
  mesh->u = calloc((size_t)width, sizeof *mesh->u);
}

static void ramp(double *x, int n, double step) {
  int i;
  for (i = 0; i < n; i++) x[i] += i / step;
}

static int run(Mesh *mesh, int leaves_early) {
  register double three = 3;
  double *copy = NULL, y1 = 1;
  int length = 0, index;
#pragma casper graph
  {
    double time = 7;
#pragma casper task name(rounding)
    fesetround(FE_UPWARD);
#pragma casper task
    third[0] = y1 / three;
#pragma casper task
    third[1] = y1 / time;
#pragma casper task name(grow) out(mesh)
    grow(mesh, 30);
    TASK(casper task inout(mesh->u[0:WIDTH]))
    ramp(mesh->u, WIDTH, three);
#pragma casper task out(copy, length)
    {
      length = 20;
      copy = calloc(20, sizeof *copy);
    };
#pragma casper task out(copy[0:LEAST(length, 99)]) in(mesh->u[0:length])
    for (index = 0; index < length; index++) copy[index] = mesh->u[index] / time;
    printf("%f %d\n", copy[19] * 1e15, index);
    free(copy);
    if (leaves_early) return 1;
#pragma casper task
    calls++;
#pragma casper task out(length)
    length = strtol("99999999999999999999", NULL, 10) && errno == ERANGE;
  }
  return length;
}

int main(void) {
  Mesh mesh;
  int round;
  for (round = 0; round < 2; round++) {
    int result = run(&mesh, round);
    printf("%d %d %.20f %.20f %.20f\n", result, calls, third[0], third[1], mesh.u[29]);
    free(mesh.u);
  }
  return 0;
}
