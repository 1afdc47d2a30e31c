#include "ir/library.h"

#include "base/text.h"

#include <string.h>

static const char standard_math[] =
    "acos asin atan atan2 cos sin tan acosh asinh atanh cosh sinh tanh exp exp2 expm1 ilogb ldexp log log10 "
    "log1p "
    "log2 logb scalbn scalbln cbrt fabs hypot pow sqrt erf erfc lgamma tgamma ceil floor nearbyint rint "
    "lrint "
    "llrint round lround llround trunc fmod remainder copysign nan nextafter nexttoward fdim fmax fmin fma "
    "cabs cacos cacosh carg casin casinh catan catanh ccos ccosh cexp cimag clog conj cpow cproj creal csin "
    "csinh csqrt ctan ctanh";
static const char extended_math[] = "j0 j1 jn y0 y1 yn exp10 pow10 gamma drem finite significand roundeven "
                                    "nextup nextdown clog10 isnan isinf "
                                    "__isnan __isinf __finite __fpclassify __signbit";
static const char builtins[] =
    "expect expect_with_probability constant_p huge_val inf isfinite isnormal isinf_sign signbit fpclassify "
    "isgreater isgreaterequal isless islessequal islessgreater isunordered complex powi popcount popcountll "
    "clz "
    "clzll ctz ctzll ffs ffsll parity parityll bswap16 bswap32 bswap64 prefetch assume_aligned";
static const char input_output[] =
    "printf fprintf vprintf vfprintf dprintf puts fputs putchar putc fputc fwrite fflush perror scanf fscanf "
    "getchar getc fgetc fgets getline fread fopen fclose fseek rewind ungetc __printf_chk __fprintf_chk";

static const char *without_builtin(const char *name) {
  return starts_with(name, "__builtin_") ? name + strlen("__builtin_") : name;
}

bool is_math_function(const char *name, const char *base) {
  char stem[32] = "";
  name = without_builtin(name);
  size_t length = strlen(name);
  if (length > 1 && length < sizeof stem && strchr("fl", name[length - 1])) memcpy(stem, name, length - 1);
  return word_in(name, base) || word_in(stem, base);
}

Effect library_effect(const char *name, bool in_system_header) {
  const char *plain = without_builtin(name);
  bool is_reserved = in_system_header || plain != name;
  if (is_math_function(name, standard_math) || word_in(plain, "abs labs llabs imaxabs div ldiv lldiv"))
    return EFFECT_NONE;
  if ((is_reserved && is_math_function(name, extended_math)) ||
      (plain != name && is_math_function(name, builtins)))
    return EFFECT_NONE;
  if (is_math_function(name, is_reserved ? "frexp modf remquo sincos" : "frexp modf remquo"))
    return EFFECT_SETS_RESULTS;
  if (word_in(plain, "memcpy memmove")) return EFFECT_COPIES;
  if (same(plain, "memset")) return EFFECT_FILLS;
  if (word_in(plain, input_output) || (is_reserved && word_in(plain, "read write open close")))
    return EFFECT_INPUT_OUTPUT;
  if (word_in(plain, "rand srand strtok") ||
      (is_reserved && word_in(plain, "random srandom drand48 lrand48 mrand48 srand48")))
    return EFFECT_HIDDEN_STATE;
  return EFFECT_UNKNOWN;
}
