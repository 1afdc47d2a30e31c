/* What is known at one place. A variable with no binding gets a fresh symbol when it is read. */
#include "analysis/deferred/tracer.h"

Poly *traced_unknown(Tracer *tracer) {
  return poly_symbol(&tracer->algebra, symbol_new(&tracer->algebra, (Symbol){SYMBOL_UNKNOWN}));
}

int traced_part_count(const TracedBinding *binding) {
  const TracedValue *value = &binding->value;
  return value->array && !value->is_in_size_array ? value->array->levels : 1;
}

TracedBinding *traced_binding(const TracedState *state, const void *key) {
  for (int i = state->bindings.count - 1; i >= 0; i--)
    if (state->bindings.items[i].key == key) return &state->bindings.items[i];
  return NULL;
}

void traced_bind(Tracer *tracer, const void *key, bool is_in_memory, TracedValue value) {
  TracedBinding binding = {key, is_in_memory, value}, *earlier = traced_binding(&tracer->state, key);
  for (int i = 0; i < traced_part_count(&binding); i++)
    if (!value.parts[i]) binding.value.parts[i] = traced_unknown(tracer);
  if (earlier)
    *earlier = binding;
  else
    PUSH(tracer->arena, tracer->state.bindings, binding);
}

void traced_forget(Tracer *tracer, const void *key) {
  TracedBinding *binding = traced_binding(&tracer->state, key);
  if (binding) *binding = tracer->state.bindings.items[--tracer->state.bindings.count];
}

/* Programs often keep their sizes in a struct. `grid.nx` and `grid->nx` count as variables in memory. */
static const Var *holder_of(const Tracer *tracer, const Node *record) {
  int64_t index;
  if (record->kind == NODE_INDEX && node_constant(KID(record, 1), &index) && index == 0)
    record = KID(record, 0);
  if (record->kind != NODE_VAR || record->var->is_deferred) return NULL;
  const TracedBinding *binding = traced_binding(&tracer->state, record->var);
  return binding && binding->value.array ? NULL : record->var;
}

const Node *member_variable(Tracer *tracer, const Node *node) {
  bool is_scalar = node->kind == NODE_MEMBER && node->field->bit_width < 0 &&
                   (type_is_integer(node->type) || node->type->kind == TYPE_POINTER);
  const Var *holder = is_scalar ? holder_of(tracer, KID(node, 0)) : NULL;
  if (!holder) return NULL;
  FOR_EACH(member, tracer->members)
    if (member.holder == holder && member.field == node->field) return member.variable;
  Node *variable = node_var(tracer->arena, NEW(tracer->arena, Var, "", node->type, .storage = STORAGE_FILE));
  PUSH(tracer->arena, tracer->members, (TracedMember){holder, node->field, variable});
  return variable;
}

static void forget_members_of(Tracer *tracer, const void *holder) {
  FOR_EACH(member, tracer->members)
    if (member.holder == holder) traced_forget(tracer, member.variable->var);
}

void forget_members_in(Tracer *tracer, const Type *record, const Field *field) {
  FOR_EACH(member, tracer->members)
    if (field ? member.field == field || record->is_union : member.field->record == record)
      traced_forget(tracer, member.variable->var);
}

void traced_forget_variable(Tracer *tracer, const Var *var) {
  traced_forget(tracer, var);
  forget_members_of(tracer, var);
}

void traced_forget_memory(Tracer *tracer, bool also_sizes) {
  for (int i = tracer->state.bindings.count - 1; i >= 0; i--) {
    const TracedBinding *binding = &tracer->state.bindings.items[i];
    if (binding->is_in_memory && (also_sizes || binding->key != binding->value.array))
      traced_forget(tracer, binding->key);
  }
}

static Sources source_bit(Tracer *tracer, const void *key) {
  const Sources *bit = table_find_pointer(&tracer->source_bits, key);
  if (bit) return *bit;
  Sources next = (Sources)1 << tracer->source_bits.count % 64;
  table_put_pointer(tracer->arena, &tracer->source_bits, key, arena_copy(tracer->arena, &next, sizeof next));
  return next;
}

const DeferredArray *pitched_array(const Tracer *tracer, const Var *var) {
  return FIND(array, tracer->unit->deferrals.arrays, var && array->var == var && deferred_has_pitch(array));
}

static const DeferredArray *array_sized_by(Tracer *tracer, const Node *variable) {
  const Var *var = variable->var;
  if (!ends_with(var->name, "_size")) return NULL;
  const DeferredArray *array = table_find_pointer(&tracer->sized_arrays, var);
  if (array) return array;
  const char *name = arena_strndup(tracer->arena, var->name, strlen(var->name) - strlen("_size"));
  array = deferred_named(&tracer->unit->deferrals, tracer->scope->function, variable->at, name);
  array = array && array->var && array->var->owner == var->owner ? pitched_array(tracer, array->var) : NULL;
  table_put_pointer(tracer->arena, &tracer->sized_arrays, var, array);
  return array;
}

static TracedValue start_of(Tracer *tracer, Location at, const DeferredArray *array, bool is_in_size_array) {
  TracedValue value = {array, is_in_size_array, .taken = at};
  Poly *zero = poly_constant(&tracer->algebra, 0);
  for (int d = 0; d < MAX_DEFERRED_RANK; d++) value.parts[d] = zero;
  return value;
}

void traced_write(Tracer *tracer, const Var *var, TracedValue value) {
  forget_members_of(tracer, var);
  if (!var->type->is_volatile && (value.array || type_is_integer(var->type)))
    traced_bind(tracer, var, var_is_in_memory(var) && !var->is_const, value);
  else
    traced_forget(tracer, var);
}

TracedValue traced_read(Tracer *tracer, const Node *variable) {
  const Var *var = variable->var;
  if (!traced_binding(&tracer->state, var)) {
    const DeferredArray *array = pitched_array(tracer, var), *sized = array_sized_by(tracer, variable);
    if (array || sized) return start_of(tracer, variable->at, array ? array : sized, !array);
    if (type_is_integer(var->type)) traced_write(tracer, var, (TracedValue){0});
  }
  const TracedBinding *binding = traced_binding(&tracer->state, var);
  TracedValue value = binding ? binding->value : (TracedValue){0};
  if (!var->is_size) value.sources |= source_bit(tracer, var);
  return value;
}

TracedValue traced_sizes(Tracer *tracer, const DeferredArray *array) {
  if (!traced_binding(&tracer->state, array))
    traced_bind(tracer, array, array->kind < DEFERRED_AUTOMATIC, (TracedValue){array});
  TracedValue sizes = traced_binding(&tracer->state, array)->value;
  sizes.sources = source_bit(tracer, array);
  return sizes;
}

TracedState traced_copy(Tracer *tracer, TracedState state) {
  TracedState copy = {.is_reached = state.is_reached};
  PUSH_ALL(tracer->arena, copy.bindings, state.bindings);
  tracer->steps_left -= state.bindings.count;
  return copy;
}

/* Returns false if the two have nothing in common. */
static bool join_values(Tracer *tracer, TracedBinding *into, const TracedBinding *other) {
  TracedValue *value = &into->value;
  if (!other || other->value.array != value->array || other->value.level != value->level ||
      other->value.is_in_size_array != value->is_in_size_array)
    return false;
  for (int i = 0; i < traced_part_count(into); i++)
    if (value->parts[i] != other->value.parts[i]) value->parts[i] = traced_unknown(tracer);
  value->is_ended &= other->value.is_ended;
  value->sources |= other->value.sources;
  return true;
}

void traced_join(Tracer *tracer, TracedState *into, TracedState other) {
  if (!other.is_reached) return;
  if (!into->is_reached) {
    *into = traced_copy(tracer, other);
    return;
  }
  int kept = 0;
  FOR_EACH(binding, into->bindings)
    if (join_values(tracer, &binding, traced_binding(&other, binding.key)))
      into->bindings.items[kept++] = binding;
  into->bindings.count = kept;
}
