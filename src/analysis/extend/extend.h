/* Lowers each `extend` region to explicit nests that have the model's meaning in plain C. */
#pragma once

#include "ir/construct.h"

/* Changes the functions' trees in place, and refuses each region that has no such form. */
void lower_extend_regions(Arena *arena, Constructs constructs);
/* For --verify: makes the code test each subscript whose dimension has a known extent. */
void check_subscripts_at_run_time(Arena *arena, Node *code);
