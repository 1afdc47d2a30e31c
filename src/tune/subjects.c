/* Chooses from a profile what is worth tuning, and keeps each name's candidates. */
#include "tune/tuner.h"

enum { MOST_SUBJECTS = 12 };

#define LEAST_SHARE 0.01

void pick_best(Tuner *tuner) {
  FOR_EACH(subject, tuner->subjects) subject->picked = subject->best;
}

static bool are_same_settings(IniSettings a, IniSettings b) {
  FOR_EACH(setting, a) {
    const IniSetting *other = ini_find(b, setting.key);
    if (!other || !same(other->value, setting.value)) return false;
  }
  return a.count == b.count;
}

static bool is_id_taken(const TunedConstruct *subject, int id) {
  return ANY(candidate, subject->all, candidate->id == id);
}

/* An id below the file's own would change what runs when there is no crt.ini. */
Candidate *add_candidate(Arena *arena, TunedConstruct *subject, IniSettings settings) {
  int id = subject->all.count ? subject->all.items[0]->id : 0;
  if (ANY(candidate, subject->all, are_same_settings(candidate->settings, settings))) return NULL;
  while (is_id_taken(subject, id)) id++;
  PUSH(arena, subject->all, NEW(arena, Candidate, id, settings));
  return LAST(subject->all);
}

/* Later kinds hold the earlier ones. A name that has several is tuned as the first. */
static int rank_of(const char *kind) {
  static const char *const kinds[] = {"kernel", "group", "loop", "recursion", "task", "graph"};
  int rank = COUNT_OF(kinds) - 1;
  while (rank > 0 && !same(kind, kinds[rank])) rank--;
  return rank;
}

int level_of(const TunedConstruct *subject) {
  int level = rank_of(subject->kind) - rank_of("recursion");
  return level > 0 ? level : 0;
}

/* Under `auto` several variants have run; the one with most calls has won. */
static Profile totals_by_name(Arena *arena, Profile profile) {
  Profile totals = {0};
  FOR_EACH(row, profile) {
    int at = 0;
    while (at < totals.count && !same(totals.items[at].name, row.name)) at++;
    if (at == totals.count) {
      PUSH(arena, totals, row);
      continue;
    }
    ProfileRow *total = &totals.items[at];
    double seconds = total->seconds + row.seconds;
    const char *kind = rank_of(total->kind) < rank_of(row.kind) ? total->kind : row.kind;
    if (row.calls > total->calls) *total = row;
    total->seconds = seconds;
    total->kind = kind;
  }
  return totals;
}

static int by_falling_time(const void *left, const void *right) {
  const ProfileRow *a = left, *b = right;
  return a->seconds != b->seconds ? (a->seconds < b->seconds ? 1 : -1) : strcmp(a->name, b->name);
}

/* A loop's variants also bear on the groups that it is in, so the two cannot be told apart in one run. */
static bool shares_a_loop(const Tuner *tuner, const char *name) {
  return ANY(subject, tuner->subjects,
             group_holds(tuner->arena, subject->name, name) ||
                 group_holds(tuner->arena, name, subject->name));
}

static TunedConstruct *subject_new(const Tuner *tuner, ProfileRow row) {
  Arena *arena = tuner->arena;
  TunedConstruct *subject =
      NEW(arena, TunedConstruct, row.name, row.kind, row.target, .is_foreign = same(row.kind, "kernel"));
  FOR_EACH_OF(section, tuned_sections_named(arena, tuner->sections, row.name)) {
    Candidate *candidate = NEW(arena, Candidate, section->id, section->settings, .is_in_file = true);
    PUSH(arena, subject->all, candidate);
    if (!subject->defaults && (subject->is_foreign || section->settings.count == 0))
      subject->defaults = candidate;
    if (section->id == row.variant) subject->best = candidate;
  }
  /* A kernel's C body is a variant with no section. */
  if (subject->is_foreign && !subject->best)
    PUSH(arena, subject->all, subject->best = NEW(arena, Candidate, row.variant, .is_in_file = true));
  if (subject->is_foreign && !subject->defaults) subject->defaults = subject->best;
  if (!subject->defaults) subject->defaults = add_candidate(arena, subject, (IniSettings){0});
  if (!subject->best) subject->best = subject->defaults;
  PUSH(arena, subject->best->times, row.seconds);
  return subject;
}

void choose_subjects(Tuner *tuner, Profile profile) {
  Profile totals = totals_by_name(tuner->arena, profile);
  double all = 0;
  FOR_EACH(row, totals) all += same(row.kind, "graph") ? 0 : row.seconds;
  if (totals.count > 1) qsort(totals.items, (size_t)totals.count, sizeof *totals.items, by_falling_time);
  FOR_EACH(row, totals) {
    bool fits_a_header = *row.name && !strpbrk(row.name, INI_BLANKS "];#\r\n");
    if (row.seconds <= LEAST_SHARE * all || !fits_a_header || shares_a_loop(tuner, row.name)) continue;
    TunedConstruct *subject = subject_new(tuner, row);
    if (tuner->subjects.count == MOST_SUBJECTS || (subject->is_foreign && subject->all.count < 2)) continue;
    PUSH(tuner->arena, tuner->subjects, subject);
    show_progress(&tuner->session, "%s takes %.3g s, %.0f%% of the profile", row.name, row.seconds,
                  100 * row.seconds / all);
  }
  pick_best(tuner);
}
