/* The steps of analyse_accesses. Those that return bool return false once the pattern is kept or refused. */
#pragma once

#include "ir/pattern.h"

bool inline_calls(Pattern *pattern);
bool check_constructs(Pattern *pattern);
bool localise_statics(Pattern *pattern);
void normalise_headers(Pattern *pattern);
bool extract_reductions(Pattern *pattern);
bool interpret_pattern(Pattern *pattern);
/* Finds the arrays that must be probed, and keeps the loop if speculative code may not end. */
void check_speculation(Pattern *pattern);
/* Turns byte offsets into index vectors. */
void delinearise(Pattern *pattern, Array *array);

/* Whether the block goes on to end the program. */
bool is_error_path(const Node *block);
/* The last of a block's statements that jumps back to the label at `first`, or to one between the two;
 * `first` itself if none does. */
int end_of_cycle(const Node *block, int first);
