/* Adds to the files that -MD and its like write, for inputs that the compiler never sees. */
#pragma once

#include "wrapper/job.h"

/* After the compiler has written the source's file. Reports an error, and returns whether all is well. */
bool add_dependency(const Job *job, const JobSource *source, const char *path);
