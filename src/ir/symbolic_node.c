/* Symbolic values as C. Operands are at most PRAGMACC_LARGEST, so only large factors need a checked product.
 */
#include "base/text.h"
#include "ir/symbolic.h"

enum { SAFE_FACTOR = 256 };

Var *symbol_var(Arena *arena, Symbol *symbol) {
  if (symbol->var) return symbol->var;
  const Var *user = symbol->object ? symbol->object : symbol->node ? symbol->node->var : NULL;
  symbol->var = var_new(arena, user ? format(arena, "%s_", user->name) : format(arena, "pcc_%d", symbol->id),
                        type_is_floating(symbol->type) ? symbol->type : &type_index);
  symbol->var->symbol = symbol;
  return symbol->var;
}

static Node *product(Arena *arena, Node *a, Node *b) { return CALL(arena, INTRINSIC_PRODUCT, a, b); }

Node *node_add_term(Arena *arena, Node *sum, int64_t coefficient, Node *factor) {
  bool subtracts = sum && coefficient < 0;
  int64_t shown = subtracts ? -coefficient : coefficient;
  Node *term = node_integer(arena, shown == (int)shown ? &type_int : &type_index, shown);
  if (factor && shown == 1)
    term = factor;
  else if (factor)
    term = shown > SAFE_FACTOR || shown < -SAFE_FACTOR
               ? product(arena, term, factor)
               : node_binary(arena, OP_MUL, &type_index, term, factor);
  if (!sum || coefficient == 0) return sum ? sum : term;
  return node_binary(arena, subtracts ? OP_SUB : OP_ADD, &type_index, sum, term);
}

Node *poly_node(Arena *arena, Poly *poly) {
  Node *sum = NULL;
  FOR_EACH_TERM(term, poly) {
    Node *factors = NULL;
    for (int i = 0; i < term_degree(term); i++) {
      Node *factor = node_var(arena, symbol_var(arena, term->factors[i]));
      factors = factors ? product(arena, factors, factor) : factor;
    }
    sum = node_add_term(arena, sum, term->coefficient, factors);
  }
  return sum ? sum : node_integer(arena, &type_int, 0);
}

Node *node_join(Arena *arena, Operator op, Node *so_far, Node *next) {
  return so_far ? node_binary(arena, op, &type_int, so_far, next) : next;
}

Node *cond_node(Arena *arena, Cond *cond) {
  if (cond->left)
    return node_join(arena, cond->kind == COND_AND ? OP_AND : OP_OR, cond_node(arena, cond->left),
                     cond_node(arena, cond->right));
  if (!cond->poly) return node_integer(arena, &type_int, cond == &cond_true);
  Operator op = cond->kind == COND_NONNEGATIVE ? OP_GE : cond->kind == COND_ZERO ? OP_EQ : OP_NE;
  return node_binary(arena, op, &type_int, poly_node(arena, cond->poly), node_integer(arena, &type_int, 0));
}

Symbol *symbol_named(Algebra *algebra, const char *name) {
  Symbol *symbol =
      symbol_new(algebra, (Symbol){SYMBOL_UNKNOWN, .var = var_new(algebra->arena, name, &type_index)});
  return symbol->var->symbol = symbol;
}
