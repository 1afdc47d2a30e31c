/* Under -ffp-contract=fast, clang fuses operations whatever a kernel's pragmas say. */
#pragma once

#include "wrapper/job.h"

/* The flag that makes the compiler heed those pragmas and changes nothing else, if the line needs one. */
Strings contraction_flags(Job *job);
