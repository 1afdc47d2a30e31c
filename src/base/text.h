/* Building and comparing strings. */
#pragma once

#include "base/vec.h"

#include <stdarg.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Start with `Text text = {.arena = arena};`. */
typedef struct {
  Arena *arena;
  char *data;
  size_t length, capacity;
  int indent;
} Text;

Text text_from(Arena *arena, const char *string);
void text_append(Text *text, const char *bytes, size_t length);
void text_add(Text *text, const char *format, ...) PRINTF_LIKE(2);
/* One indented line. A leading `}` closes a level and a trailing `{` opens one. */
void text_line(Text *text, const char *format, ...) PRINTF_LIKE(2);
const char *text_string(const Text *text);
/* 64 bits of FNV-1a, in hexadecimal. */
const char *text_hash(Arena *arena, const Text *text);
bool text_equal(const Text *a, const Text *b);

char *format(Arena *arena, const char *format, ...) PRINTF_LIKE(2) __attribute__((returns_nonnull));
char *vformat(Arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0), returns_nonnull));
const char *join(Arena *arena, Strings parts, const char *separator);
/* "1 loop", or "2 loops". */
const char *counted(Arena *arena, int count, const char *noun);
/* As a C string literal. */
const char *quoted(Arena *arena, const char *string);
/* For formats that take nothing else. A byte that is no part of a well-formed sequence is read as Latin-1. */
const char *as_utf8(Arena *arena, const char *bytes);

bool same(const char *a, const char *b);
bool starts_with(const char *string, const char *prefix);
bool ends_with(const char *string, const char *suffix);
/* Whether `word` is one of the space-separated `words`. */
bool word_in(const char *word, const char *words);
/* The candidate that `word` is most likely a misspelling of, or NULL. */
const char *closest_word(const char *word, Strings candidates);
