/* Variables and memory during a run: what is claimed of them, and which of their values are known. */
#include "plan/offload/resident/run.h"

static unsigned kinds_in(const Type *type) {
  if (type->kind == TYPE_POINTER) return POINTERS;
  return type_is_floating(type) ? 0 : type_is_integer(type) && type->size > 1 ? INTEGERS : ALL_SCALARS;
}

void claim_everything(AffineRun *run, bool is_write) {
  PUSH(run->arena, run->done.claims, (Claim){.is_write = is_write, .is_coarse = true});
}

static Node *size_of_object(AffineRun *run, const Var *object) {
  const Type *type = object->type;
  if (type->kind != TYPE_VLA) return type->size > 0 ? index_constant(run->arena, type->size) : NULL;
  Affine element = affine_constant(run->arena, type_fixed_element(object->type)->size);
  return affine_multiply(run->arena, run_node(run, type->count), element).base;
}

Affine index_value(AffineRun *run, Node *value) { return (Affine){cast_to(run->arena, &type_index, value)}; }

static Affine start_of(AffineRun *run, Var *var) {
  Node *use = node_var(run->arena, var);
  return index_value(run, type_is_array(var->type) ? use : node_address(run->arena, use));
}

/* `size` is NULL if it is not known. */
void claim_bytes(AffineRun *run, Affine address, Node *size, bool is_write) {
  if (address.is_private) return;
  Node *whole = address.object && !(address.base && size) ? size_of_object(run, address.object) : NULL;
  if (address.base && size)
    PUSH(run->arena, run->done.claims, (Claim){address, size, is_write});
  else if (whole)
    PUSH(run->arena, run->done.claims, (Claim){start_of(run, address.object), whole, is_write, true});
  else
    claim_everything(run, is_write);
}

void claim_store(AffineRun *run, Affine address, Node *size, const Type *type) {
  claim_bytes(run, address, size, true);
  run->done.changed_memory |= kinds_in(type);
  if (!address.object || !type_is_array(address.object->type)) run->done.changed_variables |= kinds_in(type);
}

void claim_pointee(AffineRun *run, Affine pointer, const Type *pointee) {
  if (pointee->size > 0) claim_store(run, pointer, index_constant(run->arena, pointee->size), pointee);
}

/* Variables. */

static bool has_resident_scope(const Unit *unit, const Function *function) {
  return ANY(pragma, unit->pragmas,
             pragma->function == function && pragma->directive && pragma->directive->residents.count > 0);
}

/* A scope that is open when a function starts cannot name that call's variables. */
static bool may_be_resident(const AffineRun *run, const Var *var) {
  if (var->is_const || var->is_deferred || var->is_register) return false;
  if (type_is_scalar(var->type) && !var->address_taken &&
      !(var->is_external && var->type->kind != TYPE_POINTER))
    return false;
  return var->storage != STORAGE_AUTOMATIC ||
         (!CONTAINS(run->declared, var) && has_resident_scope(run->unit, var->owner));
}

bool can_name_variable(const AffineRun *run, const Var *var) {
  const Function *writer = run->writer;
  if (CONTAINS(run->declared, var)) return false;
  if (!writer || var->is_size) return true;
  if (var->routine) return false;
  if (var->declaration) return false;
  return !ANY(callee, run->inlined,
              callee->order > writer->order || has_name(writer->parameters, var->name) ||
                  has_name(declared_variables(run->arena, writer->body), var->name));
}

bool is_exposed(const Var *var) { return (var->address_taken || var->is_external) && !var->is_deferred; }

const AffineBinding *binding_of(const AffineRun *run, const Var *var) {
  for (int i = run->done.bindings.count - 1; i >= 0; i--)
    if (run->done.bindings.items[i].var == var) return &run->done.bindings.items[i];
  return NULL;
}

void bind_value(AffineRun *run, Var *var, Affine value, Node *by) {
  PUSH(run->arena, run->done.bindings, (AffineBinding){var, value, by, run->branches});
}

bool may_have_changed(const AffineRun *run, const Var *var, const Type *type) {
  bool is_reachable = is_exposed(var) || !type_is_scalar(var->type);
  return !var->is_const && (type->is_volatile || (run->done.has_called && var_is_in_memory(var)) ||
                            (is_reachable && (run->done.changed_variables & kinds_in(type))));
}

bool is_followed_type(const Type *type) {
  return type->kind == TYPE_POINTER || (type_is_integer(type) && type->size <= 8);
}

/* Accesses. */

Affine run_address(AffineRun *run, Node *lvalue) {
  Arena *arena = run->arena;
  if (lvalue->kind == NODE_VAR) {
    Var *var = lvalue->var;
    Affine address = can_name_variable(run, var) && !var->is_register ? start_of(run, var) : (Affine){0};
    address.object = address.base ? var : NULL;
    address.is_private = !may_be_resident(run, var);
    return address;
  }
  if (lvalue->kind == NODE_INDEX) {
    Affine pointer = run_node(run, KID(lvalue, 0)), subscript = run_node(run, KID(lvalue, 1));
    return affine_add(arena, pointer,
                      affine_multiply(arena, subscript, affine_constant(arena, lvalue->type->size)));
  }
  if (lvalue->kind == NODE_MEMBER)
    return affine_add(arena, run_address(run, KID(lvalue, 0)),
                      affine_constant(arena, lvalue->field->bit_offset / 8));
  if (lvalue->kind == NODE_UNARY && lvalue->op >= OP_REAL)
    return affine_add(arena, run_address(run, KID(lvalue, 0)),
                      affine_constant(arena, lvalue->op == OP_REAL ? 0 : lvalue->type->size));
  Affine value = run_node(run, lvalue);
  return lvalue->type && lvalue->type->kind == TYPE_VLA ? value : (Affine){.is_private = true};
}

bool is_bit_field(const Node *lvalue) { return lvalue->field && lvalue->field->bit_width >= 0; }

static Node *size_of_lvalue(AffineRun *run, const Node *lvalue) {
  int64_t size = is_bit_field(lvalue) ? (lvalue->field->bit_offset % 8 + lvalue->field->bit_width + 7) / 8
                                      : lvalue->type->size;
  return size >= 0 ? index_constant(run->arena, size) : NULL;
}

/* A variable, or a member of one. */
static Var *named_by(const Node *lvalue) {
  while (lvalue->kind == NODE_MEMBER) lvalue = KID(lvalue, 0);
  return lvalue->kind == NODE_VAR ? lvalue->var : NULL;
}

Affine loaded_value(AffineRun *run, Node *lvalue, Affine address) {
  Var *var = named_by(lvalue);
  const Type *type = lvalue->type;
  if (!is_followed_type(type) || type->is_volatile || (var && may_have_changed(run, var, type)))
    return (Affine){0};
  if (var && binding_of(run, var))
    return lvalue->kind == NODE_VAR ? binding_of(run, var)->value : (Affine){0};
  if (var) return can_name_variable(run, var) ? index_value(run, lvalue) : (Affine){0};
  if (!affine_is_invariant(address) || is_bit_field(lvalue) || run->done.has_called ||
      (run->done.changed_memory & kinds_in(type)))
    return (Affine){0};
  bool is_signed = type->kind == TYPE_INTEGER && !type->is_unsigned;
  return (Affine){CALL(run->arena, INTRINSIC_HOST_INTEGER, address.base, size_of_lvalue(run, lvalue),
                       int_constant(run->arena, is_signed), int_constant(run->arena, !run->done.may_skip))};
}

Affine read_lvalue(AffineRun *run, Node *lvalue) {
  Affine address = run_address(run, lvalue);
  if (type_is_array(lvalue->type) || lvalue->type->kind == TYPE_VOID) return address;
  claim_bytes(run, address, size_of_lvalue(run, lvalue), false);
  return loaded_value(run, lvalue, address);
}

void write_lvalue(AffineRun *run, Node *lvalue, Affine address, Affine value, Node *by) {
  if (lvalue->kind != NODE_VAR || !type_is_scalar(lvalue->type)) {
    claim_store(run, address, size_of_lvalue(run, lvalue), lvalue->type);
    return;
  }
  claim_bytes(run, address, size_of_lvalue(run, lvalue), true);
  if (is_exposed(lvalue->var)) run->done.changed_memory |= kinds_in(lvalue->type);
  bind_value(run, lvalue->var, value, by);
}
