/* Running the engine on a job's sources. */
#pragma once

#include "wrapper/job.h"

/* Sets `edited` in those that it changed. Returns whether the build may go on. */
bool translate_sources(Job *job);
