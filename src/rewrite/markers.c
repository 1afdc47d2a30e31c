#include "rewrite/markers.h"

#include "base/lexer.h"

#define BEGIN "/* pragmacc:begin"
#define END "/* pragmacc:end"

enum { FORMAT_VERSION = 1, CHECKSUM_DIGITS = 8 };

/* Whether a line end was added before a block: in the middle of a line, or after a last one that had none. */
typedef enum { PLACED_BETWEEN_LINES, PLACED_IN_LINE, PLACED_AFTER_OPEN_LINE } Placing;

static const char *const placing_words[] = {"", " split", " last"};

const char *text_checksum(Arena *arena, const char *text, size_t length) {
  uint32_t hash = 2166136261U;
  for (size_t i = 0; i < length; i++)
    if (!strchr(" \t\r\n\\", text[i])) hash = (hash ^ (unsigned char)text[i]) * 16777619U;
  return format(arena, "%08x", hash);
}

static const char *line_end_of(const SourceFile *file) {
  const char *feed = memchr(file->text, '\n', (size_t)file->length);
  if (!feed) return memchr(file->text, '\r', (size_t)file->length) ? "\r" : "\n";
  return feed > file->text && feed[-1] == '\r' ? "\r\n" : "\n";
}

static void append_block(Text *out, Block block, Placing placing, const char *line_end) {
  const char *checksum = text_checksum(out->arena, block.lines, strlen(block.lines));
  text_add(out, "%s%s" BEGIN " v%d %s%s */%s", placing == PLACED_BETWEEN_LINES ? "" : line_end, block.indent,
           FORMAT_VERSION, checksum, placing_words[placing], line_end);
  for (const char *line = block.lines, *end; (end = strchr(line, '\n')); line = end + 1)
    text_add(out, "%.*s%s", (int)(end - line), line, line_end);
  text_add(out, "%s%s" END " v%d %s */%s", block.line_directive ? block.line_directive : block.indent,
           block.line_directive ? " " : "", FORMAT_VERSION, checksum, line_end);
}

Text markers_insert(Arena *arena, const SourceFile *original, Blocks blocks) {
  Text out = {.arena = arena};
  const char *line_end = line_end_of(original);
  int copied = 0;
  FOR_EACH(block, blocks) {
    text_append(&out, original->text + copied, (size_t)(block.offset - copied));
    bool starts_line = block.offset == source_start(original) ||
                       (block_index > 0 && block.offset == copied) ||
                       original->text[block.offset - 1] == '\n' || original->text[block.offset - 1] == '\r';
    Placing placing = block.offset < original->length ? PLACED_IN_LINE : PLACED_AFTER_OPEN_LINE;
    append_block(&out, block, starts_line ? PLACED_BETWEEN_LINES : placing, line_end);
    copied = block.offset;
  }
  text_append(&out, original->text + copied, (size_t)(original->length - copied));
  return out;
}

typedef enum { MARKER_NONE, MARKER_BEGIN, MARKER_END, MARKER_DAMAGED } MarkerKind;

typedef struct {
  MarkerKind kind;
  Location at;
  int version;
  const char *checksum;
  Placing placing;
  bool renumbers;
} Marker;

typedef struct {
  Diagnostics *diagnostics;
  Arena *arena;
  SourceFile *file;
  Unmarked *result;
  Marker open;
  int open_end;     /* where the open block's lines start */
  int line;         /* the original's next */
  size_t open_last; /* the original's length when a block said that it had no final line end */
} Reader;

static bool parse_fields(Arena *arena, const char *fields, Marker *marker) {
  if (!starts_with(fields, " v")) return false;
  size_t digits = strspn(fields += 2, "0123456789");
  for (size_t i = 0; i < digits && i < 6; i++) marker->version = 10 * marker->version + fields[i] - '0';
  if (marker->version > FORMAT_VERSION) return true;
  fields += digits;
  if (marker->version == 0 || *fields++ != ' ') return false;
  if (strspn(fields, "0123456789abcdef") != CHECKSUM_DIGITS) return false;
  marker->checksum = arena_strndup(arena, fields, CHECKSUM_DIGITS);
  fields += CHECKSUM_DIGITS;
  for (int i = 1; i < COUNT_OF(placing_words) && marker->kind == MARKER_BEGIN; i++)
    if (starts_with(fields, placing_words[i])) marker->placing = (Placing)i;
  fields += strlen(placing_words[marker->placing]);
  return starts_with(fields, " */") && !fields[3 + strspn(fields + 3, " \t")];
}

/* Only a comment that starts its line, or follows our #line, is taken for a marker. */
static Marker read_marker(Arena *arena, Location line_start) {
  const char *line = line_text(arena, line_start), *text = line + strspn(line, " \t");
  Marker marker = {.renumbers = starts_with(text, "#line ") && strstr(text, END)};
  if (marker.renumbers) text = strstr(text, END);
  marker.at = (Location){line_start.file, line_start.offset + (int)(text - line)};
  marker.kind = starts_with(text, BEGIN) ? MARKER_BEGIN : starts_with(text, END) ? MARKER_END : MARKER_NONE;
  if (marker.kind != MARKER_NONE &&
      !parse_fields(arena, text + strlen(marker.kind == MARKER_BEGIN ? BEGIN : END), &marker))
    marker.kind = MARKER_DAMAGED;
  return marker;
}

static void drop_line_end(Text *text) {
  if (text->length > 0 && text->data[text->length - 1] == '\n') text->data[--text->length] = '\0';
  if (text->length > 0 && text->data[text->length - 1] == '\r') text->data[--text->length] = '\0';
}

/* The user may since have ended the first half of a split line with a // comment. */
static bool would_swallow_next_line(Arena *arena, const Text *text) {
  Text joined = {.arena = arena};
  text_append(&joined, text_string(text), text->length);
  drop_line_end(&joined);
  const char *last_line = text_string(&joined) + joined.length;
  while (last_line > text_string(&joined) && last_line[-1] != '\n' && last_line[-1] != '\r') last_line--;
  if (!strstr(last_line, "//")) return false;
  text_add(&joined, " ;");
  Lexer lexer = {arena, source_new(arena, "", joined.data, (int)joined.length), 0};
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;)
    if (token.end == (int)joined.length) return false;
  return true;
}

static void close_block(Reader *reader, Marker end, int line_start) {
  Unmarked *result = reader->result;
  const char *found = text_checksum(reader->arena, reader->file->text + reader->open_end,
                                    (size_t)(line_start - reader->open_end));
  if (!same(found, end.checksum) && !result->edited.file) result->edited = reader->open.at;
  if (reader->open.placing == PLACED_AFTER_OPEN_LINE) reader->open_last = result->original.length;
  if (reader->open.placing == PLACED_IN_LINE && !would_swallow_next_line(reader->arena, &result->original)) {
    drop_line_end(&result->original);
    reader->line--;
  }
  result->is_copy |= end.renumbers;
  result->blocks++;
  reader->open.kind = MARKER_NONE;
}

static bool damaged(Reader *reader, Location at, const char *what) {
  Diagnostic *error = report(reader->diagnostics, SEVERITY_ERROR, at,
                             "%s; repair it, or take the file from version control", what);
  if (reader->open.kind == MARKER_BEGIN && at.offset != reader->open.at.offset)
    diagnostic_note(reader->arena, error, reader->open.at, "the block begins here");
  return false;
}

static bool check_marker(Reader *reader, Marker marker) {
  bool is_open = reader->open.kind == MARKER_BEGIN;
  if (marker.kind == MARKER_DAMAGED) return damaged(reader, marker.at, "this marker is damaged");
  if (marker.version > FORMAT_VERSION) {
    report(reader->diagnostics, SEVERITY_ERROR, marker.at,
           "this marker has format version %d, and this pragmacc reads up to %d; use a newer one",
           marker.version, FORMAT_VERSION);
    return false;
  }
  if (marker.kind == MARKER_BEGIN)
    return !is_open || damaged(reader, marker.at, "an end marker is missing before this one");
  if (!is_open) return damaged(reader, marker.at, "this end marker has no begin marker");
  return same(marker.checksum, reader->open.checksum) ||
         damaged(reader, marker.at, "this end marker belongs to another block");
}

static bool read_line(Reader *reader, int start, int end) {
  Unmarked *result = reader->result;
  Marker marker = read_marker(reader->arena, (Location){reader->file, start});
  bool is_original = marker.kind == MARKER_NONE && reader->open.kind == MARKER_NONE;
  PUSH(reader->arena, result->lines, is_original ? reader->line++ : 0);
  if (is_original) text_append(&result->original, reader->file->text + start, (size_t)(end - start));
  if (marker.kind == MARKER_NONE) return true;
  if (!check_marker(reader, marker)) return false;
  if (marker.kind == MARKER_END) {
    close_block(reader, marker, start);
  } else {
    reader->open = marker;
    reader->open_end = end;
  }
  return true;
}

/* Either side may hold half of a block, or other code than the markers were made for. */
static bool check_no_conflict(Reader *reader) {
  SourceFile *file = reader->file;
  Location opened = {0};
  bool has_markers = memmem(file->text, (size_t)file->length, BEGIN, strlen(BEGIN)) ||
                     memmem(file->text, (size_t)file->length, END, strlen(END));
  FOR_EACH(start, file->line_starts) {
    if (starts_with(file->text + start, "<<<<<<<") && !opened.file) opened = (Location){file, start};
    if (!has_markers || !opened.file || !starts_with(file->text + start, ">>>>>>>")) continue;
    report(reader->diagnostics, SEVERITY_ERROR, opened,
           "this merge conflict is not resolved; in generated code, keep either side with its markers");
    return false;
  }
  return true;
}

bool markers_remove(Diagnostics *diagnostics, SourceFile *file, Unmarked *result) {
  Reader reader = {diagnostics, diagnostics->arena, file, result, .line = 1};
  *result = (Unmarked){.original = {.arena = reader.arena}};
  if (!check_no_conflict(&reader)) return false;
  text_append(&result->original, file->text, (size_t)source_start(file));
  PUSH(reader.arena, result->lines, 0);
  FOR_EACH(start, file->line_starts)
    if (!read_line(&reader, start,
                   start_index + 1 < file->line_starts.count ? file->line_starts.items[start_index + 1]
                                                             : file->length))
      return false;
  if (reader.open.kind == MARKER_BEGIN)
    return damaged(&reader, reader.open.at, "this block has no end marker");
  if (reader.open_last > 0 && reader.open_last == result->original.length) drop_line_end(&result->original);
  return true;
}
