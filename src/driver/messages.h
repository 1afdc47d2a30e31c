/* The driver's own messages, in gcc's form. */
#pragma once

#include "base/text.h"

typedef enum { MESSAGE_WARNING, MESSAGE_ERROR } MessageKind;

bool stderr_takes_colour(void);
/* `place` is "file:line:column", or the program's name. */
void cli_message(MessageKind kind, const char *place, const char *format, ...) PRINTF_LIKE(3);
#define CLI_ERROR(...) cli_message(MESSAGE_ERROR, "pragmacc", __VA_ARGS__)
/* The same, for `return CLI_FAIL(...);`. */
#define CLI_FAIL(...) (CLI_ERROR(__VA_ARGS__), false)
/* To standard output. Reports an error. */
bool cli_print(const char *bytes, size_t length);
/* "; did you mean 'x'?", or nothing. */
const char *cli_suggestion(Arena *arena, const char *word, Strings candidates);
