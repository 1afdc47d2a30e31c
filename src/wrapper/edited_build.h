/* Running the user's command with edited files in the place of the originals. */
#pragma once

#include "wrapper/job.h"

/* Shows the compiler's messages, and returns how it ended. An edited file that does not compile gives way to
 * its original. */
ChildResult build_with_edits(Job *job);
