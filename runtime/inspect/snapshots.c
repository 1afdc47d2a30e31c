/* A copy of the bytes that an inspector has loaded. Each part's lines are compared in the order in which it
 * first loaded them. While all earlier ones are unchanged the loop would load the next too, so it is still
 * mapped. */
#include "inspect.h"

enum { LINE_BYTES = 64, LINE_WORDS = 8 };

/* The program's bytes, whatever their type. */
typedef unsigned long __attribute__((__may_alias__)) any_word;

typedef struct pragmacc_line {
  const any_word *original;
  unsigned long loaded; /* a bit for each byte */
  any_word copy[LINE_WORDS];
} snapshot_line;

typedef struct {
  const pragmacc_inspection *inspection;
  const pragmacc_tracer *tracers;
  int differs;
} snapshot_work;

/* A line's other bytes may lie outside any object, or belong to another thread. */
#define IGNORES_NEIGHBOURS __attribute__((__no_sanitize__("address", "thread")))

static const pragmacc_shadow *loads_of(const pragmacc_tracer *tracer) {
  return &tracer->shadows[tracer->inspector->count];
}

static snapshot_line *first_line(const pragmacc_inspection *inspection, pragmacc_int part) {
  return inspection->lines + (part ? inspection->ends[part - 1] : 0);
}

static void copy_part(void *state, pragmacc_int part, int thread) {
  const snapshot_work *work = state;
  snapshot_line *line = first_line(work->inspection, part);
  const pragmacc_shadow_word *word;
  (void)thread;
  PRAGMACC_EACH(word, loads_of(&work->tracers[part])->words) {
    pragmacc_int address = word->read ? word->number * LINE_BYTES : (pragmacc_int)line->copy;
    line->original = (const any_word *)PRAGMACC_POINTER(address);
    line->loaded = word->read;
    pragmacc_copy_unwatched(address, address + LINE_BYTES, (pragmacc_int)line->copy - address);
    line++;
  }
}

/* Indices may lie among data that keep changing, as in an array of structs. */
static IGNORES_NEIGHBOURS int differs_where_loaded(const snapshot_line *line) {
  const unsigned char *original = (const unsigned char *)line->original,
                      *copy = (const unsigned char *)line->copy;
  unsigned long bytes;
  for (bytes = line->loaded; bytes; bytes &= bytes - 1)
    if (original[__builtin_ctzl(bytes)] != copy[__builtin_ctzl(bytes)]) return 1;
  return 0;
}

static IGNORES_NEIGHBOURS void compare_part(void *state, pragmacc_int part, int thread) {
  snapshot_work *work = state;
  const pragmacc_inspection *inspection = work->inspection;
  const snapshot_line *line, *end = inspection->lines + inspection->ends[part];
  pragmacc_tracer prober = {0};
  (void)thread;
  for (line = first_line(inspection, part); line < end; line++) {
    const any_word *a = line->original, *b = line->copy;
    if (inspection->inspector->guesses && !pragmacc_may_load(&prober, (pragmacc_int)a, LINE_BYTES)) break;
    if (((a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) | (a[3] ^ b[3]) | (a[4] ^ b[4]) | (a[5] ^ b[5]) |
         (a[6] ^ b[6]) | (a[7] ^ b[7])) &&
        differs_where_loaded(line))
      break;
  }
  if (line < end) __atomic_store_n(&work->differs, 1, __ATOMIC_RELAXED);
}

static void for_each_part(snapshot_work *work, pragmacc_chunk_runner *run) {
  int parts = work->inspection->parts;
  pragmacc_context context;
  pragmacc_get_context(&context);
  pragmacc_run_chunks(pragmacc_thread_count((double)PRAGMACC_LARGEST, parts), &context, parts, 0, run, work);
}

void pragmacc_drop_snapshot(pragmacc_inspection *inspection) {
  pragmacc_free_kept(inspection->lines);
  inspection->lines = 0;
  inspection->stamp = inspection->epoch = inspection->loaded.count = 0;
}

void pragmacc_take_snapshot(pragmacc_inspection *inspection, const pragmacc_tracer *tracers) {
  snapshot_work work = {0};
  pragmacc_int lines = 0;
  int part;
  for (part = 0; part < inspection->parts; part++)
    inspection->ends[part] = lines += loads_of(&tracers[part])->words.count;
  work.inspection = inspection;
  work.tracers = tracers;
  if ((inspection->lines = pragmacc_keep(lines * (pragmacc_int)sizeof *inspection->lines)))
    for_each_part(&work, copy_part);
}

/* From the first byte that was loaded to the last, of a line that has any. */
static pragmacc_range loaded_range(const snapshot_line *line) {
  pragmacc_int start = (pragmacc_int)line->original;
  return (pragmacc_range){start + __builtin_ctzl(line->loaded),
                          start + LINE_BYTES - __builtin_clzl(line->loaded)};
}

/* Brings the loaded bytes from a device, in runs. */
static pragmacc_int watch_lines(const pragmacc_inspection *inspection) {
  const snapshot_line *line, *end = first_line(inspection, inspection->parts);
  pragmacc_int stamp = pragmacc_watch(0, 0), low = 0, high = 0;
  for (line = inspection->lines; line < end && pragmacc_host_fetcher; line++) {
    if (!line->loaded) continue;
    if (loaded_range(line).low != high) {
      if (!pragmacc_watch(low, high - low)) stamp = 0;
      low = loaded_range(line).low;
    }
    high = loaded_range(line).high;
  }
  return pragmacc_watch(low, high - low) ? stamp : 0;
}

static void cover_lines(pragmacc_inspection *inspection) {
  const snapshot_line *line, *end = first_line(inspection, inspection->parts);
  for (line = inspection->lines; line < end; line++)
    if (line->loaded)
      pragmacc_add_to_cover(&inspection->loaded, loaded_range(line).low, loaded_range(line).high);
}

static void join_epoch(pragmacc_inspection *inspection, pragmacc_write_log *writes) {
  static pragmacc_int epochs;
  if (!writes->epoch) {
    writes->epoch = __atomic_add_fetch(&epochs, 1, __ATOMIC_RELAXED);
    writes->written.count = 0;
  }
  if (!inspection->epoch) cover_lines(inspection);
  inspection->epoch = writes->epoch;
}

static int is_untouched(const pragmacc_inspection *inspection, const pragmacc_write_log *writes) {
  return writes && writes->epoch && writes->epoch == inspection->epoch &&
         !pragmacc_lists_meet(writes->written.ranges, writes->written.count, inspection->loaded.ranges,
                              inspection->loaded.count);
}

int pragmacc_equals_snapshot(pragmacc_inspection *inspection, pragmacc_write_log *writes) {
  snapshot_work work = {0};
  if (is_untouched(inspection, writes) || pragmacc_is_unchanged(inspection->stamp)) return 1;
  inspection->stamp = watch_lines(inspection);
  work.inspection = inspection;
  for_each_part(&work, compare_part);
  if (writes && !work.differs) join_epoch(inspection, writes);
  return !work.differs;
}
