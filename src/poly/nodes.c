/* isl's answers as C over the symbols' variables. */
#include "poly/model.h"

#include <isl/constraint.h>
#include <isl/id.h>
#include <isl/space.h>
#include <isl/val.h>

/* A larger constant is cut to this: it is beyond anything that the guards' symbols can add up to. */
#define HUGE_CONSTANT ((int64_t)1 << 61)

/* Longer conjunctions use `&`: gcc takes many seconds over a guard with thousands of branches. */
enum { MOST_BRANCHES = 4 };

static int64_t take_clamped(isl_val *value, bool *is_exact) {
  int64_t result = isl_val_cmp_si(value, HUGE_CONSTANT) > 0    ? HUGE_CONSTANT
                   : isl_val_cmp_si(value, -HUGE_CONSTANT) < 0 ? -HUGE_CONSTANT
                                                               : isl_val_get_num_si(value);
  *is_exact &= value && result != HUGE_CONSTANT && result != -HUGE_CONSTANT;
  isl_val_free(value);
  return result;
}

static Node *factor_node(Checker *checker, isl_aff *aff, enum isl_dim_type type, int position) {
  if (type == isl_dim_div) return aff_node(checker, isl_aff_get_div(aff, position));
  isl_space *space = isl_aff_get_space(aff);
  isl_id *id = isl_space_get_dim_id(space, isl_dim_param, (unsigned)position);
  Node *node = id ? node_var(checker->arena, symbol_var(checker->arena, isl_id_get_user(id))) : NULL;
  isl_id_free(id);
  isl_space_free(space);
  return node;
}

/* A fraction is rounded down. */
Node *aff_node(Checker *checker, isl_aff *aff) {
  static const enum isl_dim_type types[] = {isl_dim_param, isl_dim_div};
  Arena *arena = checker->arena;
  bool fits = true, unused = true;
  int64_t denominator = take_clamped(isl_aff_get_denominator_val(aff), &fits);
  if (denominator != 1) aff = isl_aff_scale_val(aff, isl_val_int_from_si(checker->isl, denominator));
  Node *sum = NULL;
  for (int t = 0; t < COUNT_OF(types); t++)
    for (int i = 0; fits && i < isl_aff_dim(aff, types[t]); i++) {
      int64_t coefficient = take_clamped(isl_aff_get_coefficient_val(aff, types[t], i), &fits);
      Node *factor = coefficient ? factor_node(checker, aff, types[t], i) : NULL;
      fits &= factor || !coefficient;
      if (factor) sum = node_add_term(arena, sum, coefficient, factor);
    }
  sum = node_add_term(arena, sum, take_clamped(isl_aff_get_constant_val(aff), &unused), NULL);
  fits &= aff != NULL;
  isl_aff_free(aff);
  if (!fits) return NULL;
  return denominator == 1 ? sum
                          : CALL(arena, INTRINSIC_FLOOR, sum, node_integer(arena, &type_index, denominator));
}

typedef struct {
  Checker *checker;
  Node *node;
  Operator joint;
} NodeBuilder;

static isl_stat add_constraint(isl_constraint *constraint, void *user) {
  NodeBuilder *builder = user;
  Arena *arena = builder->checker->arena;
  Node *value = aff_node(builder->checker, isl_constraint_get_aff(constraint));
  Operator op = isl_constraint_is_equality(constraint) == isl_bool_true ? OP_EQ : OP_GE;
  isl_constraint_free(constraint);
  if (!value) return isl_stat_error;
  builder->node = node_join(arena, builder->joint, builder->node,
                            node_binary(arena, op, &type_int, value, node_integer(arena, &type_int, 0)));
  return isl_stat_ok;
}

static isl_stat add_piece(isl_basic_set *piece, void *user) {
  NodeBuilder *any = user, all = {any->checker};
  all.joint = isl_basic_set_n_constraint(piece) > MOST_BRANCHES ? OP_BIT_AND : OP_AND;
  isl_stat status = isl_basic_set_foreach_constraint(piece, add_constraint, &all);
  isl_basic_set_free(piece);
  any->node = node_join(any->checker->arena, OP_OR, any->node,
                        all.node ? all.node : node_integer(any->checker->arena, &type_int, 1));
  return status;
}

Node *set_node(Checker *checker, isl_set *parameters) {
  NodeBuilder builder = {checker};
  parameters = isl_set_coalesce(isl_set_compute_divs(isl_set_from_params(parameters)));
  isl_stat status = isl_set_foreach_basic_set(parameters, add_piece, &builder);
  isl_set_free(parameters);
  if (status != isl_stat_ok) return NULL;
  return builder.node ? builder.node : node_integer(checker->arena, &type_int, 0);
}
