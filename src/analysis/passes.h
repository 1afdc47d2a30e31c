/* The steps of analyse_accesses. Those that return bool return false if analysis cannot go on. */
#pragma once

#include "ir/nests.h"

bool inline_calls(Pattern *pattern);
bool check_constructs(Pattern *pattern);
/* For a loop that the interpreter cannot run. */
void name_opaque_calls(Pattern *pattern);
void localise_statics(Pattern *pattern);
void spell_out_signgam(Pattern *pattern);
void normalise_headers(Pattern *pattern);
bool extract_reductions(Pattern *pattern);
bool interpret_pattern(Pattern *pattern);
/* Finds the arrays that must be probed, and keeps the loop if speculative code may not end. */
void check_speculation(Pattern *pattern);
void find_wavefront(Pattern *pattern);
void mark_privates(Pattern *pattern);
/* Keeps the loop if its iterations share a buffer that an unknown function fills. */
void check_shared_buffers(Pattern *pattern);
/* Turns byte offsets into index vectors. */
void delinearise(Pattern *pattern, Array *array);

/* Whether the block goes on to end the program. */
bool is_error_path(const Node *block);
/* The last of a block's statements that jumps back to the label at `first`, or to one between the two;
 * `first` itself if none does. */
int end_of_cycle(const Node *block, int first);
/* The part of the type that cannot be analysed, or NULL. */
const Type *unsupported_part(const Type *type);
/* Keeps the pattern if the node names something that generated code would hide. */
void check_spelling(Pattern *pattern, const Node *node);
/* Why the effects of a call cannot be seen. `function` is NULL for a call through a pointer. */
const char *why_opaque(Arena *arena, const Function *function);

/* Keeps the pattern, or doubts it, for a call that may have effects. */
void report_opaque_call(Pattern *pattern, const Node *call);
/* The section of a `private` clause that names the array or scalar, or NULL. */
const Section *private_clause(const Pattern *pattern, const Array *array);

/* A step of analyse_guards. */
void group_privates(Pattern *pattern);
/* A step of analyse_recursion. */
void find_sharing(Pattern *pattern, struct Recursion *recursion);
