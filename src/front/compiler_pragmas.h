/* Follows the real compiler's own pragmas through a unit. It ignores those of other tools, and so do we. */
#pragma once

#include "base/lexer.h"
#include "front/marks.h"

/* What pragmas set for the text after them. Each can be pushed and popped. */
typedef enum {
  SETTING_OPTIONS,    /* of functions, by GCC optimize and GCC target */
  SETTING_FLOATING,   /* of functions, by float_control and clang fp */
  SETTING_ATTRIBUTES, /* of declarations, by clang attribute */
  SETTING_STORAGE,    /* of structs, by scalar_storage_order and ms_struct */
  SETTING_PACKING,    /* of structs; libclang models it */
  SETTING_COUNT,
} Setting;

typedef struct {
  Arena *arena;
  const Preprocessed *seen;
  Marks *marks;
  const Mark *current[SETTING_COUNT]; /* NULL for the default */
  VEC(const Mark *) pushed[SETTING_COUNT];
  int packing_changes;
  Strings functions; /* the user's that have been defined so far */
} PragmaState;

/* `words` follow `#pragma`. Returns a mark for the function that holds it, or NULL. */
const Mark *follow_pragma(PragmaState *state, Tokens words, bool in_function);
/* Generated code stands at the end of the unit, under the settings that are still in force there. */
void finish_pragmas(PragmaState *state);
