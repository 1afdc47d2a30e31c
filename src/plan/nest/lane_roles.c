/* What becomes of each variable and each scratch array when a column runs in lanes. The statements between
 * two loops form a segment, which runs for all lanes before the next. */
#include "ir/liveness.h"
#include "ir/walk.h"
#include "plan/nest/lanes.h"

static const ColumnRole roles[] = {COLUMN_UNIFORM, COLUMN_REPEATED, COLUMN_EXPANDED, COLUMN_LOCAL};

typedef struct {
  Pattern *pattern;
  Arena *arena;
  Columns *columns;
  Vars varying;  /* all that the program sets, and the counters of the lanes and rows */
  Vars in_scope; /* those among them that are uniform or repeated here */
  Nodes segments;
  Nodes strays; /* uses of variables where they are neither uniform nor repeated */
} Caster;

ColumnRole role_of(const Columns *columns, const Var *var) {
  const ColumnRole *role = table_find_pointer(&columns->roles, var);
  return role ? *role : COLUMN_LOCAL;
}

static void give_role(Caster *caster, const Var *var, ColumnRole role) {
  table_put_pointer(caster->arena, &caster->columns->roles, var, &roles[role]);
}

Var *defined_variable(const Node *statement) {
  if (statement->kind == NODE_DECLARE) return KID(statement, 0) && !KID(statement, 1) ? statement->var : NULL;
  return statement->kind == NODE_ASSIGN && statement->op == OP_NONE ? KID(statement, 0)->var : NULL;
}

bool is_shared_loop(const Node *statement) {
  return statement->kind == NODE_LOOP && statement->form == LOOP_FOR;
}

static int count_settings(Arena *arena, Node *code, const Var *var) {
  Nodes all = nodes_under(arena, code);
  int count = 0;
  FOR_EACH(node, all)
    count += node->kind == NODE_DECLARE ? node->var == var && KID(node, 0)
                                        : node_target(node) && node_target(node)->var == var;
  return count;
}

/* The least settled of the variables that it reads from outside itself. */
static ColumnRole role_of_operands(const Caster *caster, Node *code, Vars own) {
  Nodes all = nodes_under(caster->arena, code);
  Vars declared = declared_variables(caster->arena, code);
  ColumnRole worst = COLUMN_UNIFORM;
  FOR_EACH(node, all) {
    if (node->kind != NODE_VAR || !CONTAINS(caster->varying, node->var) || CONTAINS(own, node->var) ||
        CONTAINS(declared, node->var) || type_is_array(node->type))
      continue;
    ColumnRole role =
        CONTAINS(caster->in_scope, node->var) ? role_of(caster->columns, node->var) : COLUMN_LOCAL;
    if (role > worst) worst = role;
  }
  return worst;
}

static bool cast_definition(Caster *caster, Node *statement) {
  Var *var = defined_variable(statement);
  if (!var || !type_is_scalar(var->type) || var->address_taken || var->storage != STORAGE_AUTOMATIC ||
      count_settings(caster->arena, caster->columns->program, var) != 1 ||
      !statement_is_repeatable(caster->pattern, statement))
    return false;
  Node *value = KID(statement, statement->kind == NODE_ASSIGN);
  ColumnRole role = role_of_operands(caster, value, (Vars){0});
  if (role > COLUMN_REPEATED || (role == COLUMN_REPEATED && type_is_floating(var->type)) ||
      node_has_effects(caster->arena, value))
    return false;
  give_role(caster, var, role);
  PUSH(caster->arena, caster->in_scope, var);
  return true;
}

static bool cast_block(Caster *caster, Node *block);

static bool cast_loop(Caster *caster, Node *node) {
  const Loop *loop =
      node == caster->columns->exchanged ? caster->columns->depth : loop_at(caster->pattern, node);
  Node *header =
      NODE(caster->arena, NODE_BLOCK, NULL, KID(node, LOOP_INIT), KID(node, LOOP_TEST), KID(node, LOOP_STEP));
  if (!loop || !loop->slack || !statement_is_repeatable(caster->pattern, header) ||
      role_of_operands(caster, header, loop->stepped) != COLUMN_UNIFORM)
    return false;
  Vars set = assigned_variables(caster->arena, header), declared = declared_variables(caster->arena, header);
  FOR_EACH(var, declared) PUSH_UNIQUE(caster->arena, set, var);
  int outside = caster->in_scope.count;
  FOR_EACH(var, set) {
    if (!CONTAINS(loop->stepped, var) || count_settings(caster->arena, KID(node, LOOP_INIT), var) != 1)
      return false;
    give_role(caster, var, COLUMN_UNIFORM);
    PUSH(caster->arena, caster->in_scope, var);
  }
  bool fits = cast_block(caster, KID(node, LOOP_BODY));
  caster->in_scope.count = outside;
  return fits;
}

/* It may use what is uniform or repeated only where that is defined, and never change it. */
static bool fits_segment(const Caster *caster, Node *statement, Nodes *strays) {
  Nodes all = nodes_under(caster->arena, statement);
  FOR_EACH(node, all)
    if (node->kind == NODE_VAR && CONTAINS(caster->varying, node->var) &&
        (!CONTAINS(caster->in_scope, node->var) || node_assigns(statement, node->var)))
      PUSH(caster->arena, *strays, node);
  return statement->kind != NODE_LABEL && !node_contains_kind(statement, NODE_LOOP) &&
         !node_contains_kind(statement, NODE_CONTINUE);
}

static bool cast_block(Caster *caster, Node *block) {
  Arena *arena = caster->arena;
  Nodes statements = node_statements(arena, block);
  Node *segment = NULL;
  int outside = caster->in_scope.count;
  FOR_EACH(statement, statements) {
    if (is_shared_loop(statement)) {
      segment = NULL;
      if (!cast_loop(caster, statement)) return false;
    } else if (!cast_definition(caster, statement)) {
      if (!segment) PUSH(arena, caster->segments, segment = NODE(arena, NODE_BLOCK, NULL));
      PUSH(arena, segment->kids, statement);
      if (!fits_segment(caster, statement, &caster->strays)) return false;
    }
  }
  caster->in_scope.count = outside;
  return true;
}

static bool is_read_first(Arena *arena, const Var *var, Node *segment) {
  Node *start = NODE(arena, NODE_SEQUENCE, NULL);
  return is_read_later(var, start, NODE(arena, NODE_BLOCK, NULL, start, segment));
}

/* Then it can stay an ordinary local of that segment. */
static bool is_in_one_segment(const Caster *caster, const Var *var) {
  Nodes all = nodes_under(caster->arena, caster->columns->program), uses = {0};
  FOR_EACH(node, all)
    if (node->var == var) PUSH(caster->arena, uses, node);
  FOR_EACH(array, caster->pattern->arrays)
    if (array->var == var)
      FOR_EACH(access, array->accesses) PUSH(caster->arena, uses, access->node);
  FOR_EACH(segment, caster->segments) {
    bool holds_all = true;
    FOR_EACH(use, uses) holds_all &= node_contains(segment, use);
    if (holds_all) return true;
  }
  return false;
}

/* The expression with uniform variables replaced by their values, or NULL if it needs others. */
static Node *outside_program(const Caster *caster, const Node *expression) {
  Node *copy = node_copy(caster->arena, expression);
  Nodes parts = nodes_under(caster->arena, copy), all = nodes_under(caster->arena, caster->columns->program);
  FOR_EACH(part, parts) {
    Node *value = NULL;
    if (part->kind != NODE_VAR || !CONTAINS(caster->varying, part->var)) continue;
    FOR_EACH(node, all)
      if (node->kind == NODE_DECLARE && defined_variable(node) == part->var &&
          role_of(caster->columns, part->var) == COLUMN_UNIFORM &&
          !node_assigns(caster->columns->program, part->var))
        value = outside_program(caster, KID(node, 0));
    if (!value) return NULL;
    *part = *node_convert(caster->arena, part->type, value);
  }
  return copy;
}

static bool can_relocate(const Array *array) {
  FOR_EACH(access, array->accesses)
    if (access->through_pointer || access->is_partial || !type_is_scalar(access->node->type)) return false;
  return !array->has_mixed_sizes && !array->is_loose && array->level == 0 && !array->is_passed_on;
}

static bool add_local_scratch(Caster *caster, Var *var) {
  ColumnScratch scratch = {.local = var};
  FOR_EACH(array, caster->pattern->arrays) {
    if (array->var != var || array->kind != ARRAY_LOCAL) continue;
    if (!can_relocate(array)) return false;
    PUSH(caster->arena, scratch.arrays, array);
  }
  Nodes all = nodes_under(caster->arena, caster->columns->program);
  FOR_EACH(node, all)
    if (node->kind == NODE_DECLARE && node->var == var &&
        (KID(node, 0) || (KID(node, 1) && !(scratch.length = outside_program(caster, KID(node, 1))))))
      return false;
  PUSH(caster->arena, caster->columns->scratch, scratch);
  return type_is_array(var->type);
}

static bool cast_variable(Caster *caster, Var *var, Vars declared) {
  if (role_of(caster->columns, var) != COLUMN_LOCAL) return true;
  if (CONTAINS(declared, var) && (!type_is_scalar(var->type) || var->address_taken))
    return is_in_one_segment(caster, var) || add_local_scratch(caster, var);
  const Capture *capture = pattern_capture(caster->pattern, var);
  if (!type_is_scalar(var->type) || (capture && (capture->is_read || capture->by_address))) return false;
  FOR_EACH(segment, caster->segments)
    if (is_read_first(caster->arena, var, segment)) give_role(caster, var, COLUMN_EXPANDED);
  return true;
}

static bool add_private_scratch(Caster *caster) {
  FOR_EACH(group, caster->pattern->private_groups) {
    FOR_EACH(array, group) {
      if (!array->is_discarded || array->needs_copy_in || !can_relocate(array)) return false;
      FOR_EACH(access, array->accesses)
        if (!loop_encloses(caster->columns->lanes, access->loop)) return false;
    }
    PUSH(caster->arena, caster->columns->scratch, (ColumnScratch){group, .window = group_index});
  }
  return true;
}

static void add_counters(Caster *caster, const Loop *loop) {
  if (loop)
    FOR_EACH(var, loop->stepped) {
      PUSH(caster->arena, caster->varying, var);
      PUSH(caster->arena, caster->in_scope, var);
      give_role(caster, var, COLUMN_REPEATED);
    }
}

bool assign_roles(Pattern *pattern, Columns *columns) {
  Arena *arena = pattern->unit->arena;
  Caster caster = {pattern, arena, columns, assigned_variables(arena, columns->program)};
  Vars declared = declared_variables(arena, columns->program);
  FOR_EACH(var, declared) PUSH_UNIQUE(arena, caster.varying, var);
  add_counters(&caster, columns->lanes);
  add_counters(&caster, columns->rows);
  if (!cast_block(&caster, columns->program) || !add_private_scratch(&caster)) return false;
  FOR_EACH(stray, caster.strays)
    if (role_of(columns, stray->var) != COLUMN_LOCAL) return false;
  FOR_EACH(var, caster.varying)
    if (!cast_variable(&caster, var, declared)) return false;
  return true;
}
