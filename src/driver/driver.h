/* What every verb needs of its surroundings: messages, options, and the programs and files that it uses. */
#pragma once

#include "base/text.h"
#include "driver/cc_line.h"
#include "driver/request.h"

/* messages.c. The driver's own messages, in gcc's form. */

typedef enum { MESSAGE_WARNING, MESSAGE_ERROR } MessageKind;

bool stderr_takes_colour(void);
/* `place` is "file:line:column", or the program's name. */
void cli_message(MessageKind kind, const char *place, const char *format, ...) PRINTF_LIKE(3);
#define CLI_ERROR(...) cli_message(MESSAGE_ERROR, "pragmacc", __VA_ARGS__)
/* The same, for `return CLI_FAIL(...);`. */
#define CLI_FAIL(...) (CLI_ERROR(__VA_ARGS__), false)
/* To standard output. Reports an error. */
bool cli_print(const char *bytes, size_t length);
/* "; did you mean 'x'?", or nothing. */
const char *cli_suggestion(Arena *arena, const char *word, Strings candidates);

/* own_options.c. pragmacc's own options: --strict or --pragmacc-strict, and so on. Each function reports its
 * errors. */

#define OWN_OPTION_PREFIX "--pragmacc-"

bool own_option_parse(Arena *arena, const char *word, Options *options);
/* From PRAGMACC_FLAGS. */
bool own_options_from_environment(Arena *arena, Options *options);
Strings own_options_print(Arena *arena, const Options *options);

/* engine_line.c. The command line by which the driver calls the engine:
 *   pragmacc-engine translate|explain SOURCE [OPTION...] [--out=DIR] [--cc=WORD]... [-- FLAG...] */

#define TRANSFORMED_MACRO "__PRAGMACC__"
#define EXPLAIN_USAGE "pragmacc explain FILE [--json|--dot] [--report FILE] [-- cc flags]"

/* Lets a compiler find pragmacc.h, after any copy that the project has. */
Strings header_search_flags(Arena *arena);
/* Request.flags for a source on this line. */
Strings engine_flags(Arena *arena, const CcLine *line);

Strings engine_line_print(Arena *arena, const char *verb, const Request *request);
/* The words after the verb, which for `explain` are also what the user types. Reports errors. */
bool engine_line_parse(Arena *arena, Strings words, Request *request);

/* real_compiler.c. Finding the compiler that does the work, which is never pragmacc itself. */

typedef struct {
  Strings command;  /* one word or more */
  Strings flags;    /* those that came with it in PRAGMACC_CC */
  const char *path; /* where the last word was found, or NULL */
  bool found;       /* the first word names a program */
  bool is_cxx;
  bool nested; /* a compiler that pragmacc started has started pragmacc again */
} RealCompiler;

bool is_compiler_name(const char *name);
/* How many leading words name a compiler, as in `pragmacc gcc -c x.c`. */
int launcher_word_count(Arena *arena, Strings words);
/* From the launcher's words if there are any, else PRAGMACC_CC, else the name that pragmacc was started by.
 * Records the choice in the environment, and reports a failure. */
bool real_compiler_find(Arena *arena, const char *own_name, Strings launcher, RealCompiler *compiler);
/* Drops that record, so that the next source may have a compiler of its own. */
void real_compiler_forget(void);

/* toolchains.c. The CUDA toolkit and MPI, which are found when they are needed. */

/* From CUDA_HOME, else from PATH; NULL if it is not there. */
const char *find_nvcc(Arena *arena);
/* What a link needs. Empty if the toolchain is missing. */
Strings cuda_link_words(Arena *arena);
Strings mpi_link_words(Arena *arena);
/* The command of MPI's C compiler: MPICC, else mpicc. */
const char *mpi_compiler(void);

/* support_files.c. Where the files that come with the program lie. */

#define THIS_PROGRAM "/proc/self/exe"
/* Tells the engine where the driver is, for a verb that runs it. */
#define DRIVER_VARIABLE "PRAGMACC_DRIVER"

/* `name` is a path in the build folder. packaging/meson.build lists what is installed. */
const char *support_file(Arena *arena, const char *name);
const char *support_engine(Arena *arena);
/* Holds pragmacc.h. */
const char *support_include_folder(Arena *arena);
const char *support_runtime_library(Arena *arena);
/* Reports an error. */
bool support_file_read(const char *name, Text *contents);

/* precompiled.c. Precompiled headers. Neither the scan nor libclang can read one, so a source that may be
 * transformed takes the header's text instead. */

/* If the line precompiles a header to a place from which that header cannot be found, leaves a note there. */
void note_precompiled_header(Arena *arena, const CcLine *line);
/* The header that this file was made from, by the note or beside it; or NULL. */
const char *header_of_precompiled(Arena *arena, const char *path);
/* The same line, with headers in place of their precompiled forms. `compiler` is asked about any that has no
 * note. */
CcLine without_precompiled_headers(Arena *arena, const CcLine *line, Strings compiler);
/* The one that the argument names, or NULL. */
const char *named_precompiled_header(const CcArgument *argument);
