/* Where the files that come with the program lie. */
#pragma once

#include "base/text.h"

#define THIS_PROGRAM "/proc/self/exe"

/* `name` is a path in the build folder. packaging/meson.build lists what is installed. */
const char *support_file(Arena *arena, const char *name);
const char *support_engine(Arena *arena);
/* Holds pragmacc.h. */
const char *support_include_folder(Arena *arena);
const char *support_runtime_library(Arena *arena);
/* Reports an error. */
bool support_file_read(const char *name, Text *contents);
