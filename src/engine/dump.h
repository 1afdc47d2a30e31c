/* What --dump prints after each pass. docs/architecture.md shows how to read it. */
#pragma once

#include "engine/passes.h"

typedef void Dumper(const Compilation *compilation, Text *out);

/* The trees of the functions that hold pragmas. */
Dumper dump_functions;
Dumper dump_effects;
/* Each construct with its loop, before analysis. */
Dumper dump_constructs;
Dumper dump_nests;
Dumper dump_groups;
Dumper dump_launches;
Dumper dump_findings;
