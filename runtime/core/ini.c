/* The syntax of the .ini files that a program reads, with the spellings that tuned-params.ini allows.
 * Programs cannot depend on a library for it, and the locale must not matter. */
#include "core.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_FILE = 1 << 20 };

static int is_blank(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; }

char *pragmacc_trim(char *text) {
  char *end = text + strlen(text);
  while (end > text && is_blank(end[-1])) *--end = 0;
  while (is_blank(*text)) text++;
  return text;
}

int pragmacc_is_word(const char *text, const char *lower) {
  for (; *lower; text++, lower++)
    if (*text != *lower && !(*lower >= 'a' && *text == *lower - 'a' + 'A')) return 0;
  return !*text;
}

int pragmacc_ini_fails(pragmacc_ini *ini, const char *problem, const char *word) {
  ini->problem = problem;
  ini->word = word;
  return 0;
}

static char *unquote(char *value) {
  size_t length = strlen(value);
  if (length < 2 || (value[0] != '"' && value[0] != '\'') || value[length - 1] != value[0]) return value;
  value[length - 1] = 0;
  return value + 1;
}

/* header: "[" NAME "]" */
static int parse_header(pragmacc_ini *ini, char *line, const char **section) {
  char *close = strchr(line, ']');
  if (!close) return pragmacc_ini_fails(ini, "expected ']' after '%s'", line);
  if (close[1])
    return pragmacc_ini_fails(ini, "expected the end of the line after ']', not '%s'",
                              pragmacc_trim(close + 1));
  *close = 0;
  *section = pragmacc_trim(line + 1);
  if (!**section || strpbrk(*section, " \t\f\v"))
    return pragmacc_ini_fails(ini, "expected one name, as in '[blur]', not '[%s]'", *section);
  if (strcmp(*section, "DEFAULT") == 0) *section = "";
  return 1;
}

/* setting: KEY ("=" | ":") VALUE */
static int parse_setting(pragmacc_ini *ini, char *line, const char *section) {
  char *sign = strpbrk(line, "=:");
  if (!sign) return pragmacc_ini_fails(ini, ini->expected, line);
  *sign = 0;
  return ini->take(ini, section, pragmacc_trim(line), unquote(pragmacc_trim(sign + 1)));
}

/* Ends the line and its comment with zeros, and returns the next. */
static char *cut_line(char *line) {
  char *end = strpbrk(line, "\r\n"), *next = end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
  if (end) *end = 0;
  if ((end = strpbrk(line, ";#"))) *end = 0;
  return next;
}

int pragmacc_parse_ini(char *text, pragmacc_int length, pragmacc_ini *ini) {
  const char *section = "";
  char *line, *next;
  ini->line = 1;
  if ((pragmacc_int)strlen(text) < length)
    return pragmacc_ini_fails(ini, "this is not UTF-8 text: it holds a zero byte, as UTF-16 does", "");
  if (length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0) text += 3;
  for (line = text; *line; line++)
    if (line[0] == '\xC2' && line[1] == '\xA0') line[0] = line[1] = ' '; /* a no-break space */
  for (line = text; line; line = next, ini->line++) {
    next = cut_line(line);
    line = pragmacc_trim(line);
    if (*line && !(*line == '[' ? parse_header(ini, line, &section) : parse_setting(ini, line, section)))
      return 0;
  }
  return 1;
}

const char *pragmacc_read_ini(void *file, char **text, pragmacc_int *length) {
  char *contents = malloc(LARGEST_FILE + 1), *fitted;
  size_t bytes = contents ? fread(contents, 1, LARGEST_FILE + 1, file) : 0;
  const char *problem = !contents || ferror(file) ? strerror(errno)
                        : bytes > LARGEST_FILE    ? "it is larger than 1 MiB"
                                                  : NULL;
  (void)fclose(file);
  if (problem) {
    free(contents);
    return problem;
  }
  *text = (fitted = realloc(contents, bytes + 1)) ? fitted : contents;
  (*text)[ *length = (pragmacc_int)bytes] = 0;
  return NULL;
}

void pragmacc_report_ini(const char *path, const pragmacc_ini *ini) {
  fprintf(stderr, "%s:%d: error: ", path, ini->line);
  fprintf(stderr, ini->problem, ini->word);
  fputs("\n", stderr);
}
