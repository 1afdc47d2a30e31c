/* Keeps errno, the floating-point flags and the bits of results as the serial program has them. */
#pragma once

#include "ir/group.h"

/* environment.c */
void survey_environment(Unit *unit);
/* After analysis. Keeps the loop if its generated code could not leave errno and the flags right. */
void check_environment(Pattern *pattern);
/* Fills in plan.environment for this code. */
void describe_environment(Pattern *pattern, Node *code);
/* Whether it may set errno or raise a flag that its unit reads. */
bool changes_status(const Unit *unit, Node *code);
/* Whether all that may set errno lies in the body of this loop of the pattern. */
bool sets_errno_only_in(const Pattern *pattern, const Loop *loop);
/* In a unit that reads the flags, a reduction by fmin or fmax must not raise one when it meets a NaN. */
void compare_quietly(Pattern *pattern);
/* Whether it may store a value in errno that its unit can read. */
bool sets_errno(const Unit *unit, Node *code);

/* A copy of the code in a function of its own would need its arrays on the stack a second time, beside those
 * of the original. Says so if they are large. */
Wait stack_obstacle(Arena *arena, Node *code);

/* device_errors.c */
Wait status_obstacle_on_gpu(const Pattern *pattern);
/* Makes each call of libm note its error in the kernel's `pcc_error`. */
void check_device_calls(const Pattern *pattern, Node *code);

/* contraction.c */
/* Makes a fused multiply-add of each product that is directly added or subtracted. */
void fuse_products(Arena *arena, Node *code, bool on_device);
