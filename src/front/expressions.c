/* Expressions. Types that come from an operand are derived from it, because libclang's own forget which
 * extents they belong to and report a parameter's type undecayed. */
#include "front/context.h"
#include "ir/print.h"
#include "ir/quota.h"
#include "ir/walk.h"

/* It keeps its operands, which may read variables or take their addresses. */
Node *unsupported(Front *front, CXCursor cursor, const char *what) {
  Node *node = NODE(front->arena, NODE_UNSUPPORTED, &type_int);
  node->text = what;
  node->at = cursor_location(front, cursor);
  if (clang_isDeclaration(cursor.kind)) return node;
  if (clang_isExpression(cursor.kind)) node->type = value_type(front, cursor);
  FOR_EACH_OF(operand, cursor_operands(front, cursor))
    PUSH(front->arena, node->kids, convert_expression(front, operand));
  return node;
}

bool descend(Front *front) {
  if (front->depth < MAX_TREE_DEPTH) return ++front->depth;
  front->function->problem = format(front->arena, "'%s' nests operators and statements more than %d deep",
                                    front->function->name, MAX_TREE_DEPTH);
  return false;
}

static Node *implicit_cast(Front *front, Type *type, Node *operand) {
  Node *cast = NODE(front->arena, NODE_CAST, type, operand);
  cast->is_implicit = true;
  return cast;
}

/* The elements that `rows` steps of this pointer pass over. */
static Node *scaled(Front *front, const Node *pointer, Node *rows) {
  const Type *row = pointer->type->base;
  if (row->kind != TYPE_VLA) return rows;
  if (!row->count)
    return NEW(front->arena, Node, .kind = NODE_UNSUPPORTED, .type = &type_int, .at = pointer->at,
               .text = "this variable-length type");
  return node_binary(front->arena, OP_MUL, &type_index, implicit_cast(front, &type_index, rows),
                     node_copy(front->arena, row->count));
}

/* A variable-length row is the pointer to its first element, under a cast that only records its type. */
static Node *subscript(Front *front, Node *pointer, Node *index) {
  Arena *arena = front->arena;
  Type *element = pointer->type->base;
  if (element->kind == TYPE_FUNCTION) return pointer;
  if (element->kind == TYPE_VLA) {
    Node *sum =
        index ? node_binary(arena, OP_ADD, pointer->type, pointer, scaled(front, pointer, index)) : pointer;
    Node *row = implicit_cast(front, element, sum);
    row->text = format(arena, "%s[%s]", node_text(arena, pointer), index ? node_text(arena, index) : "0");
    return row;
  }
  if (!index) return node_deref(arena, pointer);
  const Type *row = pointer->kind == NODE_CAST ? KID(pointer, 0)->type : &type_void;
  bool has_extent = row->kind == TYPE_VLA && row->count && KID(pointer, 0)->kind != NODE_VAR;
  const Node *extent = has_extent ? row->count : table_find_pointer(&front->leading_extents, pointer->var);
  return NODE(arena, NODE_INDEX, element, pointer, index, node_copy(arena, extent));
}

static Node *convert_subscript(Front *front, CXCursor cursor, Cursors operands) {
  Node *left = convert_expression(front, operands.items[0]),
       *right = convert_expression(front, operands.items[1]);
  if (left->type->kind == TYPE_POINTER) return subscript(front, left, right);
  return right->type->kind == TYPE_POINTER ? subscript(front, right, left)
                                           : unsupported(front, cursor, "a vector type");
}

static Node *convert_reference(Front *front, CXCursor cursor) {
  CXCursor declaration = clang_getCursorReferenced(cursor);
  if (declaration.kind == CXCursor_EnumConstantDecl) {
    Node *sized = convert_sized_enumerator(front, cursor);
    return sized ? sized : convert_literal(front, cursor);
  }
  mark_symbolic(front, cursor);
  if (declaration.kind != CXCursor_FunctionDecl)
    return node_var(front->arena, variable_of(front, declaration));
  Function *function = function_of(front, declaration);
  return NEW(front->arena, Node, .kind = NODE_FUNCTION, .type = function->type, .function = function);
}

/* libclang leaves out the anonymous members on the way to a field. */
static Node *select_field(Arena *arena, Node *record, const Field *wanted) {
  FOR_EACH(field, record->type->fields) {
    if (field != wanted && field->name[0]) continue;
    Node *member = NODE(arena, NODE_MEMBER, field->type, record);
    member->field = field;
    Node *found = field == wanted ? member : select_field(arena, member, wanted);
    if (found) return found;
  }
  return NULL;
}

static Node *convert_member(Front *front, CXCursor cursor, Cursors operands) {
  Node *record = convert_expression(front, operands.items[0]);
  if (record->type->kind == TYPE_POINTER) record = node_deref(front->arena, record);
  Node *member = select_field(front->arena, record, entity_find(front, clang_getCursorReferenced(cursor)));
  return member ? member : unsupported(front, cursor, "this member");
}

static Node *address_of(Front *front, Node *operand) {
  Var *var = node_storage(operand);
  if (var) var->address_taken = true;
  Type *type = type_pointer_to(front->arena, operand->type);
  if (operand->type->kind == TYPE_VLA || operand->kind == NODE_FUNCTION)
    return implicit_cast(front, type, operand);
  return node_address(front->arena, operand);
}

static Node *increment(Front *front, CXCursor cursor, Node *target, enum CXUnaryOperatorKind kind) {
  if (target->type->kind == TYPE_POINTER && target->type->base->kind == TYPE_VLA)
    return unsupported(front, cursor, "stepping a pointer to a variable-length array");
  Node *node = NODE(front->arena, NODE_INCREMENT, target->type, target);
  node->op = kind == CXUnaryOperator_PostInc || kind == CXUnaryOperator_PreInc ? OP_ADD : OP_SUB;
  node->is_postfix = kind == CXUnaryOperator_PostInc || kind == CXUnaryOperator_PostDec;
  return node;
}

static Node *convert_unary(Front *front, CXCursor cursor, Cursors operands) {
  static const Operator operators[] = {[CXUnaryOperator_Minus] = OP_NEGATE,
                                       [CXUnaryOperator_Not] = OP_COMPLEMENT,
                                       [CXUnaryOperator_LNot] = OP_NOT,
                                       [CXUnaryOperator_Real] = OP_REAL,
                                       [CXUnaryOperator_Imag] = OP_IMAGINARY};
  Node *operand = convert_expression(front, operands.items[0]);
  enum CXUnaryOperatorKind kind = clang_getCursorUnaryOperatorKind(cursor);
  if (kind == CXUnaryOperator_Plus || kind == CXUnaryOperator_Extension) return operand;
  if (kind == CXUnaryOperator_AddrOf) return address_of(front, operand);
  if (kind == CXUnaryOperator_Deref)
    return operand->type->kind == TYPE_POINTER ? subscript(front, operand, NULL) : operand;
  if (kind <= CXUnaryOperator_PreDec) return increment(front, cursor, operand, kind);
  Node *node = NODE(front->arena, NODE_UNARY, value_type(front, cursor), operand);
  node->op = operators[kind];
  return node;
}

Operator binary_operator(enum CXBinaryOperatorKind kind) {
  static const Operator plain[] = {OP_MUL,     OP_DIV,     OP_MOD,    OP_ADD, OP_SUB, OP_SHL, OP_SHR,
                                   OP_NONE,    OP_LT,      OP_GT,     OP_LE,  OP_GE,  OP_EQ,  OP_NE,
                                   OP_BIT_AND, OP_BIT_XOR, OP_BIT_OR, OP_AND, OP_OR};
  static const Operator assigning[] = {OP_NONE, OP_MUL, OP_DIV,     OP_MOD,     OP_ADD,    OP_SUB,
                                       OP_SHL,  OP_SHR, OP_BIT_AND, OP_BIT_XOR, OP_BIT_OR, OP_COMMA};
  return kind >= CXBinaryOperator_Assign ? assigning[kind - CXBinaryOperator_Assign]
                                         : plain[kind - CXBinaryOperator_Mul];
}

/* In pointer arithmetic the pointer comes first. */
static Node *convert_binary(Front *front, CXCursor cursor, Cursors operands) {
  enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(cursor);
  Operator op = binary_operator(kind);
  Node *left = convert_expression(front, operands.items[0]),
       *right = convert_expression(front, operands.items[1]);
  if (kind == CXBinaryOperator_Add && right->type->kind == TYPE_POINTER)
    return node_binary(front->arena, op, right->type, right, scaled(front, right, left));
  bool moves_pointer = left->type->kind == TYPE_POINTER && (op == OP_ADD || op == OP_SUB);
  if (moves_pointer && right->type->kind == TYPE_POINTER) {
    if (left->type->base->kind == TYPE_VLA) return unsupported(front, cursor, "this pointer difference");
    moves_pointer = false;
  }
  if (moves_pointer) right = scaled(front, left, right);
  if (op != OP_COMMA && kind >= CXBinaryOperator_Assign) return node_assign(front->arena, op, left, right);
  Type *type = moves_pointer ? left->type : op == OP_COMMA ? right->type : value_type(front, cursor);
  return node_binary(front->arena, op, type, left, right);
}

/* libclang's type for what comes from this operand has the sizes' values in it. */
static Type *keeping_sizes(Type *type, const Node *operand) {
  const Type *pointee = type;
  while (pointee->kind == TYPE_POINTER) pointee = pointee->base;
  return type_is_array(pointee) && type_has_sized_level(operand->type) ? operand->type : type;
}

static Node *convert_conditional(Front *front, CXCursor cursor, Cursors operands) {
  Node *node = NODE(front->arena, NODE_CONDITIONAL, value_type(front, cursor));
  FOR_EACH(operand, operands) PUSH(front->arena, node->kids, convert_expression(front, operand));
  for (int arm = 1; arm < node->kids.count; arm++) node->type = keeping_sizes(node->type, KID(node, arm));
  return node;
}

static Node *convert_cast(Front *front, CXCursor cursor, Cursors operands) {
  Node *operand = convert_expression(front, operands.items[--operands.count]);
  Type *type = sized_type(front, cursor);
  if (lacks_counts(type) && !bind_extents(front, type, operands))
    return unsupported(front, cursor, "this variable-length type");
  return NODE(front->arena, NODE_CAST, type, operand);
}

static Node *convert_implicit(Front *front, CXCursor cursor, Node *operand) {
  if (type_is_array(operand->type))
    return implicit_cast(front, type_pointer_to(front->arena, operand->type->base), operand);
  if (operand->type->kind == TYPE_FUNCTION && operand->kind == NODE_UNSUPPORTED)
    return implicit_cast(front, type_pointer_to(front->arena, operand->type), operand);
  if (canonical_type(cursor).kind == CXType_NullPtr) return operand;
  if (operand->kind == NODE_FUNCTION) return address_of(front, operand);
  Type *type = keeping_sizes(value_type(front, cursor), operand);
  return type_equal(type, operand->type) || type->kind == TYPE_RECORD ? operand
                                                                      : implicit_cast(front, type, operand);
}

/* The sizes of an argument's variable-length rows go with it, to be compared with the parameter's. */
static Node *with_pitches(Front *front, Node *argument) {
  if (argument->type->kind != TYPE_POINTER || argument->type->base->kind != TYPE_VLA) return argument;
  Node *cast = implicit_cast(front, argument->type, argument);
  for (const Type *row = argument->type->base; row->kind == TYPE_VLA && row->count; row = row->base)
    PUSH(front->arena, cast->kids, node_copy(front->arena, row->count));
  return cast;
}

/* It may be false of a private copy, or of one on another rank. */
static bool is_alignment_hint(Front *front, Node *call) {
  bool is_hint = node_callee(call) && same(node_callee(call)->name, "__builtin_assume_aligned");
  for (int i = 2; is_hint && i < call->kids.count; i++)
    is_hint = !node_has_effects(front->arena, KID(call, i));
  return is_hint && call->kids.count > 2;
}

static Node *convert_call(Front *front, CXCursor cursor, Cursors operands) {
  Node *resize = convert_resize(front, cursor, operands);
  if (resize) return resize;
  Node *call = NODE(front->arena, NODE_CALL, value_type(front, cursor));
  FOR_EACH(operand, operands)
    PUSH(front->arena, call->kids, with_pitches(front, convert_expression(front, operand)));
  Node *callee = node_without_implicit_casts(KID(call, 0));
  if (callee->kind == NODE_FUNCTION) KID(call, 0) = callee;
  return is_alignment_hint(front, call) ? node_convert(front->arena, call->type, KID(call, 1)) : call;
}

/* a ?: b */
static Node *convert_elvis(Front *front, CXCursor cursor, Cursors operands) {
  Arena *arena = front->arena;
  Node *first = convert_expression(front, operands.items[0]);
  Var *held = var_new(arena, "first", first->type);
  Type *type = keeping_sizes(value_type(front, cursor), first);
  Node *choice =
      NODE(arena, NODE_CONDITIONAL, type, node_var(arena, held),
           node_convert(arena, type, node_var(arena, held)), convert_expression(front, LAST(operands)));
  return NODE(arena, NODE_VALUE_BLOCK, type, node_declare(arena, held, first), choice);
}

static Node *convert_designated(Front *front, CXCursor cursor) {
  Cursors parts = cursor_children(front, cursor);
  Text designator = {.arena = front->arena};
  for (int i = 0; i < parts.count - 1; i++) {
    if (parts.items[i].kind == CXCursor_MemberRef) {
      text_add(&designator, ".%s", cursor_name(front, parts.items[i]));
      continue;
    }
    Node *index = convert_constant(front, parts.items[i]);
    /* [1][2] and [1 ... 2] look alike here. */
    if (!index || ends_with(text_string(&designator), "]"))
      return unsupported(front, cursor, "this designator");
    text_add(&designator, "[%lld]", (long long)index->value);
  }
  Node *node = NODE(front->arena, NODE_DESIGNATED, &type_void, convert_expression(front, LAST(parts)));
  node->text = text_string(&designator);
  return node;
}

static Node *convert_initializer(Front *front, Cursors operands) {
  Node *list = NODE(front->arena, NODE_INITIALIZER, &type_void);
  FOR_EACH(operand, operands) {
    bool designated =
        operand.kind == CXCursor_UnexposedExpr && clang_getCursorType(operand).kind == CXType_Void;
    PUSH(front->arena, list->kids,
         designated ? convert_designated(front, operand) : convert_expression(front, operand));
  }
  return list;
}

/* clang's __PRETTY_FUNCTION__, which `assert` prints, is the whole signature; gcc's is the name. */
static Node *as_real_compiler_names(Front *front, CXSourceLocation here, Node *name) {
  const char *word = spelled_token(front, here);
  if (front->function && same(word, "__PRETTY_FUNCTION__") && !is_clang(front->seen))
    name->text = quoted(front->arena, front->function->name);
  name->is_implicit = true;
  return name;
}

/* libclang has no kinds for implicit conversions, `a ?: b`, __func__, offsetof and __builtin_choose_expr. */
static Node *convert_unexposed(Front *front, CXCursor cursor, Cursors operands) {
  CXSourceLocation here = clang_getCursorLocation(cursor);
  if (operands.count == 1 && clang_equalLocations(here, clang_getCursorLocation(operands.items[0]))) {
    Node *operand = convert_expression(front, operands.items[0]);
    bool is_name = operand->kind == NODE_LITERAL && cursor_type(front, cursor)->kind == TYPE_ARRAY;
    return is_name ? as_real_compiler_names(front, here, operand) : convert_implicit(front, cursor, operand);
  }
  const char *word = spelled_token(front, here);
  if (word_in(word, "__builtin_offsetof __builtin_types_compatible_p __builtin_choose_expr")) {
    const char *unmodelled = unmodelled_constant(front, cursor, word);
    if (unmodelled) return unsupported(front, cursor, unmodelled);
    if (!same(word, "__builtin_choose_expr")) return convert_literal(front, cursor);
    Node *choice = convert_constant(front, operands.items[0]);
    if (choice) return convert_expression(front, operands.items[choice->value ? 1 : 2]);
  }
  if (operands.count == 4 &&
      clang_equalLocations(here, clang_getRangeStart(clang_getCursorExtent(operands.items[0]))))
    return convert_elvis(front, cursor, operands);
  const char *what = starts_with(word, "__") ? format(front->arena, "'%s'", word) : "this expression";
  return unsupported(front, cursor, what);
}

static Node *convert_size(Front *front, CXCursor cursor, Cursors operands) {
  Node *constant = measures_sized_array(front, cursor, operands) ? NULL : convert_constant(front, cursor);
  if (constant) return constant;
  Node *operand = operands.count == 1 ? convert_expression(front, operands.items[0]) : NULL;
  if (!operand || operand->type->kind != TYPE_VLA || !operand->type->count ||
      node_has_effects(front->arena, operand))
    return unsupported(front, cursor, "sizeof of a variable-length type");
  Type *type = value_type(front, cursor);
  return node_binary(front->arena, OP_MUL, type,
                     implicit_cast(front, type, node_copy(front->arena, operand->type->count)),
                     node_integer(front->arena, type, type_fixed_element(operand->type)->size));
}

static Node *convert_value_block(Front *front, CXCursor cursor) {
  Node *block = convert_statement(front, cursor_children(front, cursor).items[0]);
  return node_new(front->arena, NODE_VALUE_BLOCK, value_type(front, cursor), block->kids.items,
                  block->kids.count);
}

static Node *convert_by_kind(Front *front, CXCursor cursor) {
  Node *size = convert_size_macro(front, cursor);
  if (size) return size;
  if ((cursor.kind >= CXCursor_IntegerLiteral && cursor.kind <= CXCursor_CharacterLiteral) ||
      cursor.kind == CXCursor_CXXBoolLiteralExpr)
    return convert_literal(front, cursor);
  if (cursor.kind == CXCursor_CXXNullPtrLiteralExpr)
    return NODE(front->arena, NODE_CAST, type_pointer_to(front->arena, &type_void),
                node_integer(front->arena, &type_int, 0));
  if (cursor.kind == CXCursor_DeclRefExpr) return convert_reference(front, cursor);
  if (cursor.kind == CXCursor_StmtExpr) return convert_value_block(front, cursor);
  Cursors operands = cursor_operands(front, cursor);
  if (cursor.kind == CXCursor_UnaryExpr) return convert_size(front, cursor, operands);
  if (cursor.kind == CXCursor_InitListExpr) return convert_initializer(front, operands);
  if (cursor.kind == CXCursor_UnexposedExpr) return convert_unexposed(front, cursor, operands);
  switch (operands.count > 0 ? cursor.kind : CXCursor_InvalidCode) {
  case CXCursor_ParenExpr: return convert_expression(front, operands.items[0]);
  case CXCursor_MemberRefExpr: return convert_member(front, cursor, operands);
  case CXCursor_ArraySubscriptExpr: return convert_subscript(front, cursor, operands);
  case CXCursor_UnaryOperator: return convert_unary(front, cursor, operands);
  case CXCursor_BinaryOperator:
  case CXCursor_CompoundAssignOperator: return convert_binary(front, cursor, operands);
  case CXCursor_ConditionalOperator: return convert_conditional(front, cursor, operands);
  case CXCursor_CStyleCastExpr: return convert_cast(front, cursor, operands);
  case CXCursor_CallExpr: return convert_call(front, cursor, operands);
  case CXCursor_GenericSelectionExpr: return convert_generic(front, cursor, operands);
  case CXCursor_CompoundLiteralExpr:
    return NODE(front->arena, NODE_COMPOUND, cursor_type(front, cursor),
                convert_expression(front, LAST(operands)));
  default: return unsupported(front, cursor, "this expression");
  }
}

/* What the code does to the operand is not known either, so it may keep its address. */
static Node *flag_if_unmodelled(Front *front, CXCursor cursor, Node *node) {
  if (node->kind == NODE_UNSUPPORTED || cursor.kind == CXCursor_ParenExpr) return node;
  const char *what = unmodelled_use(front, cursor);
  if (!what) what = disputed_bit_field(front, node);
  if (!what) return node;
  if (node->kind == NODE_VAR) node->var->address_taken = true;
  Node *flagged = NODE(front->arena, NODE_UNSUPPORTED, node->type, node);
  flagged->text = what;
  flagged->at = node->at = cursor_location(front, cursor);
  return flagged;
}

Node *convert_expression(Front *front, CXCursor cursor) {
  if (!descend(front)) return node_integer(front->arena, &type_int, 0);
  Node *node = flag_if_unmodelled(front, cursor, convert_by_kind(front, cursor));
  front->depth--;
  bool starts_with_operand = node->kids.count > 0 && (node->kind == NODE_BINARY || node->kind == NODE_MEMBER);
  if (starts_with_operand)
    node->at = KID(node, 0)->at;
  else if ((cursor.kind != CXCursor_ParenExpr && cursor.kind != CXCursor_UnexposedExpr) || !node->at.file)
    node->at = cursor_location(front, cursor);
  return node;
}
