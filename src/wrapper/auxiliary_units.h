/* Code that goes with a source but needs another compiler: its kernels for the GPU, and the calls of MPI. It
 * ends up in the source's one object file. */
#pragma once

#include "wrapper/job.h"

/* Compiles what the engine has left beside an edited source. Returns whether the build may go on. */
bool compile_auxiliary_units(Job *job, JobSource *source);
/* For the user's own command: the objects if it links, or what lets them be merged if it does not. */
Strings auxiliary_words(const Job *job);
/* After that command has succeeded. */
ChildResult merge_auxiliary_units(Job *job);
