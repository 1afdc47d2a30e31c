/* What the files that slice a nest share. */
#pragma once

#include "ir/slice/slice.h"
#include "ir/walk.h"

/* Code of the slice that runs even where the nest would skip some of it. */
typedef struct {
  Node *code;
  Vars arrays;    /* the local ones that it stores to */
  Arrays scratch; /* and the inspected scratch */
  bool only_ends; /* the nest skips no more than the rest of an iteration of its own loop */
  const Node *original;
} Guess;

typedef struct {
  const Nest *nest;
  Arena *arena;
  Slice *slice;
  Table by_lvalue, by_argument; /* the Accesses that a node makes itself, and through a call */
  Vars needed;
  Vars soft; /* whose values come from floating data, or cannot be had */
  VEC(Guess *) guesses;
  bool may_guess, has_failed;
  int open_guesses, open_in_loop;
  Guess *iteration; /* of the current loop */
  bool has_skipped; /* a `continue` has been left out, or the nest may stop */
  int sites;
  Nodes stops; /* that a lookahead is for; an inspector has none */
} Slicer;

/* slice.c */
bool may_slice(const Nest *nest);
/* NULL if it fails. */
const Slice *build_slice(Slicer slicer);

/* uses.c: what the nest's own tree does. */
void map_accesses(Slicer *slicer);
Accesses accesses_at(const Table *table, const Node *node);
/* The variable that the node declares with a value, or stores to; NULL for shared memory. */
Var *variable_set_by(const Slicer *slicer, const Node *node);
/* The variable of the iteration that holds the lvalue; NULL for shared memory. */
Var *own_storage(const Slicer *slicer, const Node *lvalue);
bool can_call(const Node *call);
void find_soft_variables(Slicer *slicer);
bool is_soft(const Slicer *slicer, const Node *expression);
/* Whether a jump leaves the code or enters it. */
bool has_jump(Arena *arena, Node *code, bool counts_continue);
/* Whether the slice needs anything of it. */
bool matters(const Slicer *slicer, Node *code);

/* expressions.c */
void need(Slicer *slicer, Var *var);
Node *sliced_value(Slicer *slicer, Node *node);
/* Adds what notes the lvalue's accesses to inspected arrays, and returns whether there are any. */
bool add_notes(Slicer *slicer, Node *lvalue, Node *block);
void add_notes_of_call(Slicer *slicer, Node *call, Node *block);

/* statements.c */
static inline bool is_guessing(const Slicer *slicer) {
  return slicer->open_guesses > 0 || slicer->has_skipped;
}
/* Adds all that the slice needs of the node, apart from its value. */
void add_effects(Slicer *slicer, Node *node, Node *block);
Node *sliced_outer_loop(Slicer *slicer);
