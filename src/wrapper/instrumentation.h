/* Lines that make the compiler count what runs. */
#pragma once

#include "driver/cc_line.h"

/* Whether the counts are reported by source line, as gcov and llvm-cov do. */
bool measures_coverage(const CcLine *line);
/* What generated code needs on such a line, to go before the user's flags. */
Strings instrumentation_flags(Arena *arena, const CcLine *line);
