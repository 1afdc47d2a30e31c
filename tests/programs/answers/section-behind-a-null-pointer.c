/* expect: fast */
/* A clause's expressions are not evaluated through a pointer that the loop never follows. */
#include <stdio.h>

struct table { int *bins, count, workers; };

__attribute__((noinline)) static void tally(struct table *t, const double *x, int n) {
  #pragma amt reduce(+: t->bins[0:t->count]) threads(t->workers)
  for (int i = 0; i < n; i++) t->bins[(int)x[i]]++;
}

__attribute__((noinline)) static void tally_if_wanted(struct table *t, const double *x, int n) {
  #pragma amt reduce(+: t->bins[0:t->count])
  for (int i = 0; i < n; i++)
    if (t) t->bins[(int)x[i]]++;
}

int main(void) {
  static double x[900];
  int bins[7] = {0};
  struct table t = {bins, 7, 2}, *volatile none = NULL;
  for (int i = 0; i < 900; i++) x[i] = i * i % 7;
  tally(none, x, 0);
  tally(&t, x, 900);
  tally_if_wanted(none, x, 900);
  tally_if_wanted(&t, x, 900);
  for (int i = 0; i < 7; i++) printf("%d\n", bins[i]);
  return 0;
}
