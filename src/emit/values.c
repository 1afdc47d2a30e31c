/* Computes invariant symbols at run time, each before its first use. */
#include "emit/emitter.h"
#include "ir/walk.h"
#include "plan/cost.h"

static const char *cast(Emitter *emitter, const Type *type, const char *value) {
  return format(emitter->arena, "(%s)(%s)", declaration_of(emitter, type, ""), value);
}

static const char *emit_operand(Emitter *emitter, Poly *operand) {
  return poly_as_symbol(operand) ? emit_symbol(emitter, poly_as_symbol(operand))
                                 : emit_poly(emitter, operand);
}

static const char *value_definition(Emitter *emitter, const Symbol *symbol) {
  if (symbol->object && emitter->body.failure == FAILURE_ORDERS_TASK)
    return task_address_of(emitter, symbol->object);
  if (symbol->object) return format(emitter->arena, "pcc_env->%s", address_field(emitter, symbol->object));
  emit_need_of_variable(emitter, symbol->node->var);
  Node *node = node_detach(emitter->arena, symbol->node);
  FOR_EACH(operand, symbol->operands) {
    Node **kid = &KID(node, operand_index + (node->kind == NODE_CALL));
    *kid = node_literal(
        emitter->arena, (*kid)->type,
        format(emitter->arena, "(%s)", cast(emitter, (*kid)->type, emit_operand(emitter, operand))));
  }
  return print_expression(&emitter->printer, node);
}

/* It is loaded directly where the original loop is sure to load it too. */
static const char *load_definition(Emitter *emitter, const Symbol *symbol) {
  Arena *arena = emitter->arena;
  const char *address =
      format(arena, "%s + %s", emit_symbol(emitter, symbol->root), emit_poly(emitter, symbol->a));
  const char *is_sure = emit_value(emitter, cond_node(arena, symbol->cond ? symbol->cond : &cond_false));
  const char *name = format(arena, "pcc_loaded_%d", symbol->id);
  LINE(emitter, "%s;",
       declaration_of(emitter, symbol->type->kind == TYPE_POINTER ? &type_index : symbol->type, name));
  if (emitter->construct->stage.is_queued)
    LINE(emitter, "pragmacc_await(pcc_group, (void *)(%s), 0, sizeof %s, 0);", address, name);
  emit_need(emitter, address, symbol->type);
  LINE(emitter, "pragmacc_load(&%s, %s, sizeof %s, %s);", name, address, name, is_sure);
  return name;
}

static void emit_wait_for_indices(Emitter *emitter) {
  emitter->body.scans++;
  if (emitter->construct->stage.is_queued) LINE(emitter, "pragmacc_wait_for_indices(pcc_group);");
}

/* One scan or measurement gives both ends. */
static const char *bound_definition(Emitter *emitter, const Symbol *symbol) {
  Arena *arena = emitter->arena;
  const Symbol *bounded = symbol->root;
  const char *name = format(arena, "pcc_range_%d", bounded->id),
             *end = symbol->kind == SYMBOL_LOWEST ? "low" : "high";
  if (!table_find_pointer(&emitter->body.defined, symbol->source)) {
    table_put_pointer(arena, &emitter->body.defined, symbol->source, symbol);
    if (bounded->kind == SYMBOL_LOAD) emit_wait_for_indices(emitter);
    emit_array(emitter, symbol->source, name);
    if (bounded->kind == SYMBOL_LOAD) emit_need_of_array(emitter, name);
    emit_check(emitter,
               bounded->kind == SYMBOL_LOAD
                   ? format(arena, "!pragmacc_scan(&%s, %d)", name, !bounded->type->is_unsigned)
                   : format(arena, "!pragmacc_measure(&%s)", name),
               format(arena, "the range of %s can be found", symbol->source->name));
  }
  if (bounded->kind == SYMBOL_LOAD) return format(arena, "%s.%s", name, end);
  return format(arena, "pragmacc_quotient(%s.%s%s, %s)", name, end,
                symbol->kind == SYMBOL_HIGHEST ? " - 1" : "", emit_poly(emitter, bounded->b));
}

static const char *descent_definition(Emitter *emitter, const Symbol *symbol) {
  const char *name = format(emitter->arena, "pcc_table_%d", symbol->id);
  emit_wait_for_indices(emitter);
  emit_array(emitter, symbol->source, name);
  emit_need_of_array(emitter, name);
  return format(emitter->arena, "!pragmacc_ascends(&%s, %d)", name, !symbol->root->type->is_unsigned);
}

static const char *call(Emitter *emitter, const char *function, const Symbol *symbol) {
  const char *a = emit_poly(emitter, symbol->a), *b = emit_poly(emitter, symbol->b);
  return format(emitter->arena, "%s(%s, %s)", function, a, b);
}

static const char *select_definition(Emitter *emitter, const Symbol *symbol) {
  Arena *arena = emitter->arena;
  return emit_value(emitter, NODE(arena, NODE_CONDITIONAL, &type_index, cond_node(arena, symbol->cond),
                                  poly_node(arena, symbol->a), poly_node(arena, symbol->b)));
}

/* A counter is needed only to estimate work, and stands at the middle of its loop. */
static const char *definition(Emitter *emitter, const Symbol *symbol) {
  switch (symbol->kind) {
  case SYMBOL_COUNTER: return format(emitter->arena, "%s / 2", emit_trips(emitter, symbol->loop));
  case SYMBOL_VALUE: return value_definition(emitter, symbol);
  case SYMBOL_LOAD: return load_definition(emitter, symbol);
  case SYMBOL_SELECT: return select_definition(emitter, symbol);
  case SYMBOL_QUOTIENT: return call(emitter, "pragmacc_quotient", symbol);
  case SYMBOL_REMAINDER: return call(emitter, "pragmacc_remainder", symbol);
  case SYMBOL_FLOOR: return call(emitter, "pragmacc_floor", symbol);
  case SYMBOL_WRAP: return cast(emitter, symbol->type, emit_poly(emitter, symbol->a));
  case SYMBOL_PRODUCT: return emit_poly(emitter, symbol->a);
  case SYMBOL_LOWEST:
  case SYMBOL_HIGHEST: return bound_definition(emitter, symbol);
  case SYMBOL_DESCENDS: return descent_definition(emitter, symbol);
  default: internal_error("a guard needs a value that is not known in advance");
  }
}

/* The member of `pcc_env` that holds the symbol, if it is just an integer variable or a pointer; else NULL.
 */
static const char *plain_copy(Emitter *emitter, const Symbol *symbol) {
  const Var *var = symbol->kind == SYMBOL_VALUE && !symbol->object ? symbol->node->var : NULL;
  const Capture *capture = var ? find_capture(emitter->captures, var) : NULL;
  if (!capture || !capture->is_read || var->is_size || type_is_floating(symbol->type) ||
      emitter->body.failure == FAILURE_ORDERS_TASK || (capture->by_address && !type_is_array(var->type)))
    return NULL;
  if (symbol->is_only_compared)
    return format(emitter->arena, "pragmacc_saturated(pcc_env->%s, %d)", value_field(emitter, var),
                  !var->type->is_unsigned);
  return format(emitter->arena, "%spcc_env->%s", type_is_integer(var->type) ? "" : "(pragmacc_int)",
                value_field(emitter, var));
}

const char *emit_symbol(Emitter *emitter, Symbol *symbol) {
  const Var *var = symbol_var(emitter->arena, symbol);
  const char *name = print_name(&emitter->printer, var);
  if (table_find_pointer(&emitter->body.defined, symbol)) return name;
  const char *copy = plain_copy(emitter, symbol), *value = copy ? copy : definition(emitter, symbol);
  if (copy)
    PUSH(emitter->arena, emitter->body.copies, format(emitter->arena, "%s = %s", name, copy));
  else
    LINE(emitter, "%s = %s;", declaration_of(emitter, var->type, name), cast(emitter, var->type, value));
  emitter->body.computations += !copy;
  table_put_pointer(emitter->arena, &emitter->body.defined, symbol, symbol);
  return name;
}

static void emit_bounded(Emitter *emitter, Symbol *symbol) {
  const char *name = emit_symbol(emitter, symbol);
  if (symbol->type->kind != TYPE_INTEGER || symbol->type->size < 8 ||
      (symbol->is_only_compared && plain_copy(emitter, symbol)) ||
      table_find_pointer(&emitter->body.checked, symbol))
    return;
  table_put_pointer(emitter->arena, &emitter->body.checked, symbol, symbol);
  const char *negative = symbol->type->is_unsigned ? format(emitter->arena, " || %s < 0", name) : "";
  emit_check(emitter, format(emitter->arena, "pragmacc_is_too_large(%s)%s", name, negative),
             "bounds and pitches are below 2^48");
}

const char *emit_value(Emitter *emitter, Node *node) {
  FOR_EACH_OF(part, nodes_under(emitter->arena, node))
    if (part->var && part->var->symbol) emit_bounded(emitter, part->var->symbol);
  return print_argument(&emitter->printer, node);
}

const char *emit_poly(Emitter *emitter, Poly *poly) {
  return emit_value(emitter, poly_node(emitter->arena, poly));
}

const char *emit_trips(Emitter *emitter, const Loop *loop) {
  if (!loop->bound || loop->bound->from_data) return format(emitter->arena, "%d", GUESSED_TRIPS);
  return format(emitter->arena, "pragmacc_trips(%s, %lld)", emit_poly(emitter, loop->bound),
                (long long)loop->step);
}

const char *emit_own_trips(Emitter *emitter) {
  const Nest *nest = emitter->nest;
  const char *trips = emit_trips(emitter, nest->loops.items[0]);
  if (!nest->entry) return trips;
  return format(emitter->arena, "(%s ? %s : 0)", emit_value(emitter, cond_node(emitter->arena, nest->entry)),
                trips);
}
