/* What only a rewritten program needs: the check that its generated code still stands for its text.
 *
 * The assembler embeds the sources as they are when the program is built (see program/frame.h.in). When a
 * loop is first reached, the items that its code came from are hashed, and compared with the fingerprint
 * that `pragmacc rewrite` recorded. */
#ifndef PRAGMACC_STANDALONE_H
#define PRAGMACC_STANDALONE_H

#include "../core/core.h"

/* ---- Generated code needs nothing below this line. ---- */

/* staleness.c */

/* The embedded files of one source. */
typedef struct {
  /* Each file is a long with its length, a long that says whether all of it counts, and its text. A negative
   * length ends the list. NULL says that the sources are trusted. */
  const char *(*find_files)(void);
  const char *name, *mentions;
  struct pragmacc_index *index; /* made at first use */
} pragmacc_sources;

/* What one piece of generated code was made from. */
typedef struct {
  pragmacc_sources *sources;
  const char *function; /* that holds the call site; empty if there is no call site */
  const char *names;    /* of the items that count */
  unsigned long fingerprint;
  int dialect;
  int is_required; /* there is no original to run in its place */
  const char *checked_caller;
  int is_stale;
} pragmacc_origin;

/* Ends the program if a required origin is stale. */
int pragmacc_check_origin(pragmacc_origin *origin, const char *caller);

/* The caller's name tells a call site that was copied into another function. */
PRAGMACC_INLINE int pragmacc_origin_is_current(pragmacc_origin *origin, const char *caller) {
  return __builtin_expect(__atomic_load_n(&origin->checked_caller, __ATOMIC_RELAXED) == caller, 1) ||
         (!__atomic_load_n(&origin->is_stale, __ATOMIC_RELAXED) && pragmacc_check_origin(origin, caller));
}

/* dialect.c: how the compiler's flags make its C differ from the usual one. */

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

/* tokens.c: just enough of C's tokens to tell an edit of code from one of comments or white space. */

/* The kind of a single punctuator is its character. */
enum { PRAGMACC_NO_TOKEN, PRAGMACC_NAME, PRAGMACC_LITERAL, PRAGMACC_PUNCTUATOR_PAIR };

typedef struct {
  int kind;
  const char *begin, *end;
  unsigned long hash;
  int starts_line;
  int follows_site; /* a generated block that opens or closes a call site stands before it */
} pragmacc_token;

PRAGMACC_INLINE unsigned long pragmacc_mix(unsigned long hash, unsigned long value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15UL;
  return (hash ^ hash >> 29) + 1;
}

PRAGMACC_INLINE int pragmacc_is_plain_letter(int c) {
  return ((c | 32) >= 'a' && (c | 32) <= 'z') || (c >= '0' && c <= '9') || c == '_';
}

/* The first token from `at` on. */
void pragmacc_read_token(const char *at, const char *end, pragmacc_token *token);

/* items.c cuts a C file into items, which are its declarations, function definitions and directives, and
 * hashes their tokens. `pragmacc rewrite` and the rewritten program both run this code, and compare results.
 *
 * No macro is expanded, so the cuts are a guess. A poor guess is still safe: both sides make the same one,
 * and the rewriter watches a whole file where a declaration does not come out as one item. */

/* An item has one entry for each name that it may declare. */
typedef struct {
  const char *name;
  long name_length;        /* 0 if the item may bear on any code */
  const char *begin, *end; /* the item's text */
  unsigned long hash;      /* of its tokens, and of the conditional directives that it stands under */
  unsigned long layout;    /* of the places among those tokens where call sites stand */
  int is_directive;
  int is_definition; /* it has braces or an initialiser */
} pragmacc_item_entry;

typedef struct {
  const char *text;
  long length;
  int is_whole;         /* all its items bear on any code */
  const char *mentions; /* names that give an entry to every item that holds one */
} pragmacc_file;

/* Returns the number of entries, and stores them unless `entries` is NULL. Generated blocks are skipped. */
long pragmacc_list_entries(const pragmacc_file *file, pragmacc_item_entry *entries);
/* Lists of names are separated by spaces. */
int pragmacc_entry_bears_on(const pragmacc_item_entry *entry, const char *names);
unsigned long pragmacc_fingerprint(const pragmacc_item_entry *entries, long count, const char *names,
                                   int has_layout);

#endif
