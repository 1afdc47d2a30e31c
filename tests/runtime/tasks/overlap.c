/* In each graph, tasks wait for each other in meet(), so it says "together" only if they really overlap. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((const)) int meet(int place, int party);
void hidden_blend(unsigned *to, const unsigned *from, int n, unsigned salt);

enum { N = 40 };

struct field {
  int n;
  unsigned *u, *v;
};

static unsigned left[N], right[N], plane[8][8];

static void say(const char *what, int met) { printf("%s: %s\n", what, met ? "together" : "apart"); }

static void fill(unsigned *x, int n, int value) {
  for (int i = 0; i < n; i++) x[i] = (unsigned)value;
}

static void fill_rows(unsigned **rows, int first, int value) {
  for (int j = first; j < first + 2; j++) fill(rows[j], 8, value);
}

static void sections(unsigned *heap) {
#pragma casper graph
  {
#pragma casper task in(left) out(heap[0:N])
    hidden_blend(heap, left, N, (unsigned)meet(0, 3));
#pragma casper task in(left) out(heap[N:N])
    hidden_blend(heap + N, left, N, (unsigned)meet(0, 3));
#pragma casper task in(left[0:N]) out(right)
    hidden_blend(right, left, N, (unsigned)meet(0, 3));
  }
  say("neighbouring sections and shared input", heap[0] && heap[N] && right[0]);
}

static void columns(void) {
#pragma casper graph
  {
#pragma casper task out(plane[0:8][0:4])
    for (int j = 0, met = meet(1, 2); j < 8; j++) fill(plane[j], 4, met);
#pragma casper task out(plane[0:8][4:4])
    for (int j = 0, met = meet(1, 2); j < 8; j++) fill(plane[j] + 4, 4, met);
  }
  say("columns of one array", plane[7][3] && plane[7][4]);
}

static void visible(unsigned *heap, const struct field *field, unsigned **rows) {
#pragma casper graph
  {
#pragma casper task
    fill(heap, N, meet(2, 6));
#pragma casper task
    memset(heap + N, meet(2, 6), N * sizeof *heap);
#pragma casper task
    fill(field->u, field->n, meet(2, 6));
#pragma casper task
    fill(field->v, field->n, meet(2, 6));
#pragma casper task
    fill_rows(rows, 0, meet(2, 6));
#pragma casper task
    fill_rows(rows, 2, meet(2, 6));
  }
  say("visible code", heap[0] && heap[N] && left[0] && right[0] && plane[0][0] && plane[2][0]);
}

static void shared_counter(void) {
  int i, a = 0, b = 0;
#pragma casper graph
  {
#pragma casper task
    for (i = 0, a = meet(3, 2); i < N; i++) left[i] = 1;
#pragma casper task
    for (i = 0, b = meet(3, 2); i < N; i++) right[i] = 1;
  }
  say("a counter declared outside", a && b && i == N);
}

static void chain_beside_task(void) {
  int first = 0, second = 0, third = 0;
#pragma casper graph
  {
#pragma casper task
    first = meet(4, 2);
#pragma casper task
    second = printf("%s", "") + 1;
#pragma casper task
    third = second * meet(4, 2);
  }
  say("the end of a chain and an earlier task", first && third);
}

static void nested(int *met) {
#pragma casper graph
  {
#pragma casper task
    met[0] = meet(5, 3);
#pragma casper task
    met[1] = meet(5, 3);
  }
}

static void graph_in_task(void) {
  int met[3] = {0};
#pragma casper graph
  {
#pragma casper task
    nested(met);
#pragma casper task
    met[2] = meet(5, 3);
  }
  say("a graph inside a task", met[0] && met[1] && met[2]);
}

static void threads_inside_task(void) {
  int met[3] = {0}, other = 0;
#pragma casper graph
  {
#pragma casper task
#pragma amt map threads(3)
    for (int i = 0; i < 3; i++) met[i] = meet(6 + i / 3, 4);
#pragma casper task
    other = meet(6, 4);
  }
  say("a loop's threads and another task", met[0] && met[1] && met[2] && other);
}

int main(void) {
  unsigned *heap = calloc(2 * N, sizeof *heap), *rows[] = {plane[1], plane[0], plane[3], plane[2]};
  struct field field = {N, left, right};
  sections(heap);
  columns();
  visible(heap, &field, rows);
  shared_counter();
  chain_beside_task();
  graph_in_task();
  threads_inside_task();
  free(heap);
  return 0;
}
