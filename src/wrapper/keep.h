/* --keep=DIR: a copy of what the engine generated, to read or to compile by hand. */
#pragma once

#include "wrapper/job.h"

/* For src/a.c: DIR/src-a.pragmacc.c, and what it includes in DIR/src-a.pragmacc/. Reports a failure. */
bool keep_generated_files(Arena *arena, const JobSource *source, const char *folder);
