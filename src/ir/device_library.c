/* The functions of the C library that CUDA has too. */
#include "base/text.h"
#include "ir/tree.h"

#define DEVICE_MATH                                                                                          \
  "acos asin atan atan2 cos sin tan acosh asinh atanh cosh sinh tanh exp exp2 expm1 ilogb ldexp log log10 "  \
  "log1p log2 logb scalbn scalbln cbrt fabs hypot pow sqrt erf erfc lgamma tgamma ceil floor nearbyint "     \
  "rint lrint llrint round lround llround trunc fmod remainder copysign nextafter fdim fmax fmin fma frexp " \
  "modf remquo sincos exp10 j0 j1 jn y0 y1 yn"

static const char *without_prefix(const char *name, const char *prefix) {
  return starts_with(name, prefix) ? name + strlen(prefix) : name;
}

bool is_builtin_constant(const Function *function) {
  return starts_with(function->name, "__builtin_") && is_math_function(function->name, "inf huge_val nan");
}

const char *library_name_on_gpu(Arena *arena, const Function *function) {
  static const char *const tests[][2] = {
      {"isnan", "isnan"},     {"isinf", "isinf_sign"}, {"isinf_sign", "isinf_sign"}, {"isfinite", "isfinite"},
      {"finite", "isfinite"}, {"signbit", "signbit"},  {"expect", "expect"}};
  const char *plain = without_prefix(without_prefix(function->name, "__builtin_"), "__");
  if (is_builtin_constant(function)) return function->name;
  if (is_math_function(plain, DEVICE_MATH) || word_in(plain, "abs labs llabs memcpy memset")) return plain;
  for (int i = 0; i < COUNT_OF(tests); i++)
    if (is_math_function(plain, tests[i][0])) return format(arena, "pragmacc_%s", tests[i][1]);
  return NULL;
}
