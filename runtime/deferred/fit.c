/* `dace fit`. A trial run of the block sets the size arrays, which later statements in it may read, and moves
 * nothing. No value is tried that is more than twice as far along as one that fits, since the program
 * computes with it. */
#include "deferred.h"

#include <stdio.h>
#include <stdlib.h>

static long value_after(const pragmacc_fit *fit, long steps) {
  return fit->step ? fit->first + steps * fit->step : fit->first * (1L << steps);
}

static long steps_within(const pragmacc_fit *fit, long most) {
  long steps = 0;
  if (fit->first < 0 || fit->first > most) return 0;
  if (fit->step) return (most - fit->first) / fit->step;
  while (fit->first > 0 && value_after(fit, steps + 1) <= most) steps++;
  return steps;
}

void pragmacc_start_fit(pragmacc_fit *fit, const char *file, int line, long first, int doubles, long step,
                        double most, int value_bits) {
  long limit = (1L << pragmacc_min(value_bits, 53)) - 1;
  if (!doubles && step < 1) {
    fprintf(stderr, "%s:%d: error: the step of 'dace fit' is %ld, which is not positive\n", file, line, step);
    exit(1);
  }
  if (most < (double)limit) limit = most < 0 ? -1 : (long)most;
  *fit = (pragmacc_fit){.first = first, .step = doubles ? 0 : step, .stride = 1};
  fit->budget = pragmacc_memory_budget();
  fit->high = steps_within(fit, limit) + 1;
}

/* The bytes that the arrays would take together. */
static long end_trial(pragmacc_fit *fit) {
  long bytes = 0;
  int d;
  for (; fit->arrays; fit->arrays = fit->arrays->next_tried) {
    pragmacc_deferred *array = fit->arrays;
    bytes = pragmacc_min(bytes + array->tried_bytes, PRAGMACC_SATURATED);
    for (d = 0; d < array->layout.rank; d++) array->sizes[d] = array->sizes_before[d];
    array->is_tried = 0;
  }
  return bytes;
}

/* Fewer bytes for a larger value mean that the program's own arithmetic has wrapped. */
static void judge_trial(pragmacc_fit *fit) {
  long bytes = end_trial(fit);
  if (bytes > fit->budget || bytes == PRAGMACC_SATURATED || bytes < fit->low_bytes) {
    fit->high = fit->tried;
    return;
  }
  fit->low = fit->tried;
  fit->low_bytes = bytes;
  if (fit->step) fit->stride = pragmacc_max(fit->low, 1);
}

int pragmacc_continue_fit(pragmacc_fit *fit) {
  if (fit->is_last) return 0;
  if (fit->runs++ > 0) judge_trial(fit);
  fit->is_last = fit->high - fit->low <= 1;
  fit->tried = fit->low + (fit->runs > 1 ? pragmacc_min(fit->stride, (fit->high - fit->low) / 2) : 0);
  fit->value = value_after(fit, fit->tried);
  return 1;
}

static void try_sizes(pragmacc_fit *fit, pragmacc_deferred *array, const long *values) {
  pragmacc_layout layout;
  int d, deferred;
  const char *problem = pragmacc_plan_layout(array, values, &layout, &deferred);
  array->tried_bytes = problem ? PRAGMACC_SATURATED : layout.bytes;
  for (d = 0; d < layout.rank; d++) {
    if (!array->is_tried) array->sizes_before[d] = array->sizes[d];
    if (deferred >> d & 1) array->sizes[d] = (unsigned long)values[d];
  }
  if (array->is_tried) return;
  array->is_tried = 1;
  array->next_tried = fit->arrays;
  fit->arrays = array;
}

void pragmacc_resize_in_fit(pragmacc_fit *fit, void *array, const char *file, int line, long value0,
                            long value1, long value2, long value3, long value4, long value5) {
  const long values[PRAGMACC_MAX_RANK] = {value0, value1, value2, value3, value4, value5};
  if (fit->is_last)
    pragmacc_resize(array, file, line, value0, value1, value2, value3, value4, value5);
  else
    try_sizes(fit, array, values);
}
