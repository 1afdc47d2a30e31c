/* The flags that change what C means, as the rewritten program works them out for its own build. */
#pragma once

#include "ir/unit.h"

/* The bits of runtime/standalone/standalone.h for a unit that was read with this compiler command. */
int dialect_of(const Unit *unit, Strings command);
