/* Each way in which a value reaches Python and comes back. calls.py holds the other side. */
#include "python_calls.h"

#include <complex.h>
#include <stdio.h>
#include <string.h>

#pragma casper kernel python("calls.py", show) in(flat[1:h][0:w]) name(show)
void show(const short *flat, int h, int w, const char *text, _Bool flag, unsigned long big, float third);

#pragma casper kernel python("calls.py", fill) out(grid[1:2][1:w - 2])
static void fill(int w, REAL (*grid)[w]);

#pragma casper kernel python("calls.py", address)
unsigned long address(unsigned char bytes[4]);

#pragma casper kernel python("calls.py", rotate)
double complex rotate(double complex z, int *turns, long *absent);

#pragma casper kernel python("calls.py", remember)
void remember(struct history **history, int value);

#pragma casper kernel python("calls.py", recall)
int recall(struct history *history);

#pragma casper kernel python("calls.py", fail)
signed char fail(const char *how, const int data[2], void *handle);

#pragma casper kernel python("calls.py", twice) name(twice)
static int twice(register int value);

static int twice(register int n) { return n + n + 1000; }

int main(int argc, char **argv) {
  short flat[8] = {0, 1, 2, 3, 4, 5, 6, 7};
  REAL grid[3][4] = {{0}};
  unsigned char bytes[4];
  struct history *history = NULL, *stale;
  int turns = 5, data[2] = {0}, sum = 0;
  printf("from C\n");
  show(flat, 2, 2, "caf\xc3\xa9", 1, -1UL, 0.25f);
  fill(4, grid);
  printf("%g %g %g %g\n", grid[0][1], grid[1][1], grid[2][2], grid[2][3]);
  printf("%s\n", address(bytes) == (unsigned long)bytes ? "not copied" : "copied");
  double complex z = rotate(1 + 2 * I, &turns, NULL);
  printf("%g %g %d\n", creal(z), cimag(z), turns);
  remember(&history, 3);
  stale = history;
#pragma casper graph
  {
#pragma casper task name(store) inout(history)
    remember(&history, 4);
#pragma casper task name(load) in(history)
    sum = recall(history);
#pragma casper task name(doomed) in(data)
    if (argc > 1) fail(argv[1], data, strcmp(argv[1], "stale") == 0 ? stale : NULL);
#pragma casper task name(other) out(turns)
    turns = count_from_elsewhere();
  }
  printf("%d %d %d %d\n", sum, turns, count(), twice(21));
  return 0;
}
