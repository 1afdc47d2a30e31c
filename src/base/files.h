/* Whole files and paths. Failures leave their cause in errno. */
#pragma once

#include "base/text.h"

/* Appends the rest of the descriptor's input. */
bool read_descriptor(int descriptor, Text *contents);
bool read_file(const char *path, Text *contents);
bool write_file(const char *path, const char *bytes, size_t length);
bool file_exists(const char *path);
/* Also makes its parents; one that exists is fine. */
bool make_directory(Arena *arena, const char *path);

const char *path_base(const char *path);
/* With its final slash; empty for a bare name. */
const char *path_folder(Arena *arena, const char *path);
