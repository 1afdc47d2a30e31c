/* How the compiler's flags make its C differ from the usual one. */
#ifndef PRAGMACC_DIALECT_H
#define PRAGMACC_DIALECT_H

enum {
  PRAGMACC_OVERFLOW_WRAPS = 1,
  PRAGMACC_MATH_LEAVES_ERRNO = 2,
  PRAGMACC_MATH_IS_FINITE = 4,
  PRAGMACC_MATH_IS_UNSAFE = 8,
  PRAGMACC_ROUNDING_VARIES = 16,
  PRAGMACC_ENUMS_ARE_SHORT = 32,
  PRAGMACC_WCHAR_IS_SHORT = 64,
  PRAGMACC_BITFIELDS_ARE_MS = 128,
  PRAGMACC_IS_UNMODELLED = 256, /* no code is generated for such a build */
  PRAGMACC_PACKING_UNIT = 512   /* times the largest alignment of a member, if flags limit it */
};

/* Whether code that was generated for these bits is right in this build. */
int pragmacc_suits_this_build(int analysed);

#endif
