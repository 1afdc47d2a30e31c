/* The life of a deferred array, and the program's variables that describe it. */
#include "deferred.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

pragmacc_resizer *pragmacc_other_resizer;

static void stop(const pragmacc_deferred *array, const char *file, int line, const long *values, int deferred,
                 const char *problem) {
  int d;
  fprintf(stderr, "%s:%d: error: '%s' cannot take the size ", file, line, array->name);
  for (d = 0; d < array->dimensions; d++)
    fprintf(stderr, "[%ld]", deferred >> d & 1 ? values[d] : (long)array->sizes[d]);
  fprintf(stderr, ": %s\n", problem);
  exit(1);
}

static const char *why_it_cannot_grow(pragmacc_growth growth, long bytes, char *text, size_t length) {
  if (growth == PRAGMACC_ADDRESSES_TAKEN)
    return "the addresses after it are taken, and it may not move; give it a larger size at first, or define "
           "DACE_DEFER_CAPACITY as more";
  snprintf(text, length, "there is no memory for %ld bytes", bytes);
  return text;
}

static void resize(pragmacc_deferred *array, const char *file, int line, const long *values) {
  pragmacc_layout next;
  pragmacc_growth growth;
  char lack[64];
  pragmacc_resizer *resizer = __atomic_load_n(&pragmacc_other_resizer, __ATOMIC_RELAXED);
  int d, deferred;
  const char *problem = pragmacc_plan_layout(array, values, &next, &deferred);
  if (problem) stop(array, file, line, values, deferred, problem);
  growth =
      resizer && array->is_started ? resizer(array, &next) : pragmacc_move_elements(&array->layout, &next);
  if (growth != PRAGMACC_GROWN)
    stop(array, file, line, values, deferred, why_it_cannot_grow(growth, next.bytes, lack, sizeof lack));
  array->layout = next;
  memcpy(array->pointer, (const void *)&next.base, sizeof next.base);
  for (d = 0; d < next.rank; d++) {
    *array->extent_variables[d] = pragmacc_pitch_extent(next.extents[d]);
    if (deferred >> d & 1) array->sizes[d] = (unsigned long)values[d];
  }
}

/* The formulas have a semicolon for each dimension, and a `#` for each operand. */
static void read_arguments(pragmacc_deferred *array, __builtin_va_list rest) {
  const char *at;
  int operands = 0;
  array->layout.rank = 0;
  for (at = array->formulas; *at; at++)
    if (*at == ';') array->extent_variables[array->layout.rank++] = __builtin_va_arg(rest, long *);
  for (at = array->formulas; *at; at++)
    if (*at == '#') array->operands[operands++] = __builtin_va_arg(rest, long);
}

static long leading_extent_at(const pragmacc_deferred *array, long value) {
  long values[PRAGMACC_MAX_RANK] = {value};
  pragmacc_layout layout;
  int deferred;
  pragmacc_plan_layout(array, values, &layout, &deferred);
  return layout.extents[0];
}

/* Threads may reach the declaration of one static array together. */
int pragmacc_start_deferred(pragmacc_deferred *array, int is_automatic, const char *file, int line,
                            const char *name, void *pointer, unsigned long *sizes, long alignment,
                            long plain_capacity, int dimensions, long element, const char *formulas, ...) {
  static const long zeros[PRAGMACC_MAX_RANK] = {0};
  __builtin_va_list rest;
  if (!is_automatic && __atomic_load_n(&array->is_started, __ATOMIC_ACQUIRE)) return 1;
  if (!is_automatic) pragmacc_lock();
  if (is_automatic || !array->is_started) {
    pragmacc_end_deferred(array);
    array->name = name;
    array->pointer = pointer;
    array->sizes = sizes;
    array->dimensions = dimensions;
    array->formulas = formulas;
    array->layout.element = element;
    array->layout.alignment = alignment;
    __builtin_va_start(rest, formulas);
    read_arguments(array, rest);
    __builtin_va_end(rest);
    array->layout.memory.is_automatic = is_automatic;
    array->layout.plain_extent = leading_extent_at(array, plain_capacity);
    resize(array, file, line, zeros);
    __atomic_store_n(&array->is_started, 1, __ATOMIC_RELEASE);
  }
  if (!is_automatic) pragmacc_unlock();
  return 1;
}

void pragmacc_resize(void *array, const char *file, int line, long value0, long value1, long value2,
                     long value3, long value4, long value5) {
  const long values[PRAGMACC_MAX_RANK] = {value0, value1, value2, value3, value4, value5};
  if (!((pragmacc_deferred *)array)->is_started) {
    fprintf(stderr, "%s:%d: error: this array is resized before its declaration has been reached\n", file,
            line);
    exit(1);
  }
  resize(array, file, line, values);
}
