/* The mapping tree in words. It is described once, and printed as text, JSON or DOT. */
#pragma once

#include "ir/construct.h"

typedef enum { DETAIL_TEXT, DETAIL_NUMBER, DETAIL_FLAG, DETAIL_LIST } DetailKind;

/* A part of a fact's text, for programs. docs/explain.md lists the keys. */
typedef struct {
  DetailKind kind;
  const char *key, *text;
  int number; /* or a flag */
  Strings list;
} Detail;

typedef struct {
  const char *label, *text;
  int depth; /* of a loop, from 0 */
  VEC(Detail) details;
  const Array *array; /* that it reads or writes, or NULL */
  bool reads, writes;
  const Construct *other; /* that leads to this one, as a stage does to its group; or NULL */
} Fact;

typedef struct Explanation Explanation;
typedef VEC(Explanation *) Explanations;

struct Explanation {
  Arena *arena;
  const Construct *construct;
  const char *kind;  /* "pattern", "nest", "group" or "array" */
  const char *title; /* before the name */
  const char *state;
  Location at;
  const Diagnostic *problem; /* why it is kept or refused, or NULL */
  VEC(Fact *) facts;
  Explanations nests;
};

/* With an entry before them for each deferred array that the unit defines. */
Constructs with_deferred_arrays(Unit *unit, Constructs constructs);
/* Of those constructs that the user knows of. */
Explanations explanations_of(Arena *arena, Constructs constructs);

/* Leaves out what a comment beside the loop need not say: its private counters, and any line that comes
 * twice. */
void explanations_abridge(Explanations explanations);

/* Each one before its nests. A place in this list is an id in JSON and DOT. */
Explanations explanations_flattened(Arena *arena, Explanations explanations);
/* -1 if the construct has no explanation. */
int explanation_id(Explanations flattened, const Construct *construct);
/* The function that holds it, or NULL. */
const Function *explanation_function(const Explanation *explanation);

void explanations_print_text(Explanations explanations, Text *out);
void explanations_print_json(Explanations explanations, const Unit *unit, const char *source, Text *out);
void explanations_print_dot(Explanations explanations, const char *source, Text *out);
/* As an HTML page. Reports an error. */
bool explanations_write_page(Arena *arena, Explanations explanations, const char *source, const char *path);
