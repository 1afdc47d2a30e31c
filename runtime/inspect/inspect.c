/* Runs an inspector, or finds that a site's earlier inspection still holds. */
#include "inspect.h"

#include <stdlib.h>
#include <string.h>

/* An inspection of less work than this is over before it could matter. */
enum { CHEAP_INSPECTION = 400000, MOST_PARTS = 64 };

static pragmacc_int inspector_runs;

typedef struct {
  pragmacc_slice_code *slice;
  const void *environment;
  pragmacc_tracer *tracers;
  const pragmacc_inspection *inspection;
} inspector_run;

static void trace_part(void *state, pragmacc_int part, int thread) {
  const inspector_run *run = state;
  const pragmacc_inspection *inspection = run->inspection;
  pragmacc_tracer *tracer = &run->tracers[part];
  pragmacc_int first = pragmacc_part_start(inspection->key[0], part, inspection->parts),
               count = pragmacc_part_start(inspection->key[0], part + 1, inspection->parts) - first;
  int piece, array;
  (void)thread;
  tracer->holds = 1;
  for (piece = 0; piece < PRAGMACC_PIECES && tracer->holds; piece++) {
    tracer->first = first + pragmacc_part_start(count, piece, PRAGMACC_PIECES);
    tracer->count = first + pragmacc_part_start(count, piece + 1, PRAGMACC_PIECES) - tracer->first;
    tracer->hulls = pragmacc_hulls_of_piece(inspection, part, piece);
    if (tracer->count == 0) continue;
    tracer->holds = 0;
    run->slice(run->environment, tracer);
    for (array = 0; array < inspection->inspector->count; array++)
      pragmacc_join_hull(&pragmacc_hulls_of_part(inspection, part)[array], tracer->hulls[array]);
  }
}

static void start_tracers(pragmacc_inspection *inspection, pragmacc_tracer *tracers,
                          pragmacc_shadow *shadows) {
  const pragmacc_inspector *inspector = inspection->inspector;
  pragmacc_range *hull;
  int part;
  for (hull = inspection->hulls; hull < pragmacc_hulls_of_piece(inspection, inspection->parts, 0); hull++)
    hull->high = -(hull->low = PRAGMACC_NOWHERE);
  memset(tracers, 0, (size_t)inspection->parts * sizeof *tracers);
  for (part = 0; part < inspection->parts; part++) {
    pragmacc_tracer *tracer = &tracers[part];
    tracer->inspector = inspector;
    tracer->shadows = shadows + (pragmacc_int)part * (inspector->count + 1);
  }
}

/* Parts whose hulls follow each other, as those of a sorted list do, cannot conflict. */
static int join_parts(pragmacc_inspection *inspection, const pragmacc_tracer *tracers, int array) {
  pragmacc_range *whole = &inspection->hulls[array];
  int part, are_apart = 1;
  for (part = 0; part < inspection->parts; part++) {
    pragmacc_range own = pragmacc_hulls_of_part(inspection, part)[array];
    are_apart &= own.low >= whole->high || own.high <= whole->low;
    pragmacc_join_hull(whole, own);
  }
  if (whole->low > whole->high) whole->low = whole->high = 0;
  if (whole->low < 0 || whole->high > PRAGMACC_LARGEST) return 0;
  if (are_apart || inspection->inspector->arrays[array].claim != PRAGMACC_DISJOINT) return 1;
  for (part = 1; part < inspection->parts; part++)
    if (!pragmacc_merge_shadows(&tracers[0].shadows[array], &tracers[part].shadows[array])) return 0;
  return 1;
}

static void run_inspector(pragmacc_inspection *inspection, const void *environment, int is_thorough) {
  const pragmacc_inspector *inspector = inspection->inspector;
  pragmacc_int shadow_count = (pragmacc_int)inspection->parts * (inspector->count + 1);
  pragmacc_shadow *shadows = calloc((size_t)shadow_count, sizeof *shadows);
  pragmacc_tracer *tracers = __builtin_alloca_with_align((size_t)inspection->parts * sizeof *tracers, 512);
  inspector_run run = {is_thorough ? inspector->thorough : inspector->quick, environment, tracers,
                       inspection};
  pragmacc_context context;
  int i;
  if ((inspection->holds = shadows && pragmacc_get_context(&context))) {
    start_tracers(inspection, tracers, shadows);
    pragmacc_run_chunks(pragmacc_thread_count((double)PRAGMACC_LARGEST, inspection->parts), &context,
                        inspection->parts, 0, trace_part, &run);
    for (i = 0; i < inspection->parts; i++) inspection->holds &= tracers[i].holds;
    for (i = 0; i < inspector->count && inspection->holds; i++)
      inspection->holds = join_parts(inspection, tracers, i);
    if (is_thorough) pragmacc_take_snapshot(inspection, tracers);
    while (shadow_count > 0) pragmacc_free_shadow(&shadows[--shadow_count]);
  }
  free(shadows);
}

static pragmacc_inspection *inspection_new(const pragmacc_inspector *inspector, double work,
                                           const pragmacc_int *key, int key_count) {
  pragmacc_int parts = pragmacc_min(pragmacc_min(pragmacc_thread_count(work, 0), MOST_PARTS), key[0]);
  pragmacc_int words = key_count + parts + 2 * (parts * (PRAGMACC_PIECES + 1) + 1) * inspector->count;
  pragmacc_inspection *inspection =
      pragmacc_keep((pragmacc_int)sizeof *inspection + words * (pragmacc_int)sizeof *key);
  if (!inspection) return NULL;
  inspection->inspector = inspector;
  inspection->parts = (int)parts;
  inspection->key = memcpy(inspection + 1, key, (size_t)key_count * sizeof *key);
  inspection->ends = inspection->key + key_count;
  inspection->hulls = (pragmacc_range *)(inspection->ends + parts);
  inspection->next_snapshot = inspector->quick ? 2 : 0;
  return inspection;
}

/* A new one takes the place of the oldest. */
static pragmacc_inspection *inspection_for(pragmacc_memo *memo, const pragmacc_inspector *inspector,
                                           double work, const pragmacc_int *key, int key_count) {
  pragmacc_inspection **known;
  for (known = memo->inspections; known < memo->inspections + PRAGMACC_INSPECTIONS; known++)
    if (*known && memcmp((*known)->key, key, (size_t)key_count * sizeof *key) == 0) return *known;
  known = &memo->inspections[memo->inspections_made++ % PRAGMACC_INSPECTIONS];
  if (*known) pragmacc_drop_snapshot(*known);
  pragmacc_free_kept(*known);
  return *known = inspection_new(inspector, work, key, key_count);
}

/* A quick inspector takes snapshots less and less often while they keep going stale. */
static void bring_up_to_date(pragmacc_inspection *inspection, pragmacc_memo *memo, const void *environment,
                             pragmacc_write_log *writes) {
  int is_thorough;
  if (inspection->lines && pragmacc_equals_snapshot(inspection, writes)) return;
  pragmacc_drop_snapshot(inspection);
  is_thorough = ++inspection->launches >= inspection->next_snapshot;
  memo->is_cold |= is_thorough && inspection->launches <= 2 && memo->inspections_made <= PRAGMACC_INSPECTIONS;
  if (is_thorough) inspection->next_snapshot *= 8;
  inspection->version = __atomic_add_fetch(&inspector_runs, 1, __ATOMIC_RELAXED);
  pragmacc_claim(NULL, PRAGMACC_SATURATED, PRAGMACC_HOST_READS);
  run_inspector(inspection, environment, is_thorough);
}

int pragmacc_trace_iterations(const pragmacc_inspection *inspection, const void *environment,
                              pragmacc_int first, pragmacc_int count, pragmacc_range *hulls) {
  const pragmacc_inspector *inspector = inspection->inspector;
  pragmacc_tracer tracer = {first, count, 0, hulls, 0, inspector};
  int i;
  if (!(tracer.shadows = calloc((size_t)inspector->count + 1, sizeof *tracer.shadows))) return 0;
  for (i = 0; i < inspector->count; i++) hulls[i].high = -(hulls[i].low = PRAGMACC_NOWHERE);
  (inspector->quick ? inspector->quick : inspector->thorough)(environment, &tracer);
  for (i = 0; i <= inspector->count; i++) pragmacc_free_shadow(&tracer.shadows[i]);
  free(tracer.shadows);
  return tracer.holds;
}

/* Nobody knows how often a loop will run. Like one who rents skis before buying them, a site first spends on
 * the original loop what a thorough inspection will cost. */
static int is_too_early(pragmacc_site *site, pragmacc_memo *memo, const pragmacc_inspector *inspector,
                        double work) {
  return !inspector->quick && memo->uninspected_launches < inspector->cost && work > CHEAP_INSPECTION &&
         pragmacc_put_off(site, memo, work) && ++memo->uninspected_launches;
}

const pragmacc_inspection *pragmacc_inspect(pragmacc_site *site, const pragmacc_inspector *inspector,
                                            const void *environment, double work, const pragmacc_int *key,
                                            int key_count, pragmacc_write_log *writes,
                                            const char *failed_guard) {
  pragmacc_memo *memo = pragmacc_memo_of(site);
  pragmacc_inspection *inspection;
  if (memo && is_too_early(site, memo, inspector, work)) return NULL;
  inspection = memo ? inspection_for(memo, inspector, work, key, key_count) : NULL;
  if (inspection) bring_up_to_date(inspection, memo, environment, writes);
  if (inspection && inspection->holds) return inspection;
  pragmacc_fall_back(site, failed_guard);
  return NULL;
}
