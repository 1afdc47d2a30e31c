#include "ir/tree.h"

#include "base/text.h"

Node *node_new(Arena *arena, NodeKind kind, Type *type, Node **kids, int count) {
  Node *node = NEW(arena, Node, .kind = kind, .type = type);
  for (int i = 0; i < count; i++) {
    PUSH(arena, node->kids, kids[i]);
    if (!node->at.file && kids[i]) node->at = kids[i]->at;
  }
  return node;
}

Node *node_integer(Arena *arena, Type *type, int64_t value) {
  return NEW(arena, Node, .kind = NODE_INTEGER, .type = type, .value = value);
}

Node *node_literal(Arena *arena, Type *type, const char *text) {
  return NEW(arena, Node, .kind = NODE_LITERAL, .type = type, .text = text);
}

Node *node_var(Arena *arena, Var *var) {
  return NEW(arena, Node, .kind = NODE_VAR, .type = var->type, .var = var);
}

Node *node_binary(Arena *arena, Operator op, Type *type, Node *left, Node *right) {
  Node *node = NODE(arena, NODE_BINARY, type, left, right);
  node->op = op;
  return node;
}

Node *node_assign(Arena *arena, Operator op, Node *target, Node *value) {
  Node *node = NODE(arena, NODE_ASSIGN, target->type, target, value);
  node->op = op;
  return node;
}

Node *node_not(Arena *arena, Node *operand) {
  Node *node = NODE(arena, NODE_UNARY, &type_int, operand);
  node->op = OP_NOT;
  return node;
}

Node *node_convert(Arena *arena, Type *type, Node *operand) {
  return type_equal(type, operand->type) ? operand : NODE(arena, NODE_CAST, type, operand);
}

Node *node_address(Arena *arena, Node *lvalue) {
  return NODE(arena, NODE_ADDRESS, type_pointer_to(arena, lvalue->type), lvalue);
}

Node *node_deref(Arena *arena, Node *pointer) {
  Node *node =
      NODE(arena, NODE_INDEX, type_pointee(pointer->type), pointer, node_integer(arena, &type_int, 0), NULL);
  node->is_implicit = true;
  return node;
}

Node *node_declare(Arena *arena, Var *var, Node *initializer) {
  Node *node = NODE(arena, NODE_DECLARE, NULL, initializer, NULL);
  node->var = var;
  return node;
}

Node *node_within(Arena *arena, Node *lvalue, Vars vars, Node *otherwise) {
  Node *address = node_address(arena, lvalue), *is_outside = NULL;
  Var *at = var_new(arena, "at", address->type);
  FOR_EACH(var, vars) {
    Node *test = CALL(arena, INTRINSIC_IS_OUTSIDE, node_var(arena, at), node_var(arena, var));
    is_outside = is_outside ? node_binary(arena, OP_AND, &type_int, is_outside, test) : test;
  }
  return node_deref(arena,
                    NODE(arena, NODE_VALUE_BLOCK, address->type, node_declare(arena, at, address),
                         NODE(arena, NODE_IF, NULL, is_outside, otherwise, NULL), node_var(arena, at)));
}

Node *node_counted_loop(Arena *arena, Var *counter, Node *count, Node *body) {
  Node *test = node_binary(arena, OP_LT, &type_int, node_var(arena, counter), count);
  Node *step = node_assign(arena, OP_ADD, node_var(arena, counter), node_integer(arena, &type_index, 1));
  return NODE(arena, NODE_LOOP, NULL, node_declare(arena, counter, node_integer(arena, &type_index, 0)), test,
              step, body);
}

Var *var_new(Arena *arena, const char *name, Type *type) {
  return NEW(arena, Var, .name = name, .type = type);
}

bool var_is_in_memory(const Var *var) {
  return var->storage != STORAGE_AUTOMATIC || var->address_taken || !type_is_scalar(var->type);
}

const char *operator_text(Operator op) {
  static const char *const texts[] = {"",   "+", "-", "*",  "/", "%",         "<<",       ">>", "&",
                                      "|",  "^", "<", "<=", ">", ">=",        "==",       "!=", "&&",
                                      "||", ",", "-", "!",  "~", "__real__ ", "__imag__ "};
  return texts[op];
}

bool operator_compares(Operator op) { return op >= OP_LT && op <= OP_NE; }

Operator operator_mirrored(Operator op) {
  switch (op) {
  case OP_LT: return OP_GT;
  case OP_LE: return OP_GE;
  case OP_GT: return OP_LT;
  case OP_GE: return OP_LE;
  default: return op;
  }
}
