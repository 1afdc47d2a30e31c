/* Command lines as lists of words, and the response files (@FILE) that hold them. */
#pragma once

#include "base/text.h"

/* WORDS("a", "b") lasts to the end of its block. */
#define WORDS(...) ((Strings){(const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})), 0})

void words_add(Arena *arena, Strings *words, Strings more);
/* A new list, which also outlasts a WORDS. */
Strings words_concat(Arena *arena, Strings first, Strings second);
/* A view of words [first, end). */
Strings words_slice(Strings words, int first, int end);
Strings words_after(Strings words, int skipped);
/* Empty fields count. */
Strings words_split_at(Arena *arena, const char *text, char separator);

/* Reads `-o X` or `-oX` at the start of `words`. Returns how many words it took, or 0 after an error. */
int words_take_value(Strings words, const char *usage, const char **value);
/* The same for `--option X`. */
int words_take_long_value(Strings words, const char *usage, const char **value);

/* By gcc's rules for response files: white space separates, quotes group, a backslash always escapes. */
Strings words_parse(Arena *arena, const char *text);
/* What words_parse turns back into the same words. */
const char *words_print(Arena *arena, Strings words);
/* One line for a shell, as pkg-config prints it. */
const char *words_for_shell(Arena *arena, Strings words);
/* A word whose file cannot be read stays, for the compiler to report. */
Strings words_expand_response_files(Arena *arena, Strings words);
/* The same words, or one @FILE that holds them if they might be too long for exec. */
Strings words_fit_for_exec(Arena *arena, Strings words);

/* Every `from` in the bytes becomes `to`. */
Text replace_all(Text text, const char *from, const char *to);
const char *replace_in_string(Arena *arena, const char *string, const char *from, const char *to);
