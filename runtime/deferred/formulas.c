/* The extents of a deferred array, in arithmetic that notices overflow. Each dimension has a formula in
 * postfix notation, ended by a semicolon: `#` is the next operand, `$` the dimension's value, and any other
 * character an operator. So [2*N][4*__dace_defer] is "#;#$*;". */
#include "deferred.h"

#include <stddef.h>

/* No sum of two such numbers wraps, and an operator on one that is too large gives another. */
#define TOO_LARGE (1L << 61)

enum { DEEPEST = 2 * PRAGMACC_MAX_OPERANDS };

static int is_too_large(long number) { return number >= TOO_LARGE || number <= -TOO_LARGE; }

static long times(long a, long b) {
  long product;
  return __builtin_mul_overflow(a, b, &product) || is_too_large(product) ? TOO_LARGE : product;
}

static long apply(char operation, long a, long b) {
  if (is_too_large(a) || is_too_large(b)) return TOO_LARGE;
  switch (operation) {
  case '+': return a + b;
  case '-': return a - b;
  case '*': return times(a, b);
  case '/': return b ? a / b : TOO_LARGE;
  case '%': return b ? a % b : TOO_LARGE;
  case 'L': return b < 0 || b > 61 ? TOO_LARGE : times(a, 1L << b);
  case 'R': return b < 0 ? TOO_LARGE : a >> pragmacc_min(b, 62);
  case '&': return a & b;
  case '|': return a | b;
  case '^': return a ^ b;
  case '<': return a < b;
  case '>': return a > b;
  case 'l': return a <= b;
  case 'g': return a >= b;
  case '=': return a == b;
  case '!': return a != b;
  case 'A': return a && b;
  default: return a || b;
  }
}

typedef struct {
  const char *next;
  const long *operand;
  int is_deferred;
} formula_reader;

static long evaluate(formula_reader *reader, long value) {
  long stack[DEEPEST];
  int top = 0;
  char word;
  stack[0] = reader->is_deferred = 0;
  while ((word = *reader->next++) != ';') {
    if (word == '#' || word == '$') {
      stack[++top] = word == '#' ? *reader->operand++ : value;
      reader->is_deferred |= word == '$';
    } else if (word == ':' && top > 2) {
      top -= 2;
      if (!is_too_large(stack[top])) stack[top] = stack[stack[top] ? top + 1 : top + 2];
    } else if (top > 1) {
      top--;
      stack[top] = apply(word, stack[top], stack[top + 1]);
    }
  }
  return stack[top];
}

/* An extent below 0, as __dace_defer - 1 has at first, holds nothing. The pitches of an empty array must be
 * sound too. */
const char *pragmacc_plan_layout(const pragmacc_deferred *array, const long *values, pragmacc_layout *layout,
                                 int *deferred) {
  formula_reader reader = {array->formulas, array->operands, 0};
  long span = array->layout.element;
  int d, is_empty = 0, is_negative = 0;
  *layout = array->layout;
  for (*deferred = d = 0; d < layout->rank; d++) {
    long extent = evaluate(&reader, values[d]);
    *deferred |= reader.is_deferred << d;
    is_negative |= reader.is_deferred && values[d] < 0;
    is_empty |= extent <= 0;
    layout->extents[d] = pragmacc_max(extent, 0);
    span = times(span, is_too_large(extent) ? TOO_LARGE : pragmacc_pitch_extent(extent));
  }
  layout->bytes = is_empty ? 0 : span;
  if (is_negative) return "a size is negative";
  return is_too_large(span) ? "its size in bytes overflows" : NULL;
}
