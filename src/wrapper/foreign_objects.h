/* Builds a source's foreign kernels, by the script that the engine has left beside it. */
#pragma once

#include "wrapper/job.h"

/* Adds their object to the source's. Returns whether the build may go on. */
bool compile_foreign_kernels(Job *job, JobSource *source);
/* The files that they come from. */
Strings foreign_kernel_files(Arena *arena, const JobSource *source);
