/* The normal form of a nest. Each step writes a fast nest's tree anew, and the result is analysed afresh. The
 * verdict on a pragma, and every message, comes from the nest as the user wrote it. */
#pragma once

#include "plan/trees.h"
#include "poly/poly.h"

/* `question` is what `nest` was before analysis, with a tree of its own. Returns `nest` if no step applies.
 */
const Nest *in_normal_form(const Nest *question, const Nest *nest);

/* The steps. Each changes the tree, may add a precondition, and says whether it did anything. */

/* flat_loops.c. For a nest that has not been analysed. */
bool recover_loops(Nest *question);
/* helpers.c, inductions.c, carried_elements.c, scratch.c, loop_order.c, windows.c, aggregates.c,
 * accumulators.c. For a copy of one that has. */
bool lift_helper_loops(Nest *copy);
bool count_pointer_loops(Nest *copy);
bool close_inductions(Nest *copy);
bool restore_elements(Nest *copy);
bool order_by_stride(Nest *copy);
bool declare_scratch_inside(Nest *copy);
bool sink_scratch(Nest *copy);
bool gather_windows(Nest *copy);
bool replace_aggregates(Nest *copy);
bool sum_in_scalars(Nest *copy);
/* blocks.c. The depth of the innermost loop that was cut into blocks, once those are gone; 0 if there is
 * none. The step changes the order of iterations, so its result counts only if the last function agrees. */
int blocked_depth(const Nest *nest);
bool remove_block_loops(Nest *copy);
bool is_better_without_blocks(const Nest *unblocked, int depth);
/* Puts the loops of one nest in the order that suits another with the same headers. */
bool order_like(Nest *target, const Nest *analysed);
/* Whether those are worth a copy. */
bool has_helper_loops(const Nest *nest);
bool has_pointer_loops(const Nest *nest);
bool has_inductions(const Nest *nest);
bool has_dead_scratch(const Nest *nest);
bool has_outer_scratch(const Nest *nest);
bool has_outer_window(const Nest *nest);
bool has_sums_in_aggregates(const Nest *nest);
bool has_sums_in_elements(const Nest *nest);
bool wants_other_order(const Nest *nest);

/* A local array or struct of a few numbers. */
bool is_small_aggregate(const Var *var);
/* unrolling.c */
void unroll_loops_over_members(Nest *copy);

void add_precondition(Nest *nest, Node *test);
/* A header that moves outwards is evaluated even if the loops that were around it have no iterations. */
bool is_safe_anywhere(const Nest *nest, const Loop *loop);
/* A header that sets one variable, as `i = 0` or `int i = 0` does: that value; else NULL. */
Node *start_value(const Node *loop, Var **counter);
