/* Calls kernels in other languages. program/ holds the bindings that are built with the user's program. */
#ifndef PRAGMACC_FOREIGN_H
#define PRAGMACC_FOREIGN_H

#include "../tasks/tasks.h"

/* program/binding.h describes its parameters. */
typedef const char *pragmacc_binding(int variant, void *const *data, const pragmacc_int *axes,
                                     const char *types,
                                     void (*share)(void (*)(void *, int, int), void *, long));

typedef struct {
  pragmacc_site site;
  const char *title;
  pragmacc_binding *binding; /* NULL if it was not linked in */
  const int *in_binding;     /* each variant's number there, or -1 for the C body */
  int body;                  /* a variant that is the C body, if there is one */
} pragmacc_foreign_kernel;

/* Returns 0 if the C body is to run. The caller ends the turn. */
int pragmacc_call_kernel(pragmacc_foreign_kernel *kernel, pragmacc_turn *turn, pragmacc_int threads,
                         void *const *data, const pragmacc_int *axes, const char *types);

#define PRAGMACC_IS(value, type) __builtin_types_compatible_p(__typeof__(value), type)
#define PRAGMACC_TYPE_CODE(x)                                                                                \
  __extension__(PRAGMACC_IS(x, _Bool)             ? '?'                                                      \
                : PRAGMACC_IS(x, float)           ? 'f'                                                      \
                : PRAGMACC_IS(x, double)          ? 'd'                                                      \
                : PRAGMACC_IS(x, long double)     ? 'g'                                                      \
                : PRAGMACC_IS(x, float _Complex)  ? 'F'                                                      \
                : PRAGMACC_IS(x, double _Complex) ? 'D'                                                      \
                : __builtin_classify_type(x) == __builtin_classify_type("")                                  \
                    ? 'P'                                                                                    \
                    : (PRAGMACC_IS_UNSIGNED(x) ? "BH I   L" : "bh i   l")[(sizeof(x) - 1) % 8])
#define PRAGMACC_IS_UNSIGNED(x)                                                                              \
  (PRAGMACC_IS(x, char)                                                                                      \
       ? (char)-1 > 0                                                                                        \
       : PRAGMACC_IS(x, unsigned char) || PRAGMACC_IS(x, unsigned short) || PRAGMACC_IS(x, unsigned) ||      \
             PRAGMACC_IS(x, unsigned long) || PRAGMACC_IS(x, unsigned long long))

#endif
