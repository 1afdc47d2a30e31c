/* Lowering turns a schedule into code. It rewrites a copy of the launch's nest, one for each kernel. */
#pragma once

#include "ir/construct.h"
#include "plan/trees.h"

typedef struct {
  Launch *launch;
  Arena *arena;
  Nest *nest;        /* a copy of the launch's, which lowering changes */
  Schedule schedule; /* it and the band refer to the copy's loops */
  Loops band;
  Table copies;
} Lowering;

/* The counterpart in the copy of a node or a loop of the launch's nest. */
#define COPY_OF(lowering, original) ((__typeof__(original))table_find_pointer(&(lowering)->copies, original))

/* lower.c */
Lowering start_lowering(Launch *launch, Schedule schedule);
/* The code that runs one box on the processor. */
Node *lower_for_processor(Launch *launch);

/* The code that runs, as written, the last iteration in a box of this loop and those around it. */
Node *lower_last_point(Launch *launch, const Loop *point);

/* These prepare the launch's own nest, before its schedule is chosen: vectors.c, forwarding.c, views.c. */
void add_vector_hints(Launch *launch);
/* In a unit that reads the flags, a reduction by fmin or fmax must not raise one when it meets a NaN. */
void compare_quietly(Nest *nest);
bool forward_temporaries(Nest *nest);
void hoist_invariants(Launch *launch);
/* widening.c */
void widen_subscripts(Nest *nest);
bool has_narrow_subscript(Arena *arena, const Access *access);

/* views.c: points accesses at where a kernel finds their data. */
/* An invariant as a kernel reads it. */
Node *invariant_node(Launch *launch, Poly *poly);
Node *invariant_value(Launch *launch, Symbol *symbol);
/* The lvalue itself, or the struct that holds a bit-field. */
Node *addressable_lvalue(Node *lvalue);
void redirect_private_memory(Lowering *lowering);
/* Sends the updates of a reduced section to the window's copy, by `update_inside` if that is not NULL. */
typedef Node *SectionUpdate(Arena *arena, const Node *accumulation, Node *cell, Node *value);
void redirect_section(Lowering *lowering, Node *code, int section, SectionUpdate *update_inside);
void redirect_temporaries(Lowering *lowering);
void watch_reads(Lowering *lowering);
void track_last_values(Nest *nest);

/* stops.c. The first prepares the launch's own nest, and the second follows its inspector. */
void plan_stops(Launch *launch);
void choose_undos(Launch *launch);
/* deferred_stores.c */
bool can_defer_stores(const Nest *nest, const Array *array);
void defer_stores(Lowering *lowering);
/* inspector.c. Runs a slice's outer loop for these iterations, and with products fused as in the kernel. */
Node *over_iterations(const Nest *nest, Node *loop, Node *first, Node *count);
/* running_ahead.c */
void contain_later_iterations(Lowering *lowering);

/* boxes.c */
/* A loop whose header is taken apart: `setup` runs once, and `count` iterations follow. */
typedef struct {
  Loop *loop;
  Node *setup, *count;
  Node *first; /* the number of the first, or NULL for 0 */
} CountedLoop;

/* Its iterations within dimension `side` of the kernel's box. */
CountedLoop restrict_to_box(Lowering *lowering, Loop *loop, int side);
/* Those in the box if the schedule cuts it, else all. */
CountedLoop counted_loop(Lowering *lowering, Loop *loop);
CountedLoop count_iterations(Arena *arena, Loop *loop);
/* So many iterations of the loop whose node is `header`, which `position` counts from 0. */
Node *stepped_loop(Arena *arena, Var *position, Node *count, const Node *header, Node *body);
/* How many iterations it has if `bound` stands for its own bound. */
Node *trips_within(Arena *arena, const Loop *loop, Node *bound);
Node *whole_trips(Lowering *lowering, const Loop *loop);
/* The kernel's box: its range in one dimension, and the part that it runs. */
Node *box_first(Arena *arena, int side);
Node *box_count(Arena *arena, int side);
Node *box_part(Arena *arena);
void advance_counters(Arena *arena, const Loop *loop, Node *iterations, Node *block);

/* Each of these replaces a loop's node: vectors.c, edges.c, pivots.c, lists.c, terms.c, chains.c, jam.c. */
typedef void Rebuilder(Lowering *lowering, CountedLoop counted);
/* Makes a loop that counts its iterations down, several at a time if it is strip-mined. */
Rebuilder rebuild_loop;
Rebuilder peel_edges, split_at_pivot, split_at_gaps, log_runs_of_terms, jam_chains;
/* After the inner loop has its final form. */
Rebuilder jam_rows;

/* terms.c. For the terms that no loop has put into runs. `body` is that of the outermost loop. */
void log_single_terms(Lowering *lowering, const Node *body);

/* recurrences.c. The last step, for a nest that has one. */
void replay_recurrence(Nest *nest);

/* inspector.c */
Inspector *lower_inspector(const Launch *launch);

/* lane_code.c, wave_code.c, parts.c */
void lower_lanes(Lowering *lowering);
void lower_wavefront(Lowering *lowering);
/* Confines the wavefront's loops to a box, and no more. */
void confine_wavefront(Lowering *lowering);
void select_parts(Lowering *lowering);

/* contraction.c. Makes a fused multiply-add of each product that is directly added or subtracted. */
void fuse_products(Arena *arena, Node *code);
/* Hides the other products from a vectoriser that would fuse them. Returns whether it could hide all. */
bool shield_products(Arena *arena, Node *code);

/* aliasing.c, vector_loops.c */
Vars find_unaliased(const Launch *launch);
Loops find_vector_loops(const Launch *launch);

/* roots.c. The code with square roots that vectorise. */
Node *with_vector_roots(const Launch *launch, Node *code);

/* forwarding.c */
bool is_temporary(const Nest *nest, const Array *array);
/* It is a subscript that stands for one whole element. */
bool is_plain_element(const Access *access);

/* vectors.c. Its header is `i < n; i++`, for an unsigned int. */
bool counts_up_unsigned(const Loop *loop);
/* A variable in memory that each iteration declares anew is still one place to the vectoriser. */
bool reuses_memory(const Node *node);
