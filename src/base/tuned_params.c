/* inih parses the keys. Headers are taken as the lines are handed to it, because it shortens long ones and
 * passes over a section that has no keys, which here is the variant with all defaults. */
#include "base/tuned_params.h"

#include "base/files.h"

#include <errno.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t\f\v"
#define COMMENT_STARTS ";#"

typedef struct {
  Arena *arena;
  SourceFile *file;
  Diagnostics *diagnostics;
  TunedSections sections;
  TunedSection *section; /* takes the keys; after a bad header, one that is thrown away */
  int lines_read;
  Location at;      /* of the line that inih has, */
  const char *line; /* and its text, until a key is found in it */
} Reader;

#define READER_ERROR(reader, at, ...) report((reader)->diagnostics, SEVERITY_ERROR, at, __VA_ARGS__)

static Location after(Location at, size_t bytes) { return (Location){at.file, at.offset + (int)bytes}; }

static char *trimmed(Arena *arena, const char *text, size_t length) {
  while (length > 0 && strchr(BLANKS, text[length - 1])) length--;
  size_t start = length > 0 ? strspn(text, BLANKS) : 0;
  return arena_strndup(arena, text + start, length - start);
}

bool parse_whole_number(const char *text, long most, long *number) {
  if (!*text || text[strspn(text, "0123456789")]) return false;
  *number = strtol(text, NULL, 10);
  return *number <= most;
}

static void add_section(Reader *reader, const char *name, int id) {
  FOR_EACH(earlier, reader->sections) {
    if (earlier->id != id || !same(earlier->name, name)) continue;
    Diagnostic *error = READER_ERROR(reader, reader->at, "'%s' has two variants %d", name, id);
    diagnostic_note(reader->arena, error, earlier->at, "the first is here");
    return;
  }
  *reader->section = (TunedSection){name, id, reader->at};
  PUSH(reader->arena, reader->sections, reader->section);
}

/* header: "[" NAME ID "]" */
static void read_header(Reader *reader, const char *line) {
  size_t close = strcspn(line, "]");
  char *name = trimmed(reader->arena, line + 1, close - 1), *rest = name + strcspn(name, BLANKS);
  const char *id_text = rest + strspn(rest, BLANKS);
  long id;
  *rest = '\0';
  reader->section = NEW(reader->arena, TunedSection, 0);
  if (!line[close])
    READER_ERROR(reader, after(reader->at, close), "expected ']'");
  else if (line[close + 1])
    READER_ERROR(reader, after(reader->at, close + 1), "expected the end of the line after ']'");
  else if (!*id_text)
    READER_ERROR(reader, reader->at, "expected a name and a variant id, as in '[%s 0]'",
                 *name ? name : "blur");
  else if (!parse_whole_number(id_text, LARGEST_VARIANT_ID, &id))
    READER_ERROR(reader, reader->at, "a variant id is a whole number of up to nine digits, not '%s'",
                 id_text);
  else
    add_section(reader, name, (int)id);
}

static const TunedSetting *find_setting(const TunedSection *section, const char *key) {
  for (int i = 0; i < section->settings.count; i++)
    if (strcasecmp(section->settings.items[i].key, key) == 0) return &section->settings.items[i];
  return NULL;
}

static const char *unquoted(Arena *arena, const char *value) {
  size_t length = strlen(value);
  bool is_quoted = length >= 2 && strchr("\"'", value[0]) && value[length - 1] == value[0];
  return is_quoted ? arena_strndup(arena, value + 1, length - 2) : arena_strdup(arena, value);
}

static int take_setting(void *context, const char *header, const char *key, const char *value) {
  (void)header;
  Reader *reader = context;
  if (!*key) return 0;
  TunedSetting setting = {arena_strdup(reader->arena, key), unquoted(reader->arena, value), reader->at,
                          after(reader->at, strlen(reader->line) - strlen(value))};
  const TunedSetting *earlier = reader->section ? find_setting(reader->section, key) : NULL;
  reader->line = NULL;
  if (!reader->section)
    READER_ERROR(reader, setting.at, "'%s' stands before any section; put a line '[name id]' above it", key);
  else if (earlier)
    diagnostic_note(reader->arena, READER_ERROR(reader, setting.at, "'%s' is set twice in this section", key),
                    earlier->at, "it is first set here");
  else if (!*value)
    READER_ERROR(reader, setting.value_at, "'%s' needs a value", key);
  else
    PUSH(reader->arena, reader->section->settings, setting);
  return 1;
}

/* Lines lose their indentation, which to inih would continue the value above. inih names only its first bad
 * line, so each is reported when the next is asked for. */
static char *next_line(char *buffer, int size, void *context) {
  Reader *reader = context;
  if (reader->line) READER_ERROR(reader, reader->at, "expected 'key = value' or '[name id]'");
  reader->line = NULL;
  if (reader->lines_read == reader->file->line_starts.count) return NULL;
  Location start = {reader->file, reader->file->line_starts.items[reader->lines_read++]};
  const char *whole = line_text(reader->arena, start);
  const char *line = trimmed(reader->arena, whole, strcspn(whole, COMMENT_STARTS));
  reader->at = after(start, strspn(whole, BLANKS));
  if (line[0] == '[')
    read_header(reader, line);
  else if (strlen(line) + 2 > (size_t)size)
    READER_ERROR(reader, reader->at, "a key and its value may take at most %d bytes", size - 2);
  else if (line[0])
    reader->line = line;
  snprintf(buffer, (size_t)size, "%s\n", reader->line ? reader->line : "");
  return buffer;
}

TunedSections tuned_params_parse(SourceFile *file, Diagnostics *diagnostics) {
  Reader reader = {diagnostics->arena, file, diagnostics};
  if (strlen(file->text) < (size_t)file->length)
    READER_ERROR(&reader, ((Location){file, (int)strlen(file->text)}),
                 "this is not UTF-8 text: it holds a zero byte, as UTF-16 does");
  else
    ini_parse_stream(next_line, &reader, take_setting, &reader);
  return reader.sections;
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
  const TunedSetting *setting = find_setting(section, key);
  return setting ? setting->value : NULL;
}
