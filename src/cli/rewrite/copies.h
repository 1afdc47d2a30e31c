/* rewrite -o: the source stays as it is, and so do the headers that hold annotations. Those are copied too.
 */
#pragma once

#include "cli/rewrite/changes.h"
#include "cli/rewrite/sites.h"

/* Adds `output`, and the copies of headers beside it, to the changes. Reports errors. */
bool add_copies(Changes *changes, const Unit *unit, Insertions insertions, const char *output);
