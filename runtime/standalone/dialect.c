/* Every rewritten source compiles its own copy of these functions, with its own flags. */
#include "standalone.h"

/* A compiler folds one of these, at every level of optimisation, unless overflow wraps. Nothing is added at
 * run time. */
PRAGMACC_INLINE int overflow_is_undefined(void) {
  volatile int unknown = 0;
  int any = unknown;
  return __builtin_constant_p(any + 1 > -__INT_MAX__ - 1) || __builtin_constant_p(any + 1 > any);
}

static int math_dialect(void) {
  int dialect = __FINITE_MATH_ONLY__ ? PRAGMACC_MATH_IS_FINITE : 0;
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) ||               \
    defined(__NO_SIGNED_ZEROS__)
  dialect |= PRAGMACC_MATH_IS_UNSAFE;
#endif
#ifdef __NO_MATH_ERRNO__
  dialect |= PRAGMACC_MATH_LEAVES_ERRNO;
#endif
#ifdef __ROUNDING_MATH__
  dialect |= PRAGMACC_ROUNDING_VARIES;
#endif
  return dialect;
}

enum small { SMALL };
struct aligned {
  char first;
  long double widest;
};
struct bits {
  int low : 2;
  char high : 2;
};

static int layout_dialect(void) {
  return (sizeof(enum small) < sizeof(int) ? PRAGMACC_ENUMS_ARE_SHORT : 0) |
         (__SIZEOF_WCHAR_T__ < 4 ? PRAGMACC_WCHAR_IS_SHORT : 0) |
         (sizeof(struct bits) > sizeof(int) ? PRAGMACC_BITFIELDS_ARE_MS : 0) |
         (int)(__builtin_offsetof(struct aligned, widest) % 16) * PRAGMACC_PACKING_UNIT;
}

static int is_unmodelled(void) {
  struct bits sample = {-1, 0};
#ifdef __x86_64__
  if (__LDBL_MANT_DIG__ != 64) return 1;
#endif
  return sample.low > 0 || sizeof 1.0 != sizeof(double) || __FLT_EVAL_METHOD__ < 0 ||
         __FLT_EVAL_METHOD__ == 2 || 'A' != 65;
}

/* Code for wrapping overflow is also right without it, and so is code that keeps errno where none is set. */
int pragmacc_suits_this_build(int analysed) {
  int built = math_dialect() | layout_dialect() | (overflow_is_undefined() ? 0 : PRAGMACC_OVERFLOW_WRAPS) |
              (is_unmodelled() ? PRAGMACC_IS_UNMODELLED : 0);
  int harmless = (analysed & PRAGMACC_OVERFLOW_WRAPS) | (built & PRAGMACC_MATH_LEAVES_ERRNO);
  return !((built ^ analysed) & ~harmless);
}
