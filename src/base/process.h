/* Child processes, and the machine that they run on. */
#pragma once

#include "base/text.h"

/* The words as exec wants them. */
char **process_argv(Arena *arena, Strings command);

/* Runs a command, found on PATH, with its errors discarded. Returns whether it succeeded. */
bool process_capture(Strings command, Text *output);

double monotonic_seconds(void);
/* Those that this process may run on. */
int processor_count(void);
