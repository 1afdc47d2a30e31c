/* Makes libclang read the real compiler's dialect. Its predefined macros say which that is, whether it comes
 * from a flag, a script or its own default. */
#include "base/files.h"
#include "front/context.h"

enum { C94 = 199409, C99 = 199901, C11 = 201112, C17 = 201710, C23 = 202311 };

/* Old C that gcc accepts and clang would take for errors. */
static const char lenient[] =
    "-xc -w -ferror-limit=0 -fbracket-depth=2048 -Wno-implicit-function-declaration -Wno-implicit-int "
    "-Wno-int-conversion -Wno-incompatible-function-pointer-types -Wno-return-type";

/* libclang's own, which the real compiler may lack. Those that it has are defined again. */
static const char clangs_macros[] =
    "-U__NO_INLINE__ -U__PIC__ -U__pic__ -U__PIE__ -U__pie__ -U__BITINT_MAXWIDTH__";

/* gcc's keywords and attribute forms, which the C library uses once it is told that this is gcc. */
static const char like_gcc[] =
    "-U__clang__ -U__llvm__ -U__clang_major__ -U__clang_minor__ -U__clang_patchlevel__ -U__clang_version__ "
    "-D_Float32=float -D_Float64=double -D_Float32x=double -D__malloc__(...)=__malloc__";
#ifdef __x86_64__
#define FLOAT128 "__float128"
#else
#define FLOAT128 "long double"
#endif

/* gcc's <stdatomic.h> hands these built-ins a pointer to an _Atomic type, which clang does not take. */
static const char *const atomic_operations[] = {"load",      "store",     "exchange", "compare_exchange",
                                                "fetch_add", "fetch_sub", "fetch_or", "fetch_xor",
                                                "fetch_and"};

/* C23's keywords in C17. Where one does not mean the same, it does not parse. */
static const char truth_values[] = "-Dbool=_Bool -Dtrue=((_Bool)+1u) -Dfalse=((_Bool)+0u)";
static const char other_keywords[] =
    "-Dauto=__auto_type -Dnullptr=((void*)0) -Dtypeof=__typeof__ -Dtypeof_unqual=__typeof_unqual__ "
    "-Dalignas=_Alignas -Dalignof=_Alignof -Dstatic_assert=_Static_assert -Dthread_local=_Thread_local";

static void add_flags(Arena *arena, Strings *flags, const char *words) {
  for (char *rest = arena_strdup(arena, words), *word; (word = strsep(&rest, " "));)
    PUSH(arena, *flags, word);
}

/* C89 defines no version, and a compiler of another family may not show its macros. */
static long version_of(const Preprocessed *seen) {
  return predefined_number(seen, "__STDC_VERSION__", seen->predefined.count > 0 ? 0 : C17);
}

/* Older compilers have a draft, in which `auto k = 3.5` is still an int. */
static bool has_final_c23(const Preprocessed *seen) {
  return version_of(seen) >= C23 || (!is_clang(seen) && predefined_number(seen, "__GNUC__", 0) >= 13);
}

static const char *standard_flag(Arena *arena, const Preprocessed *seen, long version) {
  bool is_strict = predefined_number(seen, "__STRICT_ANSI__", 0);
  if (version == C94) return "-std=iso9899:199409";
  const char *year = version > C23   ? "2y"
                     : version > C17 ? "23"
                     : version > C11 ? "17"
                     : version > C99 ? "11"
                     : version > C94 ? "99"
                                     : "89";
  return format(arena, "-std=%s%s", is_strict ? "c" : "gnu", year);
}

static Strings flags_for(Arena *arena, const Preprocessed *seen, long version) {
  Strings flags = {0};
  add_flags(arena, &flags, lenient);
  PUSH(arena, flags, standard_flag(arena, seen, version));
  add_flags(arena, &flags, clangs_macros);
  if (is_clang(seen)) return flags;
  add_flags(arena, &flags, like_gcc);
  PUSH(arena, flags, "-D_Float64x=long double");
  PUSH(arena, flags, "-D_Float128=" FLOAT128);
  for (int i = 0; i < COUNT_OF(atomic_operations) && table_find_name(&seen->macros, "_STDATOMIC_H"); i++)
    PUSH(arena, flags,
         format(arena, "-D__atomic_%s(p,...)=__atomic_%s((__typeof__((void)0,*(p))*)(p),__VA_ARGS__)",
                atomic_operations[i], atomic_operations[i]));
  return flags;
}

Strings dialect_flags(Arena *arena, const Preprocessed *seen) {
  Strings flags = flags_for(arena, seen, version_of(seen));
  if (version_of(seen) > C17 && !has_final_c23(seen)) PUSH(arena, flags, "-Dauto=register");
  return flags;
}

Strings older_dialect_flags(Arena *arena, const Preprocessed *seen) {
  if (version_of(seen) <= C17 || is_clang(seen)) return (Strings){0};
  Strings flags = flags_for(arena, seen, C17);
  if (has_final_c23(seen) || table_find_name(&seen->macros, "bool")) add_flags(arena, &flags, truth_values);
  if (has_final_c23(seen)) add_flags(arena, &flags, other_keywords);
  return flags;
}

/* clang cannot initialise an atomic struct from braces, as ATOMIC_FLAG_INIT does. The flag has the same byte
 * without that word, and only built-ins reach it. */
const Substitute *readable_atomics_header(Arena *arena, const SeenFile *file) {
  Text text = {.arena = arena};
  if (!file->is_system || !same(path_base(file->path), "stdatomic.h") || !read_file(file->path, &text))
    return NULL;
  char *flag = text.length > 0 ? strstr(text.data, "_Atomic struct") : NULL;
  if (!flag) return NULL;
  memset(flag, ' ', strlen("_Atomic"));
  return NEW(arena, Substitute, file->path, text.data, text.length);
}
