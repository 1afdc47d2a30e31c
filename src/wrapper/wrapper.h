/* pragmacc as a drop-in compiler. */
#pragma once

#include "base/vec.h"

/* Becomes the real compiler where it can; otherwise returns the exit status. */
int wrapper_run(Arena *arena, const char *own_name, Strings words);
/* Becomes the command, or reports why not and returns the status that a shell would. */
int become_command(Arena *arena, Strings command);
