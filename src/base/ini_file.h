/* .ini files as people save them. */
#pragma once

#include "base/diagnostic.h"

#define INI_BLANKS " \t\f\v"

typedef struct {
  const char *key, *value;
  Location at, value_at;
} IniSetting;

typedef VEC(IniSetting) IniSettings;

typedef struct {
  const char *header; /* between the brackets; NULL for the keys above the first */
  Location at;
  IniSettings settings;
} IniSection;

typedef VEC(IniSection *) IniSections;

/* Reports the lines that are malformed, and returns the rest in order. The first section has no header. */
IniSections ini_file_parse(SourceFile *file, Diagnostics *diagnostics);
/* Whatever the key's case; NULL if it is not there. */
const IniSetting *ini_find(IniSettings settings, const char *key);
