/* --verify: the fast code runs first and is undone; the original loop then runs, and the two are compared.
 * An ordered reduction is compared with its own tree on one thread instead, and that value stays. */
#include "emit/emitter.h"

static const char *kind_of(const Type *type) {
  if (type->kind == TYPE_FLOATING) return "PRAGMACC_FLOATING";
  if (type->kind == TYPE_COMPLEX) return "PRAGMACC_COMPLEX";
  return !type_is_integer(type) ? "PRAGMACC_BYTES"
         : type->is_unsigned    ? "PRAGMACC_UNSIGNED"
                                : "PRAGMACC_SIGNED";
}

/* The original loop is no reference either if a function that it calls sums in a tree. */
static bool is_ordered(const Construct *construct, const Reduction *reduction) {
  return construct->launch->nest->has_nested_reduction ||
         (reduction && reduction_depends_on_order(reduction));
}

static const Reduction *reduction_into(const Construct *construct, const Var *var) {
  return FIND(reduction, construct->launch->nest->reductions, reduction->value.target->var == var);
}

static void add_comparison(Emitter *emitter, const char *name, int array, const Type *type,
                           const Reduction *reduction) {
  add_row(emitter, "comparison",
          format(emitter->arena, "{%s, %d, %s, %lld, %d}", quoted(emitter->arena, name), array, kind_of(type),
                 (long long)type->size, is_ordered(emitter->construct, reduction)));
}

/* The variable itself is compared if results are delivered to it, and else its member of the environment. */
static int variable_row(Emitter *emitter, const Capture *capture) {
  Arena *arena = emitter->arena;
  const char *member = format(arena, "pcc_env->%s", value_field(emitter, capture->var));
  const char *at = format(arena, "pcc_env->%s", delivery_field(emitter, capture->var));
  const char *address = is_delivered(emitter, capture)
                            ? format(arena, "(pragmacc_int)(%s ? %s : &%s)", at, at, member)
                            : format(arena, "(pragmacc_int)&%s", member);
  return add_row(emitter, "array", bytes_row(emitter, address, format(arena, "sizeof %s", member), "0"));
}

/* A stage's environment does not outlive its launch, so its check waits in a variable of the thread. */
const char *add_comparison_rows(Emitter *emitter) {
  Arena *arena = emitter->arena;
  const Construct *construct = emitter->construct;
  Position at = position_of(construct->directive->at);
  FOR_EACH(array, emitter->nest->guards.arrays)
    if (array->is_written && !array->is_only_guarded && !array->is_discarded)
      add_comparison(emitter, array->name, array_index, array->element, array->reduction);
  FOR_EACH(capture, emitter->captures)
    if (capture->is_written)
      add_comparison(emitter, capture->var->name, variable_row(emitter, capture), capture->var->type,
                     reduction_into(construct, capture->var));
  const char *place = format(arena, "%s:%d:%d: error: '%s' (%s)", at.name, at.line, at.column,
                             construct->directive->title, construct->name);
  return format(arena, "&(pragmacc_verification){%s&pcc_env->pcc_check, %s, %d, %d}",
                construct->stage.is_queued ? format(arena, "pcc_group ? &pragmacc_check_%d : ", emitter->id)
                                           : "",
                quoted(arena, place), emitter->launch->uses_fmin_or_fmax,
                emitter->launch->is_ordered || emitter->nest->has_nested_reduction);
}
