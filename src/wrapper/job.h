/* One call of the wrapper, as its steps share it. */
#pragma once

#include "base/options.h"
#include "driver/cc_line.h"
#include "driver/real_compiler.h"
#include "driver/text_scan.h"
#include "driver/workspace.h"
#include "wrapper/streams.h"

/* For sources whose loops are kept: under -Wall -Werror their pragmas would stop the build. */
#define QUIET_PRAGMAS "-Wno-unknown-pragmas"

/* A C input that may hold annotations. */
typedef struct {
  const CcArgument *argument;
  const char *name;          /* as diagnostics call it */
  const char *place;         /* of an annotation, or NULL if the scan was not sure */
  Annotations annotations;   /* as the scan guessed them */
  const char *unread_header; /* as the scan found it */
  const char *copy;          /* of a stream, for the engine; or NULL */
  const char *out_dir;       /* the engine's */
  const char *edited;        /* the file to compile in its place; NULL to compile the original */
  Strings objects;           /* its auxiliary units, compiled */
  bool kept;                 /* its annotations reach the compiler */
} JobSource;

typedef struct {
  Arena *arena;
  Options options;
  RealCompiler compiler;
  CcLine line, textual_line; /* the latter without precompiled headers */
  VEC(JobSource *) sources;
  bool needs_header;
  bool has_rewritten_source;
  bool preprocesses_for_cache; /* so the output must show the macros that only pragmas use */
  HeldStreams streams;
  Workspace workspace;
} Job;

bool job_source_is_stdin(const JobSource *source);
/* Whether the engine has left this file for the source. */
bool job_source_has_file(const Job *job, const JobSource *source, const char *name);
/* What a copy of the source needs to find the files beside the original. */
Strings job_source_flags(const Job *job, const JobSource *source);
bool job_has_edits(const Job *job);
bool job_keeps_pragmas(const Job *job);
/* Gives up on a source: a warning, or an error under --strict or if its meaning would change. Returns whether
 * the build may go on. */
bool job_keep_loops(const Job *job, JobSource *source, const char *reason);
/* After an error, so that no build takes an older output for this one's. */
void job_remove_output(const Job *job, const JobSource *source);
/* The compiler's command for these arguments, with streams ready to be read again. */
Strings job_command(const Job *job, Strings arguments);
