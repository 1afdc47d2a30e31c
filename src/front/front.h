/* From a source file to trees and pragmas. The only layer that knows libclang. */
#pragma once

#include "ir/unit.h"

/* Under it pragmacc.h leaves deferred arrays for the front end to see. */
#define ANALYSING_FLAG "-DPRAGMACC_ANALYSING"

/* Fills in the unit. `command` is the real compiler with the user's flags. Returns false if that compiler
 * cannot preprocess the source; its own message will say why. */
bool front_read(Unit *unit, const char *source, Strings command);

/* A text that is read in place of a file's. It lacks only lines that give the preprocessor no output. */
typedef struct {
  const char *path, *text;
  size_t length;
  VEC(int) lines; /* by the number that a line has in the file: the one that it has here, or 0 */
} Substitute;

typedef VEC(const Substitute *) Substitutes;

/* A source that is read for rewriting, perhaps several times. */
typedef struct {
  struct Preprocessed *seen;
  Strings project_files, system_files; /* that the source includes, and itself */
  Substitutes substitutes;
  bool keeps_sizes;     /* integer macros stay in the trees by name */
  Strings folded_sizes; /* but not these */
} Rereading;

/* Runs the preprocessor once for all readings, and lists the files. Returns false as front_read does. */
bool front_prepare(Arena *arena, const char *source, Strings command, Rereading *rereading);
/* Has the readings take this text for one of those files. */
void front_substitute(Arena *arena, Rereading *rereading, const Substitute *substitute);
/* Like front_read, and also fills in the unit's origins. */
void front_reread(Unit *unit, const char *source, Strings command, const Rereading *rereading);
