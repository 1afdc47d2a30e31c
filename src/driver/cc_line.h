/* A compiler's command line, understood. */
#pragma once

#include "driver/cc_options.h"

/* The earliest that the line asks for wins. */
typedef enum { STOP_AT_ONCE, STOP_PREPROCESSED, STOP_PARSED, STOP_ASSEMBLY, STOP_OBJECT, STOP_LINKED } CcStop;

typedef enum {
  INPUT_OPAQUE, /* objects, libraries, and sources that no C preprocessor reads */
  INPUT_C,
  INPUT_PREPROCESSED, /* C */
  INPUT_OTHER_SOURCE, /* C++ and the like */
  INPUT_HEADER,       /* to be precompiled */
} InputKind;

typedef struct {
  CcRole role;
  const char *value;
  InputKind input;
  Strings words;       /* for the compiler */
  Strings plain_words; /* the same without -Wp or -Xclang; none if only the compiler can know them */
} CcArgument;

typedef struct {
  VEC(CcArgument *) arguments;
  CcStop stop;
} CcLine;

/* Response files must be expanded already. A C++ driver takes .c files for C++. */
CcLine cc_line_parse(Arena *arena, Strings words, bool cxx_driver);
/* The last argument with this role, or NULL. */
const CcArgument *cc_line_find(const CcLine *line, CcRole role);
/* Whether it is an -include, whose text counts, unlike that of an -imacros. */
bool cc_argument_includes_text(const CcArgument *argument);
/* Whether it asks for an entry of a compilation database, which only the real compile may write. */
bool cc_argument_asks_for_entry(const CcArgument *argument);
/* The inputs that are preprocessed, which -D and -include all reach. */
int cc_line_source_count(const CcLine *line);
bool cc_line_links(const CcLine *line);
/* The file that `input` ends up in, or NULL if there is none. */
const char *cc_line_output_of(Arena *arena, const CcLine *line, const char *input);

/* All but pragmacc's own. */
Strings cc_line_words(Arena *arena, const CcLine *line);
/* Those that bear on preprocessing and parsing. */
Strings cc_line_parse_flags(Arena *arena, const CcLine *line);
/* Those that bear on compiling one source to an object. */
Strings cc_line_compile_flags(Arena *arena, const CcLine *line);
