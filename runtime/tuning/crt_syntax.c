/* Parses crt.ini, with the spellings that tuned-params.ini allows. Programs cannot depend on a library for
 * it, and the locale must not matter. */
#include "tuning.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 9 };

static int is_blank(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; }

static char *trim(char *text) {
  char *end = text + strlen(text);
  while (end > text && is_blank(end[-1])) *--end = 0;
  while (is_blank(*text)) text++;
  return text;
}

static int is_word(const char *text, const char *lower) {
  for (; *lower; text++, lower++)
    if (*text != *lower && !(*lower >= 'a' && *text == *lower - 'a' + 'A')) return 0;
  return !*text;
}

static int fail(pragmacc_crt *crt, const char *problem, const char *word) {
  crt->problem = problem;
  crt->word = word;
  return 0;
}

static char *unquote(char *value) {
  size_t length = strlen(value);
  if (length < 2 || (value[0] != '"' && value[0] != '\'') || value[length - 1] != value[0]) return value;
  value[length - 1] = 0;
  return value + 1;
}

static int parse_id(const char *value, int *id) {
  int digits = 0;
  for (*id = 0; value[digits] >= '0' && value[digits] <= '9' && digits < MOST_DIGITS; digits++)
    *id = 10 * *id + value[digits] - '0';
  if (digits > 0) return !value[digits];
  *id = PRAGMACC_AUTO;
  return is_word(value, "auto");
}

static int add_rule(pragmacc_crt *crt, const char *name, const char *value) {
  pragmacc_rule rule = {.name = name, .line = crt->line}, *grown;
  int i;
  if (!parse_id(value, &rule.id))
    return fail(crt, "a variant id is a whole number or 'auto', not '%s'", value);
  for (i = 0; i < crt->count; i++)
    if (strcmp(crt->rules[i].name, name) == 0)
      return fail(crt, *name ? "'variant_id' is set twice for '%s'" : "'variant_id' is set twice", name);
  if (!(grown = realloc(crt->rules, (size_t)(crt->count + 1) * sizeof rule)))
    return fail(crt, "out of memory", "");
  crt->rules = grown;
  crt->rules[crt->count++] = rule;
  return 1;
}

/* header: "[" NAME "]" */
static int parse_header(pragmacc_crt *crt, char *line, const char **section) {
  char *close = strchr(line, ']');
  if (!close) return fail(crt, "expected ']' after '%s'", line);
  if (close[1]) return fail(crt, "expected the end of the line after ']', not '%s'", trim(close + 1));
  *close = 0;
  *section = trim(line + 1);
  if (!**section || strpbrk(*section, " \t\f\v"))
    return fail(crt, "expected one name, as in '[blur]', not '[%s]'", *section);
  if (strcmp(*section, "DEFAULT") == 0) *section = "";
  return 1;
}

/* setting: "variant_id" ("=" | ":") (NUMBER | "auto") */
static int parse_setting(pragmacc_crt *crt, char *line, const char *section) {
  char *sign = strpbrk(line, "=:");
  if (!sign) return fail(crt, "expected 'variant_id = N' or '[name]', not '%s'", line);
  *sign = 0;
  if (!is_word(trim(line), "variant_id"))
    return fail(crt, "unknown key '%s'; the only key is variant_id", line);
  return add_rule(crt, section, unquote(trim(sign + 1)));
}

/* Ends the line and its comment with zeros, and returns the next. */
static char *cut_line(char *line) {
  char *end = strpbrk(line, "\r\n"), *next = end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
  if (end) *end = 0;
  if ((end = strpbrk(line, ";#"))) *end = 0;
  return next;
}

int pragmacc_parse_crt(char *text, pragmacc_int length, pragmacc_crt *crt) {
  const char *section = "";
  char *line, *next;
  memset(crt, 0, sizeof *crt);
  crt->line = 1;
  if ((pragmacc_int)strlen(text) < length)
    return fail(crt, "this is not UTF-8 text: it holds a zero byte, as UTF-16 does", "");
  if (length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0) text += 3;
  for (line = text; *line; line++)
    if (line[0] == '\xC2' && line[1] == '\xA0') line[0] = line[1] = ' '; /* a no-break space */
  for (line = text; line; line = next, crt->line++) {
    next = cut_line(line);
    line = trim(line);
    if (*line && !(*line == '[' ? parse_header(crt, line, &section) : parse_setting(crt, line, section)))
      return 0;
  }
  return 1;
}
