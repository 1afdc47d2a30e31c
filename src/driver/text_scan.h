/* A quick look at one file's text for signs of annotations. It knows comments and literals but evaluates no
 * #if and expands no macro, so it errs toward seeing too much. */
#pragma once

#include "base/text.h"

typedef struct {
  const char *name;
  bool quoted;
  bool next; /* #include_next */
} IncludeLine;

/* Those that a plain compiler gives another meaning, and the others. */
typedef struct {
  bool has_extend, has_deferred, has_pragma;
} Annotations;

typedef struct {
  int annotation_line; /* of the first annotation, or 0 */
  bool obscure;        /* only a preprocessor can tell: a computed #include, a trigraph, a raw string */
  bool builds_pragmas; /* a _Pragma whose operand is not a literal */
  bool names_family;   /* a word or a ## that such a _Pragma could turn into an annotation */
  bool names_header;   /* pragmacc.h, as __has_include would name it */
  bool has_extend;     /* the word `extend`, in a text that has `vertical_region` */
  bool has_deferred;
  VEC(IncludeLine) includes;
} TextSigns;

/* Joins the text's continued lines in place. */
TextSigns text_scan(Text *text);
/* Of the output of a preprocessor. */
Annotations preprocessed_annotations(const Text *text);
