#include "ir/unit.h"

#include "base/text.h"

#include <string.h>

bool pragma_is(const Pragma *pragma, const char *words) {
  return pragma->tokens.count > 0 && word_in(pragma->tokens.items[0].text, words);
}

bool pragma_is_ours(const Pragma *pragma) { return pragma_is(pragma, PRAGMA_FAMILIES); }

const char *without_users_macros(const Unit *unit, const char *text) {
  Arena *arena = unit->arena;
  Text before = {.arena = arena}, after = {.arena = arena};
  Table seen = {0};
  Lexer lexer = {arena, source_new(arena, "", text, (int)strlen(text)), 0};
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
    const char *name = token.text;
    if (token.kind != TOKEN_NAME || starts_with(name, "__") || !table_find_name(&unit->macros, name) ||
        table_find_name(&seen, name))
      continue;
    table_put_name(arena, &seen, name, name);
    text_add(&before, "#pragma push_macro(\"%s\")\n#undef %s\n", name, name);
    text_add(&after, "#pragma pop_macro(\"%s\")\n", name);
  }
  return format(arena, "%s%s%s", text_string(&before), text, text_string(&after));
}
