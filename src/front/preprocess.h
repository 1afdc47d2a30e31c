/* What the real compiler's preprocessor sees. It, not libclang, decides which pragmas are active and how
 * macros are predefined. */
#pragma once

#include "base/table.h"
#include "base/text.h"

/* What pragmacc.h makes of __dace_defer and dace_write_size while a unit is analysed. */
#define VALUE_MARKER "__dace_deferred_value"
#define RESIZE_MARKER "__dace_write_size"

typedef struct {
  const char *path;
  VEC(int) active_lines; /* those that gave output */
  Strings outputs;       /* and what each gave */
  int inclusions;
  bool is_system;
  bool is_forced; /* it is first read before the source is, through -include */
} SeenFile;

typedef struct {
  SeenFile *file;
  int inclusion, line;
  const char *text; /* after `#pragma` */
} SeenPragma;

typedef struct {
  const char *definition; /* the latest, or NULL after #undef */
  bool is_system;
  bool changes; /* it does not keep its first definition to the end */
} SeenMacro;

/* A line of output that is code or a pragma. */
typedef struct {
  const char *text;
  bool is_system;
} SeenLine;

typedef struct Preprocessed {
  Strings inner_flags; /* those that the driver gave the compiler proper */
  Table predefined;    /* the values of the compiler's own macros, by name */
  VEC(SeenLine) lines;
  Strings macro_flags; /* -D and -U for what the compiler and its command line define */
  Strings search_path;
  VEC(SeenFile *) files;
  VEC(SeenPragma) pragmas;
  Table macros;                    /* the names of all that were ever defined */
  Table definitions, outer_macros; /* SeenMacro and OuterMacro, by name */
  Table pragma_macros;             /* those that may expand to `_Pragma` */
  bool may_count_uses;             /* one of the user's macros has __COUNTER__ */
  SeenPragma deferred;             /* the first use of __dace_defer or dace_write_size, if its file is set */
} Preprocessed;

bool preprocess(Arena *arena, const char *source, Strings command, Preprocessed *result);
long predefined_number(const Preprocessed *seen, const char *name, long otherwise);
bool is_clang(const Preprocessed *seen);
/* Whether the name stands whole in the text. */
bool has_word(const char *text, const char *name);
bool seen_pragma_is_ours(SeenPragma pragma);
