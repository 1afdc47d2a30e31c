/* What pragmas above prototypes need of the declarations at file scope. */
#include "front/deferred/survey.h"
#include "ir/foreign.h"

/* Where one declaration has several names, a pragma above it is about the first. */
static void note_function(Front *front, CXCursor declaration) {
  Location begin = begin_of(front, declaration);
  if (place_find(&front->prototypes, begin)) return;
  place_put(front->arena, &front->prototypes, begin,
            arena_copy(front->arena, &declaration, sizeof declaration));
  Function *function = entity_find(front, declaration);
  if (function && !function->prototype.file) function->prototype = begin;
}

void note_declarations(Front *front) {
  bool has_casper = ANY(seen, front->seen->pragmas, starts_with(seen.text, "casper"));
  FOR_EACH(declaration, front->top_level) {
    if (declaration.kind == CXCursor_FunctionDecl && !is_in_system_header(declaration))
      note_function(front, declaration);
    if (declaration.kind != CXCursor_VarDecl || !has_casper) continue;
    Var *var = variable_of(front, declaration);
    table_put_name(front->arena, &front->unit->globals, var->name, var);
  }
}

Function *function_declared_at(Front *front, Location at) {
  const CXCursor *declaration = place_find(&front->prototypes, at);
  return declaration ? function_of(front, *declaration) : NULL;
}

/* The lexer is past an opening bracket or parenthesis, and ends past the one that closes it. */
static Tokens enclosed_tokens(Lexer *lexer) {
  Tokens tokens = {0};
  for (int depth = 1;;) {
    Token token = lexer_next(lexer);
    depth += word_in(token.text, "( [") - word_in(token.text, ") ]");
    if (depth == 0 || token.kind == TOKEN_END) return tokens;
    PUSH(lexer->arena, tokens, token);
  }
}

static const char *extent_text(Lexer *lexer) {
  Tokens tokens = enclosed_tokens(lexer);
  int first = 0;
  while (first < tokens.count &&
         word_in(tokens.items[first].text, "static const restrict __restrict __restrict__ volatile"))
    first++;
  bool is_open = first == tokens.count || (first + 1 == tokens.count && token_is(LAST(tokens), "*"));
  return is_open ? "" : tokens_text(lexer->arena, tokens.items + first, tokens.count - first);
}

/* No type keeps the leading extent unless it is a constant, so the text after the name is read. */
static void read_extents(Front *front, KernelParameter *parameter, const Type *written) {
  Lexer lexer = {front->arena, parameter->at.file, parameter->at.offset};
  Token token =
      lexer.file && token_is(lexer_next(&lexer), parameter->name) ? lexer_next(&lexer) : (Token){.text = ""};
  if (token_is(token, ")") && written->kind == TYPE_POINTER && type_is_array(written->base)) {
    PUSH(front->arena, parameter->extents, "");
    token = lexer_next(&lexer);
  }
  for (; token_is(token, "["); token = lexer_next(&lexer))
    PUSH(front->arena, parameter->extents, extent_text(&lexer));
  if (parameter->extents.count == 0 && written->kind == TYPE_ARRAY && written->length >= 0)
    PUSH(front->arena, parameter->extents, format(front->arena, "%lld", (long long)written->length));
}

static KernelParameter *parameter_of(Front *front, CXCursor cursor) {
  CXType type = canonical_type(cursor);
  Type *written = convert_type(front, type);
  bool is_const = is_const_type(type.kind == CXType_Pointer ? clang_getPointeeType(type) : type);
  KernelParameter *parameter = NEW(front->arena, KernelParameter, cursor_name(front, cursor),
                                   cursor_location(front, cursor), decayed(front, written), is_const);
  declare_identifiers(front, cursor);
  read_extents(front, parameter, written);
  const Shape *shape = shape_of(front, cursor);
  if (shape && !shape->is_refused) parameter->deferred = shape->array;
  return parameter;
}

/* Attributes may follow the parameters, but no other declarator. */
static void read_head(Front *front, Prototype *prototype, CXCursor declaration) {
  Lexer lexer = {front->arena, prototype->begin.file, prototype->begin.offset};
  Tokens head = {0};
  Token token;
  int name = cursor_location(front, declaration).offset;
  int depth = 0;
  do {
    PUSH(front->arena, head, token = lexer_next(&lexer));
    depth += token_is(token, "(") - token_is(token, ")");
    if (depth == 0 && token_is(token, ",")) return;
  } while (token.kind != TOKEN_END && token.at.offset < name);
  if (!token_is(token, prototype->function->name) || !token_is(lexer_next(&lexer), "(")) return;
  Tokens list = enclosed_tokens(&lexer);
  while ((token = lexer_next(&lexer)).kind == TOKEN_NAME) lexer_skip_arguments(&lexer);
  if (ANY(part, list, token_starts_directive(part))) return;
  if (!token_is(token, ";")) return;
  prototype->end = (Location){lexer.file, token.end};
  prototype->head = format(front->arena, "%s(%s)", tokens_text(front->arena, head.items, head.count),
                           tokens_text(front->arena, list.items, list.count));
}

Prototype *prototype_at(Front *front, const Pragma *pragma, Location at) {
  const CXCursor *declaration = pragma_is(pragma, "casper") ? place_find(&front->prototypes, at) : NULL;
  if (!declaration) return NULL;
  Prototype *prototype = NEW(front->arena, Prototype, function_of(front, *declaration), .begin = at,
                             .is_static = clang_getCursorLinkage(*declaration) == CXLinkage_Internal);
  for (int i = 0; i < clang_Cursor_getNumArguments(*declaration); i++)
    PUSH(front->arena, prototype->parameters,
         parameter_of(front, clang_Cursor_getArgument(*declaration, (unsigned)i)));
  read_head(front, prototype, *declaration);
  return prototype;
}
