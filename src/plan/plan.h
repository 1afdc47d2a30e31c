/* Decides how a proven or guarded pattern runs, and rewrites its loop into the body of a leaf. */
#pragma once

#include "ir/pattern.h"

void plan_pattern(Pattern *pattern);
