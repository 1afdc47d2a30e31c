/* A scalar that carries a neighbouring element from one iteration to the next, as `left` and `corner` do in a
 * table, becomes a read of that element again. The loop can then start at any of its iterations, and
 * vectorise. */
#include "plan/dense/dense.h"
#include "plan/normal/normal.h"

typedef struct {
  Nest *nest;
  Statements all;
  const Loop *loop;
  Var *var;
  Statement *start, *renewal;
} Carrier;

static const Access *element_read_by(const Statement *statement) {
  const Node *value = KID(statement->code, 1);
  bool is_plain = value && statement->code->op == OP_NONE && array_of_leaf(value) &&
                  type_equal(value->type, statement->code->type);
  return is_plain ? value->access : NULL;
}

/* The statement after which the variable equals an element, and that element. */
static const Access *carried_element(const Carrier *carrier, const Statement **since) {
  *since = FIND(copy, carrier->all,
                copy->order > carrier->renewal->order && copy->loop == carrier->loop &&
                    copy->when == carrier->renewal->when && is_copy_of(copy, carrier->var));
  if (*since) return target_of(*since)->access;
  *since = carrier->renewal;
  const Node *value = KID((*since)->code, 1);
  const Var *source = value && (*since)->code->op == OP_NONE && type_equal(value->type, carrier->var->type)
                          ? value->var
                          : NULL;
  const Statement *load = source ? definition_for(carrier->all, *since, source) : NULL;
  if (load && load->loop == carrier->loop &&
      !ANY(other, carrier->all,
           target_of(other)->var == source && other->order > load->order && other->order < (*since)->order))
    *since = load;
  return element_read_by(*since);
}

/* The stores after `since` in its own loop, or before `limit` in the text. */
static bool is_overwritten(const Carrier *carrier, const Statement *since, const Access *element, int limit) {
  Node *leaf = leaf_for(carrier->nest->unit->arena, carrier->var->type, element);
  return ANY(other, carrier->all,
             other->order > since->order && (limit ? other->order < limit : other->loop == since->loop) &&
                 may_change(carrier->nest, other, leaf));
}

static bool starts_one_before(const Carrier *carrier, const Access *first, const Access *element) {
  Algebra *algebra = carrier->nest->algebra;
  return first && element && first->array == element->array &&
         ALL(index, element->index,
             poly_substitute(algebra, index, carrier->loop->counter, poly_constant(algebra, -1)) ==
                 first->index.items[index_index]);
}

/* The element as the iteration before had it; NULL if its subscripts take more than the counter. */
static Node *one_step_back(const Carrier *carrier, const Access *element) {
  Arena *arena = carrier->nest->unit->arena;
  Node *lvalue = node_copy(arena, element->node);
  Step step;
  if (node_has_effects(arena, lvalue) || !node_is_step(KID(carrier->loop->node, LOOP_STEP), &step) ||
      node_mentions_any(lvalue, changed_variables(arena, KID(carrier->loop->node, LOOP_BODY))) ||
      !loop_has_constant_steps(arena, carrier->loop) || !type_is_integer(step.var->type) ||
      step.var->type->size < 4)
    return NULL;
  Node *amount =
      step.amount ? node_convert(arena, step.var->type, step.amount) : node_integer(arena, step.var->type, 1);
  FOR_EACH_OF(node, nodes_under(arena, lvalue))
    if (node->var == step.var)
      replace_node(node, node_binary(arena, step.op == OP_ADD ? OP_SUB : OP_ADD, node->type,
                                     node_var(arena, step.var), node_copy(arena, amount)));
  return lvalue;
}

/* It is set once before the loop and once in each iteration, and only the loop reads it. */
static bool find_writes(Carrier *carrier) {
  const Nest *nest = carrier->nest;
  const Loop *loop = carrier->loop;
  const Capture *capture = find_capture(nest->captures, carrier->var);
  FOR_EACH(statement, carrier->all) {
    if (target_of(statement)->var != carrier->var) continue;
    Statement **slot = statement->loop == loop ? &carrier->renewal : &carrier->start;
    if (*slot) return false;
    *slot = statement;
  }
  return carrier->start && carrier->renewal && carrier->start->loop == loop->parent &&
         carrier->start->order < loop->order &&
         carrier->renewal->when == cond_and(nest->algebra, carrier->start->when, loop->test) &&
         !(capture && capture->is_set) &&
         ALL(use, nest->scalar_uses, use.node->var != carrier->var || use.is_write || use.loop == loop);
}

static bool restore_element(Carrier *carrier) {
  Arena *arena = carrier->nest->unit->arena;
  const Statement *since;
  const Access *first = element_read_by(carrier->start), *element = carried_element(carrier, &since);
  Node *source = carrier->start->source,
       *earlier = starts_one_before(carrier, first, element) ? one_step_back(carrier, element) : NULL;
  if (!earlier || is_overwritten(carrier, carrier->start, first, carrier->loop->order) ||
      is_overwritten(carrier, since, element, 0) ||
      node_has_effects(arena, KID(source, source->kind == NODE_ASSIGN)))
    return false;
  Node *loop = carrier->loop->node;
  Var *own = var_new(arena, carrier->var->name, carrier->var->type);
  node_rename(KID(loop, LOOP_BODY), carrier->var, own);
  KID(loop, LOOP_BODY) = BLOCK(arena, node_declare(arena, own, earlier), KID(loop, LOOP_BODY));
  *source = *SEQUENCE(arena);
  return true;
}

bool restore_elements(Nest *copy) {
  Arena *arena = copy->unit->arena;
  Statements all = list_statements(copy);
  bool has_changed = false;
  FOR_EACH(loop, copy->loops) {
    if (!loop->carries_scalar || loop->has_inner_loop || !loop->parent || !loop->bound) continue;
    Nodes beside = node_statements(arena, KID(loop->parent->node, LOOP_BODY));
    FOR_EACH_OF(var, assigned_variables(arena, KID(loop->node, LOOP_BODY))) {
      Carrier carrier = {copy, all, loop, var};
      has_changed |= !node_mentions(header_of(arena, loop->node), var) && find_writes(&carrier) &&
                     CONTAINS(beside, carrier.start->source) && restore_element(&carrier);
    }
  }
  return has_changed;
}
