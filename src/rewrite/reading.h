/* Analyses a source for rewriting, with as many size macros kept by name as cost its loops nothing. */
#pragma once

#include "engine/engine.h"
#include "front/front.h"
#include "rewrite/changes.h"

/* Several sources may include one file. The strongest claim, and then the first, decides its text. */
typedef enum { CLAIM_NONE, CLAIM_NO_CODE, CLAIM_INCLUDED, CLAIM_MAIN } Claim;

/* A project file without its generated code. */
typedef struct {
  Change *change;
  Unmarked unmarked;
  bool is_whole;
  Claim claim;
} Original;

typedef VEC(Original *) Originals;

/* NULL if the file is none of them. */
Original *original_for(Originals originals, const SourceFile *file);
/* Makes places in an original name the lines that the user sees, generated ones counted. */
void count_lines_as_in_file(Arena *arena, Originals originals, SourceFile *file);

typedef struct {
  Unit *unit;
  Constructs constructs;
  Edits edits;
  Diagnostics diagnostics; /* those that the wrapper would give */
  Text dump;               /* of the pass that --dump names */
  Replacements replacements;
} Reading;

typedef struct {
  Arena *arena;
  Options options;
  const char *source;
  Strings command;
  Rereading rereading;
  struct OtherSources *others;
  const Originals *numbered; /* these get count_lines_as_in_file before code is emitted, for -o; or NULL */
} ReadingRequest;

void read_for_rewriting(ReadingRequest *request, Reading *reading);
