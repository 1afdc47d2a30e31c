/* What the files that work out one Validity share. */
#pragma once

#include "rewrite/validity.h"

typedef struct {
  Outline *outline;
  Arena *arena;
  Subject subject;
  long site; /* the subject's outline_order */
  Validity result;
  Table followed, replayed, examined;
  Table words;   /* the names in all the text so far */
  Strings facts; /* about types and enumerators */
  bool pastes;   /* some macro does, so a size may be more than a value */
} Inquiry;

/* How a name is met. */
typedef struct {
  Location at;
  long order;
  bool is_folded;
  bool is_beside; /* in the function, but not in the text that the tree came from */
} MacroUse;

/* validity.c */
void require_defined(Inquiry *inquiry, const char *name, bool is_defined);
void cannot_check(Inquiry *inquiry, Location at, const char *reason);
bool is_first_time(Inquiry *inquiry, Table *table, const char *key);

/* conditionals.c */
/* Adds conditions that the branch, and those around it, go as they did. The first returns whether it could.
 */
bool replay_branch(Inquiry *inquiry, const Branch *branch);
void require_replay(Inquiry *inquiry, const Branch *branch);
/* Whether nothing defines or undefines the macro between two places; what might is kept from doing so. */
bool stays_between(Inquiry *inquiry, const char *name, long a, long b);
/* X if its one branch is `#ifndef X` around a `#define X`, as an include guard or a default is; else NULL. */
const char *guard_name(const Inquiry *inquiry, const Conditional *conditional);

/* macros.c */
const Size *size_named(const Inquiry *inquiry, const char *name);
void examine_name(Inquiry *inquiry, const char *name, MacroUse use);
void examine_size(Inquiry *inquiry, const Size *size);
void examine_pasted_names(Inquiry *inquiry);

/* probes.c */
/* The names in its body that are not its parameters. */
Strings macro_names(Arena *arena, const Macro *macro);
bool macro_pastes_or_quotes(const Macro *macro);
/* A constant expression for code at `order` in the unit, or NULL if there is no safe one. */
const char *macro_probe(Outline *outline, const Macro *macro, long order);

/* namesakes.c */
void examine_searches(Inquiry *inquiry);

/* surroundings.c */
void examine_surroundings(Inquiry *inquiry, const Table *names);
