/* What deferred arrays need beside them: their size arrays, and one function that resizes all those of a
 * file. */
#include "base/files.h"
#include "ir/deferred.h"
#include "suggest/suggester.h"

#include <ctype.h>

enum { DEEPEST_MACRO = 8 };

static bool leads_to_deferred(const Unit *unit, const char *name, int depth) {
  const char *body = depth < DEEPEST_MACRO ? table_find_name(&unit->macros, name) : NULL;
  return same(name, "__dace_defer") ||
         (body && ANY(token, tokens_at(unit->arena, body, (Location){0}),
                      token.kind == TOKEN_NAME && leads_to_deferred(unit, token.text, depth + 1)));
}

/* Of the macros on the way to __dace_defer, the first that stands for nothing else. */
static const char *size_macro(const Unit *unit, const char *name) {
  const char *body = same(name, "__dace_defer") ? NULL : table_find_name(&unit->macros, name);
  Tokens words = body ? tokens_at(unit->arena, body, (Location){0}) : (Tokens){0};
  FOR_EACH(token, words) {
    bool is_part = words.count > 1 && token.kind == TOKEN_NAME && leads_to_deferred(unit, token.text, 0);
    if (is_part && size_macro(unit, token.text)) return size_macro(unit, token.text);
  }
  return body ? name : NULL;
}

/* Dimensions that come from one macro share a value, and so do plain ones at one position. */
static const char *parameter_for_dimension(const Unit *unit, const DeferredArray *array, int dimension) {
  Lexer lexer = {unit->arena, array->at.file, array->at.offset};
  const char *macro = NULL;
  lexer_next(&lexer);
  Token token = lexer_next(&lexer);
  for (int at = 0, depth = 0; token.kind != TOKEN_END && (depth > 0 || token_is(token, "["));
       token = lexer_next(&lexer)) {
    depth += token_is(token, "[") - token_is(token, "]");
    if (!macro && at == dimension && token.kind == TOKEN_NAME && leads_to_deferred(unit, token.text, 0))
      macro = size_macro(unit, token.text);
    at += depth == 0;
  }
  return macro ? format(unit->arena, "new_%s", macro) : format(unit->arena, "new_size_%d", dimension);
}

static const char *resize_of(const Unit *unit, const DeferredArray *array, Strings *parameters) {
  Strings values = {0};
  FOR_EACH(extent, array->extents) {
    bool is_deferred = formula_is_deferred(extent);
    PUSH(unit->arena, values,
         is_deferred ? parameter_for_dimension(unit, array, extent_index) : extent->text);
    if (is_deferred)
      strings_push_unique(unit->arena, parameters, format(unit->arena, "size_t %s", LAST(values)));
  }
  return format(unit->arena, "  dace_write_size(%s, %s);\n", array->name, join(unit->arena, values, ", "));
}

static bool is_resized_with(const DeferredArray *array, const DeferredArray *other) {
  return array->kind == DEFERRED_AT_FILE_SCOPE && array->is_definition && array->at.file == other->at.file;
}

static const char *function_name(Arena *arena, const SourceFile *file) {
  char *name = format(arena, "resize_%s_arrays", path_without_suffix(arena, path_base(file->path)));
  for (char *c = name; *c; c++)
    if (!isalnum((unsigned char)*c)) *c = '_';
  return name;
}

/* NULL unless the array is its file's last. */
static const char *function_after(const Unit *unit, const DeferredArray *last) {
  Strings parameters = {0}, calls = {0};
  const DeferredArray *latest = NULL;
  bool is_external = false;
  FOR_EACH(missing, unit->deferrals.missing_sizes) {
    if (!is_resized_with(missing.array, last)) continue;
    PUSH(unit->arena, calls, resize_of(unit, latest = missing.array, &parameters));
    is_external |= latest->is_external;
  }
  const char *name = function_name(unit->arena, last->at.file);
  while (table_find_name(&unit->identifiers, name)) name = format(unit->arena, "%s_too", name);
  return latest != last
             ? NULL
             : format(unit->arena, "\n/* Call this before the arrays are used. */\n%svoid %s(%s) {\n%s}\n",
                      is_external ? "" : "static ", name, join(unit->arena, parameters, ", "),
                      join(unit->arena, calls, ""));
}

/* The start of the line after its declaration, or -1 if other code comes first. */
static int line_after(Advisor *advisor, const DeferredArray *array) {
  const SourceFile *file = array->at.file;
  Lexer lexer = {advisor->unit->arena, array->at.file, array->at.offset};
  Token token = lexer_next(&lexer);
  if (!token_is(token, array->name)) return -1;
  for (int depth = 0; token.kind != TOKEN_END && (depth > 0 || !token_is(token, ";"));
       token = lexer_next(&lexer))
    depth += token_is(token, "{") - token_is(token, "}");
  Token next = lexer_next(&lexer);
  int line = physical_line(token.at),
      start = line < file->line_starts.count ? file->line_starts.items[line] : -1;
  const char *rest =
      start < 0 ? "" : arena_strndup(lexer.arena, file->text + token.end, (size_t)(start - token.end));
  if (start < 0 || (next.kind != TOKEN_END && !next.starts_line)) return -1;
  return strchr(rest, '\\') || (strstr(rest, "/*") && !strstr(rest, "*/")) ? own_line_of(advisor, next.at)
                                                                           : start;
}

Entry entry_for_sizes(Advisor *advisor, const char *home, MissingSizes missing) {
  Arena *arena = advisor->unit->arena;
  const DeferredArray *array = missing.array;
  const char *place = place_text(arena, home, array->at), *function = function_after(advisor->unit, array);
  const char *line = line_text(arena, array->at);
  int start = line_after(advisor, array),
      indent = array->kind == DEFERRED_AT_FILE_SCOPE ? 0 : (int)strspn(line, " \t");
  const char *lines =
      format(arena, "%.*s%s\n%s", indent, line, missing.declaration, function ? function : "");
  return (Entry){.offset = array->at.offset,
                 start,
                 start < 0 ? ADVICE_SHARES_LINE : ADVICE_SIZES,
                 start < 0 ? "" : lines,
                 place,
                 format(arena, "%s: '%s' needs %s%s\n", place, array->name, missing.declaration,
                        start < 0  ? " (write it yourself, as no line of its own follows the declaration)"
                        : function ? " and a function that resizes this file's arrays"
                                   : ""),
                 "",
                 ""};
}
