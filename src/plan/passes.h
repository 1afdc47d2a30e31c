/* The steps of plan_pattern. */
#pragma once

#include "ir/pattern.h"

/* views.c: points accesses at where a leaf finds their data. */
void hoist_invariants(Pattern *pattern);
void redirect_private_memory(Pattern *pattern);
void track_last_values(Pattern *pattern);

/* boxes.c */
/* A loop whose header is taken apart: `setup` runs once, and `count` iterations follow. */
typedef struct {
  Loop *loop;
  Node *setup, *count;
} CountedLoop;

Loops choose_band(Pattern *pattern);
/* Its iterations within dimension `side` of the leaf's box. */
CountedLoop restrict_to_box(Pattern *pattern, Loop *loop, int side);
/* All its iterations; `count` is NULL if the header does not say how many. */
CountedLoop count_iterations(Pattern *pattern, Loop *loop);

/* vectors.c */
void add_vector_hints(Pattern *pattern);
bool wants_lanes(Pattern *pattern, const Loop *loop);
/* Replaces the loop's node by one that counts down, in steps of LANES where that helps a reduction. */
void rebuild_loop(Pattern *pattern, CountedLoop counted);
