/* Scalar replacement of aggregates. A small local array or struct that an inner loop updates, as the
 * components of a force are, becomes one scalar for each member. Lanes can keep those in registers. */
#include "plan/cost.h"
#include "plan/normal/normal.h"

enum { MOST_BYTES = 96 };

static bool is_plain(const Type *type) {
  int64_t bytes = 0;
  if (type->is_volatile) return false;
  if (type->kind == TYPE_ARRAY) return type->length > 0 && is_plain(type->base);
  FOR_EACH(field, type->fields) {
    if (field->bit_width >= 0 || !field->name[0] || !is_plain(field->type)) return false;
    bytes += field->type->size;
  }
  return type->kind == TYPE_RECORD ? !type->is_union && bytes == type->size && bytes > 0
                                   : type->kind == TYPE_INTEGER || type->kind == TYPE_FLOATING;
}

bool is_small_aggregate(const Var *var) {
  return var && var->storage == STORAGE_AUTOMATIC && !var->has_cleanup && !type_is_scalar(var->type) &&
         var->type->size <= MOST_BYTES && is_plain(var->type);
}

static bool is_updated_in_long_loop(const Array *array) {
  FOR_EACH(access, array->accesses)
    for (const Loop *loop = access->loop; loop && loop->depth > array->declared_depth; loop = loop->parent)
      if (access->is_write && !loop_stays_short(loop) && !access_varies_with(access, loop)) return true;
  return false;
}

bool has_sums_in_aggregates(const Nest *nest) {
  return verdict_is_fast(nest->verdict) &&
         ANY(array, nest->arrays,
             array->kind == ARRAY_LOCAL && is_small_aggregate(array->var) && is_updated_in_long_loop(array));
}

static bool folds_to(const Node *node, int64_t *value) {
  int64_t left, right;
  if (node_constant(node, value)) return llabs(*value) <= MOST_BYTES;
  if (node->kind != NODE_BINARY || !folds_to(KID(node, 0), &left) || !folds_to(KID(node, 1), &right))
    return false;
  *value = node->op == OP_ADD ? left + right : node->op == OP_SUB ? left - right : left * right;
  return (node->op == OP_ADD || node->op == OP_SUB || node->op == OP_MUL) && llabs(*value) <= MOST_BYTES;
}

static bool lies_at(const Node *lvalue, const Var *var, int64_t *offset);

static bool points_at(const Node *pointer, const Var *var, int64_t *offset) {
  bool decays = pointer->kind == NODE_CAST && pointer->is_implicit &&
                KID(pointer, 0)->type->kind == TYPE_ARRAY &&
                type_equal(KID(pointer, 0)->type->base, pointer->type->base);
  return (decays || pointer->kind == NODE_ADDRESS) && lies_at(KID(pointer, 0), var, offset);
}

/* Whether it is a fixed part of the variable, and at which byte. */
static bool lies_at(const Node *lvalue, const Var *var, int64_t *offset) {
  int64_t index;
  if (lvalue->kind == NODE_VAR && lvalue->var == var)
    *offset = 0;
  else if (lvalue->kind == NODE_MEMBER && lies_at(KID(lvalue, 0), var, offset))
    *offset += lvalue->field->bit_offset / 8;
  else if (lvalue->kind == NODE_INDEX && folds_to(KID(lvalue, 1), &index) &&
           points_at(KID(lvalue, 0), var, offset))
    *offset += index * lvalue->type->size;
  else
    return false;
  return true;
}

/* An inlined helper has its own name for an array that it was given. */
static void propagate_pointers(Arena *arena, Node *code, Vars aggregates) {
  FOR_EACH_OF(node, nodes_under(arena, code)) {
    Node *address = node->kind == NODE_DECLARE ? KID(node, 0) : NULL;
    if (!address || node->var->type->kind != TYPE_POINTER || var_is_in_memory(node->var) ||
        node->var->has_cleanup || node_assigns(code, node->var))
      continue;
    while (address->kind == NODE_CAST && type_equal(address->type, KID(address, 0)->type))
      address = KID(address, 0);
    if (!ANY(var, aggregates, points_at(address, var, &(int64_t){0}))) continue;
    FOR_EACH_OF(use, nodes_under(arena, code))
      if (use->kind == NODE_VAR && use->var == node->var) replace_node(use, node_copy(arena, address));
    *node = *SEQUENCE(arena);
  }
}

static Nodes members_of(Arena *arena, const Node *lvalue) {
  Nodes members = {0};
  Type *type = lvalue->type;
  for (int i = 0; type->kind == TYPE_ARRAY && i < type->length; i++) {
    Node *first = cast_to(arena, type_pointer_to(arena, type->base), node_copy(arena, lvalue));
    first->is_implicit = true;
    PUSH(arena, members, NODE(arena, NODE_INDEX, type->base, first, int_constant(arena, i)));
  }
  FOR_EACH(field, type->fields) {
    PUSH(arena, members, NODE(arena, NODE_MEMBER, field->type, node_copy(arena, lvalue)));
    LAST(members)->field = field;
  }
  return members;
}

static const char *designator_of(Arena *arena, const Node *member) {
  return member->field ? format(arena, ".%s", member->field->name)
                       : format(arena, "[%d]", (int)KID(member, 1)->value);
}

/* The list's value for each member, or NULL for zeros. Empty if one goes to no member, or two go to one. */
static Nodes in_order_of(Arena *arena, Nodes members, const Node *list) {
  Nodes values = {0};
  while (values.count < members.count) PUSH(arena, values, NULL);
  for (int i = 0, at = 0; list && i < list->kids.count; i++, at++) {
    Node *value = KID(list, i);
    if (value->kind == NODE_DESIGNATED) {
      at = INDEX_OF(members, FIND(member, members, same(designator_of(arena, member), value->text)));
      value = KID(value, 0);
    }
    if (at < 0 || at >= values.count || values.items[at]) return (Nodes){0};
    values.items[at] = value;
  }
  return values;
}

/* A copy of an aggregate, scalar by scalar. All values are computed before the first is stored. */
typedef struct {
  Arena *arena;
  Node *loads, *stores;
} Copy;

/* `value` is NULL for zeros. Returns false if it cannot be taken apart. */
static bool add_to_copy(const Copy *copy, Node *target, Node *value) {
  Arena *arena = copy->arena;
  bool is_list = !value || value->kind == NODE_INITIALIZER;
  if (type_is_scalar(target->type)) {
    if (value && (!type_is_scalar(value->type) || value->type->kind == TYPE_POINTER)) return false;
    Var *held = declare_new(arena, copy->loads, "member", target->type,
                            node_convert(arena, target->type, value ? value : int_constant(arena, 0)));
    PUSH(arena, copy->stores->kids, node_assign(arena, OP_NONE, target, node_var(arena, held)));
    return true;
  }
  if (!is_list && !type_equal(value->type, target->type)) return false;
  if (!is_list && (value->kind == NODE_VALUE_BLOCK || value->kind == NODE_COMPOUND)) {
    for (int i = 0; i < value->kids.count - 1; i++) PUSH(arena, copy->loads->kids, KID(value, i));
    return add_to_copy(copy, target, LAST(value->kids));
  }
  if (!is_list && (!node_is_lvalue(value) || node_has_effects(arena, value))) return false;
  Nodes members = members_of(arena, target),
        values = !is_list ? members_of(arena, value) : in_order_of(arena, members, value);
  return values.count == members.count &&
         ALL(member, members, add_to_copy(copy, member, values.items[member_index]));
}

static void split_copy(Arena *arena, Node *statement, Vars aggregates) {
  Copy copy = {arena, SEQUENCE(arena), SEQUENCE(arena)};
  if (statement->kind == NODE_DECLARE && KID(statement, 0) && CONTAINS(aggregates, statement->var) &&
      add_to_copy(&copy, node_var(arena, statement->var), KID(statement, 0)))
    replace_node(statement,
                 SEQUENCE(arena, node_declare(arena, statement->var, NULL), copy.loads, copy.stores));
  else if (statement->kind == NODE_ASSIGN && statement->type->kind == TYPE_RECORD &&
           is_plain(statement->type) && statement->type->size <= MOST_BYTES &&
           node_mentions_any(statement, aggregates) && !node_has_effects(arena, KID(statement, 0)) &&
           add_to_copy(&copy, KID(statement, 0), KID(statement, 1)))
    replace_node(statement, BLOCK(arena, copy.loads, copy.stores));
}

static bool holds_statement(const Node *node, int kid) {
  if (node->kind == NODE_VALUE_BLOCK) return kid < node->kids.count - 1 || node->type->kind == TYPE_VOID;
  return is_statement_list(node) || (node->kind == NODE_IF && kid > 0) ||
         (node->kind == NODE_LOOP && kid == LOOP_BODY);
}

static void split_copies(Arena *arena, Node *code, Vars aggregates) {
  FOR_EACH(kid, code->kids) {
    if (kid) split_copies(arena, kid, aggregates);
    if (kid && holds_statement(code, kid_index)) split_copy(arena, kid, aggregates);
  }
}

static Nodes scalars_in(Arena *arena, Node *lvalue) {
  Nodes scalars = {0};
  if (type_is_scalar(lvalue->type)) PUSH(arena, scalars, lvalue);
  FOR_EACH_OF(member, members_of(arena, lvalue)) PUSH_ALL(arena, scalars, scalars_in(arena, member));
  return scalars;
}

/* Which of the variable's scalars it is, or -1. */
static int position_among(Nodes scalars, const Node *node, const Var *var) {
  int64_t offset, own;
  if (!node->type || !lies_at(node, var, &offset)) return -1;
  FOR_EACH(scalar, scalars)
    if (lies_at(scalar, var, &own) && own == offset && type_equal(scalar->type, node->type))
      return scalar_index;
  return -1;
}

/* Returns false if the code uses the variable in another way than by one of its scalars. */
static bool find_uses(Arena *arena, Node *code, const Var *var, Nodes scalars, Nodes *uses) {
  if (position_among(scalars, code, var) >= 0) {
    PUSH(arena, *uses, code);
    return true;
  }
  if (code->var == var) return code->kind == NODE_DECLARE && !KID(code, 0);
  return !(code->kind == NODE_ADDRESS && lies_at(KID(code, 0), var, &(int64_t){0})) &&
         ALL(kid, code->kids, !kid || find_uses(arena, kid, var, scalars, uses));
}

static bool replace_by_scalars(Arena *arena, Node *code, Var *var) {
  Nodes scalars = scalars_in(arena, node_var(arena, var)), uses = {0};
  Node *declarations = SEQUENCE(arena);
  if (!find_uses(arena, code, var, scalars, &uses)) return false;
  FOR_EACH(scalar, scalars) declare_new(arena, declarations, var->name, scalar->type, NULL);
  FOR_EACH(use, uses)
    replace_node(use, node_var(arena, KID(declarations, position_among(scalars, use, var))->var));
  replace_node(FIND(node, nodes_under(arena, code), node->var == var), declarations);
  return true;
}

/* A constant one now gets its members by assignment. */
static Vars own_aggregates(Arena *arena, Node *code) {
  Vars aggregates = {0};
  FOR_EACH_OF(var, declared_variables(arena, code)) {
    if (!is_small_aggregate(var)) continue;
    Var *own = arena_copy(arena, var, sizeof *var);
    own->is_const = false;
    node_rename(code, var, own);
    PUSH(arena, aggregates, own);
  }
  return aggregates;
}

bool replace_aggregates(Nest *copy) {
  Arena *arena = copy->unit->arena;
  Node *body = KID(copy->loop, LOOP_BODY);
  bool has_replaced = false;
  unroll_loops_over_members(copy);
  Vars aggregates = own_aggregates(arena, body);
  propagate_pointers(arena, body, aggregates);
  split_copies(arena, body, aggregates);
  FOR_EACH(var, aggregates) has_replaced |= replace_by_scalars(arena, body, var);
  return has_replaced;
}
