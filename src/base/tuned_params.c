#include "base/tuned_params.h"

#include "base/files.h"

#include <errno.h>

bool parse_whole_number(const char *text, long most, long *number) {
  if (!*text || text[strspn(text, "0123456789")]) return false;
  *number = strtol(text, NULL, 10);
  return *number <= most;
}

/* header: NAME ID. NULL if it is malformed. */
static TunedSection *parse_section(const IniSection *section, Diagnostics *diagnostics) {
  const char *name = arena_strndup(diagnostics->arena, section->header, strcspn(section->header, INI_BLANKS));
  const char *rest = section->header + strlen(name), *id_text = rest + strspn(rest, INI_BLANKS);
  long id;
  if (parse_whole_number(id_text, LARGEST_VARIANT_ID, &id))
    return NEW(diagnostics->arena, TunedSection, name, (int)id, section->at, section->settings);
  if (*id_text)
    report(diagnostics, SEVERITY_ERROR, section->at,
           "a variant id is a whole number of up to nine digits, not '%s'", id_text);
  else
    report(diagnostics, SEVERITY_ERROR, section->at, "expected a name and a variant id, as in '[%s 0]'",
           *name ? name : "blur");
  return NULL;
}

static bool is_new(const TunedSection *section, TunedSections earlier, Diagnostics *diagnostics) {
  FOR_EACH(other, earlier) {
    if (other->id != section->id || !same(other->name, section->name)) continue;
    Diagnostic *error = report(diagnostics, SEVERITY_ERROR, section->at, "'%s' has two variants %d",
                               section->name, section->id);
    diagnostic_note(diagnostics->arena, error, other->at, "the first is here");
    return false;
  }
  return true;
}

TunedSections tuned_params_parse(SourceFile *file, Diagnostics *diagnostics) {
  IniSections written = ini_file_parse(file, diagnostics);
  TunedSections sections = {0};
  FOR_EACH(each, written) {
    if (!each->header && each->settings.count > 0)
      report(diagnostics, SEVERITY_ERROR, each->settings.items[0].at,
             "'%s' stands before any section; put a line '[name id]' above it", each->settings.items[0].key);
    TunedSection *section = each->header ? parse_section(each, diagnostics) : NULL;
    if (section && is_new(section, sections, diagnostics)) PUSH(diagnostics->arena, sections, section);
  }
  return sections;
}

TunedSections tuned_params_read(const char *path, Diagnostics *diagnostics) {
  Text text = {.arena = diagnostics->arena};
  if (read_file(path, &text))
    return tuned_params_parse(source_new(text.arena, path, text_string(&text), (int)text.length),
                              diagnostics);
  report(diagnostics, SEVERITY_ERROR, (Location){0}, "cannot read the tuned parameters '%s': %s", path,
         strerror(errno));
  return (TunedSections){0};
}

static int by_id(const void *left, const void *right) {
  return (*(TunedSection *const *)left)->id - (*(TunedSection *const *)right)->id;
}

TunedSections tuned_sections_named(Arena *arena, TunedSections all, const char *name) {
  TunedSections named = {0};
  FOR_EACH(section, all)
    if (same(section->name, name)) PUSH(arena, named, section);
  if (named.count > 1) qsort((void *)named.items, (size_t)named.count, sizeof *named.items, by_id);
  return named;
}

const char *tuned_value(const TunedSection *section, const char *key) {
  const IniSetting *setting = ini_find(section->settings, key);
  return setting ? setting->value : NULL;
}

bool group_holds(Arena *arena, const char *group, const char *loop) {
  return strstr(format(arena, "+%s+", group), format(arena, "+%s+", loop)) != NULL;
}

const char *settings_text(Arena *arena, IniSettings settings) {
  Strings parts = {0};
  FOR_EACH(setting, settings) PUSH(arena, parts, format(arena, "%s=%s", setting.key, setting.value));
  return parts.count ? join(arena, parts, " ") : "defaults";
}
