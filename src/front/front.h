/* From a source file to trees and pragmas. The only layer that knows libclang. */
#pragma once

#include "ir/unit.h"

/* Fills in the unit. `command` is the real compiler with the user's flags. Returns false if that compiler
 * cannot preprocess the source; its own message will say why. */
bool front_read(Unit *unit, const char *source, Strings command);
