/* Deferred arrays.
 *
 * The declaration of an array `A` stays in the text, and declares a pointer to it instead. Beside it stand
 * its record, and a variable for each extent up to the last deferred one. `A` is then a macro for its view.
 * Names that are made from an array's have two underscores before it, which none of the runtime's has. */
#ifndef PRAGMACC_DEFERRED_H
#define PRAGMACC_DEFERRED_H

#include "../threads/threads.h"

enum { PRAGMACC_MAX_RANK = 6, PRAGMACC_MAX_OPERANDS = 32 };

/* The addresses that an array has: see reservations.c. */
typedef struct {
  char *start;
  long mapped, reserved; /* bytes; none are reserved in a slot */
  int slot, is_automatic, is_cached;
} pragmacc_reservation;

/* Dense elements in C's order. Dimensions after the last deferred one count as part of the element. */
typedef struct {
  char *base; /* never NULL, even with no bytes */
  long bytes; /* what is mapped after them is zero */
  pragmacc_reservation memory;
  long plain_extent; /* the leading one, at the plain build's capacity */
  long element, alignment;
  long extents[PRAGMACC_MAX_RANK];
  int rank;
} pragmacc_layout;

typedef struct pragmacc_deferred {
  pragmacc_layout layout;
  const char *name;
  void *pointer; /* the address of the program's */
  unsigned long *sizes;
  long *extent_variables[PRAGMACC_MAX_RANK]; /* never less than 1, as C demands */
  const char *formulas;                      /* see formulas.c */
  long operands[PRAGMACC_MAX_OPERANDS];
  int dimensions, is_started;
  /* While a `dace fit` tries sizes. */
  struct pragmacc_deferred *next_tried;
  unsigned long sizes_before[PRAGMACC_MAX_RANK];
  long tried_bytes;
  int is_tried;
} pragmacc_deferred;

/* The rest of the arguments are the addresses of the extents' variables, and then the operands, as long. All
 * sizes are 0 afterwards. An automatic array starts afresh; any other is started only once. Returns 1. */
int pragmacc_start_deferred(pragmacc_deferred *array, int is_automatic, const char *file, int line,
                            const char *name, void *pointer, unsigned long *sizes, long alignment,
                            long plain_capacity, int dimensions, long element, const char *formulas, ...);
void pragmacc_resize(void *array, const char *file, int line, long value0, long value1, long value2,
                     long value3, long value4, long value5);
void pragmacc_end_deferred(void *array);

/* The macros from here on are expanded among the user's, so they hold no plain names. These are declarations,
 * which C89 allows where the array's own stands. */
#define PRAGMACC_START_ARRAY(name, is_automatic, line, ...)                                                  \
  pragmacc_start_deferred(pragmacc_record__##name, is_automatic, __FILE__, line, #name, &name, name##_size,  \
                          pragmacc_max(__alignof__(name), __alignof__(*name)), (long)(DACE_DEFER_CAPACITY),  \
                          __VA_ARGS__)
#define PRAGMACC_START_HERE(name, ...)                                                                       \
  int pragmacc_started__##name __attribute__((__unused__)) = PRAGMACC_START_ARRAY(name, __VA_ARGS__);
#define PRAGMACC_START_AT_LOAD(name, ...)                                                                    \
  static __attribute__((__constructor__(101))) void pragmacc_start__##name(void) {                           \
    PRAGMACC_START_ARRAY(name, __VA_ARGS__);                                                                 \
  }
#define PRAGMACC_OWNER(record)                                                                               \
  pragmacc_deferred record[1] __attribute__((__cleanup__(pragmacc_end_deferred))) = {0}
#define PRAGMACC_PITCH_EXTENT(variable, extent)                                                              \
  const long variable __attribute__((__unused__)) = pragmacc_pitch_extent(extent)

PRAGMACC_INLINE long pragmacc_extent_of(const pragmacc_deferred *array, int dimension) {
  return array->layout.extents[dimension];
}
PRAGMACC_INLINE long pragmacc_pitch_extent(long extent) { return extent > 1 ? extent : 1; }

/* `dace fit` runs its block for one value after another, and only the last run resizes. */
typedef struct {
  long value; /* for this run */
  long first, step, budget;
  long low, high, tried, stride; /* in steps or doublings: low fits or is 0, and high does not */
  long low_bytes;
  pragmacc_deferred *arrays;
  int runs, is_last;
} pragmacc_fit;

/* `step` is ignored if it doubles. */
void pragmacc_start_fit(pragmacc_fit *fit, const char *file, int line, long first, int doubles, long step,
                        double most, int value_bits);
/* Whether the block is to run again. */
int pragmacc_continue_fit(pragmacc_fit *fit);
void pragmacc_resize_in_fit(pragmacc_fit *fit, void *array, const char *file, int line, long value0,
                            long value1, long value2, long value3, long value4, long value5);

PRAGMACC_INLINE long pragmacc_fit_value(const pragmacc_fit *fit) { return fit->value; }

#define PRAGMACC_FIT(v, doubles, step, most)                                                                 \
  for (pragmacc_start_fit(&pragmacc_fitting, __FILE__, __LINE__, (long)(v), doubles, (long)(step),           \
                          PRAGMACC_AT_MOST(v, most));                                                        \
       pragmacc_continue_fit(&pragmacc_fitting) &&                                                           \
       ((v) = (__typeof__(v))pragmacc_fit_value(&pragmacc_fitting), 1);)
/* Within the type of `v`. As a double, `most` may be of any type. */
#define PRAGMACC_AT_MOST(v, most) (double)(most), (int)(8 * sizeof(v)) - ((__typeof__(v))-1 < 1)

/* A view is the pointer, under a cast that gives its rows their pitches. */
#define PRAGMACC_VIEW(name, element, rows) (__extension__(__typeof__(element)(*) rows) name)
#define PRAGMACC_NO_ROWS

/* A macro of the user's may hand on an array's view in place of its name; this gives the name for both. */
#define PRAGMACC_NAME_OF(array) PRAGMACC_JOIN(PRAGMACC_DROP_, PRAGMACC_UNWRAP array)
#define PRAGMACC_UNWRAP(view) PRAGMACC_UNWRAP PRAGMACC_DROP_##view
#define PRAGMACC_DROP___extension__(cast)
#define PRAGMACC_DROP_PRAGMACC_UNWRAP
#define PRAGMACC_JOIN(a, b) PRAGMACC_JOIN_NOW(a, b)
#define PRAGMACC_JOIN_NOW(a, b) a##b

#define PRAGMACC_RECORD_OF(array) PRAGMACC_JOIN(pragmacc_record__, PRAGMACC_NAME_OF(array))
#define PRAGMACC_SIX(a, b, c, d, e, f, ...) (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f)
#define PRAGMACC_RESIZE_ARGUMENTS(array, ...)                                                                \
  PRAGMACC_RECORD_OF(array), __FILE__, __LINE__, PRAGMACC_SIX(__VA_ARGS__, 0, 0, 0, 0, 0, 0)

/* What the macros of pragmacc.h become. */
#define PRAGMACC_READ_SIZE(array, dimension) (PRAGMACC_JOIN(PRAGMACC_NAME_OF(array), _size)[dimension])
#define PRAGMACC_WRITE_SIZE(...) pragmacc_resize(PRAGMACC_RESIZE_ARGUMENTS(__VA_ARGS__))
#define PRAGMACC_FIT_SIZE(...)                                                                               \
  pragmacc_resize_in_fit(&pragmacc_fitting, PRAGMACC_RESIZE_ARGUMENTS(__VA_ARGS__))
/* And what they were while the unit was analysed, for the lines whose macros have been expanded. */
#if defined(__PRAGMACC__)
#define __dace_deferred_value __dace_defer
#define __dace_write_size(zero, ...) dace_write_size(__VA_ARGS__)
#endif

/* A rewritten file repeats the formula of an extent, which other macros may have changed. The function has no
 * definition. */
extern long pragmacc_deferred_array_needs_rewriting(void)
#if !defined(__clang__) || __clang_major__ >= 14
    __attribute__((
        __error__("a deferred dimension has changed: rewrite the file with the macros of this build")))
#endif
    ;
#define PRAGMACC_IF_AS_DECLARED(check, value)                                                                \
  (__builtin_constant_p(check) && !(check) ? pragmacc_deferred_array_needs_rewriting() : (long)(value))

/* ---- Generated code needs nothing below this line. ---- */

/* formulas.c */
/* The array's layout for these values, with no memory. Returns NULL, or why there is none. Sets a bit in
 * `deferred` for each deferred dimension. */
const char *pragmacc_plan_layout(const pragmacc_deferred *array, const long *values, pragmacc_layout *layout,
                                 int *deferred);

/* reservations.c */
typedef enum { PRAGMACC_GROWN, PRAGMACC_OUT_OF_MEMORY, PRAGMACC_ADDRESSES_TAKEN } pragmacc_growth;
/* Returns `bytes` zeros that can grow in place, to `room` bytes if at all possible; or NULL. */
char *pragmacc_reserve(pragmacc_reservation *memory, long bytes, long room, long alignment);
/* These two count bytes from its start. */
pragmacc_growth pragmacc_commit(pragmacc_reservation *memory, long bytes);
void pragmacc_decommit(pragmacc_reservation *memory, long bytes);
/* Whether its pages will go to the next array as they are, so that they must be cleared first. */
int pragmacc_is_reused(const pragmacc_reservation *memory);
void pragmacc_unreserve(pragmacc_reservation *memory);
long pragmacc_whole_pages(long bytes);

/* elements.c */
/* Gives `next` memory, with the elements of `old` at their indices and zeros elsewhere; that of `old` is gone
 * or taken over. `next` starts as a copy of `old` with other extents. */
pragmacc_growth pragmacc_move_elements(const pragmacc_layout *old, pragmacc_layout *next);
/* Whether the pitches stay, and the pages that are mapped suffice. */
int pragmacc_keeps_mapping(const pragmacc_layout *old, const pragmacc_layout *next);
/* The last dimension whose extent changes, or 0. */
int pragmacc_last_changed(const pragmacc_layout *old, const pragmacc_layout *next);
/* The bytes from one index of the dimension to the next. */
long pragmacc_pitch_of(const pragmacc_layout *layout, int dimension);

/* In place of pragmacc_move_elements, once a scope has made anything resident; else NULL. */
typedef pragmacc_growth pragmacc_resizer(const pragmacc_deferred *array, pragmacc_layout *next);
extern pragmacc_resizer *pragmacc_other_resizer;

/* budget.c */

/* The host's available RAM, within the limits of the cgroup and of `ulimit -v`. /proc and /sys are looked for
 * under `root`, which is empty for this machine's own. */
pragmacc_int pragmacc_available_memory(const char *root);
/* Gives the free bytes of the GPU that the program's loops are for. NULL if they are for none. */
typedef pragmacc_int pragmacc_gauge(void);
extern pragmacc_gauge *pragmacc_device_gauge;
/* What `dace fit` may fill. */
pragmacc_int pragmacc_memory_budget(void);

#endif
