#include "plan/trees.h"

Node *int_constant(Arena *arena, int64_t value) { return node_integer(arena, &type_int, value); }

Node *index_constant(Arena *arena, int64_t value) { return node_integer(arena, &type_index, value); }

Node *index_operation(Arena *arena, Operator op, Node *left, Node *right) {
  return node_binary(arena, op, &type_index, left, right);
}

Node *compare(Arena *arena, Operator op, Node *left, Node *right) {
  return node_binary(arena, op, &type_int, left, right);
}

Node *cast_to(Arena *arena, Type *type, Node *value) { return NODE(arena, NODE_CAST, type, value); }

Node *as_pointer_to(Arena *arena, Type *pointee, Node *value) {
  return cast_to(arena, type_pointer_to(arena, pointee), value);
}

Node *element_of(Arena *arena, Node *array, Type *type, Node *index) {
  return NODE(arena, NODE_INDEX, type, array, index, NULL);
}

Node *assign_to(Arena *arena, Var *var, Node *value) {
  return node_assign(arena, OP_NONE, node_var(arena, var), value);
}

Node *if_then(Arena *arena, Node *test, Node *statement) {
  return NODE(arena, NODE_IF, NULL, test, statement, NULL);
}

Type *array_of(Arena *arena, Type *element, int length) {
  return NEW(arena, Type, TYPE_ARRAY, .base = element, .length = length, .size = length * element->size);
}

void replace_node(Node *node, const Node *replacement) {
  Location at = node->at;
  *node = *replacement;
  node->at = at;
}

Var *declare_new(Arena *arena, Node *block, const char *name, Type *type, Node *value) {
  Var *var = var_new(arena, name, type);
  PUSH(arena, block->kids, node_declare(arena, var, value));
  return var;
}

Node *loop_over(Arena *arena, Var *counter, Node *first, Operator test, Node *limit, Node *body) {
  return NODE(arena, NODE_LOOP, NULL, node_declare(arena, counter, first),
              compare(arena, test, node_var(arena, counter), limit),
              node_assign(arena, OP_ADD, node_var(arena, counter), int_constant(arena, 1)), body);
}

Node *counting_loop(Arena *arena, Var *counter, Node *end, Node *step, Node *body) {
  return NODE(arena, NODE_LOOP, NULL, node_declare(arena, counter, node_integer(arena, counter->type, 0)),
              compare(arena, OP_LT, node_var(arena, counter), end),
              node_assign(arena, OP_ADD, node_var(arena, counter), step), body);
}

/* In the variable's own type, where the compiler sees that the copies are neighbours. */
void declare_stepped(Arena *arena, const Loop *loop, const Node *iterations, Table *renamed, Node *block) {
  Nodes parts = node_operands(arena, KID(loop->node, LOOP_STEP), OP_COMMA);
  Step step;
  FOR_EACH(part, parts) {
    int64_t amount = 1;
    node_is_step(part, &step);
    if (step.amount) node_constant(step.amount, &amount);
    Node *distance = node_convert(arena, &type_int, node_copy(arena, iterations));
    if (amount != 1) distance = node_binary(arena, OP_MUL, &type_int, distance, int_constant(arena, amount));
    Node *value = node_binary(arena, step.op, step.var->type, node_var(arena, step.var), distance);
    table_put_pointer(arena, renamed, step.var,
                      declare_new(arena, block, step.var->name, step.var->type, value));
  }
}

void declare_own_scratch(Arena *arena, Node *code, Table *renamed, Node *block) {
  Vars assigned = assigned_variables(arena, code), declared = declared_variables(arena, code);
  FOR_EACH(var, assigned)
    if (!CONTAINS(declared, var) && !var->is_partial && !table_find_pointer(renamed, var))
      table_put_pointer(arena, renamed, var,
                        declare_new(arena, block, var->name, var->type, node_var(arena, var)));
}

Node *count_down(Arena *arena, Var *left, int by, Node *step, Node *body) {
  Node *less = node_assign(arena, OP_SUB, node_var(arena, left), int_constant(arena, by));
  return NODE(arena, NODE_LOOP, NULL, NULL,
              compare(arena, OP_GE, node_var(arena, left), int_constant(arena, by)),
              step ? node_binary(arena, OP_COMMA, &type_void, less, step) : less, body);
}

Node *in_pieces(Arena *arena, Var *left, Node *length, Node *piece) {
  PUSH(arena, piece->kids, node_assign(arena, OP_SUB, node_var(arena, left), length));
  return NODE(arena, NODE_LOOP, NULL, NULL,
              compare(arena, OP_GT, node_var(arena, left), index_constant(arena, 0)), NULL, piece);
}

bool is_skippable(const Node *node, int kid) {
  return kid > 0 && (node->kind == NODE_CONDITIONAL || node->op == OP_AND || node->op == OP_OR);
}

Nodes sure_parts(Arena *arena, Node *expression) {
  Nodes parts = {0};
  PUSH(arena, parts, expression);
  FOR_EACH(part, parts)
    FOR_EACH(kid, part->kids)
      if (kid && part->kind != NODE_VALUE_BLOCK && !is_skippable(part, kid_index)) PUSH(arena, parts, kid);
  return parts;
}

bool is_statement_list(const Node *node) { return node->kind == NODE_BLOCK || node->kind == NODE_SEQUENCE; }

void remove_statement(Node *block, const Node *statement) {
  int kept = 0;
  FOR_EACH(kid, block->kids) {
    if (is_statement_list(kid) || kid->kind == NODE_VALUE_BLOCK) remove_statement(kid, statement);
    bool is_empty = is_statement_list(kid) && kid->kids.count == 0;
    if (kid != statement && !is_empty) KID(block, kept++) = kid;
  }
  block->kids.count = kept;
}

static bool jumps_to(const Node *code, const Label *end) {
  return code && (code->label == end || ANY(kid, code->kids, jumps_to(kid, end)));
}

static bool ends_in_jump(Arena *arena, Node *statement, const Label *end) {
  Nodes statements = node_statements(arena, statement);
  return statements.count > 0 && LAST(statements)->label == end;
}

Node *without_jumps(Arena *arena, Node *code, const Label *end) {
  if (!jumps_to(code, end)) return code;
  if (code->kind == NODE_GOTO) return SEQUENCE(arena);
  if (code->kind == NODE_IF)
    return NODE(arena, NODE_IF, NULL, KID(code, 0), without_jumps(arena, KID(code, 1), end),
                without_jumps(arena, KID(code, 2), end));
  if (!is_statement_list(code)) return code;
  Node *first = FIND(kid, code->kids, jumps_to(kid, end));
  int at = INDEX_OF(code->kids, first), later = code->kids.count - at - 1;
  if (later > 0 && (first->kind != NODE_IF || KID(first, 2) || !ends_in_jump(arena, KID(first, 1), end)))
    return code;
  if (later > 0)
    first = NODE(arena, NODE_IF, NULL, KID(first, 0), KID(first, 1),
                 node_new(arena, NODE_BLOCK, NULL, code->kids.items + at + 1, later));
  Node *block = node_new(arena, NODE_BLOCK, NULL, code->kids.items, at);
  PUSH(arena, block->kids, without_jumps(arena, first, end));
  return block;
}

Node *header_of(Arena *arena, const Node *loop) {
  return BLOCK(arena, KID(loop, LOOP_INIT), KID(loop, LOOP_TEST), KID(loop, LOOP_STEP));
}

static const Node *exit_under(const Node *node, bool in_loop, bool in_switch) {
  if (!node) return NULL;
  if (node->kind == NODE_RETURN || (node->kind == NODE_CASE && !in_switch) ||
      (node->kind == NODE_CONTINUE && !in_loop) || (node->kind == NODE_BREAK && !in_loop && !in_switch))
    return node;
  FOR_EACH(kid, node->kids) {
    const Node *exit =
        exit_under(kid, in_loop || node->kind == NODE_LOOP, in_switch || node->kind == NODE_SWITCH);
    if (exit) return exit;
  }
  return NULL;
}

const Node *find_exit(const Node *code) { return exit_under(code, false, false); }

Vars changed_variables(Arena *arena, Node *code) {
  Vars changed = assigned_variables(arena, code), declared = declared_variables(arena, code);
  FOR_EACH(var, declared) PUSH_UNIQUE(arena, changed, var);
  return changed;
}

bool has_name(Vars vars, const char *name) { return ANY(var, vars, same(var->name, name)); }

bool is_empty_statement(const Node *node) {
  return node->kind == NODE_SEQUENCE && node->begin.file && node->begin.file->text[node->begin.offset] == ';';
}

bool has_own_text(const Node *statement) {
  return statement->begin.file && statement->begin.file == statement->end.file && !statement->shares_macro;
}

Span span_of(const Node *statement) { return (Span){statement->begin, statement->end.offset}; }

bool has_token(Arena *arena, Span text, const char *word) {
  Lexer lexer = {arena, text.begin.file, text.begin.offset};
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END && token.end <= text.end;)
    if (token_is(token, word)) return true;
  return false;
}
