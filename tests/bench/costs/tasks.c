/* A graph of eight tiny tasks, reached 125,000 times, so the seconds are microseconds a task.
 * usage: tasks apart|chain|visible
 */
#include "clock.h"

#include <stdio.h>
#include <string.h>

enum { LENGTH = 16, ROUNDS = 125000 };

#define PRAGMA(text) _Pragma(#text)

static __attribute__((noinline)) void step(double *x) {
  for (int i = 0; i < LENGTH; i++) x[i] = 0.5 * x[i] + 1;
}

#define DECLARED(k) PRAGMA(casper task inout(x[(k) * gap:LENGTH]))

static void declared(double *x, int gap) {
#pragma casper graph
  {
    DECLARED(0)
    step(x);
    DECLARED(1)
    step(x + gap);
    DECLARED(2)
    step(x + 2 * gap);
    DECLARED(3)
    step(x + 3 * gap);
    DECLARED(4)
    step(x + 4 * gap);
    DECLARED(5)
    step(x + 5 * gap);
    DECLARED(6)
    step(x + 6 * gap);
    DECLARED(7)
    step(x + 7 * gap);
  }
}

static void visible(double *x, int gap) {
#pragma casper graph
  {
#pragma casper task
    step(x);
#pragma casper task
    step(x + gap);
#pragma casper task
    step(x + 2 * gap);
#pragma casper task
    step(x + 3 * gap);
#pragma casper task
    step(x + 4 * gap);
#pragma casper task
    step(x + 5 * gap);
#pragma casper task
    step(x + 6 * gap);
#pragma casper task
    step(x + 7 * gap);
  }
}

int main(int argc, char **argv) {
  static double x[8 * LENGTH];
  const char *kind = argc > 1 ? argv[1] : "apart";
  void (*volatile graph)(double *, int) = strcmp(kind, "visible") == 0 ? visible : declared;
  int gap = strcmp(kind, "chain") == 0 ? LENGTH - 1 : LENGTH;

  double start = now();
  for (int round = 0; round < ROUNDS; round++) graph(x, gap);
  fprintf(stderr, "seconds %.6f\n", now() - start);

  printf("%.10e %.10e\n", x[0], x[7 * gap]);
  return 0;
}
