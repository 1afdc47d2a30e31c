/* Choosing a schedule. The planner asks what would pay and what lowering can express. Whether it is legal is
 * poly's question alone. */
#pragma once

#include "poly/poly.h"

static inline bool is_legal(const Nest *nest, Schedule schedule) {
  return !violated_dependence(nest, schedule);
}

static inline bool knows_all_memory(const Nest *nest) {
  return nest->opaque_calls.count == 0 && !nest->unknown_access;
}

/* choose.c */
/* Adds the transformation if the schedule stays legal, and says whether it did. */
bool try_transform(const Nest *nest, Schedule *schedule, Transform transform);
/* Threads share the outer loop, and nothing else changes. */
Schedule outer_loop_alone(const Nest *nest);
/* Which loops threads share, and the order of all. */
Schedule choose_order(const Launch *launch);
/* Adds what becomes of the innermost loops, once the launch has its parts. */
Schedule choose_inner_loops(const Launch *launch, Schedule schedule);

/* choose_lanes.c. The schedule with an outer loop as vector lanes, or as it is if none would pay. */
Schedule choose_lanes(const Launch *launch, Schedule schedule);

/* wavefront.c. Empty, with a dependence to `blame`, if no skew will do. */
Schedule wavefront_schedule(const Nest *nest, const Dependence **blame);
Schedule interleave_rows(const Launch *launch, Schedule schedule);

/* boxes.c */
/* Whether the headers let the inner loop start at any of its iterations. */
bool can_start_anywhere(Arena *arena, const Loop *outer, const Loop *inner);
/* Whether its header says how many iterations it has. */
bool is_countable(const Loop *loop);

/* parts.c, footprints.c */
Parts split_into_parts(const Launch *launch, bool keeps_blocks);
Parts choose_parts(const Launch *launch);
/* Adds what the part needs: a transformation of this kind on each of its loops, and their distribution. */
Schedule with_part(Arena *arena, Schedule schedule, const Part *part, TransformKind kind);
/* Finds each part's footprints. Returns false if there are too many for a queue to compare. */
bool trace_footprints(Launch *launch);

/* pivots.c. Splits the loop and vectorises it, if one iteration has all its dependences. */
bool try_pivot(const Launch *launch, Schedule *schedule, Loop *loop);

/* chains.c, edges.c, jam.c, lists.c, terms.c, vectors.c: whether the transformation would pay, and can be
 * lowered. */
bool wants_chains(const Launch *launch, const Loop *inner);
bool has_edges(const Launch *launch, const Loop *loop);
bool wants_jam(const Launch *launch, const Loop *rows);
bool wants_strip_mining(const Nest *nest, const Loop *loop);
bool follows_list(const Nest *nest, const Loop *loop);
bool wants_runs_of_terms(const Nest *nest, const Loop *loop);
/* Once the schedule is complete: the terms of an array that no loop puts into runs are logged singly. */
void choose_logs(Launch *launch);
