/* The reports and intermediate files that a compiler writes beside its output. */
#pragma once

#include "wrapper/job.h"

/* Takes the temporary folder's paths, and pragmacc's own flags, out of those that hold text. */
void hide_paths_in_side_files(const Job *job, Strings added_flags);
