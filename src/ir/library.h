/* What the C library's functions and the compilers' builtins do. */
#pragma once

#include "ir/effects.h"
#include "ir/type.h"

/* A signature has one code for the result, and then one for each parameter. */
enum {
  CODE_ANY = '?',
  CODE_VOID = 'v',
  CODE_INTEGER = 'i',
  CODE_REAL = 'f', /* float, double or long double, as the name's suffix says */
  CODE_COMPLEX = 'c',
  CODE_STRUCT = 's',
  CODE_POINTER = 'p', /* that is not followed */
  CODE_STREAM = 'F',
  CODE_READS = 'r',
  CODE_WRITES = 'w',
  CODE_SETS_ELEMENT = 'e',
  CODE_STATE = 'u', /* of a generator, which it reads and writes */
  CODE_COMPARATOR = 'C',
  CODE_READS_BYTES = 'R', /* by a length */
  CODE_WRITES_BYTES = 'W',
  CODE_FORMAT = '%', /* printf's. After any other signature, further arguments are written */
};

#define SIGNATURE_OF_COPY "pWRi"
#define SIGNATURE_OF_FILL "pWii"

typedef enum {
  ORIGIN_STANDARD, /* C reserves the name, so a program may declare it itself; of libm, only C89's */
  ORIGIN_SYSTEM,   /* only a system header's declaration counts */
  ORIGIN_BUILTIN,  /* only after __builtin_ */
} LibraryOrigin;

typedef struct {
  LibraryOrigin origin;
  const char *signature;
  Effects effects; /* beyond those that the signature shows */
  const char *names;
} LibraryFunction;

/* NULL unless a function that is declared so, and that the program does not define, is the library's. */
const LibraryFunction *library_function(const char *name, const Type *type, bool is_users_declaration);
Effects library_effects(const LibraryFunction *function);
/* Whether it is `base` for some floating type, or the compiler's builtin for that. */
bool is_math_function(const char *name, const char *base);

/* device_library.c. Its name on a GPU, or NULL if it has none. */
const char *library_name_on_gpu(Arena *arena, const Function *function);
/* Such as __builtin_inf, which every compiler folds. */
bool is_builtin_constant(const Function *function);
