/* Decides how a proven or guarded pattern runs, and rewrites its loop into the body of a leaf. */
#pragma once

#include "ir/pattern.h"

void plan_pattern(Pattern *pattern);
/* Turns a function's calls to itself into tasks, or keeps the pattern if no two could run together. */
void plan_recursion(Pattern *pattern, struct Recursion *recursion);
