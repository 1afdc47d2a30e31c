/* A flag is harmless, modelled, or keeps every loop. */
#include "front/flags.h"

#include "base/files.h"

#include <float.h>

#define SEARCH_FLAGS "-I -isystem -iquote -idirafter -include -imacros --sysroot -isysroot"
#define FLAGS_WITH_A_FOLDER "-I* -isystem* -iquote* -idirafter* --sysroot=* --embed-dir=*"
#define OTHER_FLAGS_WITH_A_VALUE "-D -U -A -B -mllvm --param -include-pch -o -x -dumpbase -dumpdir"

/* libclang models these. */
#define FORWARDED_FLAGS                                                                                      \
  "-trigraphs -ftrigraphs -fno-trigraphs -fsigned-char -funsigned-char -fno-signed-char -fno-unsigned-char " \
  "-fshort-enums -fno-short-enums -fshort-wchar -fno-short-wchar -fms-extensions -fno-ms-extensions "        \
  "-fgnu89-inline -fno-gnu89-inline -fasm -fno-asm -fbuiltin -fno-builtin -ffreestanding -fhosted -nostdinc"

/* Any flag that is not known keeps loops. These are known to matter, even among clang's internal flags. */
#define LAYOUT_FLAGS "-fpack-struct -fsso-struct -mms-bitfields -malign-double -fmax-type-align"
#define MEANING_FLAGS                                                                                        \
  "-ftrapv -fsignaling-nans -fsingle-precision-constant -funsigned-bitfields -fno-signed-bitfields "         \
  "-fplan9-extensions -fms-compatibility -finstrument-functions -finstrument-functions-after-inlining "      \
  "-fexec-charset -fwide-exec-charset -finput-charset -ffp-eval-method -fpass-plugin -m16 -m32 -mx32 -mabi " \
  "-mfpmath=387 -mfpmath=both -mlong-double-64 -mlong-double-128 -mpc32 -mpc64 -mregparm -mrtd "             \
  "-msoft-float -mgeneral-regs-only -traditional -traditional-cpp --traditional --traditional-cpp -load"

/* Specs files of distributions, which add hardening, notes or another C library. */
#define HARMLESS_SPECS "pie hardened annobin package-notes musl"

/* Who wrote a list of flags, which decides what an unknown one means. */
typedef enum {
  BY_USER,
  BY_GCC,   /* -march=native has become a -m flag for every extension, also for those of tomorrow */
  BY_CLANG, /* most are internal */
} Author;

static bool name_in(Arena *arena, const char *flag, const char *names) {
  return word_in(flag, names) || word_in(arena_strndup(arena, flag, strcspn(flag, "=")), names);
}

bool contains_any(Arena *arena, const char *text, const char *parts) {
  for (char *rest = arena_strdup(arena, parts), *part; (part = strsep(&rest, " "));)
    if (strstr(text, part)) return true;
  return false;
}

static bool may_change_meaning(Arena *arena, const char *flag, Author author) {
  if (flag_is_harmless(flag)) return false;
  if (name_in(arena, flag, LAYOUT_FLAGS " " MEANING_FLAGS)) return true;
  if (name_in(arena, flag, "-specs --specs"))
    return !contains_any(arena, path_base(flag + strcspn(flag, "=")), HARMLESS_SPECS);
  return (starts_with(flag, "-f") && author != BY_CLANG) || (starts_with(flag, "-m") && author == BY_USER);
}

static bool is_switched_off(Arena *arena, const char *flag, Strings later) {
  return strings_contain(later, format(arena, "-%cno-%.*s", flag[1], (int)strcspn(flag + 2, "="), flag + 2));
}

static void read_flag(Arena *arena, const char *flag, Strings later, Author author, Flags *flags) {
  if (word_in(flag, FORWARDED_FLAGS) || starts_with(flag, "-fno-builtin-")) {
    PUSH(arena, flags->forwarded, flag);
  } else if (word_in(flag, "-fwrapv -fno-wrapv -fno-strict-overflow -fstrict-overflow")) {
    /* Code that is right where overflow wraps is right where it is undefined, so nothing turns this off. */
    flags->signed_overflow_wraps |= word_in(flag, "-fwrapv -fno-strict-overflow");
  } else if (word_in(flag, "-fcommon -fno-common")) {
    flags->has_common_symbols = same(flag, "-fcommon");
  } else if (may_change_meaning(arena, flag, author) && !is_switched_off(arena, flag, later)) {
    if (!flags->unmodelled) flags->unmodelled = flag;
    flags->changes_layout |= name_in(arena, flag, LAYOUT_FLAGS);
  }
}

/* What -Xclang or -Wp hands on is a flag like any other. */
static const char *flag_of(Arena *arena, const char *word, const char *next) {
  if (word_in(word, "-specs --specs")) return format(arena, "%s=%s", word, next);
  return starts_with(word, "-Wp,") ? word + strlen("-Wp,") : word;
}

static void read_words(Arena *arena, Strings words, Author author, Flags *flags) {
  for (int i = 0; i < words.count; i++) {
    const char *word = words.items[i], *next = i + 1 < words.count ? words.items[i + 1] : "";
    bool takes_next = word_in(word, SEARCH_FLAGS " " OTHER_FLAGS_WITH_A_VALUE);
    if (author == BY_USER && (word_in(word, SEARCH_FLAGS) || flag_matches(word, FLAGS_WITH_A_FOLDER))) {
      PUSH(arena, flags->forwarded, word);
      if (takes_next) PUSH(arena, flags->forwarded, next);
    }
    if (takes_next)
      i++;
    else
      read_flag(arena, flag_of(arena, word, next), (Strings){words.items + i, words.count - i}, author,
                flags);
  }
}

/* The targets that no flag gives away, as a cross compiler's. */
static const char *unmodelled_target(const Preprocessed *seen) {
  long evaluation = predefined_number(seen, "__FLT_EVAL_METHOD__", 0);
  if (evaluation != 0 && evaluation != 16) return "excess floating-point precision";
  if (predefined_number(seen, "__SIZEOF_POINTER__", sizeof(void *)) != sizeof(void *) ||
      predefined_number(seen, "__SIZEOF_LONG__", sizeof(long)) != sizeof(long))
    return "the size of a pointer or a long";
  if (predefined_number(seen, "__LDBL_MANT_DIG__", LDBL_MANT_DIG) != LDBL_MANT_DIG)
    return "the format of long double";
  return NULL;
}

Flags read_flags(Arena *arena, Strings command, const Preprocessed *seen) {
  Flags flags = {0};
  read_words(arena, command, BY_USER, &flags);
  read_words(arena, seen->inner_flags, is_clang(seen) ? BY_CLANG : BY_GCC, &flags);
  if (predefined_number(seen, "__CHAR_UNSIGNED__", 0)) PUSH(arena, flags.forwarded, "-funsigned-char");
  if (predefined_number(seen, "__SIZEOF_WCHAR_T__", 0) == 2) PUSH(arena, flags.forwarded, "-fshort-wchar");
  flags.unmodelled = flags.unmodelled ? format(arena, "'%s'", flags.unmodelled) : unmodelled_target(seen);
  return flags;
}
