#include "ir/symbolic.h"

enum { SIZE_CEILING = 1 << 24 };

int size_sum(int a, int b) { return a + b < SIZE_CEILING ? a + b : SIZE_CEILING; }

int poly_size(Poly *poly) {
  int size = 1;
  FOR_EACH_TERM(term, poly)
    for (int i = 0; i < term_degree(term); i++) size = size_sum(size, term->factors[i]->size);
  return size;
}

static void absorb(Symbol *symbol, int depth, bool from_data, int size) {
  if (depth > symbol->depth) symbol->depth = depth;
  symbol->from_data |= from_data;
  symbol->size = size_sum(symbol->size, size);
}

Symbol *symbol_new(Algebra *algebra, Symbol model) {
  model.id = ++algebra->symbol_count;
  if (model.a) absorb(&model, model.a->depth, model.a->from_data, poly_size(model.a));
  if (model.b) absorb(&model, model.b->depth, model.b->from_data, poly_size(model.b));
  if (model.cond) absorb(&model, model.cond->depth, model.cond->from_data, model.cond->size);
  if (model.depth > 0 && model.size > MAX_MODEL_SIZE)
    model = (Symbol){SYMBOL_UNKNOWN, model.id, model.depth, .from_data = true};
  if (model.depth == 0) model.size = 0;
  if (!model.type) model.type = &type_index;
  return arena_copy(algebra->arena, &model, sizeof model);
}

Symbol *symbol_intern(Algebra *algebra, Symbol model) {
  uintptr_t type =
      model.type ? (uintptr_t)(model.type->size << 8 | model.type->kind << 1 | model.type->is_unsigned) : 0;
  uintptr_t key[] = {model.kind, (uintptr_t)model.a,   (uintptr_t)model.b, (uintptr_t)model.cond,
                     type,       (uintptr_t)model.root};
  Symbol *symbol = table_find(&algebra->symbols, key, sizeof key);
  if (!symbol)
    table_put(algebra->arena, &algebra->symbols, key, sizeof key, symbol = symbol_new(algebra, model));
  return symbol;
}

Poly *poly_select(Algebra *algebra, Cond *cond, Poly *then, Poly *otherwise) {
  if (cond == &cond_true || then == otherwise) return then;
  if (cond == &cond_false) return otherwise;
  if (!then || !otherwise) return NULL;
  return poly_symbol(
      algebra, symbol_intern(algebra, (Symbol){SYMBOL_SELECT, .cond = cond, .a = then, .b = otherwise}));
}

Poly *poly_floor(Algebra *algebra, Poly *poly, int64_t divisor) {
  int64_t value;
  if (!poly || divisor == 1) return poly;
  if (poly_is_constant(poly, &value)) return poly_constant(algebra, value / divisor - (value % divisor < 0));
  return poly_symbol(algebra, symbol_intern(algebra, (Symbol){SYMBOL_FLOOR, .a = poly,
                                                              .b = poly_constant(algebra, divisor)}));
}

Poly *poly_maximum(Algebra *algebra, Poly *a, Poly *b) {
  Cond *first_wins = cond_at_most(algebra, b, a);
  return first_wins ? poly_select(algebra, first_wins, a, b) : NULL;
}

int select_extremum(Algebra *algebra, const Symbol *select) {
  if (select->cond->kind != COND_NONNEGATIVE) return 0;
  for (int sign = -1; sign <= 1; sign += 2) {
    Poly *lead = poly_scale(algebra, poly_sub(algebra, select->a, select->b), sign);
    Poly *margin = poly_sub(algebra, lead, select->cond->poly);
    if (poly_equals(margin, 0) || poly_equals(margin, 1)) return sign;
  }
  return 0;
}

Poly *poly_linearised(Algebra *algebra, Poly *poly) {
  if (!poly_is_affine(poly)) return NULL;
  if (poly->count == 0 || term_degree(&poly->terms[0]) < 2) return poly;
  Poly *result = poly_constant(algebra, 0);
  FOR_EACH_TERM(term, poly) {
    Term linear = *term;
    if (term_degree(term) > 1) {
      linear.coefficient = 1;
      linear = (Term){term->coefficient,
                      {symbol_intern(algebra, (Symbol){SYMBOL_PRODUCT, .a = poly_term(algebra, linear)})}};
    }
    result = poly_add(algebra, result, poly_term(algebra, linear));
  }
  return result;
}

bool cond_reaches(Cond *cond, SymbolTest *test, const void *argument) {
  if (!cond || cond->depth == 0) return false;
  return poly_reaches(cond->poly, test, argument) || cond_reaches(cond->right, test, argument) ||
         cond_reaches(cond->left, test, argument);
}

bool poly_reaches(Poly *poly, SymbolTest *test, const void *argument) {
  if (!poly) return false;
  FOR_EACH_TERM(term, poly)
    for (int i = 0; i < term_degree(term); i++) {
      const Symbol *symbol = term->factors[i];
      if (symbol->depth > 0 &&
          (test(symbol, argument) || poly_reaches(symbol->a, test, argument) ||
           poly_reaches(symbol->b, test, argument) || cond_reaches(symbol->cond, test, argument)))
        return true;
    }
  return false;
}

static bool is_symbol(const Symbol *symbol, const void *wanted) { return symbol == wanted; }

bool poly_depends_on(Poly *poly, const Symbol *symbol) { return poly_reaches(poly, is_symbol, symbol); }
