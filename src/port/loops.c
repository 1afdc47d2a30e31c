/* Which loops the time belongs to. */
#include "base/process.h"
#include "driver/words.h"
#include "port/porter.h"

#define LEAST_SHARE 0.001
#define SURVEY_SHARE 0.5 /* of what is left of the budget */

static bool passes_through(SamplePlace place, const HotLoop *loop) {
  return place_lies_in(place, loop->entry.path, loop->entry.first_line, loop->entry.last_line);
}

/* Of loops in the order of the source. */
static HotLoop *outermost_for(Sample sample, HotLoops loops) {
  HotLoop *found = NULL;
  for (int i = sample.places.count - 1; i >= 0 && !found; i--)
    found = FIND(loop, loops, passes_through(sample.places.items[i], loop));
  return found;
}

static int compare_own_times(const void *first, const void *second) {
  const HotLoop *a = *(const HotLoop *const *)first, *b = *(const HotLoop *const *)second;
  return a->own != b->own ? a->own < b->own ? 1 : -1 : strverscmp(a->entry.place, b->entry.place);
}

/* No source has been touched yet, and the guardian removes the folder, so a signal may just end the program.
 */
static Entries survey(Porter *porter) {
  SuggestLine line = {.jobs = processor_count(), .allows_rounding = porter->line.allows_rounding};
  line.deadline = monotonic_seconds() + SURVEY_SHARE * seconds_left(&porter->session);
  int failures = 0;
  sigprocmask(SIG_SETMASK, &porter->session.workspace.earlier_mask, NULL);
  Entries entries = survey_project(porter->arena, &line, porter->commands, porter->samples, &failures);
  sigprocmask(SIG_BLOCK, &porter->session.workspace.held, NULL);
  if (failures > 0)
    show_progress(&porter->session, "%s left out; see above", counted(porter->arena, failures, "file"));
  return entries;
}

/* A loop that runs only inside another's iterations needs no pragma. */
HotLoops find_candidates(Porter *porter) {
  Arena *arena = porter->arena;
  HotLoops annotatable = {0}, candidates = {0};
  show_progress(&porter->session, "analysing the functions that take the time");
  porter->entries = survey(porter);
  FOR_EACH_OF(entry, entries_merged(arena, porter->entries)) {
    if (!entry_is_loop(&entry) || entry.weight == 0) continue;
    PUSH(arena, porter->loops, NEW(arena, HotLoop, entry, porter->scale * entry.weight));
    if (*entry.pragma) PUSH(arena, annotatable, LAST(porter->loops));
  }
  FOR_EACH(sample, porter->samples) {
    HotLoop *loop = outermost_for(sample, annotatable);
    if (loop) loop->own += porter->scale * sample.weight;
  }
  FOR_EACH(loop, annotatable)
    if (loop->own >= LEAST_SHARE * porter->plain_seconds) PUSH(arena, candidates, loop);
  if (candidates.count > 0)
    qsort((void *)candidates.items, (size_t)candidates.count, sizeof *candidates.items, compare_own_times);
  return candidates;
}

/* A name is FUNCTION:LINE, of the pragma or of a nest under it. */
static HotLoop *loop_named(const Porter *porter, HotLoops loops, const char *name) {
  SamplePlace place;
  if (!sample_place_parse(porter->arena, name, &place)) return NULL;
  return FIND(loop, loops,
              same(loop->entry.function, place.path) &&
                  place.line >= shifted_line(porter, loops, loop, loop->entry.first_line) - 1 &&
                  place.line <= shifted_line(porter, loops, loop, loop->entry.last_line));
}

/* A group's time goes to its loops in the proportion that they had before. */
void take_profile(const Porter *porter, const Attempt *attempt) {
  FOR_EACH(loop, attempt->loops) loop->after = loop->calls = 0;
  FOR_EACH(row, attempt->profile) {
    HotLoops members = {0};
    double before = 0;
    FOR_EACH_OF(name, words_split_at(porter->arena, row.name, '+')) {
      HotLoop *loop = loop_named(porter, attempt->loops, name);
      if (loop) PUSH_UNIQUE(porter->arena, members, loop);
    }
    if (members.count == 1) members.items[0]->calls += (double)row.calls;
    FOR_EACH(loop, members) before += loop->own;
    FOR_EACH(loop, members) loop->after += porter->scale * row.seconds * loop->own / before;
  }
}

/* In the innermost function that has one, the outermost loop which holds nothing parallel, or else the
 * innermost. */
static HotLoop *blamed_loop(const Porter *porter, Sample sample, HotLoops holders) {
  FOR_EACH(place, sample.places) {
    HotLoop *found = NULL;
    FOR_EACH(loop, porter->loops)
      if (passes_through(place, loop) && (!found || CONTAINS(holders, found))) found = loop;
    if (found) return found;
  }
  return NULL;
}

/* A serial loop's time afterwards is what is left of its samples' time. */
void settle_loops(Porter *porter) {
  HotLoops kept = porter->best ? porter->best->loops : (HotLoops){0}, holders = {0};
  if (porter->best) take_profile(porter, porter->best);
  FOR_EACH(loop, porter->loops) loop->is_kept = CONTAINS(kept, loop);
  FOR_EACH(loop, porter->loops) loop->after *= loop->is_kept;
  FOR_EACH(sample, porter->samples) {
    const HotLoop *parallel = outermost_for(sample, kept);
    FOR_EACH(loop, porter->loops) {
      if (loop->is_kept || !ANY(place, sample.places, passes_through(place, loop))) continue;
      loop->after += porter->scale * sample.weight * (parallel ? parallel->after / parallel->before : 1);
      if (parallel) PUSH_UNIQUE(porter->arena, holders, loop);
    }
  }
  FOR_EACH(sample, porter->samples) {
    HotLoop *loop = outermost_for(sample, kept) ? NULL : blamed_loop(porter, sample, holders);
    if (loop) loop->serial += porter->scale * sample.weight;
  }
}
