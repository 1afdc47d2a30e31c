/* A site remembers what its guards have found, for the last few sets of the values that they read. */
#include "guards.h"

#include <string.h>

/* Enough for three buffers that take turns. */
enum { VERDICTS = 4 };

static pragmacc_int *values_of(pragmacc_verdict *verdict) { return (pragmacc_int *)(verdict + 1); }

static pragmacc_int bytes_of_verdict(const pragmacc_loop *loop) {
  return (pragmacc_int)(sizeof(pragmacc_verdict) + (size_t)loop->guard_values * sizeof(pragmacc_int));
}

static pragmacc_verdict *verdict_at(const pragmacc_loop *loop, const pragmacc_memo *memo, unsigned index) {
  return (pragmacc_verdict *)(memo->verdicts + index % VERDICTS * bytes_of_verdict(loop));
}

static int has_values(pragmacc_verdict *verdict, const pragmacc_launch *launch) {
  const pragmacc_int *known = values_of(verdict), *values = launch->values;
  pragmacc_int slot, difference = 0;
  for (slot = 1; slot < launch->loop->guard_values; slot++) difference |= known[slot] ^ values[slot];
  return difference == 0;
}

/* Slot 1 tells a verdict that has been set from one that is still zero. */
pragmacc_verdict *pragmacc_find_verdict(const pragmacc_launch *launch) {
  pragmacc_memo *memo = pragmacc_known_memo(&launch->loop->site);
  unsigned index;
  for (index = 0; memo && memo->verdicts && index < VERDICTS; index++) {
    pragmacc_verdict *verdict = verdict_at(launch->loop, memo, memo->latest_verdict - index);
    if (has_values(verdict, launch)) return verdict;
  }
  return NULL;
}

pragmacc_verdict *pragmacc_add_verdict(const pragmacc_launch *launch) {
  pragmacc_memo *memo = pragmacc_memo_of(&launch->loop->site);
  pragmacc_verdict *verdict;
  if (memo && !memo->verdicts) memo->verdicts = pragmacc_keep(VERDICTS * bytes_of_verdict(launch->loop));
  if (!memo || !memo->verdicts) return NULL;
  verdict = verdict_at(launch->loop, memo, ++memo->latest_verdict);
  memcpy(values_of(verdict), launch->values, (size_t)launch->loop->guard_values * sizeof *launch->values);
  return verdict;
}
