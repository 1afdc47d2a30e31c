/* Gives a unit the bodies of functions in other files, and finds those that it exports itself. ir/routine.h
 * says how the two sides meet. */
#pragma once

#include "ir/construct.h"
#include "ir/routine.h"

/* sources.c */

/* How a verb reads the other files of a program. */
typedef struct OtherSources {
  /* Returns false if the file cannot be read. The default gives it the unit's own command. */
  bool (*read)(const struct OtherSources *others, Unit *unit, const char *path);
  Strings command;
  Strings paths; /* whose functions need no pragma to be found */
  Table *index;  /* of those; it is made when it is first needed */
} OtherSources;

OtherSources *other_sources_new(Arena *arena, Strings command, Strings paths);
/* By name, the path of each function with external linkage that the text of the files seems to define. */
Table *index_definitions(Arena *arena, Strings paths);
/* One of `paths`, or NULL. */
const char *source_defining(Arena *arena, OtherSources *others, const char *function);

/* linking.c. Makes the trees of another unit fit this one. */

typedef struct {
  Unit *unit;
  Table externals; /* by name: the variable that stands for each with external linkage */
  Table defined;   /* by name: the unit's own functions with external linkage */
  Table mapped;    /* by a type, field or variable of another unit */
  Table linked;    /* the functions that are done, and by unit what went wrong */
} Linker;

Linker linker_new(Unit *unit);
/* Returns why the routine cannot be used here, or NULL. */
const char *link_routine(Linker *linker, const Unit *from, Routine *routine);
/* Makes it a call of this function, if their types agree. Returns whether they do. */
bool redirect_call(Arena *arena, Node *call, Function *function);

/* imports.c */

/* The first pass. Returns a construct for each function that the unit exports. */
Constructs link_routines(Unit *unit);

/* blame.c */

/* Points from each obstacle in another file to its call. A loop that only an unnamed body refutes is kept. */
void account_for_imports(Construct *construct);
