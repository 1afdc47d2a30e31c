/* Other -I flags can lead a build to another header of the same name. The header on disk is then unchanged,
 * and no fingerprint shows that. PRAGMACC_HEADER in runtime/standalone/program/frame.h.in does. */
#pragma once

#include "rewrite/validity.h"

/* Lines for the end of the main file. They stop a build that has not included the file at `path`. */
const char *namesake_check(Arena *arena, SearchedHeader header, const char *path);
/* A condition, starting with &&, for the top of the main file; or the empty string. */
const char *namesake_condition(const Validity *validity);
