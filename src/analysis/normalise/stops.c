/* Replaces each error path by a *stop*. No kernel reports an error: a guard shows that the stop is not
 * reached, or else a kernel that reaches it has its stores undone. Either way the original loop takes the
 * path. */
#include "analysis/passes.h"

typedef struct {
  Nest *nest;
  Arena *arena;
  Nodes labels;
  Nodes paths;
  bool stores; /* it is no mere search */
} PathFinder;

static bool ends_program(const Node *node) {
  return called_function(node) && node_callee(node)->is_noreturn &&
         !same(node_callee(node)->name, "__builtin_unreachable");
}

static bool is_statement_list(const Node *node) {
  return node->kind == NODE_BLOCK || node->kind == NODE_SEQUENCE || node->kind == NODE_VALUE_BLOCK ||
         node->op == OP_COMMA;
}

static bool leaves_loop(const PathFinder *finder, const Node *node, bool break_leaves) {
  return node->kind == NODE_RETURN || (node->kind == NODE_BREAK && break_leaves) ||
         (node->kind == NODE_GOTO && !ANY(label, finder->labels, label->label == node->label));
}

/* The statement that the code comes to, and that ends the program or leaves the loop; else NULL. */
static const Node *way_out(const PathFinder *finder, const Node *code, bool break_leaves) {
  if (ends_program(code) || leaves_loop(finder, code, break_leaves)) return code;
  if (code->kind == NODE_CAST || (code->kind == NODE_LOOP && node_runs_once(code)))
    return way_out(finder, LAST(code->kids), break_leaves && code->kind == NODE_CAST);
  FOR_EACH(statement, code->kids) {
    const Node *way = is_statement_list(code) ? way_out(finder, statement, break_leaves) : NULL;
    if (way) return way;
  }
  return NULL;
}

static bool reports(Arena *arena, Node *code) {
  return ANY(node, nodes_under(arena, code),
             node->kind == NODE_CALL && (call_effects(node) & (EFFECT_INPUT_OUTPUT | EFFECT_WRITES_MEMORY)));
}

/* As in `fprintf(stderr, ...); return -1;` in a function that has been inlined. */
static bool reports_and_returns(Arena *arena, Node *code) {
  Nodes statements = node_statements(arena, code);
  return statements.count > 0 && LAST(statements)->kind == NODE_GOTO && !LAST(statements)->at.file &&
         ANY(statement, statements,
             statement->kind == NODE_CALL && call_stream(statement) &&
                 node_without_casts(call_stream(statement))->var &&
                 same(node_without_casts(call_stream(statement))->var->name, "stderr"));
}

/* A loop that leaves without a word and stores nothing is a search, and leaving is its ordinary end. */
static bool is_error_branch(const PathFinder *finder, Node *branch, bool break_leaves) {
  const Node *way = way_out(finder, branch, break_leaves);
  if (!way) return reports_and_returns(finder->arena, branch);
  return ends_program(way) || reports(finder->arena, branch) || (finder->stores && way->kind != NODE_BREAK);
}

static bool has_entry(Arena *arena, Node *code) {
  Nodes all = nodes_under(arena, code);
  return (node_contains_kind(code, NODE_CASE) && !node_contains_kind(code, NODE_SWITCH)) ||
         (node_contains_kind(code, NODE_LABEL) && node_crossing_jump(all));
}

static void find_paths(PathFinder *finder, Node *node, bool is_branch, bool break_leaves) {
  if (!node) return;
  if (ends_program(node) ||
      (is_branch && !has_entry(finder->arena, node) && is_error_branch(finder, node, break_leaves))) {
    PUSH(finder->arena, finder->paths, node);
    return;
  }
  bool is_inner = node->kind == NODE_SWITCH || (node->kind == NODE_LOOP && node != finder->nest->loop);
  FOR_EACH(kid, node->kids)
    find_paths(finder, kid, node->kind == NODE_IF && kid_index > 0, break_leaves && !is_inner);
}

/* A jump or a successful exit may be the loop's ordinary end. */
static bool may_be_ordinary_end(const PathFinder *finder, const Node *path) {
  const Node *way = way_out(finder, path, true);
  int64_t status;
  if (!way || !ends_program(way)) return true;
  const char *name = node_callee(way)->name;
  return word_in(name, "longjmp _longjmp siglongjmp __builtin_longjmp pthread_exit thrd_exit") ||
         (word_in(name, "exit _exit _Exit quick_exit") && way->kids.count == 2 &&
          node_constant(KID(way, 1), &status) && status == 0);
}

static void replace_by_stop(const PathFinder *finder, Node *path) {
  FOR_EACH_OF(node, nodes_under(finder->arena, path))
    if (node->kind == NODE_GOTO && !leaves_loop(finder, node, false)) node->label->uses--;
  const Node *way = way_out(finder, path, true);
  Node *stop = CALL(finder->arena, INTRINSIC_STOP);
  stop->at = way ? way->at : path->at;
  *path = *stop;
}

static bool lies_in_any(Nodes paths, const Node *node) { return ANY(path, paths, node_contains(path, node)); }

/* Under assume(independent) a loop may call what nobody can undo. It then ends the program where it is. */
static bool has_lasting_effects(const PathFinder *finder) {
  return finder->nest->directive->assumes_independent &&
         ANY(node, nodes_under(finder->arena, finder->nest->loop),
             node->kind == NODE_CALL && !call_keeps_to(node, EFFECTS_OF_PURE) && !has_known_extents(node) &&
                 !lies_in_any(finder->paths, node));
}

void replace_error_paths(Nest *nest) {
  PathFinder finder = {nest, nest->unit->arena};
  FOR_EACH_OF(node, nodes_under(finder.arena, nest->loop)) {
    if (node->kind == NODE_LABEL) PUSH(finder.arena, finder.labels, node);
    finder.stores |= node_target(node) && node_target(node)->kind != NODE_VAR;
  }
  find_paths(&finder, KID(nest->loop, LOOP_BODY), false, true);
  if (finder.paths.count == 0 || nest->directive->extends || has_lasting_effects(&finder)) return;
  nest->outlives_stops = ANY(path, finder.paths, may_be_ordinary_end(&finder, path));
  FOR_EACH(path, finder.paths) replace_by_stop(&finder, path);
}
