/* expect: same */
/* with: unseen-readers/other.c */
/* Functions of another file may read what a loop writes: through a pointer that they were given earlier, one in
   an initialiser or a struct, a call back into this file, or a table that the loop before has filled. */
#include <stdio.h>
enum { N = 40000 };
struct grid { double *u; };
static double given[N], linked[N], held[N], hidden[N], out[N];
double *link_to = linked, table[N];
void remember(const double *);
double remembered(int i) __attribute__((pure)), by_link(int i) __attribute__((pure));
double by_callback(int i) __attribute__((pure));
double member(const struct grid *g, int i) __attribute__((const)), look_up(int i) __attribute__((const));

double peek(int i) { return hidden[i]; }

int main(void) {
  struct grid g = {held};
  remember(given);
#pragma amt map
  for (int i = 1; i < N; i++) given[i] = remembered(i - 1) + 1;
#pragma amt map
  for (int i = 1; i < N; i++) linked[i] = by_link(i - 1) + 1;
#pragma amt map
  for (int i = 1; i < N; i++) held[i] = member(&g, i - 1) + 1;
#pragma amt map
  for (int i = 1; i < N; i++) hidden[i] = by_callback(i - 1) + 1;
  printf("%g %g %g %g\n", given[N - 1], linked[N - 1], held[N - 1], hidden[N - 1]);
#pragma amt map
  for (int i = 0; i < N; i++) table[i] = i;
#pragma amt map
  for (int i = 0; i < N; i++) out[i] = look_up(N - 1 - i);
  printf("%g %g\n", out[0], out[N / 3]);
  return 0;
}
