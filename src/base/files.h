/* Whole files and paths. Failures leave their cause in errno. */
#pragma once

#include "base/text.h"

/* Appends the rest of the descriptor's input. */
bool read_descriptor(int descriptor, Text *contents);
bool read_file(const char *path, Text *contents);
bool write_file(const char *path, const char *bytes, size_t length);
bool write_descriptor(int descriptor, const char *bytes, size_t length);
/* Gives `to` the times of `from`, if it can. */
void copy_times(const char *from, const char *to);
bool file_exists(const char *path);
bool file_is_regular(const char *path);
/* Whether both paths lead to one existing file. */
bool same_file(const char *a, const char *b);
/* The descriptor of a file that lives in memory and that children inherit, at its start; or -1. */
int memory_file(const char *bytes, size_t length);
/* Appends all that was written to such a file, and closes it. Does nothing for -1. */
void memory_file_drain(int descriptor, Text *contents);
/* Also makes its parents; one that exists is fine. */
bool make_directory(Arena *arena, const char *path);
/* Removes links, never what they point to. */
void remove_tree(const char *path);

const char *path_base(const char *path);
/* From the last dot of the base name; empty if there is none. */
const char *path_suffix(const char *path);
const char *path_without_suffix(Arena *arena, const char *path);
/* With its final slash; empty for a bare name. */
const char *path_folder(Arena *arena, const char *path);
/* Absolute, and without links; NULL if it does not exist. */
const char *path_resolved(Arena *arena, const char *path);
/* Of two resolved paths: the part of one that lies below the folder, or NULL. The folder may be NULL. */
const char *path_below(const char *path, const char *folder);
/* The relative path to a file from the folder of another. NULL if either folder does not exist. */
const char *path_from_folder_of(Arena *arena, const char *other, const char *path);
/* The folder of a file that need not exist: absolute, with its final slash. NULL if there is none. */
const char *resolved_folder(Arena *arena, const char *path);
