/* Checks the guards that a loop's tables hold. Those on scalars alone are generated code, and come first. */
#include "guards.h"

#include <stddef.h>

void pragmacc_describe_guarded(const pragmacc_loop *loop, const pragmacc_int *values,
                               pragmacc_array *arrays) {
  int i;
  for (i = 0; i < loop->guarded; i++) pragmacc_describe(&arrays[i], &loop->pcc_arrays.items[i], values);
}

static int keeps_limit(const pragmacc_loop *loop, const pragmacc_limit_row *limit, const pragmacc_int *values,
                       const pragmacc_array *array) {
  pragmacc_array part;
  /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): a limit's array has been measured */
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
    return PRAGMACC_ALL_HOLD;
  while (loop->pcc_failures.count && count < loop->pcc_pairs.count &&
         pragmacc_are_apart(arrays, loop->guarded, loop->pcc_pairs.items, count))
    count++;
  return count;
}

int pragmacc_failed_guard(const pragmacc_loop *loop, const pragmacc_int *values, pragmacc_array *arrays) {
  const pragmacc_limit_row *limit;
  int number, pair;
  for (number = 0; number < loop->guarded; number++)
    if (!pragmacc_measure(&arrays[number])) return number;
  PRAGMACC_EACH(limit, loop->pcc_limits) {
    if (!keeps_limit(loop, limit, values, &arrays[limit->array])) return number;
    number++;
  }
  pair = failed_pair(loop, arrays);
  return pair == PRAGMACC_ALL_HOLD ? PRAGMACC_ALL_HOLD : number + pair;
}

/* Memory that was probed may be unmapped later; one table is probed again. If a measurement fails, not all
 * tables need be readable. */
int pragmacc_is_lasting(const pragmacc_loop *loop, const pragmacc_array *arrays, int failed_guard) {
  const pragmacc_array *array;
  for (array = arrays; array < arrays + loop->guarded; array++)
    if ((array->flags & PRAGMACC_PROBED) ||
        (array->levels > 0 &&
         (((array->flags & PRAGMACC_UNSURE) && array->levels > 1) || loop->pcc_limits.count > 0 ||
          (failed_guard >= 0 && failed_guard < loop->guarded))))
      return 0;
  return 1;
}

int pragmacc_pass_or_fall_back(pragmacc_launch *launch, int failed_guard) {
  const pragmacc_loop *loop = launch->loop;
  if (failed_guard == PRAGMACC_ALL_HOLD) return pragmacc_next_phase(launch);
  return pragmacc_fall_back(launch->site,
                            loop->pcc_failures.count ? loop->pcc_failures.items[failed_guard] : NULL);
}

static __attribute__((__noinline__)) int check_guards(pragmacc_launch *launch) {
  pragmacc_array *arrays = PRAGMACC_GUARDED_ARRAYS(launch->loop);
  pragmacc_verdict *verdict;
  int failed;
  pragmacc_describe_guarded(launch->loop, launch->values, arrays);
  failed = pragmacc_failed_guard(launch->loop, launch->values, arrays);
  if (pragmacc_is_lasting(launch->loop, arrays, failed) && (verdict = pragmacc_add_verdict(launch)))
    verdict->failed_guard = failed;
  return pragmacc_pass_or_fall_back(launch, failed);
}

int pragmacc_guard(pragmacc_launch *launch) {
  const pragmacc_verdict *verdict = pragmacc_find_verdict(launch);
  return verdict ? pragmacc_pass_or_fall_back(launch, (int)verdict->failed_guard) : check_guards(launch);
}

int pragmacc_guards_hold(const pragmacc_loop *loop, const pragmacc_int *values) {
  pragmacc_array *arrays = PRAGMACC_GUARDED_ARRAYS(loop);
  pragmacc_describe_guarded(loop, values, arrays);
  return pragmacc_failed_guard(loop, values, arrays) == PRAGMACC_ALL_HOLD;
}
