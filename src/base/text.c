#include "base/text.h"

void text_append(Text *text, const char *bytes, size_t length) {
  if (text->length + length >= text->capacity) {
    text->capacity = 2 * (text->length + length) + 32;
    char *larger = arena_alloc(text->arena, text->capacity);
    text->data = text->length ? memcpy(larger, text->data, text->length) : larger;
  }
  if (length) memcpy(text->data + text->length, bytes, length);
  text->length += length;
}

Text text_from(Arena *arena, const char *string) {
  Text text = {.arena = arena};
  text_append(&text, string, strlen(string));
  return text;
}

void text_add(Text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *piece = vformat(text->arena, format, arguments);
  va_end(arguments);
  text_append(text, piece, strlen(piece));
}

void text_line(Text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *line = vformat(text->arena, format, arguments);
  va_end(arguments);
  if (line[0] == '}') text->indent--;
  text_add(text, "%*s%s\n", line[0] == '#' || !line[0] ? 0 : 2 * text->indent, "", line);
  if (ends_with(line, "{")) text->indent++;
}

const char *text_string(const Text *text) { return text->data ? text->data : ""; }

bool text_equal(const Text *a, const Text *b) {
  return a->length == b->length && memcmp(text_string(a), text_string(b), a->length) == 0;
}

char *vformat(Arena *arena, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
  va_end(again);
  char *string = arena_alloc(arena, size);
  vsnprintf(string, size, format, arguments);
  return string;
}

char *format(Arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *string = vformat(arena, format, arguments);
  va_end(arguments);
  return string;
}

const char *join(Arena *arena, Strings parts, const char *separator) {
  Text text = {.arena = arena};
  FOR_EACH(part, parts) text_add(&text, "%s%s", part_index ? separator : "", part);
  return text_string(&text);
}

const char *quoted(Arena *arena, const char *string) {
  Text text = {.arena = arena};
  for (const unsigned char *c = (const unsigned char *)string; *c; c++) {
    if (*c == '"' || *c == '\\' || *c == '?')
      text_add(&text, "\\%c", *c);
    else
      text_add(&text, *c < ' ' ? "\\%03o" : "%c", *c);
  }
  return format(arena, "\"%s\"", text_string(&text));
}

bool same(const char *a, const char *b) { return strcmp(a, b) == 0; }

bool starts_with(const char *string, const char *prefix) {
  return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *string, const char *suffix) {
  size_t length = strlen(string), tail = strlen(suffix);
  return length >= tail && same(string + length - tail, suffix);
}

bool word_in(const char *word, const char *words) {
  size_t length = strlen(word);
  for (const char *at = words; length && (at = strstr(at, word)); at++)
    if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length])) return true;
  return false;
}

/* Whether at most `edits` insertions, deletions, replacements or swaps turn a into b. */
static bool within_edits(const char *a, const char *b, int edits) {
  for (; *a && *a == *b; a++) b++;
  if (!*a || !*b) return strlen(a) + strlen(b) <= (size_t)edits;
  if (edits == 0) return false;
  return within_edits(a + 1, b, edits - 1) || within_edits(a, b + 1, edits - 1) ||
         within_edits(a + 1, b + 1, edits - 1) ||
         (a[0] == b[1] && a[1] == b[0] && within_edits(a + 2, b + 2, edits - 1));
}

const char *closest_word(const char *word, Strings candidates) {
  for (int edits = 1; edits <= (strlen(word) > 4 ? 2 : 1); edits++)
    FOR_EACH(candidate, candidates)
      if (within_edits(word, candidate, edits)) return candidate;
  return NULL;
}

const char *text_hash(Arena *arena, const Text *text) {
  unsigned long long hash = 14695981039346656037ULL;
  for (size_t i = 0; i < text->length; i++) hash = (hash ^ (unsigned char)text->data[i]) * 1099511628211ULL;
  return format(arena, "%016llx", hash);
}

/* 0 if the sequence is cut short, longer than it need be, a surrogate or beyond Unicode. */
static int sequence_length(const unsigned char *bytes) {
  static const unsigned smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  if (bytes[0] < 0x80) return 1;
  if (bytes[0] < 0xC0 || bytes[0] >= 0xF8) return 0;
  int length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
  unsigned code = bytes[0] & (0x7FU >> length);
  for (int i = 1; i < length; i++) {
    if ((bytes[i] & 0xC0) != 0x80) return 0;
    code = code << 6 | (bytes[i] & 0x3FU);
  }
  return code >= smallest[length] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF) ? length : 0;
}

const char *as_utf8(Arena *arena, const char *bytes) {
  Text text = {.arena = arena};
  for (const unsigned char *at = (const unsigned char *)bytes; *at;) {
    int length = sequence_length(at);
    if (length)
      text_append(&text, (const char *)at, (size_t)length);
    else
      text_add(&text, "%c%c", 0xC0 | *at >> 6, 0x80 | (*at & 0x3F));
    at += length ? length : 1;
  }
  return text_string(&text);
}

const char *counted(Arena *arena, int count, const char *noun) {
  return format(arena, "%d %s%s", count, noun, count == 1 ? "" : "s");
}
