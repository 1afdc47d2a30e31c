/* Where a declaration begins and ends in the text, and where its scope does. */
#include "front/deferred/survey.h"

/* The statement, or the declaration at file scope, with all that shares its text: other declarators, and the
 * rest of a macro's use. Sets `next` to where the following one begins, if in the same file. */
static Span whole_text(Front *front, Cursors siblings, int index, int *next) {
  Span text = cursor_span(front, siblings.items[index]);
  *next = text.begin.file->length;
  for (int i = index + 1; i < siblings.count; i++) {
    Span other = cursor_span(front, siblings.items[i]);
    if (other.begin.file != text.begin.file) break;
    if (other.begin.offset >= text.end) {
      *next = other.begin.offset;
      break;
    }
    if (other.end > text.end) text.end = other.end;
  }
  return text;
}

/* At file scope libclang stops short of attributes and of the semicolon, which a macro may also hold. */
static Span declaration_text(Front *front, Cursors siblings, int index) {
  int next;
  Span text = whole_text(front, siblings, index, &next);
  if (text.begin.file->text[text.end - 1] == ';') return text;
  Lexer lexer = {front->arena, text.begin.file, text.end};
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END && token.end <= next;) {
    if (token_is(token, ";")) return (Span){text.begin, token.end};
    if (token.kind != TOKEN_NAME) break;
    lexer_skip_arguments(&lexer);
  }
  return text;
}

/* libclang skips a macro that is empty, as `EXTERN` is in one source of many. */
static Location before_empty_macros(Front *front, const Path *statement, Location begin) {
  Lexer lexer = {front->arena, begin.file, begin.file->line_starts.items[physical_line(begin) - 1]};
  Token first = lexer_next(&lexer);
  for (Token token = first; token.at.offset < begin.offset; token = lexer_next(&lexer))
    if (token.kind != TOKEN_NAME || !table_find_name(&front->seen->macros, token.text)) return begin;
  for (int i = statement->index - 1; i >= 0; i--) {
    if (clang_isPreprocessing(statement->siblings.items[i].kind)) continue;
    Location end = end_of(front, statement->siblings.items[i]);
    if (end.file != begin.file || end.offset <= first.at.offset) break;
    if (end.offset <= begin.offset) return begin;
  }
  return first.at.offset < begin.offset ? first.at : begin;
}

static bool declares(Front *front, CXCursor statement, CXCursor declaration) {
  Cursors declared = statement.kind == CXCursor_DeclStmt ? cursor_children(front, statement) : (Cursors){0};
  return ANY(each, declared, is_same_node(each, declaration)) || is_same_node(statement, declaration);
}

static void place_start(Front *front, Shape *shape, const Path *statement) {
  DeferredArray *array = shape->array;
  Span last = array->text;
  for (int i = statement->index + 1; i < statement->siblings.count; i++)
    if (declares(front, statement->siblings.items[i], shape->sizes))
      last = declaration_text(front, statement->siblings, i);
  array->start = (Location){last.begin.file, last.end};
}

static Location before_closing_brace(Front *front, CXCursor block) {
  Location end = end_of(front, block);
  end.offset -= end.file->text[end.offset - 1] == '}';
  return end;
}

static CXCursor body_of(Front *front, const Path *path) {
  Cursors children = cursor_children(front, enclosing(path, CXCursor_FunctionDecl)->cursor);
  return LAST(children);
}

static Location after_opening_brace(Front *front, const Shape *shape) {
  CXCursor body = body_of(front, shape->path);
  Location begin = begin_of(front, body);
  if (begin.file->text[begin.offset] != '{')
    bury(front, cursor_span(front, body), shape->array->at,
         format(front->arena, "the function of the deferred array '%s' comes from a macro",
                shape->array->name));
  return (Location){begin.file, begin.offset + 1};
}

/* Whether a jump enters its scope. A computed goto may go anywhere, and runs no cleanup when it leaves. */
static bool is_passed_by(Front *front, const Shape *shape) {
  Span scope = {shape->array->text.begin, shape->array->scope_end.offset};
  FOR_EACH_OF(path, paths_under(front, NEW(front->arena, Path, body_of(front, shape->path)))) {
    CXCursor from = path->cursor, to = path->cursor;
    if (from.kind == CXCursor_IndirectGotoStmt) return true;
    if (from.kind == CXCursor_LabelRef)
      to = clang_getCursorReferenced(from);
    else if (from.kind == CXCursor_CaseStmt || from.kind == CXCursor_DefaultStmt)
      from = enclosing(path, CXCursor_SwitchStmt)->cursor;
    else
      continue;
    if (span_holds(scope, begin_of(front, to)) && !span_holds(scope, begin_of(front, from))) return true;
  }
  return false;
}

void place_declaration(Front *front, Shape *shape) {
  DeferredArray *array = shape->array;
  const Path *path = shape->path;
  if (array->kind == DEFERRED_PARAMETER) {
    array->start = after_opening_brace(front, shape);
    array->text = (Span){begin_of(front, path->parent->cursor), array->start.offset};
    array->scope_end = before_closing_brace(front, body_of(front, path));
  } else {
    const Path *statement = array->kind == DEFERRED_AT_FILE_SCOPE ? path : path->parent;
    array->text = declaration_text(front, statement->siblings, statement->index);
    array->text.begin = before_empty_macros(front, statement, array->text.begin);
    place_start(front, shape, statement);
    if (statement != path) array->scope_end = before_closing_brace(front, statement->parent->cursor);
  }
  if (array->kind == DEFERRED_AUTOMATIC && is_passed_by(front, shape))
    array->body_start = after_opening_brace(front, shape);
  if (!can_edit(front, array->text.begin.file) || !can_edit(front, array->start.file))
    refuse(front, path->cursor,
           "the deferred array '%s' is declared in a file that comes in by -include or as a system header, "
           "which pragmacc cannot edit",
           array->name);
}
