/* The steps that turn a launch into kernels for a GPU. */
#pragma once

#include "ir/offload.h"
#include "plan/nest/lowering.h"

/* kernels.c */
void plan_kernels(Launch *launch);

/* device_code.c: these change a kernel's own tree. */
void redirect_to_views(Lowering *lowering, Node *body);
/* The value of a long double literal that is converted at once, as gcc's DBL_MAX is; else NULL. */
const char *narrowed_literal(Arena *arena, const Node *node);
/* An initializer that names only members becomes a list in their order; any other is returned as it is. */
Node *without_designators(Arena *arena, const Type *type, Node *value);
/* With `notes_errors`, calls of libm note theirs for the kernel to report. */
void adapt_to_device(const Unit *unit, Node *code, bool notes_errors);
/* Whether the kernel may write anything that the array's pointer leads to. */
bool view_may_change(const Nest *nest, const Array *array);

/* device_errors.c */
Wait status_obstacle_on_gpu(const Launch *launch);
/* Makes each call of libm note its error for the kernel to report. */
void check_device_calls(const Unit *unit, Node *code);

/* panels.c */
/* The ordered loop of a product whose threads take these loops, or NULL. */
Loop *loop_with_panels(const Nest *nest, const GpuKernel *kernel);
/* Returns declarations to go before the tree. */
Node *read_through_panels(Lowering *lowering, const GpuKernel *kernel, Loop *ordered);

/* registers.c. Returns the number of values that it carries inside the loop. */
int carry_neighbours(Nest *nest, const Loop *point);
