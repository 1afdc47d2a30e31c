/* The two .ini files. What the user had in them stays, and at every moment they hold the best result so far,
 * under ids that the last build knows. */
#include "driver/driver.h"
#include "driver/words.h"
#include "rewrite/changes.h"
#include "tune/tuner.h"

#define TRIALS_MARK "; On trial by `pragmacc tune`, which removes all from here on."

static SourceFile *read_record(Arena *arena, const char *path) {
  const Change *change = change_of_product(&(Changes){arena}, path);
  return change ? source_new(arena, path, text_string(&change->before), (int)change->before.length) : NULL;
}

bool read_records(Tuner *tuner) {
  Arena *arena = tuner->arena;
  Diagnostics diagnostics = {arena};
  SourceFile *params = read_record(arena, tuner->line.params);
  if (!params || !(tuner->kept_crt = read_record(arena, tuner->line.crt))) return false;
  const char *trials = strstr(params->text, TRIALS_MARK);
  if (trials) params = source_new(arena, params->path, params->text, (int)(trials - params->text));
  tuner->kept_params = params->text;
  tuner->sections = tuned_params_parse(params, &diagnostics);
  tuner->crt_sections = ini_file_parse(tuner->kept_crt, &diagnostics);
  diagnostics_print(&diagnostics, stderr, stderr_takes_colour());
  return !diagnostics_have_errors(&diagnostics);
}

static const char *line_end_of(const char *text) { return strstr(text, "\r\n") ? "\r\n" : "\n"; }

/* After one empty line. */
static void start_paragraph(Text *text, const char *end) {
  const char *twice = format(text->arena, "%s%s", end, end);
  while (text->length > 0 && !ends_with(text->data, twice)) text_add(text, "%s", end);
}

static void add_variant(Text *text, const TunedConstruct *subject, const Candidate *candidate,
                        const char *end) {
  if (candidate->is_in_file) return;
  start_paragraph(text, end);
  text_add(text, "[%s %d]%s", subject->name, candidate->id, end);
  FOR_EACH(setting, candidate->settings) text_add(text, "%s = %s%s", setting.key, setting.value, end);
}

static Text params_text(const Tuner *tuner, bool with_round) {
  Text text = text_from(tuner->arena, tuner->kept_params);
  const char *end = line_end_of(tuner->kept_params);
  FOR_EACH(subject, tuner->subjects) {
    add_variant(&text, subject, subject->defaults, end);
    if (subject->best != subject->defaults) add_variant(&text, subject, subject->best, end);
  }
  if (!with_round) return text;
  start_paragraph(&text, end);
  text_add(&text, TRIALS_MARK "%s", end);
  FOR_EACH(subject, tuner->subjects)
    FOR_EACH(candidate, subject->round)
      if (candidate != subject->defaults && candidate != subject->best)
        add_variant(&text, subject, candidate, end);
  return text;
}

static void keep_variant(Tuner *tuner, const char *name, int id, IniSettings settings) {
  Text text = text_from(tuner->arena, tuner->kept_params);
  add_variant(&text, &(TunedConstruct){name}, &(Candidate){id, settings}, line_end_of(tuner->kept_params));
  tuner->kept_params = text.data;
  PUSH(tuner->arena, tuner->sections, NEW(tuner->arena, TunedSection, name, id, .settings = settings));
}

static void keep_target(Tuner *tuner, const char *name, const char *target) {
  TunedSections sections = tuned_sections_named(tuner->arena, tuner->sections, name);
  FOR_EACH(section, sections)
    if (tuned_value(section, "target") && same(tuned_value(section, "target"), target)) return;
  IniSettings settings = {0};
  PUSH(tuner->arena, settings, (IniSetting){"target", target});
  if (sections.count == 0) keep_variant(tuner, name, 0, (IniSettings){0});
  keep_variant(tuner, name, sections.count ? LAST(sections)->id + 1 : 1, settings);
}

void keep_target_variants(Tuner *tuner) {
  FOR_EACH(subject, tuner->subjects)
    FOR_EACH_OF(loop, words_split_at(tuner->arena, subject->name, '+'))
      FOR_EACH(target, tuner->line.targets)
        if (!subject->is_foreign && level_of(subject) == 0) keep_target(tuner, loop, target);
}

static const TunedConstruct *subject_named(const Tuner *tuner, const char *name) {
  return FIND(subject, tuner->subjects, name && same(subject->name, name));
}

/* Copies the file up to the section's value, and returns where it goes on after it. */
static int replace_pick(Text *text, const SourceFile *file, int copied, const IniSetting *pick, int id) {
  const char *value = file->text + pick->value_at.offset;
  text_add(text, "%.*s%d", pick->value_at.offset - copied, file->text + copied, id);
  return pick->value_at.offset + (int)strcspn(value, INI_BLANKS ";#\r\n");
}

const char *crt_text(const Tuner *tuner, Arena *arena) {
  const char *end = line_end_of(tuner->kept_crt->text);
  Text text = {.arena = arena};
  VEC(const TunedConstruct *) placed = {0};
  int copied = 0;
  FOR_EACH(section, tuner->crt_sections) {
    const TunedConstruct *subject = subject_named(tuner, section->header);
    const IniSetting *pick = ini_find(section->settings, "variant_id");
    if (!subject || !pick) continue;
    copied = replace_pick(&text, tuner->kept_crt, copied, pick, subject->picked->id);
    PUSH(arena, placed, subject);
  }
  text_add(&text, "%s", tuner->kept_crt->text + copied);
  FOR_EACH(subject, tuner->subjects) {
    if (CONTAINS(placed, subject)) continue;
    start_paragraph(&text, end);
    text_add(&text, "[%s]%svariant_id = %d%s", subject->name, end, subject->picked->id, end);
  }
  return text_string(&text);
}

bool write_records(Tuner *tuner, bool with_round) {
  Changes changes = {tuner->arena};
  Change *params = change_of_product(&changes, tuner->line.params);
  Change *crt = params ? change_of_product(&changes, tuner->line.crt) : NULL;
  pick_best(tuner);
  if (crt) {
    params->after = params_text(tuner, with_round);
    params->is_touched = !params->existed;
    crt->after = text_from(tuner->arena, crt_text(tuner, tuner->arena));
  }
  bool is_written = crt && changes_commit(&changes);
  tuner->session.has_failed |= !is_written;
  return is_written;
}
