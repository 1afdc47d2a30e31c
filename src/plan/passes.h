/* The steps of plan_pattern. */
#pragma once

#include "ir/pattern.h"

/* views.c: points accesses at where a leaf finds their data. */
void hoist_invariants(Pattern *pattern);
void redirect_private_memory(Pattern *pattern);
void redirect_temporaries(Pattern *pattern);
void track_last_values(Pattern *pattern);
/* An invariant as a leaf computes it. */
Node *invariant_node(Pattern *pattern, Poly *poly);

/* parts.c, footprints.c */
void choose_parts(Pattern *pattern);
void select_parts(Pattern *pattern);
/* Returns whether they are few enough. */
bool trace_footprints(Pattern *pattern);

/* boxes.c */
/* A loop whose header is taken apart: `setup` runs once, and `count` iterations follow. */
typedef struct {
  Loop *loop;
  Node *setup, *count;
} CountedLoop;

/* Whether the inner loop may run any range of its iterations on its own. */
bool can_start_anywhere(Arena *arena, const Loop *outer, const Loop *inner);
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
