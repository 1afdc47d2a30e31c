/* Size macros, kept by name so that a rewritten file serves any value of them. An array whose extents use one
 * becomes a variable-length array. Each cursor that is treated so is marked; references.c reports all others
 * as folded. */
#include "front/context.h"
#include "ir/print.h"
#include "ir/walk.h"

typedef struct {
  Size size;
  Var *var;
  bool is_compound; /* it stands for a whole expression in parentheses */
} SizeMacro;

static uint64_t mark_key(CXCursor cursor) {
  return (uint64_t)cursor.kind << 32 | clang_getCursorLocation(cursor).int_data;
}

void mark_symbolic(Front *front, CXCursor cursor) {
  uint64_t key = mark_key(cursor);
  if (front->rereading) table_put(front->arena, &front->symbolic, &key, sizeof key, front);
}

bool is_symbolic(const Front *front, CXCursor cursor) {
  uint64_t key = mark_key(cursor);
  return table_find(&front->symbolic, &key, sizeof key);
}

/* One on the command line or under an #ifndef. Others keep their structure, which tells analysis how two
 * sizes are related. */
static bool is_meant_to_be_overridden(Front *front, CXCursor definition, const char *name) {
  Location at = cursor_location(front, definition);
  if (!at.file) return true;
  int line = physical_line(at);
  const char *above =
      line > 1 ? line_text(front->arena, (Location){at.file, at.file->line_starts.items[line - 2]}) : "";
  return strstr(above, "def") && !strstr(above, "define ") && strstr(above, name);
}

/* Whether a parenthesised body has nothing but numbers, arithmetic and, if it may, other sizes. */
static bool is_arithmetic(Front *front, Strings body, bool may_name_sizes) {
  FOR_EACH(word, body) {
    bool is_size = may_name_sizes && body.count > 1 && table_find_name(&front->size_names, word);
    if (!is_size && !strchr("0123456789()+-*/%<>", word[0])) return false;
  }
  return true;
}

static void note_size(Front *front, CXCursor definition, const char *name, Strings body, Location start) {
  if (!front->rereading->keeps_sizes || strings_contain(front->rereading->folded_sizes, name) ||
      !is_arithmetic(front, body, is_meant_to_be_overridden(front, definition, name)))
    return;
  SizeMacro *macro = NEW(front->arena, SizeMacro, .size = {name}, .is_compound = body.count > 1);
  place_put(front->arena, &front->sizes, start, macro);
  table_put_name(front->arena, &front->size_names, name, macro);
}

/* Whether one pair of parentheses holds all of it. A single token counts too. */
static bool is_parenthesised(Strings body) {
  int depth = 0;
  FOR_EACH(word, body)
    if ((depth += same(word, "(") - same(word, ")")) == 0) return word_index == body.count - 1;
  return false;
}

void note_macro_definition(Front *front, CXCursor definition) {
  if (!front->rereading || clang_Cursor_isMacroFunctionLike(definition)) return;
  const char *name = cursor_name(front, definition);
  const SeenMacro *seen = table_find_name(&front->seen->definitions, name);
  if (!seen || seen->is_system || seen->changes) return;
  CXToken *tokens;
  unsigned count;
  clang_tokenize(front->clang, clang_getCursorExtent(definition), &tokens, &count);
  Strings body = {0};
  for (unsigned i = 1; i < count; i++)
    PUSH(front->arena, body, take_string(front, clang_getTokenSpelling(front->clang, tokens[i])));
  if (is_parenthesised(body)) {
    Location start = spelling_of(front, clang_getTokenLocation(front->clang, tokens[1]));
    place_put(front->arena, &front->operand_macros, start, name);
    note_size(front, definition, name, body, start);
  }
  clang_disposeTokens(front->clang, tokens, count);
}

/* What a table of macros holds for the one that this whole cursor comes from, or NULL. */
static void *find_by_spelling(Front *front, const Table *macros, CXCursor cursor) {
  bool is_operand = cursor.kind == CXCursor_IntegerLiteral || cursor.kind == CXCursor_ParenExpr;
  return is_operand && macros->count > 0
             ? place_find(macros, spelling_of(front, clang_getCursorLocation(cursor)))
             : NULL;
}

const char *operand_macro_at(Front *front, CXCursor cursor) {
  return find_by_spelling(front, &front->operand_macros, cursor);
}

static SizeMacro *macro_at(Front *front, CXCursor cursor) {
  SizeMacro *macro = find_by_spelling(front, &front->sizes, cursor);
  if (!macro || macro->is_compound != (cursor.kind == CXCursor_ParenExpr)) return NULL;
  if (macro->var) return macro;
  Node *value = convert_constant(front, cursor);
  if (!value || value->type->size > 8 || value->value < 0) return NULL;
  macro->size.type = value->type;
  macro->var = NEW(front->arena, Var, .name = macro->size.name, .type = value->type, .storage = STORAGE_FILE,
                   .spelling = format(front->arena, SIZE_PREFIX "%s", macro->size.name), .is_const = true,
                   .is_size = true);
  PUSH(front->arena, front->unit->origins.sizes, &macro->size);
  return macro;
}

const Size *size_at(Front *front, CXCursor cursor) {
  SizeMacro *macro = macro_at(front, cursor);
  return macro ? &macro->size : NULL;
}

Node *convert_size_macro(Front *front, CXCursor cursor) {
  SizeMacro *macro = macro_at(front, cursor);
  if (!macro) return NULL;
  mark_symbolic(front, cursor);
  return node_var(front->arena, macro->var);
}

static bool uses_size(Front *front, Node *expression) {
  return ANY(node, nodes_under(front->arena, expression), node->var && node->var->is_size);
}

Node *convert_sized_enumerator(Front *front, CXCursor use) {
  Cursors value = cursor_operands(front, clang_getCursorReferenced(use));
  if (front->sizes.count == 0 || value.count != 1) return NULL;
  Node *expression = convert_expression(front, value.items[0]);
  if (!uses_size(front, expression)) return NULL;
  mark_symbolic(front, use);
  return node_convert(front->arena, cursor_type(front, use), expression);
}

/* A lone integer operand may also be the extent in `sizeof(T[N])`, which must stay folded. */
static bool is_measured_operand(Front *front, CXCursor operand) {
  while (operand.kind == CXCursor_ParenExpr) operand = cursor_operands(front, operand).items[0];
  return operand.kind == CXCursor_ArraySubscriptExpr ||
         (operand.kind == CXCursor_UnaryOperator &&
          clang_getCursorUnaryOperatorKind(operand) == CXUnaryOperator_Deref) ||
         !type_is_integer(cursor_type(front, operand));
}

bool measures_sized_array(Front *front, CXCursor size, Cursors operands) {
  if (front->sizes.count == 0 || operands.count != 1) return false;
  bool is_sizeof = same(spelled_token(front, clang_getCursorLocation(size)), "sizeof");
  Node *bytes = is_sizeof ? convert_constant(front, size) : NULL;
  return bytes && bytes->value == clang_Type_getSizeOf(clang_getCursorType(operands.items[0])) &&
         is_measured_operand(front, operands.items[0]) &&
         convert_expression(front, operands.items[0])->type->kind == TYPE_VLA;
}

static int written_levels(const Type *type) {
  return !type || type->kind == TYPE_FUNCTION
             ? 0
             : (type_is_array(type) && type->length >= 0) + written_levels(type->base);
}

/* Last first, as libclang lists them, with those of a typedef before them. */
static void collect_extents(Front *front, CXCursor owner, int wanted, Cursors *extents, Cursors *typedefs) {
  FOR_EACH_OF(child, cursor_children(front, owner)) {
    if (clang_isExpression(child.kind) && extents->count < wanted) PUSH(front->arena, *extents, child);
    if (!names_typedef(child)) continue;
    PUSH(front->arena, *typedefs, child);
    collect_extents(front, clang_getCursorReferenced(child), wanted, extents, typedefs);
  }
}

static bool extents_fit(Front *front, const Type *type, Cursors extents) {
  if (!type || type->kind == TYPE_FUNCTION) return extents.count == 0;
  if (!type_is_array(type) || type->length < 0) return extents_fit(front, type->base, extents);
  if (extents.count-- == 0) return false;
  Node *length = type->kind == TYPE_ARRAY ? convert_constant(front, extents.items[extents.count]) : NULL;
  return (type->kind == TYPE_VLA || (length && length->value == type->length)) &&
         extents_fit(front, type->base, extents);
}

static bool applies(Arena *arena, Node *expression, Operator one, Operator other) {
  return ANY(node, nodes_under(arena, expression), node->op == one || node->op == other);
}

/* Analysis would take N + 2 for the pitch in 2 * N + 4, so such an extent is a size of its own. */
static Node *as_one_size(Arena *arena, Node *extent) {
  if (!applies(arena, extent, OP_ADD, OP_SUB) || !applies(arena, extent, OP_MUL, OP_SHL)) return extent;
  const char *spelling = format(arena, "(%s)", print_expression(&(Printer){.arena = arena}, extent));
  return node_var(arena, NEW(arena, Var, "extent", extent->type, .storage = STORAGE_FILE,
                             .spelling = spelling, .is_const = true, .is_size = true));
}

/* Levels that were variable already get their counts later, from bind_extents. */
static Type *sized_copy(Front *front, Type *type, Cursors extents) {
  if (extents.count == 0) return type;
  Arena *arena = front->arena;
  bool is_written = type_is_array(type) && type->length >= 0;
  CXCursor extent = extents.items[extents.count - 1];
  extents.count -= is_written;
  Type *base = sized_copy(front, type->base, extents);
  Node *count = is_written && type->kind == TYPE_ARRAY ? convert_expression(front, extent) : NULL;
  if (base == type->base && !uses_size(front, count)) return type;
  Type *copy = arena_copy(arena, type, sizeof *type);
  copy->base = base;
  if (type->kind != TYPE_ARRAY || (base->kind != TYPE_VLA && !uses_size(front, count))) return copy;
  copy->kind = TYPE_VLA;
  copy->size = CXTypeLayoutError_NotConstantSize;
  if (count)
    copy->count = times_rows(arena, node_convert(arena, &type_index, as_one_size(arena, count)), base);
  return copy;
}

Type *sized_type(Front *front, CXCursor owner) {
  CXType written = clang_getCursorType(owner);
  Type *type = convert_type(front, written);
  if (front->sizes.count == 0 || written_levels(type) == 0 || strstr(type_spelling(front, written), "typeof"))
    return type;
  Cursors extents = {0}, typedefs = {0};
  collect_extents(front, owner, written_levels(type), &extents, &typedefs);
  if (!extents_fit(front, type, extents)) return type;
  FOR_EACH(use, typedefs) mark_symbolic(front, use);
  return sized_copy(front, type, extents);
}
