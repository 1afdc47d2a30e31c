/* Runs each shape on seeded data with a few bad elements, and prints what it leaves in errno. */
#include "errors.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

Grid x, y, z, w;
double scale, total;
int seen, count;

double elsewhere(double value) { return log(value); }

static unsigned below(unsigned limit) {
  static unsigned long state = 1;
  state = state * 6364136223846793005UL + 1442695040888963407UL;
  return (unsigned)(state >> 33) % limit;
}

static void make_data(void) {
  static const double bad[] = {-1, 0, 1000};
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < COLUMNS; j++) {
      x[i][j] = 1 + below(100) / 100.0;
      y[i][j] = 1 + below(100) / 100.0;
      z[i][j] = w[i][j] = 1;
    }
  for (unsigned left = below(7); left > 0; left--) {
    double *row = below(2) ? x[below(ROWS)] : y[below(ROWS)];
    unsigned column = below(COLUMNS);
    row[column] = bad[below(3)];
  }
  scale = below(3) ? 2 : -1;
  total = seen = count = 0;
}

int main(int argc, char **argv) {
  static const int before[] = {0, EDOM, ERANGE, ENOENT};
  printf("at the start %d\n", errno);
  for (const Shape *shape = shapes; shape->name; shape++) {
    printf("%s:", shape->name);
    for (int trial = 0; argc > 1 && trial < atoi(argv[1]); trial++) {
      make_data();
      errno = before[below(4)];
      shape->run();
      int left = errno;
      printf(" %d/%d", left, seen + count);
    }
    puts("");
  }
  return 0;
}
