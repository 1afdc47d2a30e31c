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
  FOR_EACH(reduction, construct->launch->nest->reductions)
    if (reduction->value.target->var == var) return reduction;
  return NULL;
}

static void emit_watch(Emitter *emitter, const char *array, const char *name, const Type *type,
                       const char *mode) {
  LINE(emitter, "pragmacc_watch(pcc_check, %s, %s, %s, %lld, %s);", array, quoted(emitter->arena, name),
       kind_of(type), (long long)type->size, mode);
}

static void emit_watches(Emitter *emitter) {
  const Construct *construct = emitter->construct;
  FOR_EACH(array, construct->launch->nest->guards.arrays)
    if (array->is_written && !array->is_only_guarded && !array->is_discarded)
      emit_watch(emitter, format(emitter->arena, "&pcc_arrays[%d]", array_index), array->name, array->element,
                 is_ordered(construct, array->reduction) ? "PRAGMACC_AGAINST_TREE" : "0");
  LINE(emitter, "pragmacc_array pcc_scalar;");
  FOR_EACH(capture, construct->launch->nest->captures) {
    if (!capture->is_written) continue;
    const char *field = value_field(emitter, capture->var);
    LINE(emitter, "pragmacc_describe(&pcc_scalar, (pragmacc_int)&pcc_env->%s, 0, sizeof pcc_env->%s, 0);",
         field, field);
    emit_watch(emitter, "&pcc_scalar", capture->var->name, capture->var->type,
               is_ordered(construct, reduction_into(construct, capture->var)) ? "PRAGMACC_AGAINST_TREE"
                                                                              : "0");
  }
}

void emit_verified_launch(Emitter *emitter) {
  const Construct *construct = emitter->construct;
  Position at = position_of(construct->directive->at);
  LINE(emitter, "struct pragmacc_check *pcc_check = pragmacc_start_check(%d, %s);",
       construct->launch->uses_fmin_or_fmax,
       quoted(emitter->arena, format(emitter->arena, "%s:%d:%d: error: '%s' (%s)", at.name, at.line,
                                     at.column, construct->directive->title, construct->name)));
  emit_watches(emitter);
  LINE(emitter, "pragmacc_int pcc_threads = pcc_launch.threads, pcc_round;");
  LINE(emitter, "for (pcc_round = %d; pcc_round < 2; pcc_round++) {",
       !construct->launch->is_ordered && !construct->launch->nest->has_nested_reduction);
  emit_unpack(emitter, true);
  LINE(emitter, "pcc_launch.threads = pcc_round ? pcc_threads : PRAGMACC_REFERENCE_RUN;");
  emit_errand(emitter);
  LINE(emitter, "if (!%s) return pragmacc_drop_check(pcc_check);", run_call(emitter));
  emit_results(emitter);
  LINE(emitter, "pragmacc_undo(pcc_check, pcc_round);");
  LINE(emitter, "}");
  LINE(emitter, "pcc_env->pcc_check = pcc_check;");
  LINE(emitter, "return 0;");
}

static void emit_written(Emitter *emitter, const char *to, bool at_file_scope) {
  FOR_EACH(capture, emitter->captures)
    if (capture->is_written && (capture->var->storage == STORAGE_FILE) == at_file_scope)
      LINE(emitter, "%s%s = %s%s;", to, value_field(emitter, capture->var),
           capture->var->type->kind == TYPE_POINTER ? "(void *)" : "", capture->var->name);
}

void emit_verification(Emitter *emitter, Text *declarations) {
  int id = emitter->id;
  text_line(declarations, "struct pragmacc_environment_%d;", id);
  text_line(declarations, "static void pragmacc_compare_%d(struct pragmacc_environment_%d *);", id, id);
  LINE(emitter, "static void pragmacc_compare_%d(struct pragmacc_environment_%d *pragmacc_env) {", id, id);
  emit_written(emitter, "pragmacc_env->", true);
  LINE(emitter, "pragmacc_finish_check(pragmacc_env->pcc_check);");
  emit_release(emitter, "pragmacc_env->", true);
  LINE(emitter, "}");
}

void emit_verification_call(Emitter *emitter) {
  const char *env = format(emitter->arena, "pragmacc_env_%d.", emitter->id);
  LINE(emitter, "PRAGMACC_QUIET if (%spcc_check) {", env);
  emit_written(emitter, env, false);
  LINE(emitter, "pragmacc_compare_%d(&pragmacc_env_%d);", emitter->id, emitter->id);
  emit_release(emitter, env, false);
  LINE(emitter, "} PRAGMACC_LOUD");
}
