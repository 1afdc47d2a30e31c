/* Most annotations mean the same to a plain compiler. Before a source is compiled as it is written, this
 * finds those that do not. */
#pragma once

#include "wrapper/job.h"

/* What the compiler's own preprocessor leaves of the source, so that no macro or #if can hide or fake an
 * annotation. If it fails, what the scan saw. */
Annotations active_annotations(const Job *job, const JobSource *source);
