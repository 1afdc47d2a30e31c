/* Checks the guards that a loop's tables hold. Those on scalars alone are generated code, and come first. */
#include "guards.h"

#include <stddef.h>

enum { ALL_HOLD = -1 };

void pragmacc_describe_guarded(const pragmacc_loop *loop, const pragmacc_int *values,
                               pragmacc_array *arrays) {
  int i;
  for (i = 0; i < loop->guarded; i++) pragmacc_describe(&arrays[i], &loop->pcc_arrays.items[i], values);
}

static int keeps_limit(const pragmacc_loop *loop, const pragmacc_limit_row *limit, const pragmacc_int *values,
                       const pragmacc_array *array) {
  pragmacc_array part;
  if (array->high - array->low < values[limit->least_bytes]) return 0;
  if (!limit->part) return 1;
  pragmacc_describe(&part, &loop->pcc_arrays.items[limit->part], values);
  return pragmacc_measure(&part) &&
         (part.low >= part.high || (part.low >= array->low && part.high <= array->high));
}

/* 0 for the rows of one array, and then one for each pair. Only --verify needs to know which. */
static int failed_pair(const pragmacc_loop *loop, pragmacc_array *arrays) {
  int count = 0;
  if (pragmacc_are_apart(arrays, loop->guarded, loop->pcc_pairs.items, (int)loop->pcc_pairs.count))
    return ALL_HOLD;
  while (loop->pcc_failures.count && count < loop->pcc_pairs.count &&
         pragmacc_are_apart(arrays, loop->guarded, loop->pcc_pairs.items, count))
    count++;
  return count;
}

/* Guards are numbered as they are checked: the arrays, the limits, and the overlaps. */
static int failed_guard(const pragmacc_loop *loop, const pragmacc_int *values, pragmacc_array *arrays,
                        int are_apart) {
  const pragmacc_limit_row *limit;
  int number, pair;
  for (number = 0; number < loop->guarded; number++)
    if (!arrays[number].is_measured && !pragmacc_measure(&arrays[number])) return number;
  PRAGMACC_EACH(limit, loop->pcc_limits) {
    if (!keeps_limit(loop, limit, values, &arrays[limit->array])) return number;
    number++;
  }
  pair = are_apart ? ALL_HOLD : failed_pair(loop, arrays);
  return pair == ALL_HOLD ? ALL_HOLD : number + pair;
}

int pragmacc_check_guarded(pragmacc_launch *launch, int are_apart) {
  const pragmacc_loop *loop = launch->loop;
  int failed = failed_guard(loop, launch->values, launch->arrays, are_apart);
  if (failed == ALL_HOLD) return pragmacc_next_phase(launch);
  return pragmacc_fall_back(launch->site, loop->pcc_failures.count ? loop->pcc_failures.items[failed] : NULL);
}

int pragmacc_guard(pragmacc_launch *launch) {
  launch->arrays = PRAGMACC_GUARDED_ARRAYS(launch->loop);
  pragmacc_describe_guarded(launch->loop, launch->values, launch->arrays);
  return pragmacc_check_guarded(launch, 0);
}

int pragmacc_guards_hold(const pragmacc_loop *loop, const pragmacc_int *values) {
  pragmacc_array *arrays = PRAGMACC_GUARDED_ARRAYS(loop);
  pragmacc_describe_guarded(loop, values, arrays);
  return failed_guard(loop, values, arrays, 0) == ALL_HOLD;
}
