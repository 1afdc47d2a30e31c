/* Under `ordered`, a reduction's terms are only computed in parallel, and are then added one by one in the
 * serial loop's order. All its statements must do that with one operation. */
#include "analysis/reduce/reduce.h"

/* The type in which the statement combines it with the total. A real term leaves a complex total's imaginary
 * part alone. */
static Type *term_type(const Reduction *reduction, Operand operand) {
  Type *total = reduction->value.target->type, *own = operand.value->type;
  if (!type_is_floating(total)) return type_unsigned(total->size < 4 ? 4 : total->size);
  if (total->kind == TYPE_COMPLEX) return type_is_floating(own) ? own : total;
  return type_is_floating(own) && !type_holds(total, own) ? own : total;
}

static const char *why_not_serial(Reduction *reduction, const Accumulation *accumulation, Operand operand) {
  Operator op = operand.op == OP_SUB ? OP_ADD : operand.op;
  Type *term = term_type(reduction, operand);
  if (accumulation->is_fused) return "fma rounds a product and a sum together";
  if (reduction->term && (op != reduction->term_op || !type_equal(term, reduction->term)))
    return "its statements differ in their operator or in the type of their terms";
  reduction->term = term;
  reduction->term_op = op;
  bool is_wider = type_is_floating(term) && !type_equal(term, reduction->value.target->type);
  return is_wider && accumulation->operands.count > 1 ? "one statement adds several terms before it rounds"
                                                      : NULL;
}

/* Integer arrays join in, since a private copy for each of many blocks would cost far more. */
const char *make_serial(Reduction *reduction, Accumulations own, Nodes presets) {
  bool is_floating = type_is_floating(reduction->value.target->type);
  if (reduction->kind == REDUCE_FUNCTION) return "'ordered' takes only + and *";
  if (reduction->kind != REDUCE_ARITHMETIC || !(is_floating || reduction->is_array) ||
      reduction->value.target->type->kind == TYPE_BOOL)
    return NULL;
  if (ANY(target, presets, node_equal(target, reduction->value.target)))
    return "with 'ordered', it must get its first value before the loop, not in the header";
  FOR_EACH(accumulation, own)
    FOR_EACH(operand, accumulation->operands) {
      const char *problem = why_not_serial(reduction, accumulation, operand);
      if (problem) return problem;
    }
  reduction->is_serial = true;
  reduction->section = NULL;
  return NULL;
}

/* a - b and a + -b have the same bits. */
Node *serial_term(Arena *arena, const Reduction *reduction, Operand operand) {
  Node *term = node_convert(arena, reduction->term, operand.value);
  if (operand.op != OP_SUB) return term;
  term = NODE(arena, NODE_UNARY, reduction->term, term);
  term->op = OP_NEGATE;
  return term;
}
