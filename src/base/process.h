/* Child processes. */
#pragma once

#include "base/text.h"

/* The words as exec wants them. */
char **process_argv(Arena *arena, Strings command);

/* Runs a command, found on PATH, with its errors discarded. Returns whether it succeeded. */
bool process_capture(Strings command, Text *output);
