/* A function whose body serves loops in other files. Its own file *exports* it: a table of addresses, under a
 * name that holds a fingerprint of the body. A file that *imports* it runs generated code only if the linker
 * has found that very table. */
#pragma once

#include "ir/unit.h"

/* The table starts with the function itself, and with one that says whether the export still holds. */
enum { ROUTINE_SLOT_OF_FUNCTION, ROUTINE_SLOT_OF_CHECK, ROUTINE_FIRST_SLOT };

/* A call from one routine to another that lies in a third file. */
typedef struct {
  const Function *declaration; /* as the calling file has it */
  const Routine *callee;
} RoutineCall;

struct Routine {
  Function *function;
  const char *path;    /* of its source */
  const char *symbol;  /* of its table */
  Functions bodies;    /* its own, and those of the functions in its file that it reaches */
  Nodes slots;         /* a use of each variable and function that those name, from ROUTINE_FIRST_SLOT on */
  const char *problem; /* why it cannot serve another file, or NULL */
  /* In a unit that imports it. */
  const Function *declaration; /* that unit's own, or NULL */
  VEC(RoutineCall) calls;
};

/* Call this before any pass changes the unit's trees. The result is for routine_of. */
Table summarise_bodies(const Unit *unit);
Routine *routine_of(const Unit *unit, const Table *summaries, Function *function);
/* C text for an address in its table. */
const char *routine_slot(Arena *arena, const Routine *routine, int slot);
/* The imported ones that the code, or what it calls, relies on. */
Routines routines_needed(Arena *arena, Node *code);

static inline bool function_is_imported(const Function *function) {
  return function && function->routines.count > 0;
}
/* Whether the argument of a call only says where an error is reported, which depends on how a build names the
 * file. */
bool names_own_place(const Node *call, const Node *argument);
