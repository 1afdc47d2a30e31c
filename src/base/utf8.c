#include "base/utf8.h"

#include "base/text.h"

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
