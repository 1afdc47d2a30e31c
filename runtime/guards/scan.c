/* The range of an index array, which bounds what a gather reads, and its order. */
#include "guards.h"

enum { CHUNK = 1 << 15, KNOWN_SCANS = 16 };

typedef struct {
  const pragmacc_array *array;
  pragmacc_int stride, least, most;
  int is_signed;
} scan_state;

#if defined(__x86_64__) && !defined(__clang__)
#define SCAN_TARGETS __attribute__((target_clones("avx2", "default"), optimize("O3")))
#else
#define SCAN_TARGETS
#endif

#define DEFINE_SCAN(name, type)                                                                              \
  SCAN_TARGETS static void name(const char *at, pragmacc_int count, pragmacc_int stride,                     \
                                pragmacc_int *range) {                                                       \
    type least = *(const type *)at, most = least, value;                                                     \
    pragmacc_int i;                                                                                          \
    for (i = 0; i < count; i++) {                                                                            \
      value = stride == sizeof value ? ((const type *)at)[i] : *(const type *)(at + i * stride);             \
      least = value < least ? value : least;                                                                 \
      most = value > most ? value : most;                                                                    \
    }                                                                                                        \
    range[0] = (pragmacc_int)least;                                                                          \
    range[1] = (pragmacc_int)most;                                                                           \
  }

DEFINE_SCAN(scan_uchar, unsigned char)
DEFINE_SCAN(scan_schar, signed char)
DEFINE_SCAN(scan_ushort, unsigned short)
DEFINE_SCAN(scan_short, short)
DEFINE_SCAN(scan_uint, unsigned)
DEFINE_SCAN(scan_int, int)
DEFINE_SCAN(scan_long, long)

typedef void scanner(const char *at, pragmacc_int count, pragmacc_int stride, pragmacc_int *range);

/* An unsigned long of 2^63 or more reads as negative, which is also what it does in an address. */
static scanner *scanner_for(pragmacc_int size, int is_signed) {
  if (size == 1) return is_signed ? scan_schar : scan_uchar;
  if (size == 2) return is_signed ? scan_short : scan_ushort;
  if (size == 4) return is_signed ? scan_int : scan_uint;
  return scan_long;
}

/* One span, whose chunks the threads share. */
typedef struct {
  scan_state *state;
  pragmacc_int low, count;
  int is_locked;
} span_scan;

static void scan_chunks(void *argument, int thread, int team) {
  span_scan *span = argument;
  scan_state *state = span->state;
  pragmacc_int first = span->count * thread / team, end = span->count * (thread + 1) / team, range[2];
  if (first == end) return;
  scanner_for(state->array->size, state->is_signed)(PRAGMACC_POINTER(span->low + first * state->stride),
                                                    end - first, state->stride, range);
  if (team > 1) pragmacc_spin_lock(&span->is_locked);
  state->least = pragmacc_min(state->least, range[0]);
  state->most = pragmacc_max(state->most, range[1]);
  __atomic_store_n(&span->is_locked, 0, __ATOMIC_RELEASE);
}

/* The result for a span that is on a device, where a scan at each launch would cost more than the kernel. */
typedef struct {
  pragmacc_int span[4]; /* its start, its end, its stride, and the kind of scan */
  pragmacc_int stamp, least, most;
} known_scan;

static known_scan known_scans[KNOWN_SCANS];
static int scans_known, scans_are_locked;

/* If it is not known, this claims the span, and leaves its stamp in `scan`. */
static int recall_scan(known_scan *scan) {
  int i;
  if (!__atomic_load_n(&pragmacc_host_fetcher, __ATOMIC_ACQUIRE)) return 0;
  pragmacc_spin_lock(&scans_are_locked);
  for (i = 0; i < KNOWN_SCANS; i++)
    if (__builtin_memcmp(known_scans[i].span, scan->span, sizeof scan->span) == 0 &&
        known_scans[i].stamp > scan->stamp)
      *scan = known_scans[i];
  __atomic_store_n(&scans_are_locked, 0, __ATOMIC_RELEASE);
  if (pragmacc_is_unchanged(scan->stamp)) return 1;
  scan->stamp = pragmacc_watch(scan->span[0], scan->span[1] - scan->span[0]);
  return 0;
}

static void remember_scan(const known_scan *scan) {
  if (!scan->stamp) return;
  pragmacc_spin_lock(&scans_are_locked);
  known_scans[scans_known = (scans_known + 1) % KNOWN_SCANS] = *scan;
  __atomic_store_n(&scans_are_locked, 0, __ATOMIC_RELEASE);
}

static void scan_with_threads(const scan_state *whole, known_scan *scan) {
  scan_state state = {whole->array, whole->stride, PRAGMACC_SATURATED, -PRAGMACC_SATURATED, whole->is_signed};
  span_scan span = {&state, scan->span[0],
                    (scan->span[1] - scan->span[0] - state.array->size) / state.stride + 1};
  pragmacc_context context;
  if (span.count > 2L * CHUNK && pragmacc_get_context(&context))
    pragmacc_run_loose_team((int)pragmacc_min(pragmacc_available_threads(), span.count / CHUNK), &context,
                            scan_chunks, &span);
  else
    scan_chunks(&span, 0, 1);
  scan->least = state.least;
  scan->most = state.most;
}

/* The corners of a box may lie outside a triangle that the loop reads. */
static int can_scan(const pragmacc_array *array, pragmacc_int low, pragmacc_int high) {
  return (array->rank < 2 && !(array->flags & PRAGMACC_UNSURE)) || pragmacc_is_readable(low, high);
}

static int scan_span(void *argument, pragmacc_int low, pragmacc_int high) {
  scan_state *state = argument;
  known_scan scan = {{low, high, state->stride, 4 * state->array->size + state->is_signed}};
  if (!recall_scan(&scan)) {
    if (!can_scan(state->array, low, high)) return 0;
    scan_with_threads(state, &scan);
    remember_scan(&scan);
  }
  state->least = pragmacc_min(state->least, scan.least);
  state->most = pragmacc_max(state->most, scan.most);
  return 1;
}

/* Every element that the loop reads lies on the grid of the strides' common divisor. */
int pragmacc_scan(pragmacc_array *array, int is_signed) {
  scan_state state;
  int d, is_done;
  state.array = array;
  state.is_signed = is_signed;
  state.stride = 0;
  state.least = PRAGMACC_SATURATED;
  state.most = -PRAGMACC_SATURATED;
  for (d = 0; d < array->rank; d++)
    if (array->dimensions[d].level == array->levels && array->dimensions[d].low < array->dimensions[d].high)
      state.stride = pragmacc_gcd(state.stride, array->dimensions[d].stride);
  if (state.stride == 0) state.stride = array->size;
  is_done = pragmacc_visit_spans(array, scan_span, &state);
  array->low = state.least <= state.most ? state.least : 1;
  array->high = state.least <= state.most ? state.most : 0;
  return is_done;
}

#define DEFINE_ASCENDS(name, type)                                                                           \
  SCAN_TARGETS static int name(const char *at, pragmacc_int count, pragmacc_int stride) {                    \
    int descends = 0;                                                                                        \
    pragmacc_int i;                                                                                          \
    for (i = 1; i < count; i++)                                                                              \
      descends |= stride == sizeof(type)                                                                     \
                      ? ((const type *)at)[i] < ((const type *)at)[i - 1]                                    \
                      : *(const type *)(at + i * stride) < *(const type *)(at + (i - 1) * stride);           \
    return !descends;                                                                                        \
  }

DEFINE_ASCENDS(ascends_uchar, unsigned char)
DEFINE_ASCENDS(ascends_schar, signed char)
DEFINE_ASCENDS(ascends_ushort, unsigned short)
DEFINE_ASCENDS(ascends_short, short)
DEFINE_ASCENDS(ascends_uint, unsigned)
DEFINE_ASCENDS(ascends_int, int)
DEFINE_ASCENDS(ascends_ulong, unsigned long)
DEFINE_ASCENDS(ascends_long, long)

static int integers_ascend(const scan_state *state, const char *at, pragmacc_int bytes) {
  pragmacc_int size = state->array->size, count = (bytes - size) / state->stride + 1;
  if (size == 1) return (state->is_signed ? ascends_schar : ascends_uchar)(at, count, state->stride);
  if (size == 2) return (state->is_signed ? ascends_short : ascends_ushort)(at, count, state->stride);
  if (size == 4) return (state->is_signed ? ascends_int : ascends_uint)(at, count, state->stride);
  return (state->is_signed ? ascends_long : ascends_ulong)(at, count, state->stride);
}

/* It runs before the checks that make its range sure, so it always asks whether that can be read. */
static int span_ascends(void *argument, pragmacc_int low, pragmacc_int high) {
  const scan_state *state = argument;
  known_scan scan = {{low, high, state->stride, 4 * state->array->size + state->is_signed + 2}};
  if (recall_scan(&scan)) return 1;
  if (!pragmacc_is_readable(low, high) || !integers_ascend(state, PRAGMACC_POINTER(low), high - low))
    return 0;
  remember_scan(&scan);
  return 1;
}

int pragmacc_ascends(const pragmacc_array *array, int is_signed) {
  scan_state state;
  state.array = array;
  state.is_signed = is_signed;
  state.stride = array->dimensions[0].stride;
  return pragmacc_visit_spans(array, span_ascends, &state);
}
