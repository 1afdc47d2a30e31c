/* The verbs that need libclang. They live in a second program, pragmacc-engine, so that a file with no
 * annotation never pays for loading it, and a crash in it cannot stop a build. */
#pragma once

#include "base/auxiliary_names.h"
#include "base/options.h"
#include "base/vec.h"

typedef enum { EXPLAIN_TEXT, EXPLAIN_JSON, EXPLAIN_DOT } ExplainFormat;

typedef struct {
  Options options;
  const char *source; /* as the user spelled it */
  Strings compiler;   /* the real compiler's command: one word or more */
  Strings flags; /* those that bear on preprocessing and parsing; no inputs, outputs, modes or -M flags */
  const char *out_dir; /* for translation: an empty folder, by its absolute path */
  Strings siblings;    /* the other sources of the command line */
  Strings exports;     /* its functions whose bodies those rely on */
  ExplainFormat format;
  const char *report;         /* the HTML file that `explain` writes too, or NULL */
  bool edits_forced_includes; /* the edited file may take over the line's -include flags */
  bool measures_coverage;     /* so the user's own loops should run */
} Request;

typedef enum {
  ENGINE_DONE = 0,
  ENGINE_REFUSED = 1,
  ENGINE_UNCHANGED = 3, /* the original is to be compiled: it holds no active annotation */
  ENGINE_UNREAD = 4,    /* the compiler found errors in it */
} EngineStatus;

/* A translation leaves these in out_dir. */
#define SHADOW_SOURCE_FOLDER "source"      /* holds the edited file, under the original's base name */
#define SHADOW_KERNELS "kernels.cu"        /* if there are any; and MPI_FILE, if that target is wanted */
#define SHADOW_FOREIGN_SCRIPT "foreign.sh" /* builds the foreign kernels, if there are any */
#define SHADOW_INPUTS "inputs.txt"   /* as words: the files that it depends on, and the compiler never sees */
#define SHADOW_IMPORTS "imports.txt" /* as words: the source and the name of each body that it relies on */
#define SHADOW_HAS_INCLUDES "has-includes" /* if the edited file has taken over the -include flags */
#define SHADOW_FOR_CLANG "for-clang"       /* if clang may read it under the original's name */
#define SHADOW_CWD_LINK "cwd" /* edited files reach unedited ones by relative paths through this link */

EngineStatus engine_translate(Arena *arena, const Request *request);
EngineStatus engine_explain(Arena *arena, const Request *request);
