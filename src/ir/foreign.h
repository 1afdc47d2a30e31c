/* A function whose code is in another language. */
#pragma once

#include "ir/construct.h"
#include "ir/deferred.h"

typedef enum { LANGUAGE_HALIDE, LANGUAGE_PYTHON, LANGUAGE_UFL } Language;

/* As the binding names them. */
typedef enum { PASS_BY_VALUE, PASS_BOXED, PASS_ARRAY, PASS_TEXT } Passing;

typedef struct {
  const char *name; /* empty if it has none */
  Location at;
  Type *type;      /* as a value has it: a pointer, not an array */
  bool is_const;   /* what it points to is only read */
  Strings extents; /* the C text between each pair of its brackets; empty text where there is none */
  const DeferredArray *deferred; /* NULL unless it has a deferred dimension */

  Passing passing;
  const Type *element;
  int depth;                /* the subscripts that lead to an element */
  VEC(SectionRange) ranges; /* one a dimension; the count is NULL where the type gives it */
  int64_t elements;         /* 0 unless they are a constant */
  bool is_extent;
} KernelParameter;

/* A declaration of a function, as it is written. */
typedef struct Prototype {
  Function *function;
  VEC(KernelParameter *) parameters;
  const char *head; /* its text, up to the end of the parameters; NULL if that cannot be repeated */
  Location begin, end;
  bool is_static;
} Prototype;

typedef struct {
  int id;
  bool is_body;
  int threads;
  const char *target;
  Strings settings; /* generator parameters, as `key=value` */
} KernelVariant;

typedef struct ForeignKernel {
  Construct *construct;
  Prototype *prototype;
  Language language;
  const char *title;  /* "the Halide kernel 'blur'" */
  const char *path;   /* of its file, from the working folder */
  const char *symbol; /* of its binding */
  VEC(KernelVariant) variants;
} ForeignKernel;

/* The code by which the binding knows a type; 0 if there is none. */
char type_code(const Type *type);
/* As C over its size array; NULL unless that dimension is deferred. */
const char *deferred_count(Arena *arena, const KernelParameter *parameter, int dimension);
const char *language_keyword(Language language);
/* Whether a call uses nothing but what its arguments point to. */
bool is_contained_kernel(const Function *function);
