/* A rewritten program checks that its generated code still stands for its text. The assembler embeds the
 * sources as they are when the program is built (see frame.h.in). When a loop is first reached, the items
 * that its code came from are hashed, and compared with the fingerprint that `pragmacc rewrite` recorded. */
#ifndef PRAGMACC_STALENESS_H
#define PRAGMACC_STALENESS_H

#include "../pragmacc_rt.h"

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

#endif
