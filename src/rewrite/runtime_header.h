/* pragmacc_rt.h: the items of the runtime that the rewritten files in one folder use. The first lines of
 * runtime/standalone/amalgamate.py describe the text that they are taken from. */
#pragma once

#include "base/table.h"
#include "rewrite/changes.h"

typedef struct RuntimeItem RuntimeItem;

/* What is wanted of the header that a change writes. */
typedef struct {
  Change *change;
  Strings names, macros;
} RuntimeRequest;

typedef struct {
  Arena *arena;
  const char *version; /* the macro that names it */
  VEC(RuntimeItem *) items;
  Table by_name; /* the items that a name needs */
  VEC(RuntimeRequest) requests;
} Runtime;

/* Reports an error. */
bool runtime_read(Arena *arena, Runtime *runtime);
/* Asks for the items that this generated code names. Returns the macro that the header defines for them. */
const char *runtime_request(Runtime *runtime, Change *header, const char *code);
/* Gives each header its text. It keeps what the folder's other files have asked for, so each folder stays
 * locked until the program ends. */
void runtime_write_headers(Runtime *runtime);
