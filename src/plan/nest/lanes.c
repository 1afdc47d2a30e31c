/* Lays out a schedule's lanes: the statements that they run, and what becomes of each variable and scratch
 * array. The statements between two loops form a segment, which runs for all lanes before the next. */
#include "plan/nest/lanes.h"
#include "ir/liveness.h"

static const LaneRole roles[] = {LANE_UNIFORM, LANE_REPEATED, LANE_EXPANDED, LANE_LOCAL};

typedef struct {
  const Nest *nest;
  Arena *arena;
  Lanes *layout;
  Vars varying;  /* all that the program sets, and the counters of the lanes */
  Vars in_scope; /* those among them that are uniform or repeated here */
  Nodes segments;
  Nodes strays; /* uses of variables where they are neither uniform nor repeated */
} RoleFinder;

LaneRole role_of(const Lanes *layout, const Var *var) {
  const LaneRole *role = table_find_pointer(&layout->roles, var);
  return role ? *role : LANE_LOCAL;
}

static void give_role(RoleFinder *finder, const Var *var, LaneRole role) {
  table_put_pointer(finder->arena, &finder->layout->roles, var, &roles[role]);
}

Var *defined_variable(const Node *statement) {
  if (statement->kind == NODE_DECLARE) return KID(statement, 0) && !KID(statement, 1) ? statement->var : NULL;
  return statement->kind == NODE_ASSIGN && statement->op == OP_NONE ? KID(statement, 0)->var : NULL;
}

static int count_settings(Arena *arena, Node *code, const Var *var) {
  Nodes all = nodes_under(arena, code);
  int count = 0;
  FOR_EACH(node, all)
    count += node->kind == NODE_DECLARE ? node->var == var && KID(node, 0)
                                        : node_target(node) && node_target(node)->var == var;
  return count;
}

/* The role of the variable that varies most among those which it reads from outside itself. */
static LaneRole role_of_operands(const RoleFinder *finder, Node *code, Vars own) {
  Nodes all = nodes_under(finder->arena, code);
  Vars declared = declared_variables(finder->arena, code);
  LaneRole worst = LANE_UNIFORM;
  FOR_EACH(node, all) {
    if (node->kind != NODE_VAR || !CONTAINS(finder->varying, node->var) || CONTAINS(own, node->var) ||
        CONTAINS(declared, node->var) || type_is_array(node->type))
      continue;
    LaneRole role = CONTAINS(finder->in_scope, node->var) ? role_of(finder->layout, node->var) : LANE_LOCAL;
    if (role > worst) worst = role;
  }
  return worst;
}

static bool assign_definition(RoleFinder *finder, Node *statement) {
  Var *var = defined_variable(statement);
  if (!var || !type_is_scalar(var->type) || var->address_taken || var->storage != STORAGE_AUTOMATIC ||
      count_settings(finder->arena, finder->layout->program, var) != 1 ||
      !statement_is_repeatable(finder->nest, statement))
    return false;
  Node *value = KID(statement, statement->kind == NODE_ASSIGN);
  LaneRole role = role_of_operands(finder, value, (Vars){0});
  if (role > LANE_REPEATED || (role == LANE_REPEATED && type_is_floating(var->type)) ||
      node_has_effects(finder->arena, value))
    return false;
  give_role(finder, var, role);
  PUSH(finder->arena, finder->in_scope, var);
  return true;
}

static bool assign_block(RoleFinder *finder, Node *block);

static bool assign_loop(RoleFinder *finder, Node *node) {
  const Loop *loop = loop_at(finder->nest, node);
  Node *header = header_of(finder->arena, node);
  if (!loop || !loop->bound || !statement_is_repeatable(finder->nest, header) ||
      role_of_operands(finder, header, loop->stepped) != LANE_UNIFORM)
    return false;
  Vars set = changed_variables(finder->arena, header);
  int outside = finder->in_scope.count;
  FOR_EACH(var, set) {
    if (!CONTAINS(loop->stepped, var) || count_settings(finder->arena, KID(node, LOOP_INIT), var) != 1)
      return false;
    give_role(finder, var, LANE_UNIFORM);
    PUSH(finder->arena, finder->in_scope, var);
  }
  bool fits = assign_block(finder, KID(node, LOOP_BODY));
  finder->in_scope.count = outside;
  return fits;
}

bool branches_around_loop(const Node *statement) {
  return statement->kind == NODE_IF && node_contains_kind(statement, NODE_LOOP);
}

/* All lanes must go the same way. */
static bool assign_branches(RoleFinder *finder, Node *branch) {
  Node *test = KID(branch, 0);
  return !node_has_effects(finder->arena, test) && statement_is_repeatable(finder->nest, test) &&
         role_of_operands(finder, test, (Vars){0}) == LANE_UNIFORM && assign_block(finder, KID(branch, 1)) &&
         (!KID(branch, 2) || assign_block(finder, KID(branch, 2)));
}

/* It may use what is uniform or repeated only where that is defined, and never change it. */
static bool fits_segment(RoleFinder *finder, Node *statement) {
  FOR_EACH_OF(node, nodes_under(finder->arena, statement))
    if (node->kind == NODE_VAR && CONTAINS(finder->varying, node->var) &&
        (!CONTAINS(finder->in_scope, node->var) || node_assigns(statement, node->var)))
      PUSH(finder->arena, finder->strays, node);
  return statement->kind != NODE_LABEL && !node_contains_kind(statement, NODE_LOOP) &&
         !node_contains_kind(statement, NODE_CONTINUE);
}

static bool assign_block(RoleFinder *finder, Node *block) {
  Arena *arena = finder->arena;
  Nodes statements = node_statements(arena, block);
  Node *segment = NULL;
  int outside = finder->in_scope.count;
  FOR_EACH(statement, statements) {
    if (node_is_for(statement)) {
      segment = NULL;
      if (!assign_loop(finder, statement)) return false;
    } else if (branches_around_loop(statement)) {
      segment = NULL;
      if (!assign_branches(finder, statement)) return false;
    } else if (!assign_definition(finder, statement)) {
      if (!segment) PUSH(arena, finder->segments, segment = BLOCK(arena));
      PUSH(arena, segment->kids, statement);
      if (!fits_segment(finder, statement)) return false;
    }
  }
  finder->in_scope.count = outside;
  return true;
}

/* Then it can stay an ordinary local of that segment. */
static bool is_in_one_segment(const RoleFinder *finder, const Var *var) {
  Nodes all = nodes_under(finder->arena, finder->layout->program), uses = {0};
  FOR_EACH(node, all)
    if (node->var == var) PUSH(finder->arena, uses, node);
  FOR_EACH(array, finder->nest->arrays)
    if (array->var == var)
      FOR_EACH(access, array->accesses) PUSH(finder->arena, uses, access->node);
  FOR_EACH(segment, finder->segments) {
    bool holds_all = true;
    FOR_EACH(use, uses) holds_all &= node_contains(segment, use);
    if (holds_all) return true;
  }
  return false;
}

/* The expression with uniform variables replaced by their values, or NULL if it needs others. */
static Node *outside_program(const RoleFinder *finder, const Node *expression) {
  Node *copy = node_copy(finder->arena, expression);
  Nodes parts = nodes_under(finder->arena, copy), all = nodes_under(finder->arena, finder->layout->program);
  FOR_EACH(part, parts) {
    Node *value = NULL;
    if (part->kind != NODE_VAR || !CONTAINS(finder->varying, part->var)) continue;
    FOR_EACH(node, all)
      if (node->kind == NODE_DECLARE && defined_variable(node) == part->var &&
          role_of(finder->layout, part->var) == LANE_UNIFORM &&
          !node_assigns(finder->layout->program, part->var))
        value = outside_program(finder, KID(node, 0));
    if (!value) return NULL;
    *part = *node_convert(finder->arena, part->type, value);
  }
  return copy;
}

static bool can_relocate(const Array *array) {
  FOR_EACH(access, array->accesses)
    if (access->through_pointer || access->is_partial || !type_is_scalar(access->node->type)) return false;
  return !array->has_mixed_sizes && !array->is_loose && array->level == 0 && !array->is_passed_on;
}

static bool add_local_scratch(RoleFinder *finder, Var *var) {
  LaneScratch scratch = {.local = var};
  FOR_EACH(array, finder->nest->arrays) {
    if (array->var != var || array->kind != ARRAY_LOCAL) continue;
    if (!can_relocate(array)) return false;
    PUSH(finder->arena, scratch.arrays, array);
  }
  FOR_EACH_OF(node, nodes_under(finder->arena, finder->layout->program))
    if (node->kind == NODE_DECLARE && node->var == var &&
        (KID(node, 0) || (KID(node, 1) && !(scratch.length = outside_program(finder, KID(node, 1))))))
      return false;
  PUSH(finder->arena, finder->layout->scratch, scratch);
  return type_is_array(var->type);
}

static bool assign_variable(RoleFinder *finder, Var *var, Vars declared) {
  if (role_of(finder->layout, var) != LANE_LOCAL) return true;
  if (CONTAINS(declared, var) && (!type_is_scalar(var->type) || var->address_taken))
    return is_in_one_segment(finder, var) || add_local_scratch(finder, var);
  const Capture *capture = find_capture(finder->nest->captures, var);
  if (!type_is_scalar(var->type) ||
      (capture && (capture->by_address ||
                   (capture->is_read && is_read_first(finder->arena, var, finder->layout->program)))))
    return false;
  FOR_EACH(segment, finder->segments)
    if (is_read_first(finder->arena, var, segment)) give_role(finder, var, LANE_EXPANDED);
  return true;
}

static bool add_private_scratch(RoleFinder *finder) {
  FOR_EACH(group, finder->nest->private_groups) {
    FOR_EACH(array, group) {
      if (array->needs_marks || array->needs_copy_in || !can_relocate(array)) return false;
      if (!ALL(access, array->accesses, loop_encloses(finder->layout->loop, access->loop))) return false;
    }
    PUSH(finder->arena, finder->layout->scratch, (LaneScratch){group, .window = group_index});
  }
  return true;
}

static void add_counters(RoleFinder *finder, const Loop *loop) {
  FOR_EACH(var, loop->stepped) {
    PUSH(finder->arena, finder->varying, var);
    PUSH(finder->arena, finder->in_scope, var);
    give_role(finder, var, LANE_REPEATED);
  }
}

/* Returns whether the program can run in lanes. */
static bool assign_roles(const Nest *nest, Lanes *layout) {
  Arena *arena = nest->unit->arena;
  RoleFinder finder = {nest, arena, layout, changed_variables(arena, layout->program)};
  Vars declared = declared_variables(arena, layout->program);
  add_counters(&finder, layout->loop);
  if (!assign_block(&finder, layout->program) || !add_private_scratch(&finder)) return false;
  if (ANY(stray, finder.strays, role_of(layout, stray->var) != LANE_LOCAL)) return false;
  FOR_EACH(var, finder.varying)
    if (!assign_variable(&finder, var, declared)) return false;
  return true;
}

Lanes *lanes_of(const Nest *nest, Schedule schedule) {
  const Transform *lanes = schedule_find(schedule, TRANSFORM_LANES, NULL),
                  *moved = schedule_find(schedule, TRANSFORM_INTERCHANGE, NULL);
  Loop *loop = lanes ? lanes->loop : moved->loop, *innermost = moved ? moved->other : loop;
  Lanes *layout =
      NEW(nest->unit->arena, Lanes, loop, innermost, KID(innermost->node, LOOP_BODY), .is_plain = !lanes);
  if (!lanes) return layout;
  layout->width = lanes->amount;
  if (!assign_roles(nest, layout)) return NULL;
  layout->is_fixed = schedule_find(schedule, TRANSFORM_REGISTERS, loop) && layout->scratch.count == 0;
  return layout;
}
