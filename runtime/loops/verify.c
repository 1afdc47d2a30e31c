/* --verify: copies of what a loop writes, from before it and from after each way of running it. */
#include "loops.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BEFORE, TREE, FAST, COPIES };

typedef struct watched {
  struct watched *next;
  pragmacc_array array;
  const char *name;
  int kind, is_against_tree;
  pragmacc_int element_size, bytes;
  char *copies[COPIES];
} watched;

struct pragmacc_check {
  const char *place;
  int ignores_zero_signs;
  watched *first;
};

static void *allocate(const char *place, pragmacc_int bytes) {
  void *memory = calloc(1, (size_t)bytes + 1);
  if (memory) return memory;
  fprintf(stderr, "%s cannot be verified: there is no memory for a copy of %ld bytes\n", place, bytes);
  exit(1);
}

typedef enum { COUNT, SAVE, RESTORE, COMPARE } action;

typedef struct {
  const struct pragmacc_check *check;
  watched *item;
  action action;
  int copy;
  pragmacc_int done, span;
} pass;

static long double floating_value(const char *at, pragmacc_int size) {
  union {
    float single;
    double twice;
    long double extended;
  } value;
  memcpy(&value, at, (size_t)size);
  return size == sizeof(float) ? value.single : size == sizeof(double) ? value.twice : value.extended;
}

/* A NaN's payload and the sign of a zero from fmin or fmax are not kept. */
static int are_equal(const pass *state, int kind, pragmacc_int size, const char *a, const char *b) {
  long double first, second;
  if (kind == PRAGMACC_COMPLEX)
    return are_equal(state, PRAGMACC_FLOATING, size / 2, a, b) &&
           are_equal(state, PRAGMACC_FLOATING, size / 2, a + size / 2, b + size / 2);
  if (memcmp(a, b, (size_t)size) == 0) return 1;
  if (kind != PRAGMACC_FLOATING) return 0;
  first = floating_value(a, size);
  second = floating_value(b, size);
  return (first == second && (state->check->ignores_zero_signs || !signbit(first) == !signbit(second))) ||
         (first != first && second != second);
}

static void print_value(int kind, pragmacc_int size, const char *at) {
  unsigned long bits = 0;
  int unused = 64 - 8 * (int)size;
  if (kind == PRAGMACC_FLOATING) {
    fprintf(stderr, "%.*Lg",
            size == sizeof(float)    ? 9
            : size == sizeof(double) ? 17
                                     : 21,
            floating_value(at, size));
  } else if (kind == PRAGMACC_COMPLEX) {
    fprintf(stderr, "%.17Lg%+.17Lgi", floating_value(at, size / 2), floating_value(at + size / 2, size / 2));
  } else if (kind == PRAGMACC_BYTES || unused < 0) {
    for (; size > 0; size--) fprintf(stderr, "%02x", (unsigned char)*at++);
  } else {
    memcpy(&bits, at, (size_t)size);
    fprintf(stderr, kind == PRAGMACC_SIGNED ? "%ld" : "%lu",
            kind == PRAGMACC_SIGNED ? (unsigned long)((long)(bits << unused) >> unused) : bits);
  }
}

/* The span's number gives the subscripts of the row tables, and the offset within it the rest. */
static void print_subscripts(const pragmacc_array *array, pragmacc_int span, pragmacc_int offset) {
  pragmacc_int subscripts[PRAGMACC_MAX_DIMENSIONS];
  int d;
  for (d = array->rank - 1; d >= 0; d--) {
    const pragmacc_dimension *dimension = &array->dimensions[d];
    if (dimension->level == array->levels) continue;
    subscripts[d] = dimension->low + span % (dimension->high - dimension->low + 1);
    span /= dimension->high - dimension->low + 1;
  }
  for (d = 0; d < array->rank; d++) {
    const pragmacc_dimension *dimension = &array->dimensions[d];
    pragmacc_int stride = labs(dimension->stride),
                 steps = stride && dimension->low < dimension->high ? offset / stride : 0;
    if (dimension->level == array->levels) {
      subscripts[d] = dimension->stride < 0 ? dimension->high - steps : dimension->low + steps;
      offset -= steps * stride;
    }
    fprintf(stderr, "[%ld]", subscripts[d]);
  }
}

static void report(const pass *state, pragmacc_int offset, const char *fast, const char *reference) {
  const watched *item = state->item;
  fprintf(stderr, "%s changes the result: %s", state->check->place, item->name);
  print_subscripts(&item->array, state->span, offset);
  if (item->array.rank == 0 && item->array.size > item->element_size)
    fprintf(stderr, "[element %ld]", offset / item->element_size);
  fputs(" is ", stderr);
  print_value(item->kind, item->element_size, fast);
  fputs(item->is_against_tree ? ", but one thread gives " : ", but the original loop gives ", stderr);
  print_value(item->kind, item->element_size, reference);
  fputs("\n", stderr);
  exit(1);
}

static void visit_element(const pass *state, char *memory, pragmacc_int offset) {
  const watched *item = state->item;
  const char *copy = item->copies[state->copy] + state->done + offset,
             *reference = (item->is_against_tree ? item->copies[TREE] + state->done : memory) + offset;
  if (state->action == COMPARE && !are_equal(state, item->kind, item->element_size, copy, reference))
    report(state, offset, copy, reference);
  if (state->action == RESTORE && memcmp(memory + offset, copy, (size_t)item->element_size) != 0)
    memcpy(memory + offset, copy, (size_t)item->element_size);
}

/* What lies between the elements belongs to other arrays, or to other threads. */
static void visit_box(const pass *state, char *memory, int d, pragmacc_int offset) {
  const pragmacc_array *array = &state->item->array;
  pragmacc_int at, size = state->item->element_size;
  while (d < array->rank && array->dimensions[d].level != array->levels) d++;
  for (at = 0; d == array->rank && at + size <= array->size; at += size)
    visit_element(state, memory, offset + at);
  for (at = 0; d < array->rank && at <= array->dimensions[d].high - array->dimensions[d].low; at++)
    visit_box(state, memory, d + 1, offset + at * labs(array->dimensions[d].stride));
}

static int visit(void *argument, pragmacc_int low, pragmacc_int high) {
  pass *state = argument;
  const watched *item = state->item;
  if ((item->array.flags & PRAGMACC_UNSURE) && !pragmacc_is_readable(low, high)) return 0;
  if (state->action == SAVE)
    memcpy(item->copies[state->copy] + state->done, PRAGMACC_POINTER(low), (size_t)(high - low));
  if (state->action >= RESTORE && low < high) visit_box(state, PRAGMACC_POINTER(low), 0, 0);
  state->done += high - low;
  state->span++;
  return 1;
}

/* Returns the number of bytes, or -1 if some cannot be read. */
static pragmacc_int go_over(const struct pragmacc_check *check, watched *item, action what, int copy) {
  pass state;
  state.check = check;
  state.item = item;
  state.action = what;
  state.copy = copy;
  state.done = state.span = 0;
  return pragmacc_visit_spans(&item->array, visit, &state) ? state.done : -1;
}

static int watch(struct pragmacc_check *check, const pragmacc_launch *launch,
                 const pragmacc_comparison_row *row) {
  watched *item = allocate(check->place, sizeof *item), **link = &check->first;
  const pragmacc_array *array = &item->array;
  int copy;
  pragmacc_describe(&item->array, &launch->loop->pcc_arrays.items[row->array], launch->values);
  item->name = row->name;
  item->kind = array->rank > 0 && array->size != row->element_size ? PRAGMACC_BYTES : row->kind;
  item->element_size = array->rank > 0 ? array->size : row->element_size;
  item->is_against_tree = row->is_against_tree;
  if ((item->bytes = go_over(check, item, COUNT, BEFORE)) < 0) {
    free(item);
    return 0;
  }
  for (copy = 0; copy < COPIES; copy++)
    item->copies[copy] = allocate(check->place, copy == TREE && !row->is_against_tree ? 0 : item->bytes);
  go_over(check, item, SAVE, BEFORE);
  while (*link) link = &(*link)->next;
  *link = item;
  return 1;
}

static void undo(struct pragmacc_check *check, int is_fast_run) {
  watched *item;
  for (item = check->first; item; item = item->next)
    if (is_fast_run || item->is_against_tree) go_over(check, item, SAVE, is_fast_run ? FAST : TREE);
  for (item = check->first; item; item = item->next) go_over(check, item, RESTORE, BEFORE);
}

static void drop_check(struct pragmacc_check *check) {
  while (check->first) {
    watched *item = check->first;
    int copy;
    check->first = item->next;
    for (copy = 0; copy < COPIES; copy++) free(item->copies[copy]);
    free(item);
  }
  free(check);
}

/* On a copy of the launch, and with the environment left as it was. */
static int run_and_undo(pragmacc_launch launch, struct pragmacc_check *check, int is_fast_run) {
  void *before = __builtin_alloca((size_t)launch.environment_size);
  memcpy(before, launch.environment, (size_t)launch.environment_size);
  launch.group = NULL;
  if (!is_fast_run) launch.threads = PRAGMACC_REFERENCE_RUN;
  if (pragmacc_next_phase(&launch) != PRAGMACC_RAN) return 0;
  if (launch.loop->finish) launch.loop->finish(launch.environment, launch.result);
  undo(check, is_fast_run);
  memcpy(launch.environment, before, (size_t)launch.environment_size);
  return 1;
}

/* Undoing an element that the loop may not write would also undo what another thread does to it. */
static int owns_elements(const pragmacc_launch *launch) {
  const pragmacc_comparison_row *row;
  PRAGMACC_EACH(row, launch->loop->pcc_comparisons) {
    const pragmacc_array_row *array = &launch->loop->pcc_arrays.items[row->array];
    if (!(array->flags & PRAGMACC_FILLED) &&
        (array->rank > 0 || launch->values[array->size] > row->element_size))
      return pragmacc_is_alone();
  }
  return 1;
}

int pragmacc_verify(pragmacc_launch *launch) {
  const pragmacc_verification *verification = launch->verification;
  struct pragmacc_check *check;
  const pragmacc_comparison_row *row;
  if (!owns_elements(launch))
    return pragmacc_fall_back(launch->site,
                              "no other thread can write among its elements, so that it can be undone");
  if (!pragmacc_has_true_bounds(*launch)) return PRAGMACC_DECLINED;
  check = allocate(verification->place, sizeof *check);
  check->place = verification->place;
  check->ignores_zero_signs = verification->ignores_zero_signs;
  PRAGMACC_EACH(row, launch->loop->pcc_comparisons) {
    if (watch(check, launch, row)) continue;
    drop_check(check);
    return pragmacc_fall_back(launch->site, "all that it may write is readable, so that it can be undone");
  }
  if ((!verification->has_tree || run_and_undo(*launch, check, 0)) && run_and_undo(*launch, check, 1)) {
    *verification->check = check;
    return PRAGMACC_UNDONE;
  }
  drop_check(check);
  return PRAGMACC_DECLINED;
}

void pragmacc_finish_check(struct pragmacc_check **pending) {
  PRAGMACC_PARK(ticket, 1);
  struct pragmacc_check *check = *pending;
  watched *item;
  if (!check) return;
  *pending = NULL;
  for (item = check->first; item; item = item->next)
    if (item->is_against_tree) go_over(check, item, RESTORE, FAST);
  for (item = check->first; item; item = item->next) go_over(check, item, COMPARE, FAST);
  drop_check(check);
}

pragmacc_int pragmacc_subscript(pragmacc_int index, pragmacc_int extent, const char *place) {
  static int has_failed;
  if (index >= 0 && index < extent) return index;
  pragmacc_spin_lock(&has_failed);
  fprintf(stderr, "%s is out of range: a subscript is %ld, and its dimension has %ld elements\n", place,
          index, extent);
  exit(1);
}
