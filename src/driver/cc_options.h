/* What the options of gcc and clang mean to the wrapper. */
#pragma once

#include "base/vec.h"

/* The order matters: cc_line.c tests ranges. */
typedef enum {
  CC_GENERAL, /* may bear on parsing or code; also every option that the table lacks */
  CC_REPORT,  /* bears only on messages and side files */
  CC_OWN,     /* pragmacc's */
  CC_INPUT,
  CC_OUTPUT,
  CC_LANGUAGE,
  /* How far the compiler goes. */
  CC_QUERY,
  CC_PREPROCESS_ONLY,
  CC_SYNTAX_ONLY,
  CC_ASSEMBLY_ONLY,
  CC_COMPILE_ONLY,
  /* The preprocessor. */
  CC_DEFINE,
  CC_FORCED_INCLUDE,
  CC_INCLUDE_FOLDER,
  CC_QUOTE_FOLDER,
  CC_FOLDER_PREFIX,
  CC_PREFIXED_FOLDER,
  CC_SYSROOT,
  CC_DEPENDENCY,
  CC_FORWARD,      /* hands its value on, as -Xpreprocessor does */
  CC_FORWARD_LIST, /* the same for values between commas */
  CC_FILE_MAP,
  CC_DEBUG_MAP,
  CC_MACRO_MAP,
  /* The platform and the link. */
  CC_TRIPLE,
  CC_WORD_SIZE,
  CC_OPENMP,
  CC_LINK,
  CC_LIBRARY,
  CC_NO_LIBC,
  CC_PARTIAL_LINK,
} CcRole;

typedef struct {
  CcRole role;
  const char *value; /* never NULL; of an input, its path; of a switch, the switch itself */
  int word_count;    /* 0 if the line ends before the value */
} CcOption;

/* Reads the option or input at the start of `words`. Those that an option forwards follow other rules. */
CcOption cc_option_read(Strings words, bool forwarded);
