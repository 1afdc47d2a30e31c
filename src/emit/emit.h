/* Prints planned patterns as C. It decides nothing. */
#pragma once

#include "ir/pattern.h"
#include "ir/variants.h"

/* A call site tests this before it runs anything that was printed from a tree. A rewritten file has a check
 * of its macros there. */
#define AS_ANALYSED "PRAGMACC_AS_ANALYSED"

typedef struct {
  Text declarations; /* go before the user's code, and name none of it */
  Text definitions;  /* go after it */
  int count;
} Generated;

/* Adds the pattern's functions to `generated`, and the edits that call them in its place. */
void emit_pattern(Pattern *pattern, Generated *generated, Edits *edits);
void emit_recursion(Pattern *pattern, Generated *generated, Edits *edits);
/* Defines `table` at file scope, and hands it to the pragmacc_site named `site` at start-up. */
void emit_variants(Text *out, const char *table, const Variants *variants, const char *site);
/* The header that all generated code needs first. */
const char *runtime_interface(void);
/* The one that deferred arrays need after it. */
const char *deferred_interface(void);
