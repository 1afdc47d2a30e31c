/* What a chunk of the iterations leaves behind: partial reductions, and the last values of scratch scalars.
 */
#include "emit/emitter.h"
#include "ir/offload.h"

static const char *name_of(Emitter *emitter, const Var *var) { return print_name(&emitter->printer, var); }

/* NULL if the reduction has none. */
static const Var *lanes_of(const Emitter *emitter, const Reduction *reduction) {
  bool has_lanes =
      !emitter->printer.on_device || emitter->launch->offload->kernels.items[0]->kind == KERNEL_CHUNKS;
  return has_lanes ? table_find_pointer(&emitter->launch->lane_arrays, reduction->value.var) : NULL;
}

/* The totals of `ordered` are there too, but no kernel sets them. */
static Vars partial_vars(const Construct *construct, bool has_totals) {
  Arena *arena = construct->unit->arena;
  Vars vars = {0};
  FOR_EACH(reduction, construct->launch->nest->reductions) {
    if (reduction->is_serial && !has_totals) continue;
    if (!reduction->is_array) PUSH(arena, vars, reduction->value.var);
    FOR_EACH(follower, reduction->followers) PUSH(arena, vars, follower.var);
    FOR_EACH(preset, reduction->presets) PUSH(arena, vars, preset.var);
    if (reduction->is_set) PUSH(arena, vars, reduction->is_set);
    if (reduction->is_reset) PUSH(arena, vars, reduction->is_reset);
  }
  FOR_EACH(capture, construct->launch->nest->captures) {
    if (capture->is_set) PUSH(arena, vars, capture->var);
    if (capture->is_set) PUSH(arena, vars, capture->is_set);
  }
  return vars;
}

void emit_partial_type(Emitter *emitter) {
  Vars vars = partial_vars(emitter->construct, true);
  LINE(emitter, "struct pragmacc_partial_%d {", emitter->id);
  FOR_EACH(var, vars) LINE(emitter, "%s;", declaration_of(emitter, var->type, name_of(emitter, var)));
  LINE(emitter, "};");
}

static bool starts_from_nan(const Reduction *reduction) {
  return reduction->kind == REDUCE_IGNORING_NAN ||
         (reduction->kind == REDUCE_UNLESS_HOLDS && reduction->is_array);
}

/* The worst value for a minimum or a maximum. */
static const char *losing_value(Emitter *emitter, const Reduction *reduction) {
  const Type *type = reduction->value.var->type;
  bool is_minimum = reduction->op == OP_LT || reduction->op == OP_LE;
  if (type->kind == TYPE_FLOATING) {
    const char *huge = format(emitter->arena, "%sPRAGMACC_HUGE(%d)", is_minimum ? "" : "-", (int)type->size);
    return starts_from_nan(reduction) ? format(emitter->arena, "PRAGMACC_NOTHING(%s)", huge) : huge;
  }
  if (type->is_unsigned) return is_minimum ? "-1" : "0";
  return format(emitter->arena, "%s((%s)-1 >> 1)", is_minimum ? "" : "~", type_unsigned(type->size)->name);
}

static const char *identity(Emitter *emitter, const Reduction *reduction) {
  const Type *type = reduction->value.var->type;
  const char *value = reduction->op == OP_MUL || reduction->op == OP_AND ? "1"
                      : reduction->op == OP_BIT_AND                      ? "-1"
                                                                         : "0";
  if (reduction->op == OP_ADD && type->kind == TYPE_FLOATING) value = "pragmacc_neutral_zero()";
  if (reduction->op == OP_ADD && type->kind == TYPE_COMPLEX)
    value = "__builtin_complex(pragmacc_neutral_zero(), pragmacc_neutral_zero())";
  if (operator_compares(reduction->op)) value = losing_value(emitter, reduction);
  return format(emitter->arena, "(%s)%s", declaration_of(emitter, type, ""), value);
}

/* Not by bytes, since those of a long double include padding. */
static const char *floating_differs(Arena *arena, const char *part, const char *a, const char *b) {
  return format(arena, "(%s%s != %s%s || !__builtin_signbit(%s%s) != !__builtin_signbit(%s%s))", part, a,
                part, b, part, a, part, b);
}

/* A test of whether a partial result has left the value `start`, its identity. */
static const char *has_changed(Emitter *emitter, const Reduction *reduction, const char *value,
                               const char *start) {
  Arena *arena = emitter->arena;
  TypeKind kind = reduction->value.var->type->kind;
  if (kind == TYPE_COMPLEX)
    return format(arena, "%s || %s", floating_differs(arena, "__real__ ", value, start),
                  floating_differs(arena, "__imag__ ", value, start));
  if (kind != TYPE_FLOATING) return format(arena, "%s != %s", value, start);
  return starts_from_nan(reduction) ? format(arena, "%s == %s && %s != %s", value, value, value, start)
                                    : floating_differs(arena, "", value, start);
}

static void declare(Emitter *emitter, const Var *var, const char *value) {
  LINE(emitter, "%s = %s;", declaration_of(emitter, var->type, name_of(emitter, var)), value);
}

void emit_partials_start(Emitter *emitter) {
  FOR_EACH(reduction, emitter->nest->reductions) {
    if (reduction->is_array || reduction->is_serial) continue;
    declare(emitter, reduction->value.var,
            reduction->kind == REDUCE_FUNCTION ? "{0}" : identity(emitter, reduction));
    FOR_EACH(follower, reduction->followers) declare(emitter, follower.var, "{0}");
    FOR_EACH(preset, reduction->presets) declare(emitter, preset.var, "{0}");
    if (reduction->is_set) declare(emitter, reduction->is_set, "0");
    if (reduction->is_reset) declare(emitter, reduction->is_reset, "0");
    Strings lanes = {0};
    for (int i = 0; i < LANES; i++) PUSH(emitter->arena, lanes, name_of(emitter, reduction->value.var));
    if (lanes_of(emitter, reduction))
      declare(emitter, lanes_of(emitter, reduction),
              format(emitter->arena, "{%s}", join(emitter->arena, lanes, ", ")));
  }
  FOR_EACH(capture, emitter->captures)
    if (capture->is_set) declare(emitter, capture->is_set, "0");
}

/* A statement that folds the value `next` into `target`, which comes earlier in the loop. */
static const char *fold(Emitter *emitter, const Reduction *reduction, const char *target, const char *next) {
  Arena *arena = emitter->arena;
  const Type *type = reduction->value.var->type;
  const char *op = operator_text(reduction->op);
  const char *held =
      reduction->compared ? format(arena, "(%s)%s", reduction->value.target->type->name, target) : target;
  long long limit = reduction->limit;
  if (reduction->is_serial) return format(arena, "%s = %s;", target, next);
  switch (reduction->kind) {
  case REDUCE_SATURATING:
    return format(arena, "if ((%s)%s < %lld) %s = (%s)(%lld - %s) <= %s ? %lld : %s + %s;",
                  reduction->value.target->type->name, target, limit, target, type->name, limit, target, next,
                  limit, target, next);
  case REDUCE_ARITHMETIC:
    return format(arena, "%s = (%s)%s %s %s;", target,
                  type->kind == TYPE_INTEGER && type->size < 4 ? "unsigned" : type->name, target, op, next);
  case REDUCE_LOGICAL: return format(arena, "%s = %s %s %s;", target, target, op, next);
  case REDUCE_IGNORING_NAN:
    if (emitter->construct->unit->environment.reads_flags)
      return format(arena, "if (%s != %s) %s = %s; else if (%s == %s && __builtin_is%s(%s, %s)) %s = %s;",
                    target, target, target, next, next, next,
                    reduction->op == OP_LT || reduction->op == OP_LE ? "less" : "greater", next, target,
                    target, next);
    return format(arena, "%s = ((%s %s %s) | (%s != %s)) ? %s : %s;", target, next, op, target, target,
                  target, next, target);
  case REDUCE_IF_BEATS: return format(arena, "if (%s %s %s) %s = %s;", next, op, held, target, next);
  case REDUCE_UNLESS_HOLDS: return format(arena, "if (!(%s %s %s)) %s = %s;", held, op, next, target, next);
  default:
    return format(arena, "%s = %s(%s, %s);", target, print_function(&emitter->printer, reduction->function),
                  reduction->is_reversed ? next : target, reduction->is_reversed ? target : next);
  }
}

static void fold_lanes(Emitter *emitter, const Reduction *reduction) {
  Arena *arena = emitter->arena;
  const char *lanes = name_of(emitter, lanes_of(emitter, reduction));
  for (int half = LANES / 2; half > 0; half /= 2)
    LINE(emitter, "for (pcc_lane = 0; pcc_lane < %d; pcc_lane++) %s", half,
         fold(emitter, reduction, format(arena, "%s[pcc_lane]", lanes),
              format(arena, "%s[pcc_lane + %d]", lanes, half)));
  LINE(emitter, "%s",
       fold(emitter, reduction, name_of(emitter, reduction->value.var), format(arena, "%s[0]", lanes)));
}

void emit_partials_finish(Emitter *emitter) {
  LINE(emitter, "int pcc_lane;");
  FOR_EACH(reduction, emitter->nest->reductions)
    if (lanes_of(emitter, reduction)) fold_lanes(emitter, reduction);
  FOR_EACH_OF(var, partial_vars(emitter->construct, false))
    LINE(emitter, "((struct pragmacc_partial_%d *)pcc_partial)->%s = %s;", emitter->id, name_of(emitter, var),
         name_of(emitter, var));
}

/* Where a fold goes: into the partial result on the left, or into the user's variables. */
static const char *destination(Emitter *emitter, const char *left, Partial partial) {
  return left ? format(emitter->arena, "%s%s", left, name_of(emitter, partial.var))
              : print_operand(&emitter->printer, partial.target);
}

static const char *member(Emitter *emitter, const char *of, const Var *var) {
  return format(emitter->arena, "%s%s", of, name_of(emitter, var));
}

static void fold_reduction(Emitter *emitter, const Reduction *reduction, const char *left,
                           const char *right) {
  const char *target = destination(emitter, left, reduction->value),
             *next = member(emitter, right, reduction->value.var);
  if (reduction->followers.count > 0) {
    LINE(emitter, "if (%s %s %s) {", next, operator_text(reduction->op), target);
    LINE(emitter, "%s = %s;", target, next);
    FOR_EACH(follower, reduction->followers)
      LINE(emitter, "%s = %s;", destination(emitter, left, follower), member(emitter, right, follower.var));
    LINE(emitter, "}");
    return;
  }
  if (reduction->is_reset)
    LINE(emitter, "if (%s) %s = %s; else", member(emitter, right, reduction->is_reset), target, next);
  if (left && reduction->kind == REDUCE_FUNCTION)
    LINE(emitter, "if (!%s) %s = %s; else", member(emitter, left, reduction->is_set), target, next);
  LINE(emitter, "%s", fold(emitter, reduction, target, next));
}

/* The user's variable is not touched if the loop never accumulated into it: it may not even exist. */
static void fold_partials(Emitter *emitter, const char *left, const char *right) {
  FOR_EACH(reduction, emitter->nest->reductions) {
    if (reduction->is_array || (left && reduction->is_serial)) continue;
    const char *next = member(emitter, right, reduction->value.var);
    if (reduction->is_set)
      LINE(emitter, "if (%s) {", member(emitter, right, reduction->is_set));
    else if (!left || reduction->value.var->type->kind == TYPE_COMPLEX)
      LINE(emitter, "if (%s) {", has_changed(emitter, reduction, next, identity(emitter, reduction)));
    else
      LINE(emitter, "{");
    fold_reduction(emitter, reduction, left, right);
    if (left && reduction->is_set) LINE(emitter, "%s = 1;", member(emitter, left, reduction->is_set));
    if (left && reduction->is_reset)
      LINE(emitter, "%s |= %s;", member(emitter, left, reduction->is_reset),
           member(emitter, right, reduction->is_reset));
    LINE(emitter, "}");
  }
}

void emit_combine(Emitter *emitter) {
  int id = emitter->id;
  LINE(emitter, "%s void pragmacc_combine_%d(void *pcc_earlier, const void *pcc_later) {",
       emitter->printer.on_device ? "PRAGMACC_DEVICE" : "static", id);
  LINE(emitter, "struct pragmacc_partial_%d *pcc_left = (struct pragmacc_partial_%d *)pcc_earlier;", id, id);
  LINE(emitter,
       "const struct pragmacc_partial_%d *pcc_right = (const struct pragmacc_partial_%d *)pcc_later;", id,
       id);
  fold_partials(emitter, "pcc_left->", "pcc_right->");
  FOR_EACH(capture, emitter->captures) {
    if (!capture->is_set) continue;
    const char *name = name_of(emitter, capture->var), *flag = name_of(emitter, capture->is_set);
    LINE(emitter, "if (pcc_right->%s) pcc_left->%s = pcc_right->%s, pcc_left->%s = 1;", flag, name, name,
         flag);
  }
  LINE(emitter, "}");
}

static void emit_results(Emitter *emitter) {
  FOR_EACH(reduction, emitter->nest->reductions)
    FOR_EACH(preset, reduction->presets)
      LINE(emitter, "%s = pcc_result.%s;", destination(emitter, NULL, preset), name_of(emitter, preset.var));
  fold_partials(emitter, NULL, "pcc_result.");
  FOR_EACH(capture, emitter->captures) {
    if (!capture->is_written) continue;
    const char *name = name_of(emitter, capture->var), *field = value_field(emitter, capture->var);
    const char *cast = capture->var->type->kind == TYPE_POINTER ? "(void *)" : "";
    if (capture->is_set)
      LINE(emitter, "if (pcc_result.%s) pcc_env->%s = %spcc_result.%s;", name_of(emitter, capture->is_set),
           field, cast, name);
    else
      LINE(emitter, "pcc_env->%s = %s%s;", field, cast, name);
  }
}

/* The variables are read again: statements that waited in a queue may have set them since the launch. */
void emit_finisher(Emitter *emitter) {
  int id = emitter->id;
  LINE(emitter, "static void pragmacc_finish_%d(void *pcc_environment, const void *pcc_partial) {", id);
  LINE(emitter, "struct pragmacc_environment_%d *pcc_env = pcc_environment;", id);
  LINE(emitter,
       "const struct pragmacc_partial_%d pcc_result = *(const struct pragmacc_partial_%d *)pcc_partial;", id,
       id);
  if (emitter->construct->stage.is_queued) emit_fetches(emitter);
  start_body(emitter, FAILURE_FALLS_BACK);
  emit_results(emitter);
  end_body(emitter);
  emit_deliveries(emitter);
  LINE(emitter, "}");
}

void emit_section_functions(Emitter *emitter, const Reduction *reduction, int index) {
  const char *type = reduction->value.var->type->name,
             *each = "for (pcc_i = 0; pcc_i < pcc_bytes / (pragmacc_int)sizeof *pcc_to; pcc_i++)";
  LINE(emitter, "static void pragmacc_fill_%d_%d(void *pcc_copy, pragmacc_int pcc_bytes) {", emitter->id,
       index);
  LINE(emitter, "%s *pcc_to = pcc_copy, pcc_identity = %s;", type, identity(emitter, reduction));
  LINE(emitter, "pragmacc_int pcc_i;");
  LINE(emitter, "%s pcc_to[pcc_i] = pcc_identity;", each);
  LINE(emitter, "}");
  LINE(emitter,
       "static void pragmacc_merge_%d_%d(void *pcc_original, const void *pcc_copy, pragmacc_int pcc_bytes) {",
       emitter->id, index);
  LINE(emitter, "%s *pcc_to = pcc_original, pcc_identity = %s;", type, identity(emitter, reduction));
  LINE(emitter, "const %s *pcc_from = pcc_copy;", type);
  LINE(emitter, "pragmacc_int pcc_i;");
  LINE(emitter, "%s", each);
  LINE(emitter, "  if (%s) { %s }", has_changed(emitter, reduction, "pcc_from[pcc_i]", "pcc_identity"),
       fold(emitter, reduction, "pcc_to[pcc_i]", "pcc_from[pcc_i]"));
  LINE(emitter, "}");
}
