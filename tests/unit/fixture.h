/* What most unit tests need: an arena for each test, and repeatable random numbers. */
#pragma once

#include "base/arena.h"

#include <criterion/criterion.h>
#include <stdint.h>

static Arena *arena;

static inline void open_arena(void) { arena = arena_new(); }
static inline void close_arena(void) { arena_free(arena); }

#define SUITE_WITH_ARENA(name) TestSuite(name, .init = open_arena, .fini = close_arena)

/* In [0, limit). Each test is a process of its own, so each sees the same sequence on every run. */
static inline int random_below(int limit) {
  static uint64_t state = 1;
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (int)((state >> 33) % (uint64_t)limit);
}

#define RANDOM_OF(array) ((array)[random_below(COUNT_OF(array))])
