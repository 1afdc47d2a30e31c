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
  /* Asked once about each file of the unit; NULL leaves it as it is. */
  const Substitute *(*substitute)(void *context, const char *path, bool is_system);
  void *context;
  bool keeps_sizes;     /* integer macros stay in the trees by name */
  Strings folded_sizes; /* but not these */
  /* From the first reading. */
  struct Preprocessed *seen;
  Substitutes substitutes;
} Rereading;

/* The same, and also fills in the unit's origins. */
bool front_reread(Unit *unit, const char *source, Strings command, Rereading *rereading);
