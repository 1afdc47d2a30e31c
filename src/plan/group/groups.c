/* Finds the groups: the outermost loops around stages, and the longest runs of statements with several. */
#include "analysis/extend/extend.h"
#include "ir/graph.h"
#include "ir/print.h"
#include "plan/group/grouping.h"

static void find_groups(Grouper *grouper, Node *node, Function *owner, const Directive *enclosing);

static void add_stages(Grouper *grouper, Construct *construct) {
  FOR_EACH(nest, construct->delegates) add_stages(grouper, nest);
  if (construct_runs_itself(construct) && !construct->sharing)
    table_put_pointer(grouper->arena, &grouper->stages, construct->site, construct);
}

/* A call that every pass through the statement makes, and that would end every wait. */
static const Node *certain_call(Grouper *grouper, const Node *node) {
  if (!node || table_find_pointer(&grouper->stages, node)) return NULL;
  if (ends_every_wait(grouper, node)) return node;
  bool branches = node->kind == NODE_IF || node->kind == NODE_SWITCH || node->kind == NODE_CONDITIONAL ||
                  node->op == OP_AND || node->op == OP_OR;
  FOR_EACH(kid, node->kids) {
    const Node *call = kid_index == 0 || !branches ? certain_call(grouper, kid) : NULL;
    if (call) return call;
  }
  return NULL;
}

static Wait why_not_grouped(Grouper *grouper, Node *statement, const Function *owner) {
  const Node *call = certain_call(grouper, statement);
  return call ? (Wait){call->at, describe_call(grouper->arena, call)}
              : find_obstacle(grouper, statement, owner);
}

/* Text can go before and after it, and what goes before does not touch the end of a neighbour. */
static bool can_surround(const Node *statement) {
  Location begin = statement->begin;
  return has_own_text(statement) && begin.offset > 0 && begin.file->text[begin.offset - 1] != ';' &&
         begin.file->text[begin.offset - 1] != '}';
}

bool can_be_group(Grouper *grouper, Node *statement, const Function *owner) {
  return can_surround(statement) && !why_not_grouped(grouper, statement, owner).reason;
}

static void take_clauses(Directive *merged, const Directive *directive) {
  if (!directive) return;
  if (!merged->threads) merged->threads = directive->threads;
  if (!merged->time_tile) merged->time_tile = directive->time_tile;
  if (merged->tile.count == 0) merged->tile = directive->tile;
  if (merged->block.count == 0) merged->block = directive->block;
  if (merged->temporaries.count == 0) merged->temporaries = directive->temporaries;
  if (!merged->name && directive->kind == DIRECTIVE_PIPELINE) merged->name = directive->name;
}

/* `threads` gets the different values of that clause; a loop without it counts as "". */
static void collect_directives(Grouper *grouper, Node *root, Directive *merged, Functions *seen,
                               Strings *threads) {
  FOR_EACH_OF(node, nodes_under(grouper->arena, root)) {
    const Directive *directive = directive_above(node);
    Function *callee = node->kind == NODE_CALL ? cloneable_callee(grouper, node) : NULL;
    const char *own = directive && directive->threads ? directive->threads : "";
    if (directive && directive->kind != DIRECTIVE_PIPELINE && !strings_contain(*threads, own))
      PUSH(grouper->arena, *threads, own);
    take_clauses(merged, directive);
    if (!callee || CONTAINS(*seen, callee)) continue;
    PUSH(grouper->arena, *seen, callee);
    collect_directives(grouper, callee->body, merged, seen, threads);
  }
}

static bool may_change_pointer(Arena *arena, Node *root, const char *path) {
  FOR_EACH_OF(node, nodes_under(arena, root)) {
    const Node *changed = node->kind == NODE_ADDRESS ? KID(node, 0) : node_target(node);
    if (changed && changed->type->kind == TYPE_POINTER && starts_with(path, node_text(arena, changed)))
      return true;
  }
  return false;
}

/* A function that a stage inlines may use a variable at file scope that the group's own function hides. */
static bool names_hidden_array(const Construct *construct, const char *path) {
  const Function *owner = construct->site->owner;
  bool is_local = has_name(declared_variables(construct->unit->arena, owner->body), path) ||
                  has_name(owner->parameters, path);
  FOR_EACH(stage, construct->group->stages)
    FOR_EACH(array, stage->nest->arrays) {
      if (array->kind != ARRAY_MEMORY || !array->name || !same(array->name, path)) continue;
      const Symbol *root = array->root;
      const Var *var = root->object ? root->object : root->node ? root->node->var : NULL;
      if (is_local && var && var->storage == STORAGE_FILE) return true;
    }
  return false;
}

/* The name must mean one array throughout. */
static bool is_one_array(const Construct *construct, const char *path) {
  Arena *arena = construct->unit->arena;
  return construct->group->clones.count == 0 && !has_name(declared_variables(arena, construct->site), path) &&
         !may_change_pointer(arena, construct->site, path) && !names_hidden_array(construct, path);
}

static bool may_fill_table(const Group *group, const Construct *reader) {
  return ANY(stage, group->stages, ANY(array, stage->nest->arrays, stage != reader && array->escapes));
}

static void mark_stages(Grouper *grouper, Construct *construct) {
  Arena *arena = construct->unit->arena;
  const Directive *own = construct->site->kids.count == 1 ? directive_above(KID(construct->site, 0)) : NULL;
  Strings names = {0}, temporaries = {0};
  if (own)
    FOR_EACH(section, own->temporaries)
      if (section.ranges.count == 0 && is_one_array(construct, section.path))
        PUSH(arena, temporaries, section.path);
  FOR_EACH(stage, construct->group->stages) {
    stage->stage.is_queued = true;
    stage->stage.follows_tables |= may_fill_table(construct->group, stage);
    if (stage->name && temporaries.count > 0) stage->stage.temporaries = temporaries;
    if (stage->name && !strings_contain(names, stage->name)) PUSH(arena, names, stage->name);
  }
  construct->name = construct->directive->name ? construct->directive->name : join(arena, names, "+");
  FOR_EACH(scope, construct->group->scopes)
    FOR_EACH(fused, scope->group->fused) PUSH_UNIQUE(arena, construct->group->fused, fused);
  fuse_stages(grouper, construct, temporaries);
  find_columns(grouper, construct, temporaries);
}

static Construct *group_new(Grouper *grouper, Nodes statements, Function *owner, const Directive *enclosing) {
  Arena *arena = grouper->arena;
  Node *first = statements.items[0],
       *site = node_new(arena, NODE_BLOCK, NULL, statements.items, statements.count);
  site->owner = owner;
  site->begin = first->begin;
  site->end = LAST(statements)->end;
  Directive *directive =
      NEW(arena, Directive, .kind = DIRECTIVE_PIPELINE, .title = "group", .at = first->begin,
          .end = first->begin, .target = grouper->unit->options.target);
  if (enclosing && enclosing->names.count == 0) take_clauses(directive, enclosing);
  Construct *construct = construct_new(grouper->unit, directive, "");
  construct->site = site;
  construct->begin = statement_insertion_point(first);
  construct->group = NEW(arena, Group,
                         .is_time_loop = statements.count == 1 && first->kind == NODE_LOOP &&
                                         !table_find_pointer(&grouper->stages, first));
  PUSH(arena, grouper->groups, construct);
  return construct;
}

static void write_group(Grouper *grouper, Construct *construct) {
  survey_group(grouper, construct->group, construct->site, construct->site->owner, true);
  mark_stages(grouper, construct);
  write_host_code(grouper, construct);
  construct->group->captures = outside_variables(construct->unit, construct->group->body, construct->site,
                                                 LAST(construct->site->kids));
  if (grouper->unit->options.verify) check_subscripts_at_run_time(grouper->arena, construct->group->body);
}

static bool has_temporaries(const Node *statement) {
  return directive_above(statement) && directive_above(statement)->temporaries.count > 0;
}

static Construct *group_of(const Grouper *grouper, const Node *statement) {
  return FIND(construct, grouper->groups,
              construct->site->kids.count == 1 && KID(construct->site, 0) == statement);
}

static bool try_alone(Grouper *grouper, Node *statement, Function *owner, const Directive *enclosing);

/* The scopes with temporaries below `root`, also in callees. Each is a group of its own first. */
static void add_scopes(Grouper *grouper, Node *node, const Node *root, Function *owner, Constructs *scopes) {
  if (!node) return;
  if (node != root && has_temporaries(node)) {
    if (try_alone(grouper, node, owner, NULL) && group_of(grouper, node))
      PUSH_UNIQUE(grouper->arena, *scopes, group_of(grouper, node));
    return;
  }
  Function *callee = node->kind == NODE_CALL ? cloneable_callee(grouper, node) : NULL;
  if (callee && count_stages(grouper, node) > 0 && !CONTAINS(grouper->entered, callee)) {
    PUSH(grouper->arena, grouper->entered, callee);
    add_scopes(grouper, callee->body, root, callee, scopes);
    grouper->entered.count--;
  }
  FOR_EACH(kid, node->kids) add_scopes(grouper, kid, root, owner, scopes);
}

/* Returns whether the statements became a group. If they did not, `obstacle` or the group says why. */
static bool add_group(Grouper *grouper, Nodes statements, Function *owner, const Directive *enclosing,
                      Wait obstacle) {
  Constructs scopes = {0};
  FOR_EACH(statement, statements)
    if (!obstacle.reason) add_scopes(grouper, statement, statement, owner, &scopes);
  Construct *construct = group_new(grouper, statements, owner, enclosing);
  Strings threads = {0};
  construct->group->scopes = scopes;
  collect_directives(grouper, construct->site, (Directive *)construct->directive, &(Functions){0}, &threads);
  if (!obstacle.reason && threads.count > 1)
    obstacle = (Wait){construct->site->begin, "loops that ask for different threads"};
  if (obstacle.reason) {
    PUSH(grouper->arena, construct->group->waits, obstacle);
    return false;
  }
  write_group(grouper, construct);
  return true;
}

/* The text of an `extend` region has another meaning than its tree, so a group always stands in for it. */
static void add_region(Grouper *grouper, Construct *region) {
  Wait obstacle = find_printing_obstacle(grouper->arena, region->site);
  if (obstacle.reason) {
    report(&grouper->unit->diagnostics, SEVERITY_ERROR,
           obstacle.at.file ? obstacle.at : region->directive->at,
           "'extend' cannot be applied, because of %s", obstacle.reason);
    return;
  }
  Construct *construct = group_new(grouper, (Nodes){&region->site, 1, 1}, region->site->owner, NULL);
  take_clauses((Directive *)construct->directive, region->directive);
  construct->widening_scope = region->widening_scope;
  construct->group->is_time_loop = false;
  write_group(grouper, construct);
  construct->name = region->name;
}

static bool try_alone(Grouper *grouper, Node *statement, Function *owner, const Directive *enclosing) {
  bool is_stage = table_find_pointer(&grouper->stages, statement);
  if (directive_above(statement) && directive_above(statement)->extends) return true;
  if (group_of(grouper, statement)) return group_of(grouper, statement)->group->body != NULL;
  if (!can_surround(statement) ||
      !(has_temporaries(statement) || (statement->kind == NODE_LOOP && !is_stage)))
    return false;
  return add_group(grouper, (Nodes){&statement, 1, 1}, owner, enclosing,
                   why_not_grouped(grouper, statement, owner));
}

/* The declaration of a type or a function leaves an empty sequence, as a lone semicolon does. */
static bool is_declaration(const Node *statement) {
  return statement->kind == NODE_DECLARE ||
         (statement->kind == NODE_SEQUENCE && !is_empty_statement(statement));
}

/* A declaration would go out of scope with the group. */
static bool can_join(Grouper *grouper, Node *statement, const Function *owner) {
  return !is_declaration(statement) && !has_temporaries(statement) &&
         !directive_of_kind(statement, DIRECTIVE_TASK) && !why_not_grouped(grouper, statement, owner).reason;
}

/* The statements from `first` that can join, up to the last with a stage. */
static int run_length(Grouper *grouper, const Node *block, int first, const Function *owner) {
  int length = 0;
  for (int i = first; i < block->kids.count && can_join(grouper, KID(block, i), owner); i++)
    if (count_stages(grouper, KID(block, i)) > 0 && can_surround(KID(block, i)) &&
        KID(block, i)->begin.file == KID(block, first)->begin.file)
      length = i - first + 1;
  return length;
}

/* A time loop is a group of its own, which counts its steps. */
static bool holds_time_loop(const Grouper *grouper, Nodes run) {
  FOR_EACH(member, run) {
    const Directive *directive = directive_above(member);
    if (member->kind == NODE_LOOP && !table_find_pointer(&grouper->stages, member) &&
        !(directive && directive->kind == DIRECTIVE_VERTICAL_REGION))
      return true;
  }
  return false;
}

static bool try_run(Grouper *grouper, Nodes run, Function *owner, const Directive *enclosing) {
  if (run.count < 2 || holds_time_loop(grouper, run)) return false;
  Node *block = node_new(grouper->arena, NODE_BLOCK, NULL, run.items, run.count);
  return add_group(grouper, run, owner, enclosing, find_obstacle(grouper, block, owner));
}

static void find_in_block(Grouper *grouper, Node *block, Function *owner, const Directive *enclosing) {
  for (int i = 0; i < block->kids.count; i++) {
    Node *statement = KID(block, i);
    if (count_stages(grouper, statement) == 0) continue;
    int length = can_surround(statement) ? run_length(grouper, block, i, owner) : 0;
    if (try_run(grouper, (Nodes){&KID(block, i), length, length}, owner, enclosing))
      i += length - 1;
    else
      find_groups(grouper, statement, owner, enclosing);
  }
}

static void find_groups(Grouper *grouper, Node *node, Function *owner, const Directive *enclosing) {
  if (!node || node->type || count_stages(grouper, node) == 0 || try_alone(grouper, node, owner, enclosing) ||
      table_find_pointer(&grouper->stages, node))
    return;
  if (directive_above(node) && directive_above(node)->kind == DIRECTIVE_PIPELINE)
    enclosing = directive_above(node);
  if (node->kind == NODE_BLOCK)
    find_in_block(grouper, node, owner, enclosing);
  else
    FOR_EACH(kid, node->kids) find_groups(grouper, kid, owner, enclosing);
}

Constructs plan_groups(Unit *unit, Constructs constructs) {
  Grouper grouper = {unit, unit->arena, constructs};
  Constructs result = {0};
  FOR_EACH(construct, constructs) add_stages(&grouper, construct);
  FOR_EACH(construct, constructs)
    if (construct->widening_scope) add_region(&grouper, construct);
  /* --verify compares loop by loop. */
  FOR_EACH(function, unit->functions)
    if (!unit->options.verify && !function->problem && !function->is_inline_only &&
        unit_can_edit(unit, function->begin.file))
      find_groups(&grouper, function->body, function, NULL);
  outline_originals(unit->arena, grouper.groups);
  FOR_EACH(construct, grouper.groups)
    FOR_EACH(stage, construct->group->stages)
      if (!stage->name) PUSH_UNIQUE(unit->arena, result, stage);
  FOR_EACH(construct, grouper.groups)
    FOR_EACH(fused, construct->group->fused) PUSH_UNIQUE(unit->arena, result, fused);
  PUSH_ALL(unit->arena, result, grouper.groups);
  return result;
}
