/* The steps of plan_pattern. */
#pragma once

#include "ir/nests.h"

/* views.c: points accesses at where a leaf finds their data. */
void hoist_invariants(Pattern *pattern);
void redirect_private_memory(Pattern *pattern);
/* Sends an update of a reduced section to the window's copy, by `update_inside` if that is not NULL. */
typedef Node *SectionUpdate(Arena *arena, const Node *accumulation, Node *cell, Node *value);
void redirect_accumulation(Arena *arena, Node *node, int index, SectionUpdate *update_inside);
void redirect_temporaries(Pattern *pattern);
void track_last_values(Pattern *pattern);
/* An invariant as a leaf computes it. */
Node *invariant_node(Pattern *pattern, Poly *poly);

/* parts.c, footprints.c */
Parts split_into_parts(Pattern *pattern);
void choose_parts(Pattern *pattern);
void select_parts(Pattern *pattern);
/* Returns whether they are few enough. */
bool trace_footprints(Pattern *pattern);

/* boxes.c */
/* A loop whose header is taken apart: `setup` runs once, and `count` iterations follow. */
typedef struct {
  Loop *loop;
  Node *setup, *count;
  Node *first; /* the number of the first, or NULL for 0 */
} CountedLoop;

/* Whether the inner loop may run any range of its iterations on its own. */
bool can_start_anywhere(Arena *arena, const Loop *outer, const Loop *inner);
Loops choose_band(Pattern *pattern);
/* Its iterations within dimension `side` of the leaf's box. */
CountedLoop restrict_to_box(Pattern *pattern, Loop *loop, int side);
/* All its iterations; `count` is NULL if the header does not say how many. */
CountedLoop count_iterations(Pattern *pattern, Loop *loop);

Node *whole_trips(Pattern *pattern, const Loop *loop);
void advance_counters(Arena *arena, const Loop *loop, Node *iterations, Node *block);

/* copies.c */
Node *index_constant(Arena *arena, int64_t value);
Node *index_operation(Arena *arena, Operator op, Node *left, Node *right);
Node *index_minimum(Arena *arena, Node *left, Node *right);
Var *declare_new(Arena *arena, Node *block, const char *name, Type *type, Node *value);
Node *counting_loop(Arena *arena, Var *counter, Node *end, Node *step, Node *body);
/* These declare copies of variables in `block`, for node_clone: the loop's counters a few iterations on, and
 * whatever else the code assigns. */
void declare_stepped(Arena *arena, const Loop *loop, const Node *iterations, Table *renamed, Node *block);
void declare_own_scratch(Arena *arena, Node *code, Table *renamed, Node *block);

/* edges.c, jam.c, forwarding.c, wavefront.c */
bool has_edges(Pattern *pattern, const Loop *loop);
void peel_edges(Pattern *pattern, CountedLoop counted);
bool wants_jam(Pattern *pattern, const Loop *rows);
/* After the inner loop has its final form. */
void jam_rows(Pattern *pattern, CountedLoop counted);
bool forward_temporaries(Pattern *pattern);
void plan_wavefront(Pattern *pattern);
/* Confines the wavefront's loops to a box, each in the form that `rebuild` gives it. */
void confine_wavefront(Pattern *pattern, void (*rebuild)(Pattern *pattern, CountedLoop counted));

/* vectors.c */
/* A variable in memory that each iteration declares anew is still one place to the vectoriser. */
bool reuses_memory(const Node *node);
Node *count_down(Arena *arena, Var *left, int by, Node *step, Node *body);
void add_vector_hints(Pattern *pattern);
bool wants_lanes(Pattern *pattern, const Loop *loop);
/* Replaces the loop's node by one that counts down, in steps of LANES where that helps a reduction. */
void rebuild_loop(Pattern *pattern, CountedLoop counted);
