/* pragmacc's own options: --strict or --pragmacc-strict, and so on. Each function reports its errors. */
#pragma once

#include "base/options.h"
#include "base/vec.h"

#define OWN_OPTION_PREFIX "--pragmacc-"

bool own_option_parse(Arena *arena, const char *word, Options *options);
/* From PRAGMACC_FLAGS. */
bool own_options_from_environment(Arena *arena, Options *options);
Strings own_options_print(Arena *arena, const Options *options);
