/* Rows that a table of offsets delimits, as in a compressed sparse matrix, are apart if the table ascends. */
#include "poly/model.h"

/* The one subscript of a load from a one-dimensional table; NULL for any other symbol. */
static Poly *table_subscript(const Symbol *symbol) {
  const Array *source = symbol->kind == SYMBOL_LOAD ? symbol->source : NULL;
  int64_t stride;
  if (!source || source->level > 0 || source->accesses.count != 1 || source->dimensions.count != 1 ||
      !poly_is_constant(source->dimensions.items[0]->stride, &stride) || stride <= 0 ||
      symbol->type->kind != TYPE_INTEGER)
    return NULL;
  Poly *subscript = source->accesses.items[0]->index.items[0];
  return subscript->from_data ? NULL : subscript;
}

static bool share_table(const Symbol *a, const Symbol *b) {
  return a->source->scans == b->source->scans && type_equal(a->type, b->type) &&
         a->source->dimensions.items[0]->stride == b->source->dimensions.items[0]->stride;
}

/* The loads in the model from the same table as `seed`. */
static Symbols loads_beside(const Model *model, const Symbol *seed) {
  Symbols loads = {0};
  FOR_EACH(symbol, model->variables)
    if (table_subscript(symbol) && share_table(seed, symbol)) PUSH(model->checker->arena, loads, symbol);
  return loads;
}

static isl_set *in_order(Model *model, Symbol *low, Instance low_side, Symbol *high, Instance high_side) {
  return isl_set_union(
      isl_aff_gt_set(model_value(model, table_subscript(low), low_side),
                     model_value(model, table_subscript(high), high_side)),
      isl_aff_le_set(model_symbol(model, low, low_side), model_symbol(model, high, high_side)));
}

/* The set speaks of the instances up to `last`. */
static bool is_empty_if_ascending(Model *model, isl_set *set, Symbols loads, Instance last) {
  FOR_EACH(first, loads)
    FOR_EACH(second, loads)
      for (Instance low = FIRST; low <= last; low++)
        for (Instance high = FIRST; high <= last; high++)
          set = set_restrict(set, in_order(model, first, low, second, high), MAY);
  set = model_define_both(model, set, MAY);
  bool is_ruled_out = is_empty(set);
  isl_set_free(set);
  return is_ruled_out;
}

/* The part of the table that all these loads read together. */
static Array *scanned_part(Checker *checker, Symbols loads) {
  const Array *model = loads.items[0]->source;
  Array *part = arena_copy(checker->arena, model, sizeof *part);
  part->accesses = (Accesses){0};
  part->bounds_are_known = false;
  part->dimensions.count = part->dimensions.capacity = 0;
  part->dimensions.items = NULL;
  PUSH(checker->arena, part->dimensions,
       NEW(checker->arena, Dimension, .stride = model->dimensions.items[0]->stride));
  FOR_EACH(load, loads) PUSH(checker->arena, part->accesses, load->source->accesses.items[0]);
  return part;
}

static bool guard_ascent(Checker *checker, Symbols loads) {
  Poly *all = poly_constant(checker->algebra, 0);
  FOR_EACH(load, loads) all = poly_add(checker->algebra, all, poly_symbol(checker->algebra, load));
  if (CONTAINS(checker->ascending, all)) return true;
  Array *part = scanned_part(checker, loads);
  if (!all || !bound_array(checker, part)) return false;
  PUSH(checker->arena, checker->ascending, all);
  Symbol *descends = symbol_new(
      checker->algebra, (Symbol){SYMBOL_DESCENDS, .type = &type_int, .root = loads.items[0], .source = part});
  add_guard_test(checker, poly_node(checker->arena, poly_symbol(checker->algebra, descends)),
                 format(checker->arena, "the offsets in %s ascend", part->name));
  return true;
}

bool rule_out_by_offsets(Checker *checker, const Access *access, const Access *later) {
  Model model = {checker};
  model_add_access(&model, access);
  if (later) model_add_access(&model, later);
  FOR_EACH(symbol, model.variables) model_add_poly(&model, table_subscript(symbol));
  model_open(&model);
  bool is_ruled_out = false;
  FOR_EACH(seed, model.variables) {
    Symbols loads = table_subscript(seed) && !is_ruled_out ? loads_beside(&model, seed) : (Symbols){0};
    if (loads.count < 2 || loads.items[0] != seed) continue;
    model_restart(&model, 0);
    isl_set *set = later ? conflicting_pairs(&model, access, later, checker->nest->loops.items[0], MAY)
                         : model_access(&model, access, FIRST, MAY);
    is_ruled_out =
        is_empty_if_ascending(&model, set, loads, later ? SECOND : FIRST) && guard_ascent(checker, loads);
  }
  model_close(&model);
  return is_ruled_out;
}

static int loads_in(Checker *checker, Poly *poly) {
  Symbols symbols = poly_symbols(checker->arena, poly);
  int count = 0;
  FOR_EACH(symbol, symbols) count += table_subscript(symbol) != NULL;
  return count;
}

void bound_row_lengths(Checker *checker, Array *values) {
  FOR_EACH(access, values->accesses) {
    if (access->index.count != 1 || loads_in(checker, access->index.items[0]) < 2 ||
        !poly_equals(values->dimensions.items[0]->stride, 1))
      continue;
    Cond *fits = cond_leaf(checker->algebra, COND_NONNEGATIVE, access->index.items[0]);
    Access negative = {.loop = access->loop,
                       .when = cond_and(checker->algebra, access->when, cond_not(checker->algebra, fits))};
    if (rule_out_by_offsets(checker, &negative, NULL))
      access->when = cond_and(checker->algebra, access->when, fits);
  }
}
