/* Whether arrays share memory. Most are told apart by their first and last byte; rows that interleave are
 * sorted and compared one by one. */
#include "guards.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  pragmacc_range *items;
  pragmacc_int count, capacity;
} span_list;

static int append(void *state, pragmacc_int low, pragmacc_int high) {
  span_list *list = state;
  list->items[list->count].low = low;
  list->items[list->count].high = high;
  return ++list->count <= list->capacity;
}

static pragmacc_int end_of_run(const pragmacc_range *spans, pragmacc_int at, pragmacc_int count) {
  if (at == count) return at;
  for (at++; at < count && spans[at - 1].low <= spans[at].low;) at++;
  return at;
}

/* Allocators hand out rows in a few ascending runs, so merging those takes nearly linear time. */
static void sort_spans(span_list *list) {
  pragmacc_range *from = list->items, *to = list->items + list->capacity + 1, *sorted;
  while (end_of_run(from, 0, list->count) < list->count) {
    pragmacc_int out = 0;
    while (out < list->count) {
      pragmacc_int left = out, middle = end_of_run(from, left, list->count), right = middle;
      pragmacc_int end = end_of_run(from, middle, list->count);
      while (out < end)
        to[out++] = right == end || (left < middle && from[left].low <= from[right].low) ? from[left++]
                                                                                         : from[right++];
    }
    sorted = to;
    to = from;
    from = sorted;
  }
  if (from != list->items) memcpy(list->items, from, (size_t)list->count * sizeof *from);
}

static int list_spans(const pragmacc_array *array, span_list *list) {
  int d;
  if (list->items) return 1;
  list->capacity = 1;
  for (d = 0; d < array->rank; d++)
    if (array->dimensions[d].level < array->levels)
      list->capacity =
          pragmacc_product(list->capacity, array->dimensions[d].high - array->dimensions[d].low + 1);
  list->items =
      list->capacity < PRAGMACC_LARGEST
          ? malloc((size_t)(list->capacity + 1) * (array->rows_ascend ? 1 : 2) * sizeof(pragmacc_range))
          : NULL;
  if (!list->items || !pragmacc_visit_spans(array, append, list)) return 0;
  if (!array->rows_ascend) sort_spans(list);
  return 1;
}

static int rows_are_apart(const pragmacc_array *array, span_list *list) {
  pragmacc_int i;
  if (array->rows_ascend || (array->flags & (PRAGMACC_WRITTEN | PRAGMACC_TRUST_ROWS)) != PRAGMACC_WRITTEN)
    return 1;
  if (!list_spans(array, list)) return 0;
  for (i = 1; i < list->count; i++)
    if (list->items[i].low < list->items[i - 1].high) return 0;
  return 1;
}

int pragmacc_lists_meet(const pragmacc_range *a, pragmacc_int a_count, const pragmacc_range *b,
                        pragmacc_int b_count) {
  pragmacc_int i = 0, j = 0;
  while (i < a_count && j < b_count) {
    if (a[i].high <= b[j].low)
      i++;
    else if (b[j].high <= a[i].low)
      j++;
    else
      return 1;
  }
  return 0;
}

/* One array under two names. Only the layout of `a`, the written one, was checked, so `b` must lie within it.
 */
static int coincide(const pragmacc_array *a, const pragmacc_array *b) {
  int d;
  if (a->base != b->base || a->rank != b->rank || a->levels != b->levels) return 0;
  for (d = 0; d < a->rank; d++) {
    const pragmacc_dimension *first = &a->dimensions[d], *second = &b->dimensions[d];
    if (first->stride != second->stride || first->level != second->level) return 0;
    if (a->rank + a->levels > 1 && (second->low < first->low || second->high > first->high)) return 0;
  }
  return 1;
}

static int hulls_are_apart(const pragmacc_array *a, const pragmacc_array *b) {
  return a->low == a->high || b->low == b->high || a->high <= b->low || b->high <= a->low;
}

static int check_rows(const pragmacc_array *arrays, int count, const pragmacc_pair_row *pairs, int pair_count,
                      span_list *lists) {
  int i;
  for (i = 0; i < count; i++)
    if (!rows_are_apart(&arrays[i], &lists[i])) return 0;
  for (i = 0; i < pair_count; i++) {
    const pragmacc_array *a = &arrays[pairs[i].written], *b = &arrays[pairs[i].other];
    span_list *first = &lists[pairs[i].written], *second = &lists[pairs[i].other];
    if (hulls_are_apart(a, b) || (pairs[i].may_coincide && coincide(a, b))) continue;
    if (!list_spans(a, first) || !list_spans(b, second) ||
        pragmacc_lists_meet(first->items, first->count, second->items, second->count))
      return 0;
  }
  return 1;
}

int pragmacc_are_apart(pragmacc_array *arrays, int count, const pragmacc_pair_row *pairs, int pair_count) {
  int i, is_settled = 1;
  span_list *lists;
  for (i = 0; i < count; i++) is_settled &= arrays[i].rows_ascend || !(arrays[i].flags & PRAGMACC_WRITTEN);
  for (i = 0; i < pair_count; i++) {
    const pragmacc_array *a = &arrays[pairs[i].written], *b = &arrays[pairs[i].other];
    is_settled &= hulls_are_apart(a, b) || (pairs[i].may_coincide && coincide(a, b));
  }
  if (is_settled) return 1;
  lists = calloc((size_t)count, sizeof *lists);
  is_settled = lists && check_rows(arrays, count, pairs, pair_count, lists);
  for (i = 0; lists && i < count; i++) free(lists[i].items);
  free(lists);
  return is_settled;
}
