/* Inspects the accesses of a loop whose subscripts come from data, before the loop runs.
 *
 * An *inspector* is a slice of the loop that computes addresses and stores nothing. Threads run it on *parts*
 * of the iterations. It finds the extent of each inspected array and, in a *shadow* of the array, whether two
 * iterations conflict. A site keeps the result with a *snapshot* of all that the inspector loaded, and uses
 * it again while the memory still equals the snapshot. */
#ifndef PRAGMACC_INSPECT_H
#define PRAGMACC_INSPECT_H

#include "../guards/guards.h"

/* What must hold of an array, beyond having an extent. */
enum {
  PRAGMACC_ANY_USE,
  PRAGMACC_DISJOINT, /* no iteration touches an element that another writes */
  PRAGMACC_SCRATCH   /* each iteration writes an element before it reads it */
};

/* Of one access. */
enum { PRAGMACC_LOADS = 1, PRAGMACC_STORES = 2 };

/* A few ranges that cover a set of bytes, in ascending order. */
enum { PRAGMACC_MOST_RANGES = 31 };
typedef struct {
  int count;
  pragmacc_range ranges[PRAGMACC_MOST_RANGES + 1];
} pragmacc_cover;

void pragmacc_add_to_cover(pragmacc_cover *cover, pragmacc_int low, pragmacc_int high);

/* All that has been written during an *epoch*. One starts when a snapshot is found unchanged, and is ended by
 * any write that cannot be logged. */
typedef struct {
  pragmacc_int epoch; /* unique in the process; 0 if there is none */
  pragmacc_cover written;
} pragmacc_write_log;

typedef struct {
  unsigned char claim, unit_bits; /* a shadow has a bit for every 2^unit_bits bytes */
} pragmacc_inspected;

enum { PRAGMACC_RECENT_WORDS = 16, PRAGMACC_KNOWN_MAPPINGS = 8 };

/* What one part has found so far. The iterations and the hulls are those of its present piece. */
typedef struct {
  pragmacc_int first, count;
  pragmacc_int iteration; /* counts from 1 */
  pragmacc_range *hulls;
  int holds;
  const struct pragmacc_inspector *inspector;
  struct pragmacc_shadow *shadows; /* one for each array, and then one of all loads */
  pragmacc_range mappings[PRAGMACC_KNOWN_MAPPINGS];
  unsigned known_mappings;
} __attribute__((__aligned__(64))) pragmacc_tracer;

typedef void pragmacc_slice_code(const void *environment, pragmacc_tracer *tracer);

typedef struct pragmacc_inspector {
  pragmacc_slice_code *quick, *thorough; /* only the second notes its loads; the first may be NULL */
  int guesses;                           /* it may load what the loop does not */
  int cost;                              /* about so many runs of the original loop */
  int count;
  const pragmacc_inspected *arrays;
} pragmacc_inspector;

typedef struct pragmacc_inspection {
  int parts, holds;
  pragmacc_range *hulls; /* of each array: in the whole loop, in each part, and in each piece */
  const pragmacc_inspector *inspector;
  /* The values that the inspector took from the environment. */
  pragmacc_int *key;
  /* The snapshot, or NULL, and where each part's ends. */
  struct pragmacc_line *lines;
  pragmacc_int *ends;
  pragmacc_int launches, next_snapshot;
  pragmacc_int version; /* new with each run of any inspector */
  pragmacc_int stamp;   /* from watching the snapshot's bytes */
  pragmacc_cover loaded;
  pragmacc_int epoch; /* in which the memory equalled the snapshot, or 0 */
} pragmacc_inspection;

/* `key` starts with the number of iterations. Returns NULL if the original loop must run, and has then
 * counted that. `writes` may be NULL. */
const pragmacc_inspection *pragmacc_inspect(pragmacc_site *site, const pragmacc_inspector *inspector,
                                            const void *environment, double work, const pragmacc_int *key,
                                            int key_count, pragmacc_write_log *writes,
                                            const char *failed_guard);

/* These return 0 if the inspection has failed. `site` tells the accesses of the slice apart. */
int pragmacc_note_access(pragmacc_tracer *tracer, int array, int site, pragmacc_int address,
                         pragmacc_int bytes, int use);
int pragmacc_note_load(pragmacc_tracer *tracer, int site, pragmacc_int address, pragmacc_int bytes);
int pragmacc_may_load(pragmacc_tracer *tracer, pragmacc_int address, pragmacc_int bytes);

/* The parts of an inspector's generated code. An address that it only guesses may be anything. */

#define PRAGMACC_UNCHECKED __attribute__((__no_sanitize__("address", "undefined")))
#define PRAGMACC_SLICE_HEAD(id, options)                                                                     \
  PRAGMACC_INLINE PRAGMACC_UNCHECKED options void pragmacc_slice##id(                                        \
      const struct pragmacc_environment##id *__restrict pcc_env, pragmacc_tracer *pcc_tracer,                \
      const int pcc_is_thorough)
#define PRAGMACC_SLICE_COPY(name, id, options, is_thorough)                                                  \
  static __attribute__((__unused__)) PRAGMACC_UNCHECKED options void name(const void *pcc_env,               \
                                                                          pragmacc_tracer *pcc_tracer) {     \
    pragmacc_slice##id(pcc_env, pcc_tracer, is_thorough);                                                    \
  }
#define PRAGMACC_SLICE(id)                                                                                   \
  PRAGMACC_SLICE_HEAD(id, PRAGMACC_OPTIONS("O2"));                                                           \
  PRAGMACC_SLICE_COPY(pragmacc_quick##id, id, PRAGMACC_OPTIONS("O2"), 0)                                     \
  PRAGMACC_SLICE_COPY(pragmacc_thorough##id, id, PRAGMACC_OPTIONS("O2"), 1)                                  \
  PRAGMACC_SLICE_HEAD(id, PRAGMACC_OPTIONS("O2"))

#define PRAGMACC_OPEN_HULL(array) pragmacc_range pcc_hull_##array = pcc_tracer->hulls[array]
#define PRAGMACC_CLOSE_HULL(array) pcc_tracer->hulls[array] = pcc_hull_##array
#define PRAGMACC_NEXT_ITERATION (pcc_tracer->iteration += pcc_is_thorough)
#define PRAGMACC_GO_ON_IF(test)                                                                              \
  __extension__({                                                                                            \
    if (!(test)) return;                                                                                     \
  })
#define PRAGMACC_WIDEN(array, address, bytes)                                                                \
  (pcc_hull_##array.low = pragmacc_min(pcc_hull_##array.low, (pragmacc_int)(address)),                       \
   pcc_hull_##array.high = pragmacc_max(pcc_hull_##array.high, (pragmacc_int)(address) + (bytes)))
#define PRAGMACC_SHADOW(array, address, bytes, site, use)                                                    \
  (PRAGMACC_WIDEN(array, address, bytes),                                                                    \
   PRAGMACC_GO_ON_IF(pragmacc_note_access(pcc_tracer, array, site, (pragmacc_int)(address), bytes, use)))
#define PRAGMACC_NOTE_LOAD(address, bytes, site, is_unsure)                                                  \
  PRAGMACC_GO_ON_IF(pcc_is_thorough                                                                          \
                        ? pragmacc_note_load(pcc_tracer, site, (pragmacc_int)(address), bytes)               \
                        : !(is_unsure) || pragmacc_may_load(pcc_tracer, (pragmacc_int)(address), bytes))

#define PRAGMACC_IS_OUTSIDE(element, variable)                                                               \
  __builtin_expect(                                                                                          \
      (unsigned long)(element) - (unsigned long)&(variable) > sizeof(variable) - sizeof *(element), 0)

/* A variable as a part of a key. */
#define PRAGMACC_BITS(value)                                                                                 \
  __extension__({                                                                                            \
    pragmacc_int pcc_bits = 0;                                                                               \
    __builtin_memcpy(&pcc_bits, &(value), sizeof(value));                                                    \
    pcc_bits;                                                                                                \
  })

/* ---- Generated code needs nothing below this line. ---- */

/* Where a part's iterations start. */
PRAGMACC_INLINE pragmacc_int pragmacc_part_start(pragmacc_int trips, pragmacc_int part, pragmacc_int parts) {
  return trips / parts * part + trips % parts * part / parts;
}

/* A part is traced in so many pieces, which have hulls of their own. */
enum { PRAGMACC_PIECES = 16 };

PRAGMACC_INLINE pragmacc_range *pragmacc_hulls_of_part(const pragmacc_inspection *inspection,
                                                       pragmacc_int part) {
  return inspection->hulls + (part + 1) * inspection->inspector->count;
}

PRAGMACC_INLINE pragmacc_range *pragmacc_hulls_of_piece(const pragmacc_inspection *inspection,
                                                        pragmacc_int part, int piece) {
  return pragmacc_hulls_of_part(inspection, inspection->parts + part * PRAGMACC_PIECES + piece);
}

PRAGMACC_INLINE void pragmacc_join_hull(pragmacc_range *hull, pragmacc_range other) {
  hull->low = pragmacc_min(hull->low, other.low);
  hull->high = pragmacc_max(hull->high, other.high);
}

/* inspect.c. Gives each array's hull for some iterations of a loop whose inspection holds. Returns 0 if there
 * is no memory. */
int pragmacc_trace_iterations(const pragmacc_inspection *inspection, const void *environment,
                              pragmacc_int first, pragmacc_int count, pragmacc_range *hulls);

/* shadows.c */

/* 64 neighbouring units of memory, with a bit for each. */
typedef struct {
  pragmacc_int number, iteration;
  unsigned long read, written;         /* by earlier iterations than that one */
  unsigned long own_read, own_written; /* by that one */
} pragmacc_shadow_word;

/* A hash table that holds only the words which were touched, in the order in which they first were. */
typedef struct pragmacc_shadow {
  PRAGMACC_LIST(pragmacc_shadow_word) words;
  unsigned *slots; /* one more than a word's position, or 0 */
  int slot_bits;
  unsigned recent[PRAGMACC_RECENT_WORDS];
} pragmacc_shadow;

/* Adds the later part's words to the earlier's. Returns 0 if they conflict, or there is no memory. */
int pragmacc_merge_shadows(pragmacc_shadow *earlier, const pragmacc_shadow *later);
void pragmacc_free_shadow(pragmacc_shadow *shadow);

/* snapshots.c. Each has a team of `inspection->parts` threads, if it can get one. */

/* Leaves the inspection without one if there is no memory. */
void pragmacc_take_snapshot(pragmacc_inspection *inspection, const pragmacc_tracer *tracers);
int pragmacc_equals_snapshot(pragmacc_inspection *inspection, pragmacc_write_log *writes);
void pragmacc_drop_snapshot(pragmacc_inspection *inspection);

#endif
