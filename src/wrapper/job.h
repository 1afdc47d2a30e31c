/* One call of the wrapper, and the steps that share it. */
#pragma once

#include "base/options.h"
#include "driver/driver.h"
#include "driver/workspace.h"
#include "wrapper/inputs.h"

/* For sources whose loops are kept: under -Wall -Werror their pragmas would stop the build. */
#define QUIET_PRAGMAS "-Wno-unknown-pragmas"

/* A C input that may hold annotations. */
typedef struct {
  const CcArgument *argument;
  const char *name;    /* as diagnostics call it */
  SourceSigns signs;   /* as the scan found them; its place is the file's start if the scan was not sure */
  const char *copy;    /* of a stream, for the engine; or NULL */
  const char *out_dir; /* the engine's */
  const char *edited;  /* the file to compile in its place; NULL to compile the original */
  Strings exports;     /* its functions whose bodies other sources rely on */
  int translations, exported; /* so far, and the exports that the last one had */
  Strings objects;            /* its auxiliary units, compiled */
  bool kept;                  /* its annotations reach the compiler */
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

/* job.c */
bool job_source_is_stdin(const JobSource *source);
/* Whether the engine has left this file for the source. */
bool job_source_has_file(const Job *job, const JobSource *source, const char *name);
/* The words in such a file, if the source is edited. */
Strings job_source_note(const Job *job, const JobSource *source, const char *name);
/* What a copy of the source needs to find the files beside the original. */
Strings job_source_flags(const Job *job, const JobSource *source);
bool job_has_edits(const Job *job);
bool job_keeps_pragmas(const Job *job);
/* The annotations that the compiler's own preprocessor leaves of the source, so that no macro or #if can hide
 * or fake one. If it fails, those that the scan saw. */
Annotations active_annotations(const Job *job, const JobSource *source);
/* Gives up on a source: a warning, or an error under --strict or if its meaning would change. Returns whether
 * the build may go on. */
bool job_keep_loops(const Job *job, JobSource *source, const char *reason);
/* After an error, so that no build takes an older output for this one's. */
void job_remove_output(const Job *job, const JobSource *source);
/* The compiler's command for these arguments, with streams ready to be read again. */
Strings job_command(const Job *job, Strings arguments);
/* Runs that command, and captures its messages. */
ChildResult job_run_compiler(Job *job, Strings arguments);

/* translation.c */
/* Sets `edited` in those that it changed. Returns whether the build may go on. */
bool translate_sources(Job *job);

/* keep.c */
/* For src/a.c: DIR/src-a.pragmacc.c, and what it includes in DIR/src-a.pragmacc/. Reports a failure. */
bool keep_generated_files(Arena *arena, const JobSource *source, const char *folder);

/* auxiliary_units.c */
/* Compiles what the engine has left beside an edited source. Returns whether the build may go on. */
bool compile_auxiliary_units(Job *job, JobSource *source);
/* For the user's own command: the objects if it links, or what lets them be merged if it does not. */
Strings auxiliary_words(const Job *job);
/* After that command has succeeded. */
ChildResult merge_auxiliary_units(Job *job);

/* edited_build.c */
/* Shows the compiler's messages, and returns how it ended. An edited file that does not compile gives way to
 * its original. */
ChildResult build_with_edits(Job *job);

/* dependency_files.c */
/* After the compiler has written the source's file. Reports an error, and returns whether all is well. */
bool add_dependency(const Job *job, const JobSource *source, const char *path);

/* hidden_paths.c */
/* Prefix maps for an edited source, to follow the user's own. */
Strings hiding_flags(const Job *job, const JobSource *source);
Text hide_paths_in_messages(const Job *job, Text messages);
/* Also takes pragmacc's own flags out of those that hold text. */
void hide_paths_in_side_files(const Job *job, Strings added_flags);

/* extra_flags.c */
/* Whether the line counts what runs by source line, as gcov and llvm-cov do. */
bool measures_coverage(const CcLine *line);
/* What generated code needs on a line that counts what runs, to go before the user's flags. */
Strings instrumentation_flags(Arena *arena, const CcLine *line);
/* What makes the compiler heed a kernel's FP_CONTRACT pragmas and changes nothing else, if that is needed. */
Strings contraction_flags(Job *job);
