/* Calls a generated loop many times, while its lists and arrays change, and prints all that it leaves. */
#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ITEMS = 150, ROOM = 8 * ITEMS, ROWS = 6, WORK = 24, CALLS = 14 };

struct item {
  int to;
  double weight;
};

struct mesh {
  int list[ITEMS], other[ITEMS], next[ITEMS], start[ITEMS + 1], counts[ITEMS];
  unsigned char bins[ITEMS];
  struct item items[ITEMS];
  double a[ROOM], b[ROOM], sums[ROOM], work[WORK], table[ROWS][WORK], total;
  float narrow[ROOM];
};

#define PARAMETERS                                                                                           \
  struct mesh *m, int n, int *list, int *counts, double *a, double *b, double *sums, double *work,           \
      double **rows
typedef int trial_loop(PARAMETERS);

static jmp_buf after_failure;
static unsigned trial_seed;

static __attribute__((noreturn, unused)) void give_up(int where) {
  printf("gave up at %d\n", where);
  longjmp(after_failure, 1);
}

static __attribute__((unused)) int ascending(const void *left, const void *right) {
  double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

static int draw(int limit) {
  trial_seed = trial_seed * 1664525u + 1013904223u;
  return (int)(trial_seed >> 8) % limit;
}

static void shuffle(int *list) {
  for (int i = ITEMS - 1; i > 0; i--) {
    int j = draw(i + 1), held = list[i];
    list[i] = list[j];
    list[j] = held;
  }
}

static void fill_values(struct mesh *m) {
  for (int i = 0; i < ROOM; i++) m->a[i] = draw(1000) / 997.0, m->b[i] = draw(1000) / 991.0;
  for (int i = 0; i < ITEMS; i++) m->items[i].weight = draw(100) / 7.0;
}

static void fill_lists(struct mesh *m) {
  for (int i = 0; i < ITEMS; i++) {
    m->list[i] = m->other[i] = m->items[i].to = i;
    m->next[i] = i < 2 * ITEMS / 3 ? i + ITEMS / 3 : -1;
    m->start[i + 1] = m->start[i] + draw(5);
    m->bins[i] = (unsigned char)(245 + draw(11));
  }
  shuffle(m->other);
}

/* Most calls find the lists as the one before did, so that inspections are used again. */
static void change_something(struct mesh *m) {
  int at = draw(ITEMS), value = draw(ITEMS);
  switch (draw(12)) {
  case 0: shuffle(m->list); break;
  case 1: m->list[at] = value; break;
  case 2: m->other[at] = value; break;
  case 3: m->items[at].to = value; break;
  case 4: m->start[at] = 2 * value; break;
  case 5: m->b[at] = m->b[value] = -1; break;
  case 6: fill_lists(m); break;
  case 7: fill_values(m); break;
  default: break;
  }
}

/* A NaN's sign and payload are left open. */
static void show(const char *name, struct mesh *m) {
  unsigned hash = 2166136261u;
  for (double *value = m->a; value <= &m->total; value++) *value = isnan(*value) ? 1 : *value;
  for (int i = 0; i < ROOM; i++) m->narrow[i] = isnan(m->narrow[i]) ? 1 : m->narrow[i];
  for (size_t i = 0; i < sizeof *m; i++) hash = (hash ^ ((unsigned char *)m)[i]) * 16777619u;
  printf("%s %08x\n", name, hash);
}

static void call(trial_loop *loop, struct mesh *m, int n, int overlap) {
  double *rows[ROWS];
  for (int r = 0; r < ROWS; r++) rows[r] = overlap == 0 && r == 2 ? m->b + 5 : m->table[r];
  errno = 0;
  if (setjmp(after_failure)) return;
  int result = loop(m, n, m->list, overlap == 1 ? m->list : m->counts, overlap == 2 ? m->b : m->a,
                    overlap == 3 ? m->a + 1 : m->b, overlap == 4 ? m->b : m->sums,
                    overlap == 5 ? m->a + 7 : m->work, rows);
  printf("%d %d ", result, errno);
}

static void try_loop(const char *name, trial_loop *loop, unsigned seed) {
  struct mesh *m = calloc(1, sizeof *m);
  trial_seed = seed;
  fill_lists(m);
  fill_values(m);
  for (int round = 0; round < CALLS; round++) {
    int n = draw(8) ? ITEMS : draw(ITEMS);
    call(loop, m, n, draw(40));
    show(name, m);
    change_something(m);
  }
  free(m);
}
