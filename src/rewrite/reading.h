/* Analyses a source for rewriting, with as many size macros kept by name as cost its loops nothing. */
#pragma once

#include "engine/replacements.h"
#include "front/front.h"

typedef struct {
  Unit *unit;
  Constructs constructs;
  Edits edits;
  Diagnostics diagnostics; /* those that the wrapper would give */
  Replacements replacements;
} Reading;

typedef struct {
  Arena *arena;
  Options options;
  const char *source;
  Strings command;
  Rereading rereading;
  void (*before_emitting)(void *context, Unit *unit); /* or NULL */
} ReadingRequest;

/* Returns false if the source cannot be preprocessed. */
bool read_for_rewriting(ReadingRequest *request, Reading *reading);
