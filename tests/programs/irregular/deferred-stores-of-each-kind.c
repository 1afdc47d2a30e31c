/* expect: fast */
/* A long test stays in each kernel, so its stores wait in a copy. No error path is taken. */
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 9000, WIDTH = 5 };
typedef struct {
  double x, v;
  int hits;
} particle;
static particle cloud[N];
static double values[N], table[N][WIDTH], *rows[N], work[WIDTH], totals[N + 1];
static int left[N];

static void whole_structs(particle *p) {
#pragma amt map
  for (int i = 0; i < N; i++) {
    particle own = p[i];
    own.x += sin(own.v);
    assert(own.x < 100);
    p[i] = own;
    p[i].hits += i % 3;
  }
}

static void in_place(const double *from, double *to) {
#pragma amt map
  for (int i = 0; i < N; i++) {
    double v = exp(from[i]);
    assert(v > 0);
    if (i % 3) to[i] = v;
  }
}

static void through_rows_and_scratch(void) {
#pragma amt map
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < WIDTH; k++) work[k] = cos(rows[i][k] + i);
    assert(work[2] < 2);
    memcpy(rows[i], work, 2 * sizeof *work);
    rows[i][3] += rows[i][1];
  }
}

static char names[N][12];

static void by_library_calls(void) {
#pragma amt map
  for (int i = 0; i < N; i++) {
    assert(cos(values[i]) < 2);
    snprintf(names[i], sizeof names[i], "n%d", i * 1000);
  }
}

static void in_order(void) {
#pragma amt reduce(+: totals) ordered
  for (int i = 0; i < N; i++) {
    double flux = sin(values[i]);
    assert(flux < 2);
    totals[left[i]] -= flux;
    totals[left[i] + 1] += flux / 3;
  }
}

static void with_a_buffer(int length) {
#pragma amt map
  for (int i = 0; i < N; i++) {
    double *buffer = malloc(length * sizeof *buffer);
    if (!buffer) abort();
    for (int k = 0; k < length; k++) buffer[k] = values[i] * k;
    values[i] = buffer[length - 1];
    free(buffer);
  }
}

int main(void) {
  double sum = 0;
  for (int i = 0; i < N; i++) cloud[i].v = values[i] = i % 17 / 9.0, rows[i] = table[N - 1 - i], left[i] = i / 2;
  for (int round = 0; round < 2; round++)
    whole_structs(cloud), in_place(values, values), through_rows_and_scratch(), by_library_calls(), in_order(), with_a_buffer(2);
  for (int i = 0; i < N; i++)
    sum += cloud[i].x + cloud[i].hits + values[i] + table[i][0] + table[i][3] + totals[i] * i;
  printf("%a %a %a\n", sum, work[4], cloud[77].x + table[5][3] + totals[9] + values[10]);
  puts(names[N - 1]);
  return 0;
}
