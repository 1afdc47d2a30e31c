/* The steps that turn a launch into kernels for a GPU. */
#pragma once

#include "ir/offload.h"
#include "plan/nest/lowering.h"

/* kernels.c. Returns what keeps it off the GPU, if anything does. */
Wait plan_kernels(Launch *launch);

/* sums.c. The kind of kernel that gives the processor's bits, if threads take the loops of this band. */
bool has_sums_in_tree(const Launch *launch);
GpuKernelKind kind_for_sums(const Launch *launch, Loops band);
/* Adds the lanes that the processor's schedule has. */
Schedule with_lanes_of_sums(const Launch *launch, Schedule schedule);

/* logs.c */
/* Finds the reductions that need logs, and returns what prevents them. */
Wait find_logs(Launch *launch);
/* The same once it is known which loop's iterations are a kernel's points. */
Wait count_terms(Launch *launch, const Loop *point);
void send_terms_to_logs(Lowering *lowering);

/* addresses.c */
/* NULL unless it is a plain element whose address follows from iteration numbers. */
Poly *address_of(Algebra *algebra, const Node *node);
/* Gives the iteration number of a loop, or NULL if that is not at hand. */
typedef Node *IterationOf(const Lowering *lowering, const Loop *loop, const void *state);
/* As a pointer to char on the host; NULL unless it is linear in iteration numbers that are at hand. */
Node *address_node(const Lowering *lowering, const Array *array, Poly *address, IterationOf *iteration,
                   const void *state);
/* `streamed` is the loop along which a thread's points lie, or NULL. Returns the nodes that it has changed.
 */
Nodes share_addresses(Lowering *lowering, const Loop *streamed);
/* Whether that has also added the shift of its view, as it does for a streamed loop. */
bool has_device_address(const Node *element);

/* bodies.c. Gives the kernel its body, and adds it to the launch. */
void lower_gpu_kernel(Launch *launch, GpuKernel *kernel);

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
/* Makes the tree run one thread's tile. */
void lower_register_tile(Lowering *lowering, const GpuKernel *kernel, Loop *ordered);

/* registers.c. Returns the number of values that it carries inside the loop. */
int carry_neighbours(Nest *nest, const Loop *point);
/* True if no two arrays that the guards allow to be the same one are. NULL if there is no such test. */
Node *test_for_distinct_arrays(Launch *launch);
