/* expect: fast */
/* Nothing names these variables after their loops, but they are read all the same. */
#include <stdio.h>

static double a[400];

static void show_scalar(double *value) { printf("%a\n", *value); }
static void show_pair(double (*pair)[2]) { printf("%a %a\n", (*pair)[0], (*pair)[1]); }

static void by_cleanup(void) {
  double last __attribute__((cleanup(show_scalar))) = -1;
  double pair[2] __attribute__((cleanup(show_pair))) = {-1, -1};
  #pragma amt map
  for (int i = 0; i < 400; i++) {
    last = i * 0.5;
    pair[0] = i, pair[1] = last;
    a[i] = pair[0] * pair[1];
  }
}

static void by_computed_goto(void) {
  double last = -1;
  void *volatile next = &&show;
  goto run;
show:
  printf("%a\n", last);
  return;
run:
  #pragma amt map
  for (int i = 0; i < 400; i++) a[i] += last = i;
  goto *next;
}

static void by_a_type(void) {
  int last = 1;
  #pragma amt map
  for (int i = 0; i < 400; i++) a[i] += last = i;
  typedef char row[last];
  printf("%zu\n", sizeof(row));
}

static void by_asm(void) {
  int last = 1, copy;
  #pragma amt map
  for (int i = 0; i < 400; i++) a[i] += last = i;
  __asm__("" : "=r"(copy) : "0"(last));
  printf("%d\n", copy);
}

int main(void) {
  by_cleanup();
  by_computed_goto();
  by_a_type();
  by_asm();
  printf("%a\n", a[399]);
  return 0;
}
