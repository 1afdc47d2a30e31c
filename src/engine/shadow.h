/* Edited copies of the user's files, for the real compiler. */
#pragma once

#include "emit/emit.h"

/* Reports its own errors. */
bool shadow_write(Unit *unit, Edits edits, const Generated *generated, const char *folder);
