/* Prints planned patterns as C. It decides nothing. */
#pragma once

#include "ir/pattern.h"

typedef struct {
  Text declarations; /* go before the user's code, and name none of it */
  Text definitions;  /* go after it */
  int count;
} Generated;

/* Adds the pattern's functions to `generated`, and the edits that call them in its place. */
void emit_pattern(Pattern *pattern, Generated *generated, Edits *edits);
void emit_recursion(Pattern *pattern, Generated *generated, Edits *edits);
/* The header that all generated code needs first. */
const char *runtime_interface(void);

/* The mapping tree, for people. */
void explain_pattern(const Pattern *pattern, Text *out);
