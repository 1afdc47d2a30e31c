/* Keeping the temporary folder's name out of objects and diagnostics. */
#pragma once

#include "wrapper/job.h"

/* Prefix maps for an edited source, to follow the user's own. */
Strings hiding_flags(const Job *job, const JobSource *source);
Text hide_paths_in_messages(const Job *job, Text messages);
