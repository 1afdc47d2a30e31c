/* Holds the runtime's own parser of crt.ini against the reader that is built on inih. */
#pragma once

#include "base/tuned_params.h"
#include "runtime/tuning/tuning.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_LINE_FOR_INIH = 150 };

/* `name=id` for each rule; NULL if the text is malformed. The copy lets a sanitizer see any overrun. */
static inline const char *crt_by_runtime(Arena *memory, const char *text, int length, int *bad_line) {
  char *copy = calloc((size_t)length + 1, 1);
  if (!copy) abort();
  pragmacc_crt crt;
  Text rules = {.arena = memory};
  bool is_good = pragmacc_parse_crt(memcpy(copy, text, (size_t)length), length, &crt);
  for (int i = 0; i < crt.count; i++) text_add(&rules, "%s=%d\n", crt.rules[i].name, crt.rules[i].id);
  if (!is_good && !*format(memory, crt.ini.problem, crt.ini.word)) abort();
  *bad_line = is_good ? 0 : crt.ini.line;
  free(crt.rules);
  free(copy);
  return is_good ? text_string(&rules) : NULL;
}

static inline bool is_crt_setting(IniSetting setting, long *id) {
  *id = PRAGMACC_AUTO;
  return strcasecmp(setting.key, "variant_id") == 0 && strlen(setting.value) < 10 &&
         (strcasecmp(setting.value, "auto") == 0 ||
          parse_whole_number(setting.value, LARGEST_VARIANT_ID, id));
}

static inline const char *crt_by_inih(SourceFile *file, Arena *memory) {
  Diagnostics diagnostics = {memory};
  IniSections sections = ini_file_parse(file, &diagnostics);
  Strings names = {0};
  Text rules = {.arena = memory};
  FOR_EACH(section, sections) {
    if (section->header && (!*section->header || strpbrk(section->header, INI_BLANKS))) return NULL;
    const char *name = section->header && !same(section->header, "DEFAULT") ? section->header : "";
    FOR_EACH(setting, section->settings) {
      long id;
      if (!is_crt_setting(setting, &id) || strings_contain(names, name)) return NULL;
      PUSH(memory, names, name);
      text_add(&rules, "%s=%ld\n", name, id);
    }
  }
  return diagnostics_have_errors(&diagnostics) ? NULL : text_string(&rules);
}

static inline bool crt_parsers_agree(Arena *memory, const char *text, int length) {
  char *padded = memcpy(arena_alloc(memory, (size_t)length + 1), text, (size_t)length);
  SourceFile *file = source_new(memory, "crt.ini", padded, length);
  int bad_line;
  const char *own = crt_by_runtime(memory, text, length, &bad_line), *other = crt_by_inih(file, memory);
  /* Only inih has a longest line, and passes over a second byte order mark. */
  if (length > 0 && strstr(file->text + 1, "\xEF\xBB\xBF")) return true;
  FOR_EACH(start, file->line_starts)
    if (strcspn(file->text + start, "\r\n") > LONGEST_LINE_FOR_INIH) return true;
  return own && other ? same(own, other)
                      : !own && !other && bad_line >= 1 && bad_line <= file->line_starts.count;
}
