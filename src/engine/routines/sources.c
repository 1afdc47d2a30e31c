/* Finds the file that defines a function from text alone, so that only that file has to be parsed. A mistake
 * costs a parse, or leaves a body unseen. */
#include "base/files.h"
#include "engine/routines/routines.h"
#include "front/front.h"

static bool read_with_own_command(const OtherSources *others, Unit *unit, const char *path) {
  return front_read(unit, path, others->command);
}

OtherSources *other_sources_new(Arena *arena, Strings command, Strings paths) {
  return NEW(arena, OtherSources, read_with_own_command, command, paths);
}

/* Between an old-style definition's parentheses and its body stand declarations, so a semicolon ends a
 * declaration only directly after a parenthesis. */
static Strings defined_names(Arena *arena, SourceFile *file) {
  Lexer lexer = {arena, file, source_start(file)};
  Strings names = {0}, defined = {0};
  int depth = 0;
  bool is_static = false;
  for (Token token, before = {.text = ""}; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
    if (token_starts_directive(token)) {
      lexer_rest_of_line(&lexer);
      continue;
    }
    if (depth == 0 && token_is(token, "(") && before.kind == TOKEN_NAME && !is_static)
      PUSH(arena, names, before.text);
    if (depth == 0 && token_is(token, "{")) PUSH_ALL(arena, defined, names);
    if (depth == 0 && (token_is(token, "{") || (token_is(token, ";") && token_is(before, ")"))))
      names.count = 0;
    if (depth == 0) is_static = token_is(token, "static") || (is_static && !word_in(token.text, "; {"));
    depth += word_in(token.text, "( {") - (depth > 0 && word_in(token.text, ") }"));
    before = token;
  }
  return defined;
}

/* A file with `main` may be another program's, so any other comes first. */
Table *index_definitions(Arena *arena, Strings paths) {
  Table *index = NEW(arena, Table, 0), beside_main = {0};
  FOR_EACH(path, paths) {
    Text text = {.arena = arena};
    if (!file_is_regular(path) || !read_file(path, &text)) continue;
    Strings names = defined_names(arena, source_new(arena, path, text_string(&text), (int)text.length));
    bool has_main = strings_contain(names, "main");
    FOR_EACH(name, names) {
      if (table_find_name(index, name) && (has_main || !table_find_name(&beside_main, name))) continue;
      table_put_name(arena, index, name, path);
      table_put_name(arena, &beside_main, name, has_main ? path : NULL);
    }
  }
  return index;
}

const char *source_defining(Arena *arena, OtherSources *others, const char *function) {
  if (!others->index) others->index = index_definitions(arena, others->paths);
  return table_find_name(others->index, function);
}
