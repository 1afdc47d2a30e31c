/* Edited copies of the user's files, for the real compiler. */
#pragma once

#include "emit/emit.h"

/* Whether the main file includes this one, so that an edited copy can take its place. */
bool shadow_can_replace(const Unit *unit, const SourceFile *file);
/* Reports its own errors. */
bool shadow_write(Unit *unit, Edits edits, const Generated *generated, const char *folder);
