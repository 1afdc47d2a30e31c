#include "poly/model.h"

#include <isl/id.h>
#include <isl/local_space.h>
#include <isl/map.h>
#include <isl/space.h>
#include <isl/val.h>

enum { MAX_PIECES = 256, PIECES_WORTH_MERGING = 8 };

static void add_symbol(Model *model, Symbol *symbol) {
  Checker *checker = model->checker;
  Symbols *list = symbol->depth == 0 ? &model->parameters : &model->variables;
  if (CONTAINS(*list, symbol)) return;
  PUSH(checker->arena, *list, symbol);
  if (symbol->depth == 0) return;
  model_add_poly(model, symbol->a);
  model_add_poly(model, symbol->b);
  model_add_cond(model, symbol->cond);
  if (symbol->kind == SYMBOL_PRODUCT) add_symbol(model, symbol->loop->counter);
  if (symbol->premise) PUSH_UNIQUE(checker->arena, checker->premises, symbol->premise);
  if (!model->uses_run_time_bounds || !symbol->source || !bound_array(checker, symbol->source)) return;
  add_symbol(model, run_time_bound(checker, symbol, SYMBOL_LOWEST));
  add_symbol(model, run_time_bound(checker, symbol, SYMBOL_HIGHEST));
}

void model_add_poly(Model *model, Poly *poly) {
  FOR_EACH_OF(symbol, poly_symbols(model->checker->arena, poly_linearised(model->checker->algebra, poly)))
    add_symbol(model, symbol);
}

static bool is_too_large(Cond *cond) { return cond->kind == COND_OR && cond->size > 4 * MAX_MODEL_SIZE; }

void model_add_cond(Model *model, Cond *cond) {
  if (!cond || is_too_large(cond)) return;
  model_add_poly(model, cond->poly);
  model_add_cond(model, cond->left);
  model_add_cond(model, cond->right);
}

void model_add_access(Model *model, const Access *access) {
  for (const Loop *loop = access->loop; loop; loop = loop->parent) add_symbol(model, loop->counter);
  model_add_cond(model, access->when);
  FOR_EACH(index, access->index) model_add_poly(model, index);
}

void model_open(Model *model) {
  isl_ctx *isl = model->checker->isl;
  start_query(model->checker);
  isl_space *space =
      isl_space_set_alloc(isl, (unsigned)model->parameters.count, 2 * (unsigned)model->variables.count);
  FOR_EACH(symbol, model->parameters)
    space =
        isl_space_set_dim_id(space, isl_dim_param, (unsigned)symbol_index, isl_id_alloc(isl, "p", symbol));
  model->space = isl_local_space_from_space(space);
}

Model model_of_accesses(Checker *checker, const Access *first, const Access *second) {
  Model model = {checker};
  model_add_access(&model, first);
  if (second) model_add_access(&model, second);
  model_open(&model);
  return model;
}

void model_close(Model *model) { isl_local_space_free(model->space); }

void model_restart(Model *model, int shared_depth) {
  start_query(model->checker);
  model->shared_depth = shared_depth;
  for (int i = 0; i < 2; i++) model->undefined[i].count = model->defined[i].count = 0;
}

isl_set *model_universe(const Model *model) {
  return isl_set_universe(isl_local_space_get_space(model->space));
}

static isl_aff *add_term(Model *model, isl_aff *aff, int64_t coefficient, Symbol *symbol, Instance instance) {
  isl_val *value = isl_val_int_from_si(model->checker->isl, coefficient);
  if (!symbol) return isl_aff_add_constant_val(aff, value);
  if (symbol->depth == 0)
    return isl_aff_add_coefficient_val(aff, isl_dim_param, INDEX_OF(model->parameters, symbol), value);
  if (symbol->depth <= model->shared_depth) instance = FIRST;
  if (!CONTAINS(model->defined[instance], symbol))
    PUSH_UNIQUE(model->checker->arena, model->undefined[instance], symbol);
  return isl_aff_add_coefficient_val(
      aff, isl_dim_in, INDEX_OF(model->variables, symbol) + (int)instance * model->variables.count, value);
}

isl_aff *model_value(Model *model, Poly *poly, Instance instance) {
  poly = poly_linearised(model->checker->algebra, poly);
  if (!poly) return NULL;
  isl_aff *aff = isl_aff_zero_on_domain(isl_local_space_copy(model->space));
  FOR_EACH_TERM(term, poly) aff = add_term(model, aff, term->coefficient, term->factors[0], instance);
  return aff;
}

isl_aff *model_symbol(Model *model, Symbol *symbol, Instance instance) {
  return model_value(model, poly_symbol(model->checker->algebra, symbol), instance);
}

static isl_set *unmodelled(isl_set *set, Mode mode) {
  if (mode == MAY) return set;
  isl_space *space = isl_set_get_space(set);
  isl_set_free(set);
  return isl_set_empty(space);
}

isl_set *set_restrict(isl_set *set, isl_set *more, Mode mode) {
  int factor = isl_set_n_basic_set(more);
  /* Merging compares every pair of pieces, so it waits until they are about to multiply. */
  if (factor > 1 && isl_set_n_basic_set(set) > PIECES_WORTH_MERGING) set = isl_set_coalesce(set);
  if (isl_set_n_basic_set(set) * factor <= MAX_PIECES) return isl_set_intersect(set, more);
  isl_set_free(more);
  return unmodelled(set, mode);
}

isl_set *model_cond(Model *model, Cond *cond, Instance instance, Mode mode) {
  if (cond == &cond_true) return model_universe(model);
  if (cond == &cond_false) return unmodelled(model_universe(model), MUST);
  if (is_too_large(cond) || (cond->poly && !poly_is_affine(cond->poly)))
    return unmodelled(model_universe(model), mode);
  if (cond->left) {
    isl_set *left = model_cond(model, cond->left, instance, mode),
            *right = model_cond(model, cond->right, instance, mode);
    return cond->kind == COND_AND ? set_restrict(left, right, mode) : isl_set_union(left, right);
  }
  isl_aff *value = model_value(model, cond->poly, instance),
          *zero = isl_aff_zero_on_domain(isl_local_space_copy(model->space));
  if (cond->kind == COND_NONNEGATIVE) return isl_aff_ge_set(value, zero);
  return cond->kind == COND_ZERO ? isl_aff_eq_set(value, zero) : isl_aff_ne_set(value, zero);
}

isl_set *model_access(Model *model, const Access *access, Instance instance, Mode mode) {
  for (const Loop *loop = access->loop; loop; loop = loop->parent)
    isl_aff_free(model_symbol(model, loop->counter, instance));
  return model_cond(model, access->when, instance, mode);
}

isl_set *model_same_element(Model *model, const Access *first, const Access *second) {
  isl_set *set = model_universe(model);
  FOR_EACH(index, first->index)
    set =
        isl_set_intersect(set, isl_aff_eq_set(model_value(model, index, FIRST),
                                              model_value(model, second->index.items[index_index], SECOND)));
  return set;
}

/* Counters come first: their bounds rule out cases of the rest. */
static Symbol *take_undefined(Symbols *undefined) {
  int best = 0;
  FOR_EACH(symbol, *undefined)
    if (symbol->id < undefined->items[best]->id) best = symbol_index;
  Symbol *symbol = undefined->items[best];
  undefined->items[best] = undefined->items[--undefined->count];
  return symbol;
}

isl_set *model_define(Model *model, isl_set *set, Instance instance, Mode mode) {
  while (model->undefined[instance].count > 0) {
    Symbol *symbol = take_undefined(&model->undefined[instance]);
    PUSH(model->checker->arena, model->defined[instance], symbol);
    bool is_left_out =
        model->is_coarse && symbol->from_data && isl_set_n_basic_set(set) > PIECES_WORTH_MERGING;
    isl_set *definition = is_left_out ? NULL : symbol_definition(model, symbol, instance, mode);
    set = definition ? set_restrict(set, definition, mode) : unmodelled(set, mode);
  }
  model->defined[instance].count = 0;
  return set;
}

isl_set *model_define_both(Model *model, isl_set *set, Mode mode) {
  return model_define(model, model_define(model, set, SECOND, mode), FIRST, mode);
}

isl_set *model_forget_second(const Model *model, isl_set *set) {
  unsigned count = (unsigned)model->variables.count;
  return isl_set_add_dims(isl_set_project_out(set, isl_dim_set, count, count), isl_dim_set, count);
}

static isl_map *values_of(Model *model, Polys polys, Instance instance) {
  isl_map *map = isl_map_from_domain(model_universe(model));
  FOR_EACH(poly, polys)
    map = isl_map_flat_range_product(map, isl_map_from_aff(model_value(model, poly, instance)));
  return map;
}

isl_set *model_elements(Model *model, isl_set *points, Polys subscripts, Mode mode) {
  isl_map *map = values_of(model, subscripts, FIRST);
  return isl_set_apply(model_define(model, points, FIRST, mode), map);
}

isl_map *model_relation(Model *model, isl_set *points, Polys from, Polys to, Instance other) {
  isl_map *domain = values_of(model, from, FIRST), *range = values_of(model, to, other);
  points = model_define_both(model, points, MAY);
  return isl_map_apply_range(isl_map_reverse(isl_map_intersect_domain(domain, points)), range);
}
