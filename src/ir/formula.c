#include "ir/formula.h"

#include "base/text.h"

enum { VALUES_TRIED_IN_A_ROW = 300 };

const Formula *formula_number(Arena *arena, int64_t number) {
  return NEW(arena, Formula, FORMULA_OPERAND, .text = format(arena, "%lld", (long long)number),
             .is_known = true, .number = number);
}

static bool is_plain_number(const Formula *formula) { return formula->is_known && !formula->origin; }

const Formula *formula_binary(Arena *arena, Operator op, const Formula *left, const Formula *right) {
  Formula *formula = NEW(arena, Formula, FORMULA_BINARY, op, {left, right});
  int64_t number;
  return is_plain_number(left) && is_plain_number(right) && formula_evaluate(formula, 0, &number)
             ? formula_number(arena, number)
             : formula;
}

bool formula_is_deferred(const Formula *formula) {
  return formula && (formula->kind == FORMULA_VALUE || formula_is_deferred(formula->kids[0]) ||
                     formula_is_deferred(formula->kids[1]) || formula_is_deferred(formula->kids[2]));
}

bool formula_is_known(const Formula *formula) {
  if (!formula) return true;
  if (formula->kind == FORMULA_OPERAND) return formula->is_known;
  return formula_is_known(formula->kids[0]) && formula_is_known(formula->kids[1]) &&
         formula_is_known(formula->kids[2]);
}

static int64_t apply_safe(Operator op, int64_t a, int64_t b) {
  switch (op) {
  case OP_DIV: return a / b;
  case OP_MOD: return a % b;
  case OP_SHR: return a >> b;
  case OP_BIT_AND: return a & b;
  case OP_BIT_OR: return a | b;
  case OP_BIT_XOR: return a ^ b;
  case OP_LT: return a < b;
  case OP_LE: return a <= b;
  case OP_GT: return a > b;
  case OP_GE: return a >= b;
  case OP_EQ: return a == b;
  case OP_NE: return a != b;
  case OP_AND: return a && b;
  default: return a || b;
  }
}

static bool apply(Operator op, int64_t a, int64_t b, int64_t *result) {
  if ((op == OP_SHL || op == OP_SHR) && (b < 0 || b > 62)) return false;
  if ((op == OP_DIV || op == OP_MOD) && (b == 0 || a == INT64_MIN)) return false;
  if (op == OP_ADD) return !__builtin_add_overflow(a, b, result);
  if (op == OP_SUB) return !__builtin_sub_overflow(a, b, result);
  if (op == OP_MUL || op == OP_SHL) return !__builtin_mul_overflow(a, op == OP_MUL ? b : 1LL << b, result);
  *result = apply_safe(op, a, b);
  return true;
}

bool formula_evaluate(const Formula *formula, int64_t value, int64_t *extent) {
  int64_t first, second;
  if (formula->kind == FORMULA_VALUE || formula->kind == FORMULA_OPERAND) {
    *extent = formula->kind == FORMULA_VALUE ? value : formula->is_known ? formula->number : 1;
    return true;
  }
  if (!formula_evaluate(formula->kids[0], value, &first)) return false;
  if (formula->kind == FORMULA_CHOICE) return formula_evaluate(formula->kids[first ? 1 : 2], value, extent);
  return formula_evaluate(formula->kids[1], value, &second) && apply(formula->op, first, second, extent);
}

/* Every small value, and then ever larger ones; -1 at the end. */
static int64_t next_tried(int64_t value) {
  return value < VALUES_TRIED_IN_A_ROW ? value + 1 : value < INT32_MAX / 2 ? value + value / 3 : -1;
}

bool formula_grows(const Formula *formula) {
  int64_t first, last, extent;
  if (!formula_evaluate(formula, 0, &first)) return false;
  last = first;
  for (int64_t value = 1; value >= 0 && formula_evaluate(formula, value, &extent);
       value = next_tried(value)) {
    if (extent < last && last > 0) return false;
    last = extent;
  }
  return last > first && last > 0;
}

bool formulas_agree(const Formula *a, const Formula *b) {
  if (!formula_is_known(a) || !formula_is_known(b)) return formula_is_deferred(a) == formula_is_deferred(b);
  int64_t one, other;
  for (int64_t value = 0; value >= 0; value = next_tried(value))
    if (formula_evaluate(a, value, &one) && formula_evaluate(b, value, &other) && one != other) return false;
  return true;
}

static const char *part_text(Arena *arena, const Formula *part, const char *value, const char *cast) {
  const char *text = formula_text(arena, part, value, cast);
  return part->kids[0] ? format(arena, "(%s)", text) : text;
}

const char *formula_text(Arena *arena, const Formula *formula, const char *value, const char *cast) {
  if (formula->kind == FORMULA_VALUE) return value;
  if (formula->kind == FORMULA_OPERAND)
    return cast[0] ? format(arena, "%s(%s)", cast, formula->text) : formula->text;
  const char *first = part_text(arena, formula->kids[0], value, cast),
             *second = part_text(arena, formula->kids[1], value, cast);
  return formula->kind == FORMULA_BINARY
             ? format(arena, "%s %s %s", first, operator_text(formula->op), second)
             : format(arena, "%s ? %s : %s", first, second, part_text(arena, formula->kids[2], value, cast));
}

const char *formula_postfix(Arena *arena, const Formula *formula, Strings *operands) {
  static const char letters[] = {
      [OP_SHL] = 'L', [OP_SHR] = 'R', [OP_LE] = 'l', [OP_GE] = 'g', [OP_AND] = 'A', [OP_OR] = 'O'};
  if (formula->kind == FORMULA_OPERAND) PUSH(arena, *operands, formula->text);
  if (!formula->kids[0]) return formula->kind == FORMULA_VALUE ? "$" : "#";
  Text text = {.arena = arena};
  for (int i = 0; i < COUNT_OF(formula->kids) && formula->kids[i]; i++)
    text_add(&text, "%s", formula_postfix(arena, formula->kids[i], operands));
  text_add(&text, "%c",
           formula->kind == FORMULA_CHOICE ? ':'
           : letters[formula->op]          ? letters[formula->op]
                                           : operator_text(formula->op)[0]);
  return text_string(&text);
}
