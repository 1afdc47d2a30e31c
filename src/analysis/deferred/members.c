/* Programs often keep their sizes in a struct. `grid.nx` and `grid->nx` are followed as variables in memory.
 */
#include "analysis/deferred/tracer.h"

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

void forget_members_of(Tracer *tracer, const void *holder) {
  FOR_EACH(member, tracer->members)
    if (member.holder == holder) traced_forget(tracer, member.variable->var);
}

void forget_members_in(Tracer *tracer, const Type *record, const Field *field) {
  FOR_EACH(member, tracer->members)
    if (field ? member.field == field || record->is_union : member.field->record == record)
      traced_forget(tracer, member.variable->var);
}
