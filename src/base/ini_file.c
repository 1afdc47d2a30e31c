/* inih parses the keys. Headers are taken as the lines are handed to it, because it shortens long ones and
 * passes over a section that has no keys. */
#include "base/ini_file.h"

#include <ini.h>
#include <strings.h>

#define COMMENT_STARTS ";#"

typedef struct {
  Arena *arena;
  SourceFile *file;
  Diagnostics *diagnostics;
  IniSections sections;
  IniSection *section; /* takes the keys; after a bad header, one that is thrown away */
  int lines_read;
  Location at;      /* of the line that inih has, */
  const char *line; /* and its text, until a key is found in it */
} IniReader;

#define READER_ERROR(reader, at, ...) report((reader)->diagnostics, SEVERITY_ERROR, at, __VA_ARGS__)

static Location after(Location at, size_t bytes) { return (Location){at.file, at.offset + (int)bytes}; }

static char *trimmed(Arena *arena, const char *text, size_t length) {
  while (length > 0 && strchr(INI_BLANKS, text[length - 1])) length--;
  size_t start = length > 0 ? strspn(text, INI_BLANKS) : 0;
  return arena_strndup(arena, text + start, length - start);
}

static void read_header(IniReader *reader, const char *line) {
  size_t close = strcspn(line, "]");
  reader->section = NEW(reader->arena, IniSection, trimmed(reader->arena, line + 1, close - 1), reader->at);
  if (!line[close])
    READER_ERROR(reader, after(reader->at, close), "expected ']'");
  else if (line[close + 1])
    READER_ERROR(reader, after(reader->at, close + 1), "expected the end of the line after ']'");
  else
    PUSH(reader->arena, reader->sections, reader->section);
}

const IniSetting *ini_find(IniSettings settings, const char *key) {
  for (int i = 0; i < settings.count; i++)
    if (strcasecmp(settings.items[i].key, key) == 0) return &settings.items[i];
  return NULL;
}

static const char *unquoted(Arena *arena, const char *value) {
  size_t length = strlen(value);
  bool is_quoted = length >= 2 && strchr("\"'", value[0]) && value[length - 1] == value[0];
  return is_quoted ? arena_strndup(arena, value + 1, length - 2) : arena_strdup(arena, value);
}

static int take_setting(void *context, const char *header, const char *key, const char *value) {
  (void)header;
  IniReader *reader = context;
  if (!*key) return 0;
  IniSetting setting = {arena_strdup(reader->arena, key), unquoted(reader->arena, value), reader->at,
                        after(reader->at, strlen(reader->line) - strlen(value))};
  const IniSetting *earlier = ini_find(reader->section->settings, key);
  reader->line = NULL;
  if (earlier)
    diagnostic_note(reader->arena, READER_ERROR(reader, setting.at, "'%s' is set twice in this section", key),
                    earlier->at, "it is first set here");
  else if (!*value)
    READER_ERROR(reader, setting.value_at, "'%s' needs a value", key);
  else
    PUSH(reader->arena, reader->section->settings, setting);
  return 1;
}

/* No-break spaces come with text from web pages. Each becomes as many bytes, so that places stay right. */
static const char *with_plain_spaces(Arena *arena, const char *line) {
  char *plain = arena_strdup(arena, line);
  for (char *space = plain; (space = strstr(space, "\xC2\xA0"));) space[0] = space[1] = ' ';
  return plain;
}

/* Lines lose their indentation, which to inih would continue the value above. inih names only its first bad
 * line, so each is reported when the next is asked for. */
static char *next_line(char *buffer, int size, void *context) {
  IniReader *reader = context;
  if (reader->line) READER_ERROR(reader, reader->at, "expected 'key = value' or '[section]'");
  reader->line = NULL;
  if (reader->lines_read == reader->file->line_starts.count) return NULL;
  Location start = {reader->file, reader->file->line_starts.items[reader->lines_read++]};
  const char *whole = with_plain_spaces(reader->arena, line_text(reader->arena, start));
  const char *line = trimmed(reader->arena, whole, strcspn(whole, COMMENT_STARTS));
  reader->at = after(start, strspn(whole, INI_BLANKS));
  if (line[0] == '[')
    read_header(reader, line);
  else if (strlen(line) + 2 > (size_t)size)
    READER_ERROR(reader, reader->at, "a key and its value may take at most %d bytes", size - 2);
  else if (line[0])
    reader->line = line;
  snprintf(buffer, (size_t)size, "%s\n", reader->line ? reader->line : "");
  return buffer;
}

IniSections ini_file_parse(SourceFile *file, Diagnostics *diagnostics) {
  IniReader reader = {diagnostics->arena, file, diagnostics};
  reader.section = NEW(reader.arena, IniSection, .at = {file, 0});
  PUSH(reader.arena, reader.sections, reader.section);
  if (strlen(file->text) < (size_t)file->length)
    READER_ERROR(&reader, ((Location){file, (int)strlen(file->text)}),
                 "this is not UTF-8 text: it holds a zero byte, as UTF-16 does");
  else
    ini_parse_stream(next_line, &reader, take_setting, &reader);
  return reader.sections;
}
