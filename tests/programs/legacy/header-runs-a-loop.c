/* expect: kept */
/* The loop in the callee comes first in the text, but it is not the annotated one. */
#include <stdio.h>

static void show(const char *name, const void *data, size_t bytes) {
  const unsigned char *p = data;
  unsigned hash = 2166136261u;
  while (bytes--) hash = (hash ^ *p++) * 16777619u;
  printf("%s %08x\n", name, hash);
}

static int at_run_time(volatile int n) { return n; }

static int digits(int n) {
  int count = 0;
  for (int i = 0; i < n; i++) count += i % 10 == 0;
  return count;
}

static int a[300];

int main(void) {
  int n = at_run_time(40);
  #pragma amt map
  for (int i = digits(n); i < 300; i++) a[i] = a[i - 1] + i;
  show("a", a, sizeof a);
  return 0;
}
