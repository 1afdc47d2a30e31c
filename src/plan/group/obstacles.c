/* What keeps statements out of a group, whose code is printed into a function of its own. */
#include "analysis/effects/effects.h"
#include "ir/graph.h"
#include "ir/identity.h"
#include "ir/openmp.h"
#include "ir/routine.h"
#include "plan/group/grouping.h"

/* A function without stages is cloned only so that its few accesses need not end the wait. */
enum { LARGEST_HELPER = 2000, LARGEST_STATEMENT = 50000 };
enum { DEEPEST_MACRO = 4 };

static bool reaches_stage(Grouper *grouper, Function *function) {
  static const bool answers[] = {false, true};
  const bool *known = table_find_pointer(&grouper->holders, function);
  if (known) return *known;
  table_put_pointer(grouper->arena, &grouper->holders, function, &answers[0]);
  bool reaches = count_stages(grouper, function->body) > 0;
  table_put_pointer(grouper->arena, &grouper->holders, function, &answers[reaches]);
  return reaches;
}

int count_stages(Grouper *grouper, const Node *node) {
  if (!node) return 0;
  if (table_find_pointer(&grouper->stages, node)) return 1;
  int count = node->kind == NODE_CALL && node_callee(node) && reaches_stage(grouper, node_callee(node)) &&
              cloneable_callee(grouper, node);
  FOR_EACH(kid, node->kids) count += count_stages(grouper, kid);
  return count;
}

const Directive *directive_above(const Node *statement) {
  FOR_EACH(pragma, statement->pragmas)
    if (pragma->directive && pragma->directive->kind != DIRECTIVE_MOVE &&
        pragma->directive->kind != DIRECTIVE_TASK)
      return pragma->directive;
  return NULL;
}

bool is_harmless_call(const Node *call) { return call_keeps_to(call, EFFECTS_OF_MATH); }

bool leaves_data_on_device(const Grouper *grouper, const Node *call) {
  Function *callee = node_callee(call);
  return unit_has_remote_target(grouper->unit) && callee &&
         (callee->library || is_timer(grouper->arena, callee)) && touches_only_elements(grouper->arena, call);
}

bool ends_every_wait(Grouper *grouper, const Node *node) {
  return node->kind == NODE_CALL && !call_copies_bytes(node) && !call_fills_bytes(node) &&
         !is_harmless_call(node) && !leaves_data_on_device(grouper, node) && !cloneable_callee(grouper, node);
}

const char *describe_call(Arena *arena, const Node *call) {
  const Function *callee = node_callee(call);
  if (!callee) return "a call through a pointer";
  if (same(callee->name, RESIZE_FUNCTION)) return call->text;
  return format(arena,
                callee->library && (callee->effects & EFFECT_INPUT_OUTPUT) ? "input or output by '%s'"
                                                                           : "the call of '%s'",
                callee->name);
}

static bool is_printable(const Type *type) {
  return !type || type->kind == TYPE_FUNCTION ||
         (type->kind != TYPE_UNSUPPORTED && !type->is_volatile && is_printable(type->base));
}

static bool is_tied_to_frame(const Function *function) {
  return (function->effects & EFFECT_USES_FRAME) && !function->is_noreturn;
}

static const char *variable_obstacle(Arena *arena, const Node *node) {
  const Var *var = node->var;
  if (node->kind == NODE_DECLARE && var->storage != STORAGE_AUTOMATIC &&
      (!var->is_const || !KID(node, 0) || address_is_observed(arena, var->owner->body, var, NULL)))
    return format(arena, "the static variable '%s'", var->name);
  if (node->kind == NODE_DECLARE && var->is_aligned) return format(arena, "the alignment of '%s'", var->name);
  bool is_unreachable = (var->is_register && !type_is_scalar(var->type)) ||
                        (var->storage == STORAGE_FILE && starts_with(var->name, GENERATED_PREFIX));
  return is_unreachable ? format(arena, "the variable '%s'", var->name) : NULL;
}

static const char *node_obstacle(Arena *arena, const Node *node) {
  if (node->kind == NODE_UNSUPPORTED) return node->text;
  if (node->kind == NODE_CALL && node_callee(node) && function_is_imported(node_callee(node)) &&
      ANY(argument, node->kids, names_own_place(node, argument)))
    return "a message that names another file";
  if (node->kind == NODE_COMPOUND) return "a compound literal";
  if (!is_printable(node->var ? node->var->type : node->type)) return "a volatile, atomic or vector value";
  if (node->kind == NODE_FUNCTION && is_tied_to_frame(node->function))
    return format(arena, "'%s'", node->function->name);
  return node->var ? variable_obstacle(arena, node) : NULL;
}

/* A run of statements has no text but that of its members. */
static Span text_of(const Node *statement) {
  if (statement->begin.file || statement->kids.count == 0) return span_of(statement);
  const Node *first = KID(statement, 0), *last = LAST(statement->kids);
  return first && last ? (Span){first->begin, last->end.offset} : (Span){0};
}

/* The tree holds neither macros nor enumerators. */
static bool may_define_constant(Arena *arena, const Node *statement) {
  Span text = text_of(statement);
  return !text.begin.file || has_token(arena, text, "enum") || has_token(arena, text, "define");
}

/* The group evaluates a clause once, before its first statement, so it must not be able to fault. A clone's
 * names mean nothing there. */
static bool is_movable(const Unit *unit, const char *clause, const Node *statement, int depth) {
  if (!clause) return true;
  Lexer lexer = {unit->arena, source_new(unit->arena, "", clause, (int)strlen(clause)), 0};
  Token before = {.kind = TOKEN_PUNCTUATOR, .text = ""};
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END; before = token) {
    bool follows_operand = before.kind != TOKEN_PUNCTUATOR || token_is(before, ")");
    if (token.kind == TOKEN_PUNCTUATOR && !word_in(token.text, follows_operand ? "+ - * << ) ? :" : "( + -"))
      return false;
    if (token.kind == TOKEN_NAME &&
        (!statement || depth == DEEPEST_MACRO ||
         has_name(changed_variables(unit->arena, (Node *)statement), token.text) ||
         may_define_constant(unit->arena, statement) ||
         !is_movable(unit, table_find_name(&unit->macros, token.text), statement, depth + 1)))
      return false;
  }
  return true;
}

static const char *clause_obstacle(Grouper *grouper, const Directive *directive, const Node *statement) {
  bool moves = is_movable(grouper->unit, directive->threads, statement, 0) &&
               is_movable(grouper->unit, directive->time_tile, statement, 0);
  FOR_EACH(size, directive->tile) moves &= is_movable(grouper->unit, size, statement, 0);
  FOR_EACH(size, directive->block)
    moves &= !unit_has_remote_target(grouper->unit) || is_movable(grouper->unit, size, statement, 0);
  if (!moves) return "a clause whose value is not known before the first loop";
  if (directive->target == TARGET_SERIAL) return "a loop whose target is serial";
  if (ANY(clause, directive->reductions, clause.target.ranges.count > 0)) return "the reduction of a section";
  FOR_EACH(section, directive->privates)
    if (section.ranges.count > 0) return "a private section";
  return directive->kind > DIRECTIVE_MOVE ? directive->title : NULL;
}

/* A stand-alone directive, such as a barrier, does not belong to the loop that happens to follow it. */
static bool is_replaced(Grouper *grouper, const Pragma *pragma) {
  return openmp_starts_with(pragma, "for parallel") && pragma->statement &&
         table_find_pointer(&grouper->stages, pragma->statement);
}

/* An `omp parallel` around the statement would share the variables that the group copies. */
static Wait pragma_obstacle(Grouper *grouper, const Node *statement, const Function *owner) {
  FOR_EACH(pragma, grouper->unit->pragmas) {
    if (pragma->function != owner || is_replaced(grouper, pragma)) continue;
    if (pragma_sets_floating_options(pragma) ||
        (grouper->unit->has_openmp && pragma_is(pragma, "omp") && !openmp_starts_with(pragma, "simd")))
      return (Wait){pragma->at, "a pragma for the compiler"};
  }
  return (Wait){statement->at};
}

/* The code for these stands in the user's text. */
static Wait placement_obstacle(const Grouper *grouper, const Node *root, const Function *owner,
                               const Node *scope) {
  if (!unit_has_remote_target(grouper->unit)) return (Wait){root->at};
  FOR_EACH(pragma, grouper->unit->pragmas) {
    const Directive *directive = pragma->directive;
    if (pragma->function != owner || !directive) continue;
    if (directive->residents.count > 0 && pragma->statement != scope &&
        node_contains(root, pragma->statement))
      return (Wait){pragma->at, "a resident scope"};
    if (directive->kind == DIRECTIVE_MOVE && (!scope || span_holds(text_of(root), pragma->at)))
      return (Wait){pragma->at, "a move of resident data"};
  }
  return (Wait){root->at};
}

/* A scope that has a name or variants keeps its own row in the profile. But where data may be elsewhere, a
 * time loop around it must be a group too, or they would return to the host after each step. */
static bool can_lie_in_group(Grouper *grouper, Node *inner, const Function *owner, const Node *scope) {
  const Directive *outer = scope ? directive_above(scope) : NULL;
  bool is_named = directive_above(inner)->name || grouper->unit->tuned_sections.count > 0;
  return (!is_named || unit_has_remote_target(grouper->unit)) && !(outer && outer->temporaries.count > 0) &&
         !directive_above(inner)->extends && can_be_group(grouper, inner, owner);
}

/* `scope` is the statement before which clauses are evaluated, or NULL in a clone. */
static Wait obstacle_under(Grouper *grouper, Node *root, const Function *owner, const Node *scope) {
  Nodes all = nodes_under(grouper->arena, root);
  if (all.count > LARGEST_STATEMENT) return (Wait){root->at, "its size"};
  FOR_EACH(node, all) {
    const Directive *directive = directive_above(node);
    const char *reason = node_obstacle(grouper->arena, node);
    if (!reason && node != scope && directive_of_kind(node, DIRECTIVE_TASK)) reason = "casper task";
    if (!reason && table_find_pointer(&grouper->stages, node) &&
        (find_exit(node) || node_crossing_jump(nodes_under(grouper->arena, node))))
      reason = "an error path that leaves a loop";
    if (!reason && directive) reason = clause_obstacle(grouper, directive, scope);
    if (!reason && directive && directive->temporaries.count > 0 && node != scope &&
        !can_lie_in_group(grouper, node, owner, scope))
      reason = "a scope with temporaries, which is a group of its own";
    if (reason) return (Wait){node->at, reason};
  }
  const Node *exit = scope ? find_exit(root) : NULL;
  if (!exit) exit = node_crossing_jump(all);
  if (exit) return (Wait){exit->at, "a jump into or out of it"};
  Wait placed = placement_obstacle(grouper, root, owner, scope);
  return placed.reason ? placed : pragma_obstacle(grouper, root, owner);
}

static bool has_own_break(const Node *node) {
  if (!node || node->kind == NODE_LOOP || node->kind == NODE_SWITCH) return false;
  return ANY(kid, node->kids, has_own_break(kid)) || node->kind == NODE_BREAK;
}

static bool never_ends(const Node *node) {
  int64_t test = 1;
  if (!node) return false;
  switch (node->kind) {
  case NODE_LOOP:
    return (!KID(node, LOOP_TEST) || node_constant(KID(node, LOOP_TEST), &test)) && test &&
           !has_own_break(KID(node, LOOP_BODY));
  case NODE_IF: return never_ends(KID(node, 1)) && never_ends(KID(node, 2));
  case NODE_BLOCK:
  case NODE_SEQUENCE: return node->kids.count > 0 && never_ends(LAST(node->kids));
  default: return node->kind == NODE_CALL && node_callee(node) && node_callee(node)->is_noreturn;
  }
}

/* The compiler would take it that a group returns, and warn of a missing `return` after it. */
Wait find_obstacle(Grouper *grouper, Node *statement, const Function *owner) {
  if (never_ends(statement)) return (Wait){statement->at, "code that only ends with the program"};
  Wait stack = stack_obstacle(grouper->arena, statement);
  return stack.reason ? stack : obstacle_under(grouper, statement, owner, statement);
}

Wait find_printing_obstacle(Arena *arena, Node *statement) {
  Nodes all = nodes_under(arena, statement);
  FOR_EACH(node, all)
    if (node_obstacle(arena, node)) return (Wait){node->at, node_obstacle(arena, node)};
  const Node *exit = find_exit(statement);
  if (!exit) exit = node_crossing_jump(all);
  return exit ? (Wait){exit->at, "a jump into or out of the region"} : (Wait){statement->at};
}

static bool is_small_helper(Grouper *grouper, Function *function) {
  Nodes all = nodes_under(grouper->arena, function->body);
  return !ANY(node, all, ends_every_wait(grouper, node)) && all.count < LARGEST_HELPER;
}

static bool can_clone(Grouper *grouper, Function *function) {
  if (!has_known_body(function) || is_timer(grouper->arena, function) ||
      (function->type->has_prototype && function->type->is_variadic))
    return false;
  FOR_EACH(pragma, grouper->unit->pragmas)
    if (pragma->above_function == function && pragma->directive) return false;
  if (!ALL(parameter, function->parameters, is_printable(parameter->type))) return false;
  Node *code = BLOCK(grouper->arena, function->prologue, function->body);
  return !obstacle_under(grouper, code, function, NULL).reason &&
         (reaches_stage(grouper, function) || is_small_helper(grouper, function));
}

Function *cloneable_callee(Grouper *grouper, const Node *call) {
  Function *function = node_callee(call);
  if (!function || is_harmless_call(call) || call->kids.count - 1 != function->parameters.count) return NULL;
  const char *verdict = table_find_pointer(&grouper->verdicts, function);
  if (!verdict) {
    table_put_pointer(grouper->arena, &grouper->verdicts, function, "it calls itself");
    verdict = can_clone(grouper, function) ? "" : "it cannot be printed";
    table_put_pointer(grouper->arena, &grouper->verdicts, function, verdict);
  }
  return verdict[0] ? NULL : function;
}
