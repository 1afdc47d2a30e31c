/* The steps that plan a pattern for a GPU or for other ranks. */
#pragma once

#include "ir/offload.h"
#include "plan/nest/lowering.h"

/* remote.c */
/* Starts the plan, before any node is copied. */
void mark_accesses(Pattern *pattern);
/* Before the loops take their shape for the processor. */
void plan_remote(Pattern *pattern);

/* portability.c. `reason` is NULL where there is no obstacle. */
Wait obstacle_on_ranks(Pattern *pattern);
/* Also finds the functions that the device needs. */
Wait obstacle_on_gpu(Pattern *pattern);
/* The device's name for a function of the C library, or NULL if it has none. */
const char *library_name_on_gpu(Arena *arena, const Function *function);

/* identity.c */
/* Whether it compares, subtracts, converts or stores pointers; and whether their order matters to it. */
bool observes_addresses(const Pattern *pattern);
bool orders_addresses(const Pattern *pattern);
/* It uses the address of something of which every other place has its own copy. */
Wait identity_obstacle(const Pattern *pattern);
/* It depends on what only rank 0 has: the program's state, or its addresses as numbers. */
Wait state_obstacle(const Pattern *pattern);

/* padding.c */
bool type_has_padding(const Type *type);
void add_padding(Pattern *pattern);

/* kernels.c */
void plan_kernels(Pattern *pattern);

/* device_code.c: these change a kernel's own copy of the tree. */
void redirect_to_views(Pattern *pattern, Node *body);
/* The value of a long double literal that is converted at once, as gcc's DBL_MAX is; else NULL. */
const char *narrowed_literal(Arena *arena, const Node *node);
/* An initializer that names only members becomes a list in their order; any other is returned as it is. */
Node *without_designators(Arena *arena, const Type *type, Node *value);
void adapt_to_device(Arena *arena, Node *code);
/* Whether the kernel may write anything that the array's pointer leads to. */
bool view_may_change(const Pattern *pattern, const Array *array);

/* wrapping.c: the same. */
void make_overflow_wrap(Arena *arena, Node *code);

/* panels.c */
/* The ordered loop of a product, or NULL. */
Loop *loop_with_panels(Pattern *pattern, const Kernel *kernel);
/* Changes the pattern's tree. Returns declarations to go before it. */
Node *read_through_panels(Pattern *pattern, const Kernel *kernel, Loop *ordered);

/* registers.c: changes the pattern's tree. Returns the number of values that it carries. */
int carry_neighbours(Pattern *pattern, const Kernel *kernel);
