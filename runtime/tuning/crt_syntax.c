/* The settings of crt.ini. */
#include "tuning.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 9 };

static int parse_id(const char *value, int *id) {
  int digits = 0;
  for (*id = 0; value[digits] >= '0' && value[digits] <= '9' && digits < MOST_DIGITS; digits++)
    *id = 10 * *id + value[digits] - '0';
  if (digits > 0) return !value[digits];
  *id = PRAGMACC_AUTO;
  return pragmacc_is_word(value, "auto");
}

static int add_rule(pragmacc_crt *crt, const char *name, const char *value) {
  pragmacc_rule rule = {.name = name, .line = crt->ini.line}, *grown;
  int i;
  if (!parse_id(value, &rule.id))
    return pragmacc_ini_fails(&crt->ini, "a variant id is a whole number or 'auto', not '%s'", value);
  for (i = 0; i < crt->count; i++)
    if (strcmp(crt->rules[i].name, name) == 0)
      return pragmacc_ini_fails(
          &crt->ini, *name ? "'variant_id' is set twice for '%s'" : "'variant_id' is set twice", name);
  if (!(grown = realloc(crt->rules, (size_t)(crt->count + 1) * sizeof rule)))
    return pragmacc_ini_fails(&crt->ini, "out of memory", "");
  crt->rules = grown;
  crt->rules[crt->count++] = rule;
  return 1;
}

/* setting: "variant_id" "=" (NUMBER | "auto") */
static int parse_choice(pragmacc_ini *ini, const char *section, const char *key, char *value) {
  if (!pragmacc_is_word(key, "variant_id"))
    return pragmacc_ini_fails(ini, "unknown key '%s'; the only key is variant_id", key);
  return add_rule((pragmacc_crt *)ini, section, value);
}

int pragmacc_parse_crt(char *text, pragmacc_int length, pragmacc_crt *crt) {
  *crt = (pragmacc_crt){{"expected 'variant_id = N' or '[name]', not '%s'", parse_choice}};
  return pragmacc_parse_ini(text, length, &crt->ini);
}
