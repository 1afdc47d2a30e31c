/* A quick look at one file's text for signs of annotations. It knows comments and literals but evaluates no
 * #if and expands no macro, so it errs toward seeing too much. */
#pragma once

#include "base/text.h"

typedef struct {
  const char *name;
  bool quoted;
  bool next; /* #include_next */
} IncludeLine;

typedef struct {
  int annotation_line; /* of the first annotation, or 0 */
  bool obscure;        /* only a preprocessor can tell: a computed #include, a trigraph, a raw string */
  bool builds_pragmas; /* a _Pragma whose operand is not a literal */
  bool names_family;   /* a word or a ## that such a _Pragma could turn into an annotation */
  bool names_header;   /* pragmacc.h, as __has_include would name it */
  bool has_extend;     /* a line with `vertical_region` and then `extend` */
  bool has_deferred;
  VEC(IncludeLine) includes;
} TextSigns;

/* Joins the text's continued lines in place. */
TextSigns text_scan(Text *text);
