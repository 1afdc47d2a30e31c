/* Checks where each pragma stands, and makes its construct. */
#include "pragmas/lower.h"

#include "base/files.h"
#include "ir/routine.h"
#include "ir/walk.h"
#include "pragmas/grammar.h"
#include "pragmas/openmp.h"
#include "pragmas/pragmas.h"

void report_with_note(Unit *unit, Location at, const char *message, Location note_at, const char *note) {
  Diagnostic *error = report(&unit->diagnostics, SEVERITY_ERROR, at, "%s", message);
  diagnostic_note(unit->arena, error, note_at, "%s", note);
}

/* A `while` or `do` loop under `amt stencil` can only be the loop around the sweeps. */
static bool is_time_loop(const Directive *directive, const Node *node) {
  return directive->kind == DIRECTIVE_STENCIL && node && node->kind == NODE_LOOP && node->form != LOOP_FOR;
}

/* A macro may wrap its loop in a block, or in do ... while (0), and declare counters before it. The result
 * is that loop alone, with the declarations moved into its header. */
static Node *unwrapped_loop(Arena *arena, const Node *statement) {
  Node *copy = node_copy(arena, statement), *declarations = NODE(arena, NODE_SEQUENCE, NULL);
  int64_t repeats;
  if (copy->form == LOOP_DO && node_constant(KID(copy, LOOP_TEST), &repeats) && !repeats)
    copy = KID(copy, LOOP_BODY);
  if (copy->kind != NODE_BLOCK) return node_is_for(copy) ? copy : NULL;
  while (copy->kids.count > 0 && LAST(copy->kids)->kind == NODE_SEQUENCE && LAST(copy->kids)->kids.count == 0)
    copy->kids.count--;
  if (copy->kids.count == 0 || !node_is_for(LAST(copy->kids))) return NULL;
  Node *loop = copy->kids.items[--copy->kids.count];
  FOR_EACH(kid, copy->kids) {
    if (kid->kind != NODE_SEQUENCE || kid->is_implicit) return NULL;
    PUSH(arena, declarations->kids, kid);
  }
  if (KID(loop, LOOP_INIT)) PUSH(arena, declarations->kids, KID(loop, LOOP_INIT));
  KID(loop, LOOP_INIT) = declarations;
  return loop;
}

static bool is_inside_macro(const Pragma *pragma) {
  return pragma->is_operator && pragma->statement && pragma->statement->begin.offset == pragma->at.offset;
}

static bool check_placement(Unit *unit, const Pragma *pragma, const DirectiveSyntax *syntax) {
  static const char *const places[] = {
      "a 'for' loop", "a block or a loop", "a function definition",
      "a block",      "a statement",       "a function's prototype or definition, at file scope"};
  const Node *below = pragma->statement;
  bool fits[] = {node_is_for(below) || is_time_loop(pragma->directive, below),
                 below && (below->kind == NODE_BLOCK || below->kind == NODE_LOOP),
                 pragma->above_function,
                 below && below->kind == NODE_BLOCK,
                 below,
                 pragma->prototype || pragma->declared,
                 true};
  if (fits[syntax->placement] || pragma->problem || is_inside_macro(pragma)) return true;
  Diagnostic *error =
      report(&unit->diagnostics, SEVERITY_ERROR, pragma->at, "'%s' must stand directly above %s",
             pragma->directive->title, places[syntax->placement]);
  if (below) diagnostic_note(unit->arena, error, below->begin, "it stands above this statement");
  return false;
}

static bool check_names(Unit *unit, const Pragma *pragma) {
  FOR_EACH(name, pragma->directive->names) {
    if (pragma->problem || function_is_imported(pragma->function) ||
        table_find_name(&unit->identifiers, name.text) || table_find_name(&unit->macros, name.text))
      continue;
    report(&unit->diagnostics, SEVERITY_ERROR, name.at, "'%s' is not declared", name.text);
    return false;
  }
  return true;
}

static bool check_one_per_loop(Unit *unit, const Pragma *pragma) {
  if (!pragma->statement || pragma->directive->kind > DIRECTIVE_VERTICAL_REGION || is_inside_macro(pragma) ||
      !CONTAINS(pragma->statement->pragmas, pragma))
    return true;
  FOR_EACH(other, pragma->statement->pragmas) {
    if (other == pragma) break;
    if (!other->directive || other->directive->kind > DIRECTIVE_VERTICAL_REGION) continue;
    report_with_note(unit, pragma->at,
                     format(unit->arena, "one loop cannot be both '%s' and '%s'", other->directive->title,
                            pragma->directive->title),
                     other->at, "the first pragma is here");
    return false;
  }
  return true;
}

static void attach_loop(Construct *construct, Node *site) {
  construct->site = site;
  construct->begin = statement_insertion_point(site);
  construct->loop = unwrapped_loop(construct->unit->arena, site);
  if (!construct->loop && !site->shares_macro && is_time_loop(construct->directive, site)) {
    construct->loop = node_copy(construct->unit->arena, site);
    verdict_keep(construct->verdict, site->begin,
                 "it is a time loop with no 'for' nest of its own; annotate the sweeps");
  } else if (!construct->loop || site->shares_macro)
    verdict_keep(construct->verdict, site->begin, "it comes from a macro that also holds other code");
  else if (site->owner->is_inline_only)
    verdict_keep(construct->verdict, site->begin,
                 "'%s' is inline but not static, so it cannot call generated code", site->owner->name);
  else
    openmp_check_loop(construct);
}

const char *named_path(Arena *arena, const Token *file) {
  const char *name = arena_strndup(arena, file->text + 1, strlen(file->text) - 2);
  return name[0] == '/' ? name : format(arena, "%s%s", path_folder(arena, position_of(file->at).name), name);
}

const char *pragmas_routine_path(Unit *unit, Pragma *pragma) {
  const DirectiveSyntax *syntax;
  pragma->directive = parse_directive(&unit->diagnostics, pragma, unit->options.target, &syntax);
  if (!pragma->directive || !check_placement(unit, pragma, syntax) || !pragma->declared) return NULL;
  const Token *file = pragma->directive->file;
  const char *path = named_path(unit->arena, file);
  if (file_is_regular(path)) return path;
  report(&unit->diagnostics, SEVERITY_ERROR, file->at, "there is no file '%s' to hold '%s'", path,
         pragma->declared->name);
  return NULL;
}

/* A scope's target is that of the pragmas in it which name none. */
static void inherit_target(const Unit *unit, const Pragma *pragma, Directive *directive) {
  FOR_EACH(outer, unit->pragmas)
    if (!directive->has_target && outer != pragma && outer->directive && outer->directive->has_target &&
        outer->statement && pragma->statement && node_contains(outer->statement, pragma->statement))
      directive->target = outer->directive->target;
}

static Construct *lower(Unit *unit, Pragma *pragma) {
  const DirectiveSyntax *syntax;
  Directive *directive = parse_directive(&unit->diagnostics, pragma, unit->options.target, &syntax);
  pragma->directive = directive;
  if (!directive || !check_placement(unit, pragma, syntax) || !check_names(unit, pragma) ||
      !check_one_per_loop(unit, pragma))
    return NULL;
  inherit_target(unit, pragma, directive);
  complete_deferred_sections(unit, pragma);
  const Function *function = pragma->function    ? pragma->function
                             : pragma->prototype ? pragma->prototype->function
                                                 : pragma->above_function;
  const char *place =
      format(unit->arena, "%s:%d", function ? function->name : "", position_of(pragma->at).line);
  Construct *construct = construct_new(unit, directive, directive->name ? directive->name : place);
  construct->pragma = pragma;
  if (pragma->problem)
    verdict_keep(construct->verdict, pragma->at, "%s", pragma->problem);
  else if (directive->kind == DIRECTIVE_FIT)
    lower_fit(construct, pragma);
  else if (directive->kind >= DIRECTIVE_GRAPH && directive->kind <= DIRECTIVE_TASK && !pragma->statement)
    verdict_keep(construct->verdict, pragma->at, "it comes from a macro that also holds other code");
  else if (directive->kind == DIRECTIVE_PIPELINE || directive->kind == DIRECTIVE_GRAPH ||
           directive->kind == DIRECTIVE_TASK)
    construct->site = pragma->statement;
  else if (directive->kind == DIRECTIVE_KERNEL)
    lower_kernel(construct, pragma);
  else if (directive->kind == DIRECTIVE_RECURSION)
    construct->site = pragma->above_function->body;
  else if (directive->kind == DIRECTIVE_MOVE)
    construct->remark = "nothing to move on the processor";
  else
    attach_loop(construct, pragma->statement);
  return construct;
}

Constructs pragmas_lower(Unit *unit, Edits *edits) {
  Constructs constructs = {0};
  bool has_ours = false;
  FOR_EACH(pragma, unit->pragmas) has_ours |= pragma_is_ours(pragma);
  if (unit->options.tuned_params && has_ours)
    unit->tuned_sections = tuned_params_read(unit->options.tuned_params, &unit->diagnostics);
  FOR_EACH(pragma, unit->pragmas) {
    if (!pragma_is_ours(pragma)) continue;
    Construct *construct = pragma_is_routine(pragma) ? NULL : lower(unit, pragma);
    if (construct) PUSH(unit->arena, constructs, construct);
    if (!pragma->is_operator && !function_is_imported(pragma->function))
      PUSH(unit->arena, *edits, (Edit){pragma->at, pragma->end, ""});
  }
  suspend_in_openmp_clauses(unit);
  lower_graphs(unit, constructs);
  tune_constructs(unit, constructs);
  FOR_EACH(construct, constructs)
    unit->targets |= target_bits(construct->directive->target) | construct->directive->more_targets;
  return constructs;
}

Construct *pragmas_lower_trial(Unit *unit, Node *statement, const char *text) {
  return lower(unit, NEW(unit->arena, Pragma, .tokens = tokens_at(unit->arena, text, statement->begin),
                         .at = statement->begin, .end = statement->begin.offset, .statement = statement,
                         .function = statement->owner, .problem = statement->owner->problem));
}

void pragmas_copy_loop_again(Construct *construct) {
  Arena *arena = construct->unit->arena;
  Node *loop = unwrapped_loop(arena, construct->site);
  construct->loop = loop ? loop : node_copy(arena, construct->site);
}

static bool is_annotated(const Node *statement) {
  return ANY(pragma, statement->pragmas, pragma->directive && pragma->directive->kind != DIRECTIVE_PIPELINE);
}

static void collect_nests(Construct *outer, Node *node, Constructs *nests) {
  if (!node || is_annotated(node)) return;
  if (!node_is_for(node)) {
    FOR_EACH(kid, node->kids) collect_nests(outer, kid, nests);
    return;
  }
  Construct *nest = construct_new(outer->unit, outer->directive, outer->name);
  nest->is_inner = true;
  attach_loop(nest, node);
  PUSH(outer->unit->arena, *nests, nest);
}

Constructs pragmas_inner_loops(Construct *outer) {
  Constructs nests = {0};
  if (outer->site->kind == NODE_LOOP && !openmp_shares_loop(outer))
    collect_nests(outer, KID(outer->site, LOOP_BODY), &nests);
  return nests;
}
