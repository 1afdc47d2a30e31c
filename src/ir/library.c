#include "ir/library.h"

#include "base/text.h"

enum {
  ERRNO = EFFECT_SETS_ERRNO,
  IO = EFFECT_INPUT_OUTPUT | EFFECT_SETS_ERRNO,
  CLOCK = EFFECT_READS_CLOCK,
  HEAP = EFFECT_ALLOCATES | EFFECT_SETS_ERRNO,
  ANYTHING = EFFECTS_OF_UNKNOWN,
};

/* Each name stands for its float and long double versions too. */
static const LibraryFunction math_functions[] = {
    {ORIGIN_STANDARD, "ff", 0, "fabs ceil floor nearbyint rint round trunc"},
    {ORIGIN_STANDARD, "fff", 0, "copysign fmax fmin"},
    {ORIGIN_STANDARD, "ff", ERRNO,
     "acos asin atan cos sin tan acosh asinh atanh cosh sinh tanh exp exp2 expm1 log log10 log1p log2 logb "
     "cbrt "
     "sqrt erf erfc tgamma"},
    {ORIGIN_STANDARD, "ff", ERRNO | EFFECT_SETS_SIGNGAM, "lgamma"},
    {ORIGIN_STANDARD, "fff", ERRNO, "atan2 hypot pow fmod remainder nextafter fdim"},
    {ORIGIN_STANDARD, "ff?", ERRNO, "nexttoward"},
    {ORIGIN_STANDARD, "ffff", 0, "fma"},
    {ORIGIN_STANDARD, "ffi", ERRNO, "ldexp scalbn scalbln"},
    {ORIGIN_STANDARD, "if", ERRNO, "ilogb lrint llrint lround llround"},
    {ORIGIN_STANDARD, "fp", 0, "nan"},
    {ORIGIN_STANDARD, "ffe", 0, "frexp modf"},
    {ORIGIN_STANDARD, "fffe", 0, "remquo"},
    {ORIGIN_STANDARD, "fc", 0, "creal cimag"},
    {ORIGIN_STANDARD, "fc", ERRNO, "cabs carg"},
    {ORIGIN_STANDARD, "cc", 0, "conj cproj"},
    {ORIGIN_STANDARD, "cc", ERRNO,
     "cacos cacosh casin casinh catan catanh ccos ccosh cexp clog csin csinh csqrt ctan ctanh"},
    {ORIGIN_STANDARD, "ccc", ERRNO, "cpow"},
    {ORIGIN_SYSTEM, "??", 0,
     "finite roundeven nextup nextdown isnan isinf __isnan __isinf __finite __fpclassify __signbit"},
    {ORIGIN_SYSTEM, "???", ERRNO, "j0 j1 jn y0 y1 yn exp10 pow10 drem significand clog10"},
    {ORIGIN_SYSTEM, "ff", ERRNO | EFFECT_SETS_SIGNGAM, "gamma"},
    {ORIGIN_SYSTEM, "vfee", ERRNO, "sincos"},
    {ORIGIN_BUILTIN, "????", 0,
     "expect expect_with_probability constant_p huge_val inf isfinite isnormal isinf_sign signbit fpclassify "
     "isgreater isgreaterequal isless islessequal islessgreater isunordered complex powi popcount popcountll "
     "clz clzll ctz ctzll ffs ffsll parity parityll bswap16 bswap32 bswap64 prefetch assume_aligned"},
};

static const LibraryFunction other_functions[] = {
    {ORIGIN_STANDARD, "ii", 0, "abs labs llabs imaxabs"},
    {ORIGIN_STANDARD, "sii", 0, "div ldiv lldiv"},
    {ORIGIN_BUILTIN, "???e", 0, "add_overflow sub_overflow mul_overflow"},
    {ORIGIN_SYSTEM, "ffe", ERRNO, "lgamma_r lgammaf_r lgammal_r"},

    {ORIGIN_STANDARD, SIGNATURE_OF_COPY, 0, "memcpy memmove"},
    {ORIGIN_STANDARD, SIGNATURE_OF_FILL, 0, "memset"},
    {ORIGIN_STANDARD, "iRRi", 0, "memcmp"},
    {ORIGIN_STANDARD, "pRii", 0, "memchr"},
    {ORIGIN_STANDARD, "ir", 0, "strlen"},
    {ORIGIN_STANDARD, "irr", 0, "strcmp strspn strcspn"},
    {ORIGIN_STANDARD, "irri", 0, "strncmp"},
    {ORIGIN_STANDARD, "pri", 0, "strchr strrchr"},
    {ORIGIN_STANDARD, "prr", 0, "strstr strpbrk"},
    {ORIGIN_STANDARD, "pwr", 0, "strcpy strcat"},
    {ORIGIN_STANDARD, "pWri", 0, "strncpy"},
    {ORIGIN_STANDARD, "pwri", 0, "strncat"},
    {ORIGIN_STANDARD, "ir", ERRNO, "atoi atol atoll"},
    {ORIGIN_STANDARD, "fr", ERRNO, "atof"},
    {ORIGIN_STANDARD, "iw%", ERRNO, "sprintf"},
    {ORIGIN_STANDARD, "iWi%", ERRNO, "snprintf"},
    {ORIGIN_SYSTEM, "iwii%", ERRNO, "__sprintf_chk"},
    {ORIGIN_SYSTEM, "iWiii%", ERRNO, "__snprintf_chk"},

    {ORIGIN_STANDARD, "vwiiC", 0, "qsort"},
    {ORIGIN_STANDARD, "prriiC", 0, "bsearch"},
    {ORIGIN_SYSTEM, "?u", 0, "rand_r erand48 nrand48 jrand48"},

    {ORIGIN_STANDARD, "pi", HEAP, "malloc"},
    {ORIGIN_STANDARD, "pii", HEAP, "calloc aligned_alloc"},
    {ORIGIN_SYSTEM, "ieii", HEAP, "posix_memalign"},
    {ORIGIN_STANDARD, "vW", EFFECT_ALLOCATES, "free"},

    {ORIGIN_STANDARD, "i%", IO, "printf"},
    {ORIGIN_STANDARD, "iF%", IO, "fprintf"},
    {ORIGIN_SYSTEM, "ii%", IO, "dprintf __printf_chk"},
    {ORIGIN_SYSTEM, "iFi%", IO, "__fprintf_chk"},
    {ORIGIN_STANDARD, "ir", IO, "puts scanf"},
    {ORIGIN_STANDARD, "irF", IO, "fputs"},
    {ORIGIN_STANDARD, "iFr", IO, "fscanf"},
    {ORIGIN_STANDARD, "ii", IO, "putchar"},
    {ORIGIN_STANDARD, "i", IO, "getchar"},
    {ORIGIN_STANDARD, "iiF", IO, "putc fputc ungetc"},
    {ORIGIN_STANDARD, "iF", IO, "getc fgetc fflush fclose ftell feof ferror"},
    {ORIGIN_STANDARD, "vF", IO, "rewind clearerr"},
    {ORIGIN_STANDARD, "iFii", IO, "fseek"},
    {ORIGIN_STANDARD, "pWiF", IO, "fgets"},
    {ORIGIN_STANDARD, "iRiiF", IO, "fwrite"},
    {ORIGIN_STANDARD, "iWiiF", IO, "fread"},
    {ORIGIN_STANDARD, "Frr", IO, "fopen"},
    {ORIGIN_STANDARD, "F", IO, "tmpfile"},
    {ORIGIN_STANDARD, "vr", IO | EFFECT_USES_ERRNO, "perror"},
    {ORIGIN_STANDARD, "?", IO | ANYTHING, "vprintf vfprintf system remove rename"},
    {ORIGIN_SYSTEM, "?", IO | ANYTHING, "getline popen unlink mkdir rmdir chdir"},
    {ORIGIN_SYSTEM, "iiRi?", IO, "write pwrite"},
    {ORIGIN_SYSTEM, "iiWi?", IO, "read pread"},
    {ORIGIN_SYSTEM, "ir??", IO, "open"},
    {ORIGIN_SYSTEM, "i???", IO, "close lseek"},

    {ORIGIN_STANDARD, "i", EFFECT_HIDDEN_STATE, "rand"},
    {ORIGIN_STANDARD, "vi", EFFECT_HIDDEN_STATE, "srand"},
    {ORIGIN_STANDARD, "pwr", EFFECT_HIDDEN_STATE | ANYTHING, "strtok"},
    {ORIGIN_SYSTEM, "??", EFFECT_HIDDEN_STATE, "random srandom drand48 lrand48 mrand48 srand48"},

    {ORIGIN_SYSTEM, "?", CLOCK, "clock omp_get_wtime MPI_Wtime"},
    {ORIGIN_SYSTEM, "ie", CLOCK, "time times"},
    {ORIGIN_SYSTEM, "iee", CLOCK, "gettimeofday"},
    {ORIGIN_SYSTEM, "iie", CLOCK | ERRNO, "clock_gettime getrusage"},
    {ORIGIN_SYSTEM, "iei", CLOCK, "timespec_get"},
    {ORIGIN_SYSTEM, "f??", 0, "difftime"},

    {ORIGIN_STANDARD, "vi", EFFECT_ENDS_PROGRAM | IO | ANYTHING, "exit _Exit"},
    {ORIGIN_STANDARD, "v", EFFECT_ENDS_PROGRAM | ANYTHING, "abort"},
    {ORIGIN_BUILTIN, "v", EFFECT_ENDS_PROGRAM | ANYTHING, "trap"},

    {ORIGIN_SYSTEM, "p", EFFECT_USES_ERRNO, "__errno_location"},
    {ORIGIN_SYSTEM, "?", EFFECT_USES_FENV,
     "fegetround fesetround fegetenv fesetenv feupdateenv feholdexcept feclearexcept fetestexcept "
     "feraiseexcept "
     "fegetexceptflag fesetexceptflag feenableexcept fedisableexcept fegetexcept _mm_getcsr _mm_setcsr"},
    {ORIGIN_SYSTEM, "?", EFFECT_USES_THREAD | ANYTHING,
     "longjmp _longjmp siglongjmp __longjmp_chk fork pthread_exit pthread_self pthread_getspecific "
     "pthread_setspecific gettid omp_get_thread_num omp_get_num_threads omp_set_num_threads omp_in_parallel"},
    {ORIGIN_SYSTEM, "?", EFFECT_USES_FRAME | EFFECT_USES_THREAD | ANYTHING,
     "setjmp _setjmp sigsetjmp __sigsetjmp vfork getcontext"},
    {ORIGIN_STANDARD, "pi", EFFECT_USES_FRAME | EFFECT_ALLOCATES, "alloca"},
};

/* Such as va_arg and frame_address. */
static const LibraryFunction other_builtin = {ORIGIN_BUILTIN, "?", EFFECT_USES_FRAME | ANYTHING};

/* Programs that are older than C99 have their own round, fmax or erf, with the same types. */
#define C89_MATH                                                                                             \
  "acos asin atan atan2 cos sin tan cosh sinh tanh exp frexp ldexp log log10 modf pow sqrt ceil fabs floor " \
  "fmod"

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

/* `real` is the C spelling of the floating type that the name is for. */
static bool matches_code(const Type *type, char code, const char *real) {
  switch (code) {
  case CODE_ANY: return true;
  case CODE_VOID: return type->kind == TYPE_VOID;
  case CODE_INTEGER: return type->kind == TYPE_INTEGER;
  case CODE_REAL: return type->kind == TYPE_FLOATING && same(type->name, real);
  case CODE_COMPLEX: return type->kind == TYPE_COMPLEX;
  case CODE_STRUCT: return type->kind == TYPE_RECORD;
  default: return type->kind == TYPE_POINTER || type_is_array(type);
  }
}

/* The compiler too takes a program's own declaration for the library's only if the types agree. */
static bool matches_signature(const LibraryFunction *function, const char *name, const Type *type) {
  const char *real = word_in(name, function->names) ? "double"
                     : ends_with(name, "f")         ? "float"
                                                    : "long double";
  const char *codes = function->signature;
  if (type->kind != TYPE_FUNCTION || !matches_code(type->base, codes[0], real)) return false;
  if (!type->has_prototype || codes[0] == CODE_ANY) return true;
  if (type->parameters.count != (int)strlen(codes) - 1) return false;
  return ALL(parameter, type->parameters, matches_code(parameter, codes[parameter_index + 1], real));
}

static const LibraryFunction *find_math(const char *name) {
  for (int i = 0; i < COUNT_OF(math_functions); i++)
    if (is_math_function(name, math_functions[i].names)) return &math_functions[i];
  return NULL;
}

static const LibraryFunction *find_other(const char *name) {
  for (int i = 0; i < COUNT_OF(other_functions); i++)
    if (word_in(without_builtin(name), other_functions[i].names)) return &other_functions[i];
  return NULL;
}

const LibraryFunction *library_function(const char *name, const Type *type, bool is_users_declaration) {
  const LibraryFunction *math = find_math(name), *function = math ? math : find_other(name);
  if (without_builtin(name) != name) return function ? function : &other_builtin;
  if (!function || function->origin == ORIGIN_BUILTIN) return NULL;
  if (function->origin == ORIGIN_SYSTEM) return is_users_declaration ? NULL : function;
  if (is_users_declaration && math && !word_in(name, C89_MATH)) return NULL;
  return matches_signature(function, name, type) ? function : NULL;
}

Effects library_effects(const LibraryFunction *function) {
  const char *parameters = function->signature + 1;
  Effects effects = function->effects;
  if (strpbrk(parameters, "rR%")) effects |= EFFECT_READS_ARGUMENTS;
  if (strpbrk(parameters, "weWu")) effects |= EFFECTS_ON_ARGUMENTS;
  return effects;
}
