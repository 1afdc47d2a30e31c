#include "pragmas/openmp.h"

#include "ir/liveness.h"
#include "ir/walk.h"

/* Its words up to the first clause: "parallel for". */
static const char *construct(Arena *arena, const Pragma *pragma) {
  Strings words = {0};
  if (!pragma_is(pragma, "omp")) return "";
  for (int i = 1; i < pragma->tokens.count; i++) {
    const char *word = pragma->tokens.items[i].text;
    if (i > 1 && !word_in(word, "for simd sections master masked loop taskloop")) break;
    PUSH(arena, words, word);
  }
  return join(arena, words, " ");
}

static bool is_construct(Arena *arena, const Pragma *pragma, const char *name) {
  const char *found = construct(arena, pragma);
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

/* After an OpenMP loop its private variables, the counter among them, are as they were before it. */
static void discard_privates(Pattern *pattern, const Pragma *pragma) {
  Arena *arena = pattern->unit->arena;
  Strings privates = clause_names(arena, pragma, "private firstprivate"),
          kept = clause_names(arena, pragma, "lastprivate");
  const Node *init = KID(pattern->loop, LOOP_INIT);
  if (init && node_target(init) && node_target(init)->var)
    PUSH(arena, privates, node_target(init)->var->name);
  FOR_EACH(name, privates)
    if (!strings_contain(kept, name)) PUSH(arena, pattern->discarded, name);
}

static bool lies_in(const Pragma *pragma, const Node *statement) {
  return pragma->at.file == statement->begin.file && pragma->at.offset > statement->begin.offset &&
         pragma->at.offset < statement->end.offset;
}

static void keep_for(Pattern *pattern, const Pragma *pragma) {
  pattern_keep(pattern, pragma->at, "it has the OpenMP directive 'omp %s', which -fopenmp makes live",
               construct(pattern->unit->arena, pragma));
}

void openmp_check_loop(Pattern *pattern) {
  Arena *arena = pattern->unit->arena;
  FOR_EACH(pragma, pattern->unit->pragmas) {
    if (!pattern->unit->has_openmp || !pragma_is(pragma, "omp") || is_construct(arena, pragma, "simd"))
      continue;
    bool is_on_loop = pragma->statement == pattern->site;
    if (is_on_loop && is_construct(arena, pragma, "parallel for"))
      discard_privates(pattern, pragma);
    else if (is_on_loop ? (pattern->is_nest || !is_construct(arena, pragma, "for")) &&
                              !is_construct(arena, pragma, "barrier")
                        : lies_in(pragma, pattern->site))
      keep_for(pattern, pragma);
  }
}

typedef struct {
  Unit *unit;
  Patterns patterns;
  const Pragma *pragma;
  Strings privates;
  Vars locals;
} Region;

static Pattern *pattern_at(Patterns patterns, const Node *statement) {
  FOR_EACH(pattern, patterns)
    if (pattern->site == statement && pattern->loop) return pattern;
  return NULL;
}

static bool has_construct(Arena *arena, const Node *statement, const char *name) {
  FOR_EACH(pragma, statement->pragmas)
    if (is_construct(arena, pragma, name)) return true;
  return false;
}

/* One thread can stand for the team if the code between the loops changes only what each thread has its own
 * of, and does not ask which thread it is. */
static bool is_private_code(Region *region, const Node *node) {
  if (!node) return true;
  Arena *arena = region->unit->arena;
  if (has_construct(arena, node, "for")) {
    const Pattern *pattern = pattern_at(region->patterns, node);
    return pattern && pattern_is_fast(pattern);
  }
  if (node->kind == NODE_DECLARE && node->var->storage == STORAGE_AUTOMATIC)
    PUSH(arena, region->locals, node->var);
  const Function *callee = node->kind == NODE_CALL ? node_callee(node) : NULL;
  if (node->kind == NODE_UNSUPPORTED ||
      (node->kind == NODE_CALL && !(callee && callee->effect == EFFECT_NONE)))
    return false;
  const Var *target = node_target(node) ? node_storage(node_target(node)) : NULL;
  if (node_target(node) &&
      !(target && (CONTAINS(region->locals, target) || strings_contain(region->privates, target->name))))
    return false;
  FOR_EACH(kid, node->kids)
    if (!is_private_code(region, kid)) return false;
  return true;
}

static bool privates_are_dead(const Region *region, const Pragma *pragma, Node *scope) {
  Arena *arena = region->unit->arena;
  Strings names = clause_names(arena, pragma, "private firstprivate threadprivate");
  Nodes all = nodes_under(arena, scope);
  Vars checked = {0};
  FOR_EACH(node, all) {
    if (!node->var || CONTAINS(checked, node->var)) continue;
    PUSH(arena, checked, node->var);
    bool is_counter = scope->kind == NODE_LOOP && node_assigns(KID(scope, LOOP_STEP), node->var) &&
                      !strings_contain(region->privates, node->var->name);
    bool is_changed = node_assigns(scope, node->var) || !type_is_scalar(node->var->type);
    if ((is_counter || strings_contain(names, node->var->name)) && is_changed &&
        is_live_after(node->var, scope))
      return false;
  }
  return true;
}

static bool can_replace(Region *region) {
  Arena *arena = region->unit->arena;
  Node *block = region->pragma->statement;
  if (region->pragma->is_operator || clause_names(arena, region->pragma, "reduction copyin").count > 0)
    return false;
  FOR_EACH(pragma, region->unit->pragmas) {
    bool is_inner = pragma != region->pragma && (lies_in(pragma, block) || pragma->statement == block);
    if (!is_inner || !pragma_is(pragma, "omp") || is_construct(arena, pragma, "simd")) continue;
    bool is_loop = is_construct(arena, pragma, "for") && pragma->statement;
    if (pragma->is_operator || !(is_loop || is_construct(arena, pragma, "barrier"))) return false;
    if (is_loop && !privates_are_dead(region, pragma, pragma->statement)) return false;
  }
  return privates_are_dead(region, region->pragma, block) && is_private_code(region, block);
}

static void remove_region(const Region *region, Pragmas *removed) {
  const Node *block = region->pragma->statement;
  FOR_EACH(pragma, region->unit->pragmas)
    if (pragma_is(pragma, "omp") && !is_construct(region->unit->arena, pragma, "simd") &&
        (pragma->statement == block || lies_in(pragma, block)))
      PUSH_UNIQUE(region->unit->arena, *removed, pragma);
}

static bool holds_shared_loop(const Region *region) {
  FOR_EACH(pattern, region->patterns)
    if (pattern->site && has_construct(region->unit->arena, pattern->site, "for") &&
        node_contains(region->pragma->statement, pattern->site))
      return true;
  return false;
}

void openmp_replace_regions(Unit *unit, Patterns patterns, Edits *edits) {
  if (!unit->has_openmp) return;
  Arena *arena = unit->arena;
  Pragmas removed = {0};
  FOR_EACH(pragma, unit->pragmas) {
    if (!pragma->statement || !is_construct(arena, pragma, "parallel")) continue;
    Region region = {unit, patterns, pragma, clause_names(arena, pragma, "private firstprivate")};
    if (holds_shared_loop(&region) && can_replace(&region)) remove_region(&region, &removed);
  }
  FOR_EACH(pragma, removed) PUSH(arena, *edits, (Edit){pragma->at, pragma->end, ""});
  FOR_EACH(pattern, patterns)
    FOR_EACH(pragma, unit->pragmas)
      if (pattern->loop && pragma->statement == pattern->site && is_construct(arena, pragma, "for") &&
          !CONTAINS(removed, pragma))
        pattern_keep(pattern, pragma->at,
                     "its 'omp for' belongs to a parallel region that holds more than annotated loops and "
                     "private code");
}
