/* The obstacles that show in the tree alone, before it is interpreted. */
#include "analysis/passes.h"
#include "ir/openmp.h"
#include "ir/quota.h"

static bool ends_program(const Node *node) { return called_function(node) && node_callee(node)->is_noreturn; }

bool is_error_path(const Node *block) {
  return ANY(statement, block->kids,
             ends_program(statement) || (statement->kind == NODE_VALUE_BLOCK && is_error_path(statement)));
}

bool check_type(Verdict *verdict, const Type *type, Location at) {
  if (!type || type->kind == TYPE_FUNCTION) return true;
  if (type->kind != TYPE_UNSUPPORTED) return check_type(verdict, type->base, at);
  verdict_keep(verdict, at, "pragmacc cannot analyse the type '%s'", type->name);
  return false;
}

/* Returns whether the interpreter can run it. */
static bool check_node(Nest *nest, const Node *node) {
  const Type *type = node->var ? node->var->type : node->type;
  if (node->kind == NODE_UNSUPPORTED)
    verdict_keep(nest->verdict, node->at, "pragmacc cannot analyse %s", node->text);
  else if (!check_type(nest->verdict, type, node->at))
    return false;
  else if (type && type->is_volatile)
    verdict_keep(nest->verdict, node->at, "the order of volatile accesses must not change");
  else if (ends_program(node) && !same(node_callee(node)->name, "__builtin_unreachable"))
    verdict_doubt(nest->verdict, node->at,
                  starts_with(node_callee(node)->name, "__assert")
                      ? "'assert' may end the program in the middle of the loop (-DNDEBUG removes it)"
                      : format(nest->unit->arena, "'%s' ends the program in the middle of the loop",
                               node_callee(node)->name));
  return node->kind != NODE_UNSUPPORTED;
}

/* The loop is kept, so its copy can do without the jump, and show what else is in the way. */
static void keep_for_exit(Nest *nest, Node *jump, const char *keyword) {
  verdict_keep(nest->verdict, jump->at, "'%s' leaves the loop early", keyword);
  *jump = (Node){NODE_SEQUENCE, .at = jump->at};
}

/* A variable can be renamed in generated code, but a function or a typedef cannot. */
void check_spelling(Verdict *verdict, const Node *node) {
  const char *name = node->kind == NODE_FUNCTION ? node->function->name : NULL;
  for (const Type *type = node->var ? node->var->type : node->type; type && !name; type = type->base)
    if (type->kind == TYPE_RECORD) name = type->name;
  if (name && starts_with(name, GENERATED_PREFIX))
    verdict_keep(verdict, node->at, "generated code has names that start like '%s'; rename it", name);
}

static bool check_nesting(Nest *nest, Node *node, int loops, int switches) {
  if (!node) return true;
  bool enters = node->kind == NODE_CASE && switches == 0,
       is_deep = node->kind == NODE_LOOP && loops == MAX_LOOP_DEPTH;
  bool is_sound = !enters && !is_deep;
  if (node->kind == NODE_RETURN) keep_for_exit(nest, node, "return");
  if (node->kind == NODE_BREAK && loops == 1 && switches == 0) keep_for_exit(nest, node, "break");
  if (enters) verdict_keep(nest->verdict, node->at, "a 'case' jumps into a loop");
  if (is_deep) verdict_keep(nest->verdict, node->at, "loops nest more than %d deep", MAX_LOOP_DEPTH);
  FOR_EACH(kid, node->kids)
    is_sound &= check_nesting(nest, kid, loops + (node->kind == NODE_LOOP),
                              node->kind == NODE_LOOP ? 0 : switches + (node->kind == NODE_SWITCH));
  return is_sound;
}

typedef struct {
  Nest *nest;
  Nodes open;   /* gotos whose label is still to come */
  Nodes labels; /* those passed, in the blocks around the current node */
  Table arrivals;
} Jumper;

static int *arrivals_at(Jumper *jumper, const Label *label) {
  Arena *arena = jumper->nest->unit->arena;
  int *count = table_find_pointer(&jumper->arrivals, label);
  if (!count) table_put_pointer(arena, &jumper->arrivals, label, count = NEW(arena, int, 0));
  return count;
}

static void match_jumps(Jumper *jumper, Node *node) {
  if (!node) return;
  Arena *arena = jumper->nest->unit->arena;
  if (node->kind == NODE_GOTO) PUSH(arena, jumper->open, node);
  if (node->kind == NODE_LABEL) PUSH(arena, jumper->labels, node);
  if (node->label)
    FOR_EACH(label, jumper->labels)
      for (int i = jumper->open.count - 1; i >= 0; i--) {
        if (label->label != node->label || jumper->open.items[i]->label != node->label) continue;
        jumper->open.items[i] = jumper->open.items[--jumper->open.count];
        ++*arrivals_at(jumper, node->label);
      }
  int outer_labels = jumper->labels.count;
  FOR_EACH(kid, node->kids) match_jumps(jumper, kid);
  jumper->labels.count = outer_labels;
}

/* A jump is followed to any later label in the loop, and to an earlier one in a block around it. */
static bool check_jumps(Nest *nest, Nodes all) {
  Jumper jumper = {nest};
  bool is_sound = true;
  match_jumps(&jumper, nest->loop);
  FOR_EACH(node, all) {
    if (node->kind != NODE_LABEL || *arrivals_at(&jumper, node->label) >= node->label->uses) continue;
    verdict_keep(nest->verdict, node->at, "'goto %s' jumps back into a block, or into the loop",
                 node->label->name);
    is_sound = false;
  }
  FOR_EACH(jump, jumper.open)
    if (is_sound) keep_for_exit(nest, jump, "goto");
  return is_sound;
}

bool needs_own_team(const Unit *unit, const Pragma *pragma) {
  return unit->has_openmp && openmp_involves_team(pragma) &&
         !(pragma->statement && openmp_is(unit->arena, pragma, "parallel for") &&
           ANY(other, pragma->statement->pragmas, other->directive));
}

static void check_foreign_pragmas(Nest *nest) {
  FOR_EACH(pragma, nest->unit->pragmas) {
    bool in_callee = pragma->function && CONTAINS(nest->inlined, pragma->function);
    if ((in_callee || pragma->function == nest->site->owner) && pragma_sets_floating_options(pragma))
      verdict_keep(nest->verdict, pragma->at, "this pragma sets floating-point options for one block");
    if (in_callee && needs_own_team(nest->unit, pragma))
      verdict_keep(nest->verdict, pragma->at,
                   "it calls '%s', which has an OpenMP directive that -fopenmp makes live",
                   pragma->function->name);
  }
}

/* Inlined, it sums serially. Called by the original loop, it would use its tree. */
static bool is_callees_tree_reduction(const Nest *nest, Node *node) {
  bool reduces = ANY(pragma, node->pragmas,
                     pragma->directive && !pragma->directive->is_ordered &&
                         (pragma->directive->reductions.count > 0 || pragma->directive->infers_reductions));
  if (!reduces || node->owner == nest->site->owner) return false;
  return ANY(part, nodes_under(nest->unit->arena, node), node_target(part) && !type_is_integer(part->type));
}

bool check_constructs(Nest *nest) {
  Nodes all = nodes_under(nest->unit->arena, nest->loop);
  bool is_sound = true;
  FOR_EACH(node, all) {
    is_sound &= check_node(nest, node);
    check_spelling(nest->verdict, node);
    nest->has_nested_reduction |= is_callees_tree_reduction(nest, node);
  }
  is_sound &= check_nesting(nest, nest->loop, 0, 0);
  is_sound &= check_jumps(nest, all);
  check_foreign_pragmas(nest);
  return is_sound;
}

static void name_calls_below(Nest *nest, const Node *node) {
  if (!node || ((node->kind == NODE_BLOCK || node->kind == NODE_SEQUENCE) && is_error_path(node))) return;
  FOR_EACH(kid, node->kids) name_calls_below(nest, kid);
  if (node->kind == NODE_CALL && !node->reduction && !node_is_intrinsic_call(node, INTRINSIC_STOP) &&
      !call_is_reentrant(node) && !call_keeps_to(node, EFFECTS_OF_PURE) && !has_known_extents(node) &&
      !ends_program(node) && !has_known_body(node_callee(node)))
    report_opaque_call(nest, node);
}

void name_opaque_calls(Nest *nest) {
  if (nest->verdict->outcome == OUTCOME_KEPT) name_calls_below(nest, nest->loop);
}
