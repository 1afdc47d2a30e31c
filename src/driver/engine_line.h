/* The command line by which the driver calls the engine:
 *   pragmacc-engine translate|explain SOURCE [OPTION...] [--out=DIR] [--cc=WORD]... [-- FLAG...] */
#pragma once

#include "driver/cc_line.h"
#include "driver/request.h"

#define TRANSFORMED_MACRO "__PRAGMACC__"
#define EXPLAIN_USAGE "pragmacc explain FILE [--json|--dot] [-- cc flags]"

/* Lets a compiler find pragmacc.h, after any copy that the project has. */
Strings header_search_flags(Arena *arena);
/* Request.flags for a source on this line. */
Strings engine_flags(Arena *arena, const CcLine *line);

Strings engine_line_print(Arena *arena, const char *verb, const Request *request);
/* The words after the verb, which for `explain` are also what the user types. Reports errors. */
bool engine_line_parse(Arena *arena, Strings words, Request *request);
