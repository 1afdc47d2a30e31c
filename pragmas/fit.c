/* The block of a `dace fit` runs once for each value that is tried, so it may do nothing but compute sizes.
 */
#include "ir/print.h"
#include "ir/walk.h"
#include "pragmas/lower.h"

/* What the node does beyond that, or NULL. */
static const char *effect_of(const Unit *unit, const Node *node, Vars declared) {
  Arena *arena = unit->arena;
  const Node *target = node_target(node);
  const Var *changed = target ? node_storage(target) : NULL;
  if (target && !(CONTAINS(declared, changed) && changed->storage == STORAGE_AUTOMATIC))
    return format(arena, "change '%s'", node_text(arena, target));
  if (node->kind == NODE_CALL && !deferred_resized_by(&unit->deferrals, node) &&
      !call_keeps_to(node, EFFECTS_OF_PURE))
    return format(arena, "call '%s', which may have effects",
                  node_text(arena, node_without_casts(KID(node, 0))));
  if (node->kind >= NODE_LABEL) return "jump";
  return node->kind == NODE_UNSUPPORTED ? format(arena, "hold %s", node->text) : NULL;
}

static bool check_block(Construct *construct, const Pragma *pragma) {
  Arena *arena = construct->unit->arena;
  Vars declared = declared_variables(arena, pragma->statement);
  FOR_EACH_OF(node, nodes_under(arena, pragma->statement)) {
    const char *effect = effect_of(construct->unit, node, declared);
    FOR_EACH(other, node->pragmas)
      if (other != pragma && pragma_is_ours(other) && other->at.offset > pragma->at.offset)
        effect = "have another pragma";
    if (!effect) continue;
    verdict_refuse(construct->verdict, node->at,
                   "the block of 'dace fit' is run for each size that is tried, so it cannot %s", effect);
    return false;
  }
  return true;
}

/* The variable, and those of the block whose values come from it. */
static bool follows_from(Arena *arena, Node *value, const Var *var, Node *block) {
  if (node_mentions(value, var)) return true;
  FOR_EACH_OF(node, nodes_under(arena, block)) {
    const Var *set = node->kind == NODE_DECLARE ? node->var
                     : node_target(node)        ? node_storage(node_target(node))
                                                : NULL;
    if (set && node_mentions(value, set)) return true;
  }
  return false;
}

static bool sizes_anything(const Unit *unit, Node *block, const Var *var) {
  FOR_EACH_OF(node, nodes_under(unit->arena, block)) {
    const DeferredArray *array = deferred_resized_by(&unit->deferrals, node);
    for (int d = 0; array && d < array->levels; d++)
      if (formula_is_deferred(array->extents.items[d]) &&
          follows_from(unit->arena, resize_value(node, d), var, block))
        return true;
  }
  return false;
}

static bool check_variable(Construct *construct, Node *block) {
  Arena *arena = construct->unit->arena;
  const Token *name = construct->directive->fit_variable;
  const Var *var = NULL;
  Vars declared = declared_variables(arena, block);
  FOR_EACH_OF(node, nodes_under(arena, block))
    if (node->var && same(node->var->name, name->text) && !CONTAINS(declared, node->var)) var = node->var;
  if (var && (var->type->kind != TYPE_INTEGER || var->is_const || var->is_size))
    verdict_refuse(construct->verdict, name->at, "'dace fit' raises an integer variable, which '%s' is not",
                   name->text);
  else if (!var || !sizes_anything(construct->unit, block, var))
    verdict_refuse(construct->verdict, name->at,
                   "no dace_write_size in the block of 'dace fit' sizes a deferred dimension by '%s'",
                   name->text);
  return verdict_is_fast(construct->verdict);
}

/* Bytes, as a number times the extents that only the run knows. */
typedef struct {
  int64_t number;
  const char *factors;
} Bytes;

typedef VEC(Bytes) Terms;

static const char *parenthesised(Arena *arena, const char *text, bool is_compound) {
  return is_compound ? format(arena, "(%s)", text) : text;
}

static Bytes footprint_of(Arena *arena, const DeferredArray *array, const Node *resize) {
  Text factors = {.arena = arena};
  int64_t number = array->element_size, value = 0, extent, product;
  for (int d = 0; d < array->levels; d++) {
    const Formula *formula = array->extents.items[d];
    Node *given = node_without_casts(resize_value(resize, d));
    bool is_known =
        formula_is_known(formula) && (!formula_is_deferred(formula) || node_constant(given, &value));
    if (is_known && formula_evaluate(formula, value, &extent) &&
        !__builtin_mul_overflow(number, extent, &product)) {
      number = product;
      continue;
    }
    const char *text = parenthesised(arena, node_text(arena, given),
                                     given->kind == NODE_BINARY || given->kind == NODE_CONDITIONAL);
    text_add(&factors, " * %s",
             parenthesised(arena, formula_text(arena, formula, text, ""), formula->kids[0]));
  }
  if (array->element_size < 0) text_add(&factors, " * sizeof %.*s%s", array->levels, "******", array->name);
  return (Bytes){array->element_size < 0 ? number / array->element_size : number, text_string(&factors)};
}

static const char *footprint_text(Arena *arena, Bytes footprint) {
  return format(arena, "%lld%s", (long long)footprint.number, footprint.factors);
}

static void add_to(Arena *arena, Terms *sum, Bytes footprint) {
  FOR_EACH(term, *sum)
    if (same(term.factors, footprint.factors) &&
        !__builtin_add_overflow(term.number, footprint.number, &term.number)) {
      sum->items[term_index] = term;
      return;
    }
  PUSH(arena, *sum, footprint);
}

static void predict_memory(Construct *construct, Node *block) {
  Arena *arena = construct->unit->arena;
  Terms sum = {0};
  FOR_EACH_OF(node, nodes_under(arena, block)) {
    const DeferredArray *array = deferred_resized_by(&construct->unit->deferrals, node);
    if (!array) continue;
    Bytes footprint = footprint_of(arena, array, node);
    add_to(arena, &sum, footprint);
    PUSH(arena, construct->findings,
         (Finding){"sizes", format(arena, "%s: %s bytes", array->name, footprint_text(arena, footprint))});
  }
  Strings terms = {0};
  FOR_EACH(term, sum) PUSH(arena, terms, footprint_text(arena, term));
  PUSH(arena, construct->findings,
       (Finding){"footprint", format(arena, "%s bytes", join(arena, terms, " + "))});
  PUSH(arena, construct->findings, (Finding){"budget", "PRAGMACC_MEMORY, or else 80% of the free memory"});
}

void lower_fit(Construct *construct, const Pragma *pragma) {
  Arena *arena = construct->unit->arena;
  const Directive *directive = construct->directive;
  Node *block = pragma->statement;
  if (!block || block->shares_macro || !unit_can_edit(construct->unit, pragma->at.file)) {
    verdict_keep(construct->verdict, pragma->at,
                 "its block is in a macro that also holds other code, or in a file that cannot be edited");
    return;
  }
  if (!check_block(construct, pragma) || !check_variable(construct, block)) return;
  Location begin =
      pragma->end <= block->begin.offset ? (Location){pragma->at.file, pragma->end} : block->begin;
  PUSH(arena, construct->unit->deferrals.fits,
       (Fit){{begin, block->end.offset},
             directive->fit_variable->text,
             directive->fit_step,
             directive->fit_most});
  construct->remark =
      format(arena, "raises %s by %s%s", directive->fit_variable->text,
             directive->fit_step ? format(arena, "steps of %s", directive->fit_step) : "doubling",
             directive->fit_most ? format(arena, ", to at most %s", directive->fit_most) : "");
  predict_memory(construct, block);
}
