/* Precompiled headers. Neither the scan nor libclang can read one, so a source that may be transformed takes
 * the header's text instead. */
#pragma once

#include "driver/cc_line.h"

/* If the line precompiles a header to a place from which that header cannot be found, leaves a note there. */
void note_precompiled_header(Arena *arena, const CcLine *line);
/* The header that this file was made from, by the note or beside it; or NULL. */
const char *header_of_precompiled(Arena *arena, const char *path);
/* The same line, with headers in place of their precompiled forms. `compiler` is asked about any that has no
 * note. */
CcLine without_precompiled_headers(Arena *arena, const CcLine *line, Strings compiler);
/* The one that the argument names, or NULL. */
const char *named_precompiled_header(const CcArgument *argument);
