/* One call of the wrapper, as its steps share it. */
#pragma once

#include "base/options.h"
#include "cli/cc_line.h"
#include "cli/real_compiler.h"
#include "cli/workspace.h"

/* For sources whose loops are kept: under -Wall -Werror their pragmas would stop the build. */
#define QUIET_PRAGMAS "-Wno-unknown-pragmas"

/* A C input that may hold annotations. */
typedef struct {
  const CcArgument *argument;
  const char *name;    /* as diagnostics call it */
  const char *place;   /* of an annotation, or NULL if the scan was not sure */
  const char *out_dir; /* the engine's */
  const char *edited;  /* the file to compile in its place; NULL to compile the original */
  Strings objects;     /* its companions, compiled */
  bool has_extend;     /* so the original has another meaning */
  bool has_deferred;   /* and here a fixed capacity */
  bool kept;           /* its annotations reach the compiler */
} JobSource;

typedef struct {
  Arena *arena;
  Options options;
  RealCompiler compiler;
  CcLine line;
  VEC(JobSource *) sources;
  bool needs_header;
  bool has_rewritten_source;
  bool holds_stdin; /* standard input was read, and is now a file that can be rewound */
  Workspace workspace;
} Job;

bool job_source_is_stdin(const JobSource *source);
bool job_has_edits(const Job *job);
bool job_keeps_pragmas(const Job *job);
/* Gives up on a source: a warning, or under --strict an error. Returns whether the build may go on. */
bool job_keep_loops(const Job *job, JobSource *source, const char *reason);
/* After an error, so that no build takes an older output for this one's. */
void job_remove_output(const Job *job, const JobSource *source);
/* The compiler's command for these arguments, with standard input ready to be read again. */
Strings job_command(const Job *job, Strings arguments);
