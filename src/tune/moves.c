/* The space that is searched. A move changes one key of the best variant. */
#include "base/process.h"
#include "driver/words.h"
#include "tune/tuner.h"

#include <strings.h>

/* The keys that usually gain most come first, since the budget may not reach the others. */
static const struct {
  const char *key, *kinds, *values;
  bool is_for_devices;
} ladders[] = {
    {"block", "loop group", "32,8 128 32,4 64,4 256 32,4,4", true},
    {"time_tile", "group", "8 32 2 1"},
    {"unroll", "loop group", "2 4"},
    {"tile", "group", "4 32 2,16 2,64 8,1024"},
    {"tile", "loop", "16 128"},
    {"vectorsize", "loop group", "2 4 8 1"},
};

/* Those whose numbers are halved and doubled. */
static const struct {
  const char *key;
  long most;
} scales[] = {{"time_tile", 1024}, {"tile", 1 << 20}, {"unroll", 16}, {"vectorsize", 16}, {"block", 512}};

/* A NULL value takes the key out. */
static void add_move(const Tuner *tuner, TunedConstruct *subject, const char *key, const char *value) {
  Arena *arena = tuner->arena;
  const char *move = format(arena, "%s=%s", key, value ? value : "");
  IniSettings settings = {0};
  FOR_EACH(setting, subject->best->settings)
    if (strcasecmp(setting.key, key) != 0) PUSH(arena, settings, setting);
  if (value) PUSH(arena, settings, (IniSetting){key, value});
  Candidate *candidate =
      strings_contain(subject->poor_moves, move) ? NULL : add_candidate(arena, subject, settings);
  if (!candidate) return;
  candidate->move = move;
  PUSH(arena, subject->round, candidate);
}

static const char *target_of(const TunedConstruct *subject) {
  const IniSetting *target = ini_find(subject->best->settings, "target");
  return target ? target->value : subject->target;
}

static void add_targets(const Tuner *tuner, TunedConstruct *subject) {
  if (!word_in(target_of(subject), "cpu serial")) add_move(tuner, subject, "target", "cpu");
  FOR_EACH(target, tuner->line.targets)
    if (!same(target, target_of(subject))) add_move(tuner, subject, "target", target);
}

static long available_threads(void) {
  const char *given = getenv("OMP_NUM_THREADS");
  return given && strtol(given, NULL, 10) > 0 ? strtol(given, NULL, 10) : processor_count();
}

static void add_threads(const Tuner *tuner, TunedConstruct *subject) {
  long most = available_threads(), counts[] = {1, most / 2, most, most / 4, most - most / 4};
  for (int i = 0; i < COUNT_OF(counts) && most > 1; i++)
    if (counts[i] > 0) add_move(tuner, subject, "threads", format(tuner->arena, "%ld", counts[i]));
}

static void add_ladders(const Tuner *tuner, TunedConstruct *subject) {
  for (int i = 0; i < COUNT_OF(ladders); i++) {
    if (ladders[i].is_for_devices != same(target_of(subject), "cuda") ||
        (*subject->kind && !word_in(subject->kind, ladders[i].kinds)))
      continue;
    FOR_EACH_OF(value, words_split_at(tuner->arena, ladders[i].values, ' '))
      add_move(tuner, subject, ladders[i].key, value);
  }
}

static void add_scaled(const Tuner *tuner, TunedConstruct *subject, const char *key, const char *value,
                       long most) {
  Arena *arena = tuner->arena;
  Strings numbers = words_split_at(arena, value, ',');
  FOR_EACH(text, numbers) {
    long number = strtol(text, NULL, 10), scaled[] = {number < most ? 2 * number : 0, number / 2};
    for (int i = 0; i < COUNT_OF(scaled); i++) {
      numbers.items[text_index] = format(arena, "%ld", scaled[i]);
      if (scaled[i] >= 1 && scaled[i] <= most) add_move(tuner, subject, key, join(arena, numbers, ","));
    }
    numbers.items[text_index] = text;
  }
}

static void add_neighbours(const Tuner *tuner, TunedConstruct *subject) {
  for (int i = 0; i < COUNT_OF(scales); i++) {
    const IniSetting *setting = ini_find(subject->best->settings, scales[i].key);
    if (setting) add_scaled(tuner, subject, scales[i].key, setting->value, scales[i].most);
  }
  add_targets(tuner, subject);
  if (!same(target_of(subject), "cuda")) add_threads(tuner, subject);
  add_ladders(tuner, subject);
  FOR_EACH(setting, subject->best->settings) add_move(tuner, subject, setting.key, NULL);
}

/* A move that was poor may be good with another best, so all are tried again before the search ends. */
void plan_round(const Tuner *tuner, TunedConstruct *subject) {
  if (subject->is_settled) return;
  FOR_EACH(candidate, subject->all)
    if (candidate->times.count == 0 && !candidate->is_out) PUSH(tuner->arena, subject->round, candidate);
  if (subject->is_foreign) return;
  add_neighbours(tuner, subject);
  if (subject->round.count > 0) return;
  subject->poor_moves.count = 0;
  add_neighbours(tuner, subject);
}
