/* Small helpers over libclang's cursors. */
#include "front/context.h"

const char *take_string(Front *front, CXString string) {
  const char *text = clang_getCString(string);
  const char *copy = arena_strdup(front->arena, text ? text : "");
  clang_disposeString(string);
  return copy;
}

const char *cursor_name(Front *front, CXCursor cursor) {
  return take_string(front, clang_getCursorSpelling(cursor));
}

Location cursor_location(Front *front, CXCursor cursor) {
  return location_of(front, clang_getCursorLocation(cursor));
}

bool is_in_system_header(CXCursor cursor) {
  return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
}

CXType canonical_type(CXCursor cursor) { return clang_getCanonicalType(clang_getCursorType(cursor)); }

const char *type_spelling(Front *front, CXType type) {
  return take_string(front, clang_getTypeSpelling(type));
}

bool is_array_type(CXType type) { return clang_getArrayElementType(type).kind != CXType_Invalid; }

bool is_const_type(CXType type) {
  type = clang_getCanonicalType(type);
  return clang_isConstQualifiedType(type) ||
         (is_array_type(type) && is_const_type(clang_getArrayElementType(type)));
}

bool has_initializer(CXCursor declaration) {
  return !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(declaration));
}

CXCursor definition_if_any(CXCursor declaration) {
  CXCursor definition = clang_getCursorDefinition(declaration);
  return clang_Cursor_isNull(definition) ? declaration : definition;
}

bool names_typedef(CXCursor cursor) {
  return cursor.kind == CXCursor_TypeRef && clang_getCursorReferenced(cursor).kind == CXCursor_TypedefDecl;
}

bool is_reference(CXCursor cursor) {
  return cursor.kind == CXCursor_TypeRef || cursor.kind == CXCursor_MemberRef ||
         cursor.kind == CXCursor_DeclRefExpr || cursor.kind == CXCursor_MemberRefExpr;
}

typedef struct {
  Arena *arena;
  Cursors cursors;
  bool expressions_only;
} CursorCollector;

static enum CXChildVisitResult collect(CXCursor cursor, CXCursor parent, CXClientData data) {
  (void)parent;
  CursorCollector *collector = data;
  if (!collector->expressions_only || clang_isExpression(cursor.kind))
    PUSH(collector->arena, collector->cursors, cursor);
  return CXChildVisit_Continue;
}

Cursors cursor_children(Front *front, CXCursor cursor) {
  CursorCollector collector = {.arena = front->arena};
  clang_visitChildren(cursor, collect, &collector);
  return collector.cursors;
}

Cursors cursor_operands(Front *front, CXCursor cursor) {
  CursorCollector collector = {.arena = front->arena, .expressions_only = true};
  clang_visitChildren(cursor, collect, &collector);
  return collector.cursors;
}

/* A declaration cursor's first word is clang's node for it. */
const void *entity_key(CXCursor declaration) { return clang_getCanonicalCursor(declaration).data[0]; }

void *entity_find(const Front *front, CXCursor declaration) {
  return table_find_pointer(&front->entities, entity_key(declaration));
}

void entity_put(Front *front, CXCursor declaration, const void *entity) {
  table_put_pointer(front->arena, &front->entities, entity_key(declaration), entity);
}

bool is_inside_function(CXCursor declaration) {
  CXCursor parent = clang_getCursorLexicalParent(declaration);
  return parent.kind == CXCursor_FunctionDecl ||
         (clang_isDeclaration(parent.kind) && is_inside_function(parent));
}

const char *spelled_token(Front *front, CXSourceLocation location) {
  CXToken *tokens;
  unsigned count;
  clang_tokenize(front->clang, clang_getRange(location, location), &tokens, &count);
  const char *text = count ? take_string(front, clang_getTokenSpelling(front->clang, tokens[0])) : "";
  clang_disposeTokens(front->clang, tokens, count);
  return text;
}

/* The attribute's own name, also in `gnu::name`. */
static const char *name_of_attribute(Front *front, CXCursor attribute) {
  const char *name = spelled_token(front, clang_getCursorLocation(attribute));
  if (!word_in(name, "gnu __gnu__ clang _Clang")) return name;
  Lexer lexer = spelling_lexer(front, attribute);
  for (int i = 0; i < 4 && lexer.file; i++) name = lexer_next(&lexer).text;
  return name;
}

bool has_attribute(Front *front, CXCursor declaration, const char *names) {
  if (!clang_Cursor_hasAttrs(declaration)) return false;
  return ANY(child, cursor_children(front, declaration),
             clang_isAttribute(child.kind) &&
                 word_in(attribute_name(front->arena, name_of_attribute(front, child)), names));
}
