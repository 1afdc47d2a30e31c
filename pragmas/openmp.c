#include "pragmas/openmp.h"

#include "ir/liveness.h"
#include "ir/print.h"
#include "ir/walk.h"

#include <limits.h>

/* Its words up to the first clause: "parallel for". */
static const char *directive_name(Arena *arena, const Pragma *pragma) {
  Strings words = {0};
  if (!pragma_is(pragma, "omp")) return "";
  for (int i = 1; i < pragma->tokens.count; i++) {
    const char *word = pragma->tokens.items[i].text;
    if (i > 1 && !word_in(word, "for simd sections master masked loop taskloop")) break;
    PUSH(arena, words, word);
  }
  return join(arena, words, " ");
}

static bool is_directive(Arena *arena, const Pragma *pragma, const char *name) {
  const char *found = directive_name(arena, pragma);
  return same(found, name) || same(found, format(arena, "%s simd", name));
}

static Strings clause_names(Arena *arena, const Pragma *pragma, const char *clauses) {
  Strings names = {0};
  bool inside = false;
  FOR_EACH(token, pragma->tokens) {
    if (inside && token.kind == TOKEN_NAME) PUSH(arena, names, token.text);
    inside = inside ? !token_is(token, ")") : word_in(token.text, clauses);
  }
  return names;
}

static Vars variables_under(Arena *arena, Node *code) {
  Vars mentioned = {0};
  FOR_EACH_OF(node, nodes_under(arena, code))
    if (node->var) PUSH_UNIQUE(arena, mentioned, node->var);
  return mentioned;
}

/* After an OpenMP loop its private variables, the counter among them, are as they were before it. */
static void discard_privates(Construct *construct, const Pragma *pragma) {
  Arena *arena = construct->unit->arena;
  Strings privates = clause_names(arena, pragma, "private firstprivate"),
          kept = clause_names(arena, pragma, "lastprivate");
  const Node *init = KID(construct->loop, LOOP_INIT);
  if (init && node_target(init) && node_target(init)->var)
    PUSH(arena, privates, node_target(init)->var->name);
  FOR_EACH_OF(var, variables_under(arena, construct->site))
    if (strings_contain(privates, var->name) && !strings_contain(kept, var->name))
      PUSH_UNIQUE(arena, construct->discarded, var);
}

static bool lies_in(const Pragma *pragma, const Node *statement) {
  return pragma->at.file == statement->begin.file && pragma->at.offset > statement->begin.offset &&
         pragma->at.offset < statement->end.offset;
}

/* The loops that a directive shares out; none if it is not about a loop. */
static Nodes bound_loops(Arena *arena, const Pragma *pragma) {
  Nodes loops = {0};
  long count = 0;
  FOR_EACH(token, pragma->tokens) {
    if (count == 0 && word_in(token.text, "for simd loop taskloop distribute")) count = 1;
    if (!word_in(token.text, "collapse ordered") || token_index + 3 >= pragma->tokens.count ||
        !token_is(pragma->tokens.items[token_index + 1], "("))
      continue;
    long given = strtol(pragma->tokens.items[token_index + 2].text, NULL, 0);
    if (given <= 0 || !token_is(pragma->tokens.items[token_index + 3], ")")) given = LONG_MAX;
    if (given > count) count = given;
  }
  for (Node *loop = pragma->statement; loop->kind == NODE_LOOP && loops.count < count;
       loop = node_sole_statement(KID(loop, LOOP_BODY)))
    PUSH(arena, loops, loop);
  return loops;
}

static bool privatises(Arena *arena, const Pragma *pragma, const Var *var) {
  if (ANY(loop, bound_loops(arena, pragma), node_assigns(KID(loop, LOOP_STEP), var))) return true;
  return strings_contain(clause_names(arena, pragma, "private firstprivate lastprivate reduction linear"),
                         var->name);
}

static bool callees_mention(Arena *arena, Node *code, const Var *var) {
  Nodes bodies = {0};
  PUSH(arena, bodies, code);
  FOR_EACH(body, bodies) {
    if (body != code && node_mentions(body, var)) return true;
    FOR_EACH_OF(node, nodes_under(arena, body))
      if (node->kind == NODE_FUNCTION && node->function->body)
        PUSH_UNIQUE(arena, bodies, node->function->body);
  }
  return false;
}

/* For a directive on or around the loop. Only the text of an OpenMP construct sees its private copy of a
 * global. Functions, generated ones too, see the original. */
static void check_enclosing(Construct *construct, const Pragma *pragma) {
  Arena *arena = construct->unit->arena;
  Nodes loops = bound_loops(arena, pragma);
  if (INDEX_OF(loops, construct->site) > 0)
    verdict_keep(construct->verdict, pragma->at,
                 "'collapse' or 'ordered' binds it to the OpenMP loop around it");
  FOR_EACH_OF(var, variables_under(arena, construct->site))
    if (var->storage == STORAGE_FILE && privatises(arena, pragma, var) &&
        (pragma->statement != construct->site || callees_mention(arena, construct->site, var)))
      verdict_keep(construct->verdict, pragma->at,
                   "this directive gives each thread its own '%s', which other functions cannot see; make "
                   "it a local variable",
                   var->name);
}

bool openmp_shares_loop(const Construct *construct) {
  Arena *arena = construct->unit->arena;
  return ANY(pragma, construct->site->pragmas,
             construct->unit->has_openmp && pragma_is(pragma, "omp") && bound_loops(arena, pragma).count > 0);
}

void openmp_check_loop(Construct *construct) {
  Arena *arena = construct->unit->arena;
  FOR_EACH(pragma, construct->unit->pragmas) {
    if (!construct->unit->has_openmp || !pragma_is(pragma, "omp")) continue;
    if (node_contains(pragma->statement, construct->site)) check_enclosing(construct, pragma);
    if (is_directive(arena, pragma, "simd")) continue;
    bool is_on_loop = pragma->statement == construct->site;
    if (is_on_loop && is_directive(arena, pragma, "parallel for"))
      discard_privates(construct, pragma);
    else if (is_on_loop ? (construct->is_inner || !is_directive(arena, pragma, "for")) &&
                              !is_directive(arena, pragma, "barrier")
                        : lies_in(pragma, construct->site))
      verdict_keep(construct->verdict, pragma->at,
                   "it has the OpenMP directive 'omp %s', which -fopenmp makes live",
                   directive_name(arena, pragma));
  }
}

typedef struct {
  Unit *unit;
  Constructs constructs;
  const Pragma *pragma;
  Strings privates;
  Vars locals;
  Pragmas directives;   /* on and in its block, that go if it is replaced */
  const char *obstacle; /* what stops it from being replaced */
  Location obstacle_at;
} OpenmpRegion;

static bool blocked(OpenmpRegion *region, Location at, const char *obstacle) {
  region->obstacle = obstacle;
  region->obstacle_at = at.file ? at : region->pragma->at;
  return false;
}

static bool is_fast_loop(Constructs constructs, const Node *statement) {
  FOR_EACH(construct, constructs)
    if (construct->site == statement && construct->loop) return verdict_is_fast(construct->verdict);
  return false;
}

static bool has_directive(Arena *arena, const Node *statement, const char *name) {
  return ANY(pragma, statement->pragmas, is_directive(arena, pragma, name));
}

/* One thread can stand for the team if the code between the loops changes only what each thread has its own
 * of, and does not ask which thread it is. */
static bool is_private_code(OpenmpRegion *region, const Node *node) {
  if (!node) return true;
  Arena *arena = region->unit->arena;
  if (has_directive(arena, node, "for"))
    return is_fast_loop(region->constructs, node) ||
           blocked(region, node->begin, "has an 'omp for' loop that is not annotated, or is kept");
  if (node->kind == NODE_DECLARE && node->var->storage == STORAGE_AUTOMATIC)
    PUSH(arena, region->locals, node->var);
  if (node->kind == NODE_UNSUPPORTED) return blocked(region, node->at, format(arena, "holds %s", node->text));
  if (node->kind == NODE_CALL && !is_library_math(node_callee(node)))
    return blocked(region, node->at, format(arena, "calls '%s'", node_text(arena, KID(node, 0))));
  const Var *target = node_target(node) ? node_storage(node_target(node)) : NULL;
  if (node_target(node) &&
      !(target && (CONTAINS(region->locals, target) || strings_contain(region->privates, target->name))))
    return blocked(region, node->at,
                   format(arena, "changes the shared '%s'", node_text(arena, node_target(node))));
  return ALL(kid, node->kids, is_private_code(region, kid));
}

static bool privates_are_dead(OpenmpRegion *region, const Pragma *pragma, Node *scope) {
  Arena *arena = region->unit->arena;
  Strings names = clause_names(arena, pragma, "private firstprivate threadprivate");
  FOR_EACH_OF(var, variables_under(arena, scope)) {
    bool is_counter = scope->kind == NODE_LOOP && node_assigns(KID(scope, LOOP_STEP), var) &&
                      !strings_contain(region->privates, var->name);
    bool is_changed = node_assigns(scope, var) || !type_is_scalar(var->type);
    if ((is_counter || strings_contain(names, var->name)) && is_changed && is_live_after(var, scope))
      return blocked(region, pragma->at,
                     format(arena, "makes '%s' private, which may be read afterwards", var->name));
  }
  return true;
}

static bool can_replace(OpenmpRegion *region) {
  Arena *arena = region->unit->arena;
  Node *block = region->pragma->statement;
  if (clause_names(arena, region->pragma, "reduction copyin").count > 0)
    return blocked(region, region->pragma->at, "has a 'reduction' or 'copyin' clause");
  if (region->pragma->is_operator) return blocked(region, region->pragma->at, "comes from '_Pragma'");
  FOR_EACH(pragma, region->unit->pragmas) {
    bool is_inner = lies_in(pragma, block) || pragma->statement == block;
    if (!is_inner || !pragma_is(pragma, "omp") || is_directive(arena, pragma, "simd")) continue;
    PUSH(arena, region->directives, pragma);
    if (pragma == region->pragma) continue;
    bool is_loop = is_directive(arena, pragma, "for") && pragma->statement;
    if (pragma->is_operator) return blocked(region, pragma->at, "has a directive from '_Pragma'");
    if (!is_loop && !is_directive(arena, pragma, "barrier"))
      return blocked(region, pragma->at, format(arena, "has 'omp %s'", directive_name(arena, pragma)));
    if (is_loop && !privates_are_dead(region, pragma, pragma->statement)) return false;
  }
  return privates_are_dead(region, region->pragma, block) && is_private_code(region, block);
}

static Constructs shared_loops(Arena *arena, Constructs constructs, const Node *block) {
  Constructs loops = {0};
  FOR_EACH(construct, constructs)
    if (construct->loop && has_directive(arena, construct->site, "for") &&
        node_contains(block, construct->site))
      PUSH(arena, loops, construct);
  return loops;
}

static void keep_in_region(const OpenmpRegion *region, Construct *construct) {
  Diagnostic *problem = verdict_keep(construct->verdict, construct->directive->at,
                                     "its 'omp for' belongs to a parallel region that %s", region->obstacle);
  diagnostic_note(region->unit->arena, problem, region->obstacle_at,
                  "a region is replaced only if it holds nothing but annotated loops and private code");
}

void openmp_replace_regions(Unit *unit, Constructs constructs, Edits *edits) {
  if (!unit->has_openmp) return;
  Arena *arena = unit->arena;
  Pragmas removed = {0};
  FOR_EACH(pragma, unit->pragmas) {
    if (!pragma->statement || !is_directive(arena, pragma, "parallel")) continue;
    OpenmpRegion region = {unit, constructs, pragma, clause_names(arena, pragma, "private firstprivate")};
    Constructs loops = shared_loops(arena, constructs, pragma->statement);
    if (loops.count > 0 && can_replace(&region))
      FOR_EACH(directive, region.directives) PUSH_UNIQUE(arena, removed, directive);
    else
      FOR_EACH(construct, loops) keep_in_region(&region, construct);
  }
  FOR_EACH(pragma, removed) PUSH(arena, *edits, (Edit){pragma->at, pragma->end, ""});
  FOR_EACH(construct, constructs)
    FOR_EACH(pragma, unit->pragmas)
      if (construct->loop && pragma->statement == construct->site && is_directive(arena, pragma, "for") &&
          !CONTAINS(removed, pragma))
        verdict_keep(construct->verdict, pragma->at,
                     "its 'omp for' belongs to a parallel region outside this function");
}
