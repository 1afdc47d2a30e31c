/* What the C library's functions do, as far as a loop is concerned. */
#pragma once

#include <stdbool.h>

typedef enum {
  EFFECT_UNKNOWN,
  EFFECT_NONE,         /* errno and status flags aside */
  EFFECT_SETS_RESULTS, /* one element through each pointer argument */
  EFFECT_COPIES,
  EFFECT_FILLS,
  EFFECT_INPUT_OUTPUT,
  EFFECT_HIDDEN_STATE,
} Effect;

/* Only standard C reserves its names: the others count only if a system header declares them. */
Effect library_effect(const char *name, bool in_system_header);
/* Whether it is `base` for some floating type, or the compiler's builtin for that. */
bool is_math_function(const char *name, const char *base);
