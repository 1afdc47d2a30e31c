/* expect: fast */
/* with: extern-in-a-block/globals.c */
/* A callee, or the loop itself, declares the globals that it uses. */
#include <stdio.h>

static void show(const char *name, const void *data, size_t bytes) {
  const unsigned char *p = data;
  unsigned hash = 2166136261u;
  while (bytes--) hash = (hash ^ *p++) * 16777619u;
  printf("%s %08x\n", name, hash);
}

static void fill(void *data, size_t bytes) { /* with doubles in [0, 1) */
  static unsigned seed = 7;
  double *p = data;
  for (; bytes; bytes -= sizeof *p) *p++ = (seed = seed * 1664525u + 1013904223u) / 4294967297.0;
}

double early = 0.25;
static double a[500], b[500];

static double weight(int i) {
  extern double early, late[];
  extern const int period;
  extern long elsewhere;
  return early * late[i % period] + elsewhere;
}

static void note(int i) {
  extern int last_seen;
  extern long elsewhere;
  last_seen = i + (int)elsewhere;
}

int main(void) {
  extern int last_seen;
  fill(a, sizeof a);
  #pragma amt map
  for (int i = 0; i < 500; i++) {
    extern double late[];
    b[i] = a[i] * weight(i) + late[0];
    note(i);
  }
  printf("%d\n", last_seen);
  show("b", b, sizeof b);
  return 0;
}

double late[3] = {1, 2, 3};
const int period = 3;
