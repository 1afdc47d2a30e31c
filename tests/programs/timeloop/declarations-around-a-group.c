/* expect: fast */
/* cflags: -Wall -Wextra -Werror */
/* explain: because   of the alignment of 'page' */
/* explain: because   of code that only ends with the program */
/* A group's code moves to a function of its own, and must mean the same there. */
#include <stdio.h>
#include <stdlib.h>

static double a[64], b[64];

static void fill(void) {
  for (int i = 0; i < 64; i++) a[i] = i % 7;
}

static void show(void) {
  double sum = 0;
  for (int i = 0; i < 64; i++) sum = 0.9 * sum + a[i] + 3 * b[i];
  printf("%a\n", sum);
}

static void show_offset(void *volatile address) { printf("%d\n", (int)((size_t)address % 4096)); }

static void with_extern(void) {
  extern int opterr;
  for (int t = 0; t < 4; t++) {
    #pragma amt map
    for (int i = 1; i < 63; i++) b[i] = 0.5 * (a[i - 1] + a[i + 1]);
    b[t] += opterr++;
    #pragma amt map
    for (int i = 1; i < 63; i++) a[i] = b[i] + 1;
    if (t == 2) puts(__PRETTY_FUNCTION__);
  }
}

static void with_types(void) {
  #pragma amt map
  for (int i = 1; i < 63; i++) b[i] = 0.5 * (a[i - 1] + a[i + 1]);
  typedef double real;
  enum { THREE = 3 };
  #pragma amt map
  for (int i = 1; i < 63; i++) a[i] = b[i] + 1;
  a[0] = (real)THREE;
}

static void with_alignment(void) {
  for (int t = 0; t < 3; t++) {
    _Alignas(4096) char page[8] = {0};
    #pragma amt map
    for (int i = 1; i < 63; i++) b[i] = 0.5 * (a[i - 1] + a[i + 1]);
    if (t > 0) show_offset(page);
  }
}

static int without_end(void) {
  for (int t = 0;; t++) {
    #pragma amt map
    for (int i = 1; i < 63; i++) b[i] = 0.5 * (a[i - 1] + a[i + 1]);
    #pragma amt map
    for (int i = 1; i < 63; i++) a[i] = b[i] + 1;
    if (t == 3) show();
    if (t == 3) exit(0);
  }
}

int main(void) {
  fill();
  with_extern();
  with_types();
  with_alignment();
  return without_end();
}
