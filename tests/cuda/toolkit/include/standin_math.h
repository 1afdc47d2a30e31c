/* The host's libm with the overloads of CUDA C++, where sqrt of a float is sqrtf; and a few intrinsics. */
#ifndef STANDIN_MATH_H
#define STANDIN_MATH_H

#include <math.h>

namespace standin {
template <class T> inline T rounded(T value) {
  __asm__("" : "+g"(value));
  return value;
}
} // namespace standin

// An integer or mixed arguments are ambiguous, and nvcc refuses them in device code too.
#define STANDIN_UNARY(name)                                                                                  \
  inline auto name(float x) { return name##f(x); }
#define STANDIN_BINARY(name)                                                                                 \
  inline float name(float x, float y) { return name##f(x, y); }
#define STANDIN_SCALING(name)                                                                                \
  inline float name(float x, int exponent) { return name##f(x, exponent); }
#define STANDIN_EACH(F, a, b, c, d, e) F(a) F(b) F(c) F(d) F(e)
// clang-format off
STANDIN_EACH(STANDIN_UNARY, sin, cos, tan, asin, acos)
STANDIN_EACH(STANDIN_UNARY, atan, sinh, cosh, tanh, asinh)
STANDIN_EACH(STANDIN_UNARY, acosh, atanh, exp, exp2, exp10)
STANDIN_EACH(STANDIN_UNARY, expm1, log, log2, log10, log1p)
STANDIN_EACH(STANDIN_UNARY, logb, ilogb, sqrt, cbrt, fabs)
STANDIN_EACH(STANDIN_UNARY, erf, erfc, tgamma, lgamma, nearbyint)
STANDIN_EACH(STANDIN_UNARY, floor, ceil, trunc, round, rint)
STANDIN_UNARY(lround) STANDIN_UNARY(llround) STANDIN_UNARY(lrint) STANDIN_UNARY(llrint)
STANDIN_EACH(STANDIN_BINARY, pow, atan2, hypot, fmod, remainder)
STANDIN_EACH(STANDIN_BINARY, fmin, fmax, fdim, copysign, nextafter)
STANDIN_SCALING(ldexp) STANDIN_SCALING(scalbn)
inline float fma(float x, float y, float z) { return fmaf(x, y, z); }
// clang-format on

inline long abs(long x) { return labs(x); }
inline long long abs(long long x) { return llabs(x); }
inline float abs(float x) { return fabsf(x); }
inline double abs(double x) { return fabs(x); }

#define STANDIN_MIN_MAX(T, least, greatest)                                                                  \
  inline T min(T x, T y) { return least; }                                                                   \
  inline T max(T x, T y) { return greatest; }
#define STANDIN_INTEGER_MIN_MAX(T) STANDIN_MIN_MAX(T, (y < x ? y : x), (y > x ? y : x))
STANDIN_EACH(STANDIN_INTEGER_MIN_MAX, int, unsigned, long, unsigned long, long long)
STANDIN_INTEGER_MIN_MAX(unsigned long long)
STANDIN_MIN_MAX(float, fminf(x, y), fmaxf(x, y))
STANDIN_MIN_MAX(double, fmin(x, y), fmax(x, y))

#define STANDIN_BIT_CAST(name, To, From)                                                                     \
  inline To name(From x) { return __builtin_bit_cast(To, x); }
STANDIN_BIT_CAST(__double_as_longlong, long long, double)
STANDIN_BIT_CAST(__longlong_as_double, double, long long)
STANDIN_BIT_CAST(__float_as_int, int, float)
STANDIN_BIT_CAST(__int_as_float, float, int)
STANDIN_BIT_CAST(__float_as_uint, unsigned, float)
STANDIN_BIT_CAST(__uint_as_float, float, unsigned)

// These are never contracted.
#define STANDIN_ROUNDED(name, op)                                                                            \
  inline double __d##name##_rn(double x, double y) { return standin::rounded(x op y); }                      \
  inline float __f##name##_rn(float x, float y) { return standin::rounded(x op y); }
STANDIN_ROUNDED(add, +)
STANDIN_ROUNDED(sub, -)
STANDIN_ROUNDED(mul, *)
STANDIN_ROUNDED(div, /)

#endif
