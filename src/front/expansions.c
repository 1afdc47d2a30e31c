/* Generated code cannot go into the middle of a macro's use. So a use that gives a whole function, or other
 * statements beside an annotated loop, is replaced by what the real compiler expands it to. So is one that a
 * deferred array's view does not survive. */
#include "front/context.h"

/* Whole lines of a file, from their first token to their last. */
typedef struct {
  SeenFile *file;
  int first_line, last_line;
  int begin, end;
} Passage;

static bool wraps_other_statements(const Node *statement) {
  if (statement->kind == NODE_LOOP && statement->form == LOOP_DO) statement = KID(statement, LOOP_BODY);
  int count = 0;
  if (statement->kind == NODE_BLOCK)
    FOR_EACH(kid, statement->kids) count += kid->kind != NODE_SEQUENCE;
  return count > 1;
}

static bool is_buried(const Pragma *pragma) {
  if (!pragma->is_operator || !pragma_is_ours(pragma) ||
      starts_with(pragma->at.file->text + pragma->at.offset, "_Pragma"))
    return false;
  const Node *statement = pragma->statement;
  return !statement || (statement->begin.offset == pragma->at.offset &&
                        (statement->shares_macro || statement == statement->owner->body ||
                         wraps_other_statements(statement)));
}

/* False if another macro's use may reach into these lines or out of them. */
static bool find_passage(Arena *arena, Span use, Passage *passage) {
  SourceFile *file = use.begin.file;
  passage->first_line = physical_line(use.begin);
  passage->last_line = physical_line((Location){file, use.end});
  passage->begin = -1;
  Lexer lexer = {arena, file, 0};
  Token token;
  int depth = 0;
  while ((token = lexer_next(&lexer)).kind != TOKEN_END && physical_line(token.at) <= passage->last_line) {
    if (physical_line(token.at) < passage->first_line) continue;
    if (passage->begin < 0 && (!token.starts_line || token_is(token, "("))) return false;
    if (passage->begin < 0) passage->begin = token.at.offset;
    depth += token_is(token, "(") - token_is(token, ")");
    if (depth < 0 || token_starts_directive(token)) return false;
    passage->end = token.end;
  }
  return depth == 0 && (token.kind == TOKEN_END || (token.starts_line && !token_is(token, "(")));
}

static bool would_expand_again(Arena *arena, const Preprocessed *seen, const char *text) {
  Lexer lexer = {arena, source_new(arena, "", text, (int)strlen(text)), 0};
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
    const SeenMacro *macro =
        token.kind == TOKEN_NAME ? table_find_name(&seen->definitions, token.text) : NULL;
    if (!macro) continue;
    if (macro->changes || !macro->definition) return true;
    const char *rest = macro->definition + strlen(token.text);
    Lexer ahead = lexer;
    if (rest[0] == '(' ? token_is(lexer_next(&ahead), "(") : !same(rest + (rest[0] == ' '), token.text))
      return true;
  }
  return false;
}

/* _Pragma undoes only these two escapes. */
static void append_as_operator(Text *out, const char *pragma) {
  text_add(out, "_Pragma(\"");
  for (; *pragma; pragma++) text_add(out, strchr("\"\\", *pragma) ? "\\%c" : "%c", *pragma);
  text_add(out, "\") ");
}

/* On one line, so that __LINE__ and diagnostics keep their numbers. NULL if it cannot stand for the passage.
 */
static const char *expanded_text(Arena *arena, const Preprocessed *seen, Passage passage) {
  Text text = {.arena = arena};
  FOR_EACH(line, passage.file->active_lines) {
    const char *output = passage.file->outputs.items[line_index];
    if (line < passage.first_line || line > passage.last_line) continue;
    if (starts_with(output, "#pragma "))
      append_as_operator(&text, output + strlen("#pragma "));
    else if (output[0] == '#')
      return NULL;
    else
      text_add(&text, "%s ", output);
  }
  return text.length == 0 || would_expand_again(arena, seen, text.data) ? NULL : text.data;
}

static void append_passage(Text *out, Preprocessed *seen, SourceFile *source, Passage passage,
                           const char *expansion) {
  text_add(out, "%s", expansion);
  for (int line = passage.first_line; line < physical_line((Location){source, passage.end}); line++)
    text_add(out, "\n");
  FOR_EACH(pragma, seen->pragmas)
    if (pragma.file == passage.file && pragma.line >= passage.first_line && pragma.line <= passage.last_line)
      seen->pragmas.items[pragma_index].line = passage.first_line;
}

static int by_offset(const void *left, const void *right) {
  return ((const Span *)left)->begin.offset - ((const Span *)right)->begin.offset;
}

static Spans buried_uses(const Unit *unit) {
  Spans uses = {0};
  FOR_EACH(pragma, unit->pragmas)
    if (is_buried(pragma)) PUSH(unit->arena, uses, (Span){pragma->at, pragma->end});
  PUSH_ALL(unit->arena, uses, unit->deferrals.buried);
  if (uses.count > 1) qsort(uses.items, (size_t)uses.count, sizeof *uses.items, by_offset);
  return uses;
}

static const Substitute *expanded_file(const Unit *unit, Preprocessed *seen, SeenFile *file, Spans uses) {
  Text text = {.arena = unit->arena};
  SourceFile *source = NULL;
  int copied = 0;
  FOR_EACH(use, uses) {
    Passage passage = {file};
    if (!same(use.begin.file->path, file->path) || use.begin.file->marks.count > 0 ||
        !find_passage(unit->arena, use, &passage) || passage.begin < copied)
      continue;
    const char *expansion = expanded_text(unit->arena, seen, passage);
    if (!expansion) continue;
    source = use.begin.file;
    text_append(&text, source->text + copied, (size_t)(passage.begin - copied));
    append_passage(&text, seen, source, passage, expansion);
    copied = passage.end;
  }
  if (!source) return NULL;
  text_append(&text, source->text + copied, (size_t)(source->length - copied));
  return NEW(unit->arena, Substitute, file->path, text.data, text.length);
}

Substitutes expand_buried_pragmas(const Unit *unit, Preprocessed *seen) {
  Substitutes substitutes = {0};
  Spans uses = buried_uses(unit);
  FOR_EACH(file, seen->files) {
    const Substitute *expanded = file->is_system || file->inclusions > 1 || seen->may_count_uses
                                     ? NULL
                                     : expanded_file(unit, seen, file, uses);
    if (expanded) PUSH(unit->arena, substitutes, expanded);
  }
  return substitutes;
}
