/* rewrite -o: the source, and the headers that hold annotations, stay as they are and get copies. */
#pragma once

#include "rewrite/changes.h"
#include "rewrite/sites.h"

typedef VEC(SourceFile *) SourceFiles;

/* The main file, those with insertions, and those that include them. */
SourceFiles copied_files(const Unit *unit, Insertions insertions);
/* The relative path to a file from the folder of another. NULL if either folder does not exist. */
const char *path_from_folder_of(Arena *arena, const char *other, const char *path);
/* Adds `output`, and the copies of headers beside it, to the changes. Reports errors. */
bool add_copies(Changes *changes, const Unit *unit, Insertions insertions, const char *output);
