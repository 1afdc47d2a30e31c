/* What the real compiler's flags mean to the front end. A flag that is not known keeps every loop. */
#pragma once

#include "front/preprocess.h"

typedef struct {
  Strings forwarded;      /* libclang must have them too */
  const char *unmodelled; /* the first flag that may change C's meaning in another way, or NULL */
  bool changes_layout;    /* one of those lays out structs otherwise than the runtime expects */
  bool signed_overflow_wraps;
  bool has_common_symbols;
} Flags;

/* `command` is the compiler with the user's flags. A script, a specs file or a configuration file may add
 * others, which the compiler's own report shows. */
Flags read_flags(Arena *arena, Strings command, const Preprocessed *seen);

/* Whether a -f or -m flag leaves the meaning of C alone. */
bool flag_is_harmless(const char *flag);
/* Whether its name, up to any `=`, is one of the patterns. A final `*` in one matches any ending. */
bool flag_matches(const char *name, const char *patterns);
/* Whether one of the space-separated parts stands anywhere in the text. */
bool contains_any(Arena *arena, const char *text, const char *parts);
