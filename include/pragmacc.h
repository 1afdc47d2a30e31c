/* pragmacc.h: all that an annotated file needs under a plain C compiler. It is self-contained: copy it into
 * your project. */
#ifndef PRAGMACC_H
#define PRAGMACC_H

/* pragmacc removes its own pragmas, so under it the warning stays on for misspelt ones. */
#if !defined(__PRAGMACC__) && defined(__GNUC__)
#pragma GCC diagnostic ignored "-Wunknown-pragmas"
#endif

/* C89 has no variadic macros, but compilers take them from a system header without a warning. */
#if defined(__GNUC__) && __INCLUDE_LEVEL__ > 0
#pragma GCC system_header
#endif

#include <stddef.h>

/* Deferred arrays:
 *
 *   static float A[8][4 * __dace_defer];
 *   static size_t A_size[2] = {8, 0};
 *   dace_write_size(A, 8, 5);             A is now [8][20], and dace_read_size(A, 1) is 5
 *
 * Without pragmacc such an array has a fixed capacity. */
#ifndef DACE_DEFER_CAPACITY
#define DACE_DEFER_CAPACITY 256
#endif

#if defined(PRAGMACC_ANALYSING)

/* Only pragmacc reads these. Any value will do that gives each dimension a legal extent. */
enum { __dace_deferred_value = 24 };
#define __dace_defer ((ptrdiff_t)__dace_deferred_value)
void __dace_write_size(int, ...);
#define dace_write_size(...) __dace_write_size(0, __VA_ARGS__)
#define dace_read_size(array, dimension) (array##_size[dimension])

#elif !defined(__dace_defer) /* else generated code has defined all three */

/* One more than any value, so that a size equals its extent only in a fixed dimension; see
 * dace_plain_marks for the exception. The cast keeps it out of #if. */
#define __dace_defer ((ptrdiff_t)(DACE_DEFER_CAPACITY) + 1)

#define dace_read_size(array, dimension) (array##_size[dimension])
#define dace_write_size(array, ...)                                                                          \
  (DACE_PLAIN_WEIGH(#array, sizeof(array)),                                                                  \
   dace_plain_resize(#array, __FILE__, __LINE__, (size_t *)array##_size,                                     \
                     DACE_PLAIN_PAIRS(array, __VA_ARGS__)))

/* By default a program reaches only 2 GiB of static data, and the linker's complaint does not say why there
 * is so much. So the assembler adds up the arrays that a file resizes, in KiB. The link can still succeed if
 * only the last array passes the limit, so a sum without the largest decides between a warning and an error.
 */
#if defined(__GNUC__) && defined(__ELF__) && defined(__code_model_small__) && !defined(__CUDACC__)
#define DACE_PLAIN_TOO_LARGE                                                                                 \
  "\"without pragmacc the deferred arrays take more than 2 GiB: define DACE_DEFER_CAPACITY as less\"\n"
#define DACE_PLAIN_KIB(bytes)                                                                                \
  (__builtin_constant_p(bytes) ? (int)((bytes) >> 31 ? 1 << 21 : (bytes) >> 10) : 0)
#define DACE_PLAIN_WEIGH(name, bytes)                                                                        \
  __extension__({                                                                                            \
    __asm__(".ifndef .Ldace_sum\n.set .Ldace_sum, 0\n.set .Ldace_largest, 0\n.endif\n"                       \
            ".ifndef \".Ldace_has_" name "\"\n.set \".Ldace_has_" name "\", 1\n"                             \
            ".set .Ldace_sum, .Ldace_sum + %c0\n"                                                            \
            ".if %c0 > .Ldace_largest\n.set .Ldace_largest, %c0\n.endif\n"                                   \
            ".if .Ldace_sum - .Ldace_largest >= 1 << 21\n.error " DACE_PLAIN_TOO_LARGE                       \
            ".elseif .Ldace_sum >= 1 << 21\n.warning " DACE_PLAIN_TOO_LARGE ".endif\n.endif"                 \
            :                                                                                                \
            : "n"(DACE_PLAIN_KIB(bytes)));                                                                   \
  })
#else
#define DACE_PLAIN_WEIGH(name, bytes) (void)0
#endif

/* The extent and the value of each of six dimensions. */
#define DACE_PLAIN_PAIRS(x, ...)                                                                             \
  DACE_PLAIN_PICK(__VA_ARGS__, DACE_PLAIN_6, DACE_PLAIN_5, DACE_PLAIN_4, DACE_PLAIN_3, DACE_PLAIN_2,         \
                  DACE_PLAIN_1, 0)(x, __VA_ARGS__)
#define DACE_PLAIN_PICK(a, b, c, d, e, f, seventh, ...) seventh
#define DACE_PLAIN_ONE(x, a) sizeof(x) / sizeof(*x), (ptrdiff_t)(a)
#define DACE_PLAIN_TWO(x, a, b) DACE_PLAIN_ONE(x, a), DACE_PLAIN_ONE(*x, b)
#define DACE_PLAIN_THREE(x, a, b, c) DACE_PLAIN_ONE(x, a), DACE_PLAIN_TWO(*x, b, c)
#define DACE_PLAIN_1(x, a) DACE_PLAIN_ONE(x, a), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
#define DACE_PLAIN_2(x, a, b) DACE_PLAIN_TWO(x, a, b), 0, 0, 0, 0, 0, 0, 0, 0
#define DACE_PLAIN_3(x, a, b, c) DACE_PLAIN_THREE(x, a, b, c), 0, 0, 0, 0, 0, 0
#define DACE_PLAIN_4(x, a, b, c, d) DACE_PLAIN_THREE(x, a, b, c), DACE_PLAIN_ONE(***x, d), 0, 0, 0, 0
#define DACE_PLAIN_5(x, a, b, c, d, e) DACE_PLAIN_THREE(x, a, b, c), DACE_PLAIN_TWO(***x, d, e), 0, 0
#define DACE_PLAIN_6(x, a, b, c, d, e, f) DACE_PLAIN_THREE(x, a, b, c), DACE_PLAIN_THREE(***x, d, e, f)

/* Where it can, this header leaves the names of <stdio.h> and <stdlib.h> to the program. */
#if defined(__GNUC__) && defined(__linux__) && !defined(__cplusplus)
extern int dace_plain_print(int, const char *, ...) __asm__("dprintf");
extern void dace_plain_exit(int) __asm__("exit") __attribute__((__noreturn__));
#define DACE_PLAIN_STOP(...) (dace_plain_print(2, __VA_ARGS__), dace_plain_exit(1))
#else
#include <stdio.h>
#include <stdlib.h>
#define DACE_PLAIN_STOP(...) (fprintf(stderr, __VA_ARGS__), exit(1))
#endif

#if defined(__GNUC__) && defined(__ELF__)
#define DACE_PLAIN_FUNCTION static __inline__ __attribute__((__unused__))
#define DACE_PLAIN_SHARED __attribute__((__weak__))
#define DACE_PLAIN_SWAP(slot, old, next) __sync_bool_compare_and_swap(&(slot), old, next)
#else
#define DACE_PLAIN_FUNCTION static
#define DACE_PLAIN_SHARED static
#define DACE_PLAIN_SWAP(slot, old, next) ((slot) == (old) && ((slot) = (next), 1))
#endif

/* An extent such as __dace_defer / 8 grows more slowly than its value, which may come to equal it. While it
 * does, the address of the size is listed here. */
#define DACE_PLAIN_MARKS 256
DACE_PLAIN_SHARED size_t dace_plain_marks[DACE_PLAIN_MARKS];

DACE_PLAIN_FUNCTION int dace_plain_replace_mark(size_t pcc_old, size_t pcc_new) {
  int pcc_i;
  for (pcc_i = 0; pcc_i < DACE_PLAIN_MARKS; pcc_i++)
    if (DACE_PLAIN_SWAP(dace_plain_marks[pcc_i], pcc_old, pcc_new)) return 1;
  return 0;
}

DACE_PLAIN_FUNCTION void dace_plain_set(const char *pcc_name, const char *pcc_file, int pcc_line,
                                        size_t *pcc_sizes, int pcc_d, size_t pcc_extent,
                                        ptrdiff_t pcc_value) {
  const char *pcc_problem = 0;
  size_t *pcc_size = pcc_sizes + (pcc_extent ? pcc_d : 0);
  if (!pcc_extent || *pcc_size == (size_t)pcc_value) return;
  if (*pcc_size == pcc_extent && !dace_plain_replace_mark((size_t)pcc_size, 0)) return;
  if (pcc_value < 0)
    pcc_problem = "it is negative";
  else if (pcc_value >= __dace_defer)
    pcc_problem = "without pragmacc a size may not exceed DACE_DEFER_CAPACITY; define that macro as more";
  else if ((size_t)pcc_value == pcc_extent && !dace_plain_replace_mark((size_t)pcc_size, (size_t)pcc_size) &&
           !dace_plain_replace_mark(0, (size_t)pcc_size))
    pcc_problem = "too many sizes equal their extents; define DACE_DEFER_CAPACITY as more";
  if (pcc_problem)
    DACE_PLAIN_STOP("%s:%d: error: '%s' cannot take the size %ld in dimension %d: %s\n", pcc_file, pcc_line,
                    pcc_name, (long)pcc_value, pcc_d, pcc_problem);
  *pcc_size = (size_t)pcc_value;
}

#define DACE_PLAIN_TAKE(d) size_t pcc_extent_##d, ptrdiff_t pcc_value_##d
#define DACE_PLAIN_SET(d)                                                                                    \
  dace_plain_set(pcc_name, pcc_file, pcc_line, pcc_sizes, d, pcc_extent_##d, pcc_value_##d)

/* A function, so that every value is evaluated once, and before any size changes. */
DACE_PLAIN_FUNCTION void dace_plain_resize(const char *pcc_name, const char *pcc_file, int pcc_line,
                                           size_t *pcc_sizes, DACE_PLAIN_TAKE(0), DACE_PLAIN_TAKE(1),
                                           DACE_PLAIN_TAKE(2), DACE_PLAIN_TAKE(3), DACE_PLAIN_TAKE(4),
                                           DACE_PLAIN_TAKE(5)) {
  DACE_PLAIN_SET(0);
  DACE_PLAIN_SET(1);
  DACE_PLAIN_SET(2);
  DACE_PLAIN_SET(3);
  DACE_PLAIN_SET(4);
  DACE_PLAIN_SET(5);
}

#endif

#endif
