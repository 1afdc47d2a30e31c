/* tuned-params.ini as it is written: sections `[name id]` and their keys. What a key means depends on what
 * bears the name, so none is checked here. */
#pragma once

#include "base/ini_file.h"

enum { LARGEST_VARIANT_ID = 999999999 };

typedef struct {
  const char *name;
  int id;
  Location at;
  IniSettings settings;
} TunedSection;

typedef VEC(TunedSection *) TunedSections;

/* Both report what is malformed, and return the other sections in the file's order. */
TunedSections tuned_params_read(const char *path, Diagnostics *diagnostics);
TunedSections tuned_params_parse(SourceFile *file, Diagnostics *diagnostics);
/* Those with this name, by rising id. */
TunedSections tuned_sections_named(Arena *arena, TunedSections all, const char *name);
/* The value of a key, whatever its case, or NULL. */
const char *tuned_value(const TunedSection *section, const char *key);
/* `threads=2 tile=4,32`, or `defaults`. */
const char *settings_text(Arena *arena, IniSettings settings);
/* Whether a group of this name, such as `a+b+c`, has the loop. */
bool group_holds(Arena *arena, const char *group, const char *loop);
/* Whether all of the text is digits, and no more than `most`. */
bool parse_whole_number(const char *text, long most, long *number);
