/* Puts the pragma lines into the user's files. */
#pragma once

#include "suggest/entries.h"

/* The entries are merged. With `only_shows` it prints a patch instead. A file that cannot be changed is
 * reported and left whole, and counts in `failures`. Returns how many lines went in. */
int insert_pragmas(Entries entries, bool only_shows, int *failures);
