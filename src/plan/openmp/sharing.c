/* A loop under `omp for` is analysed again with the bounds of one piece. Its guards then look only at what
 * the thread itself will touch, so threads need not agree on anything, and no barrier is added. */
#include "ir/recursion.h"
#include "plan/group/grouping.h"
#include "plan/normal/normal.h"
#include "plan/openmp/openmp.h"

#define DATA_CLAUSES "private firstprivate lastprivate reduction"
#define REGION_CLAUSES "if num_threads copyin proc_bind"
#define HINT_CLAUSES "shared default order safelen simdlen aligned nontemporal"

typedef struct {
  Construct *construct;
  Arena *arena;
  const Pragma *pragma;
  Sharing *sharing;
} Sharer;

static bool cannot_share(const Sharer *sharer, const char *why) {
  Construct *construct = sharer->construct;
  construct->verdict = verdict_new(construct->unit, construct->directive);
  verdict_keep(construct->verdict, sharer->pragma->at, "it runs under its own 'omp %s', since %s",
               openmp_name(sharer->arena, sharer->pragma), why);
  return false;
}

static bool is_understood(const Sharer *sharer, const OpenmpClause *clause) {
  if (!word_in(clause->name, DATA_CLAUSES " " REGION_CLAUSES " " HINT_CLAUSES " schedule collapse nowait"))
    return false;
  if (word_in(clause->name, DATA_CLAUSES))
    return !ANY(name, clause->variables, unit_defines(sharer->construct->unit, name)) &&
           !ANY(token, clause->arguments, word_in(token.text, "inscan task conditional"));
  if (same(clause->name, "collapse"))
    return clause->arguments.count == 1 && word_in(clause->arguments.items[0].text, "1 2 3");
  return !same(clause->name, "default") || !strstr(clause->text, "private");
}

/* schedule: [modifiers ":"] kind ["," chunk]. A dynamic or guided one lets any thread have any chunk. */
static bool read_schedule(const Sharer *sharer) {
  const OpenmpClause *clause = openmp_clause(sharer->arena, sharer->pragma, "schedule");
  if (!clause) return true;
  Tokens words = clause->arguments;
  int kind = 0;
  while (kind < words.count && word_in(words.items[kind].text, "monotonic nonmonotonic simd , :")) kind++;
  if (kind == words.count || !word_in(words.items[kind].text, "static auto dynamic guided"))
    return cannot_share(sharer, "its schedule is not known");
  sharer->sharing->is_dynamic = word_in(words.items[kind].text, "dynamic guided");
  if (kind + 2 < words.count)
    sharer->sharing->chunk = tokens_text(sharer->arena, words.items + kind + 2, words.count - kind - 2);
  return true;
}

static bool read_clauses(const Sharer *sharer) {
  Arena *arena = sharer->arena;
  const Pragma *pragma = sharer->pragma;
  Sharing *sharing = sharer->sharing;
  FOR_EACH_OF(clause, openmp_clauses(arena, pragma))
    if (!is_understood(sharer, clause))
      return cannot_share(sharer, format(arena, "pragmacc cannot honour '%s'", clause->text));
  if (!read_schedule(sharer)) return false;
  if (!openmp_is(arena, pragma, "for")) sharing->region = openmp_clause_text(arena, pragma, REGION_CLAUSES);
  Text text = text_from(arena, openmp_clause_text(arena, pragma, DATA_CLAUSES));
  Vars declared = declared_variables(arena, sharer->construct->site);
  FOR_EACH(var, sharer->construct->discarded)
    if (!CONTAINS(declared, var) &&
        !strings_contain(openmp_variables(arena, pragma, DATA_CLAUSES), var->name))
      text_add(&text, " private(%s)", var->name);
  const char *modifier = pragma_has_word(pragma, "monotonic") ? "monotonic: " : "";
  sharing->clauses = format(arena, "%s schedule(%s%s, 1)%s", text_string(&text), modifier,
                            sharing->is_dynamic ? "dynamic" : "static",
                            sharing->region || openmp_clause(arena, pragma, "nowait") ? " nowait" : "");
  return true;
}

/* The call site evaluates it, and has no names for pitches, nor perhaps for types. */
static bool can_stand_at_site(Arena *arena, Node *value, Vars counters) {
  return !node_mentions_any(value, counters) && !node_has_effects(arena, value) &&
         !ANY(node, nodes_under(arena, value),
              !node->type || node->type->kind == TYPE_VLA || (node->var && node->var->is_deferred) ||
                  (node->type->kind == TYPE_POINTER && node->type->base->kind == TYPE_VLA) ||
                  (node->kind == NODE_CAST && node->type->kind == TYPE_POINTER && !node_addressed(node) &&
                   KID(node, 0)->type->kind != TYPE_FUNCTION));
}

static Node *bound_of_piece(const Sharer *sharer, const Var *counter, const char *name, const char *macro) {
  Arena *arena = sharer->arena;
  Var *var = var_new(arena, format(arena, "%s_%s", name, counter->name), counter->type);
  var->owner = sharer->construct->site->owner;
  var->spelling = format(arena, "(%s)%s(%d)", counter->type->name, macro, sharer->sharing->loops.count);
  return node_var(arena, var);
}

static Node *step_of(Arena *arena, Step step) {
  Node *amount = step.amount ? cast_to(arena, &type_index, node_without_implicit_casts(step.amount))
                             : index_constant(arena, 1);
  return step.op == OP_ADD ? amount : index_operation(arena, OP_SUB, index_constant(arena, 0), amount);
}

/* Gives a loop in OpenMP's canonical form the bounds of a piece, and notes its own. */
static bool restrict_to_piece(const Sharer *sharer, Node *loop, Vars *counters) {
  Arena *arena = sharer->arena;
  Var *counter;
  Step step;
  Node *start = node_is_for(loop) ? start_value(loop, &counter) : NULL,
       *test = start ? KID(loop, LOOP_TEST) : NULL;
  if (!test || test->kind != NODE_BINARY || !operator_compares(test->op) || counter->type->size > 8 ||
      !KID(loop, LOOP_STEP) || !node_is_step(KID(loop, LOOP_STEP), &step) || step.var != counter)
    return false;
  int side = node_without_implicit_casts(KID(test, 0))->var != counter;
  Operator op = side ? operator_mirrored(test->op) : test->op;
  if (node_without_implicit_casts(KID(test, side))->var != counter || (op == OP_NE && step.amount))
    return false;
  bool ascends = op == OP_NE ? step.op == OP_ADD : op == OP_LT || op == OP_LE;
  Node *limit = cast_to(arena, &type_index, node_convert(arena, counter->type, KID(test, !side)));
  if (op == OP_LE || op == OP_GE)
    limit = index_operation(arena, OP_ADD, limit, index_constant(arena, ascends ? 1 : -1));
  SharedLoop shared = {cast_to(arena, &type_index, node_detach(arena, start)), limit, step_of(arena, step)};
  PUSH(arena, *counters, counter);
  replace_node(start, bound_of_piece(sharer, counter, "first", "PRAGMACC_FIRST"));
  KID(loop, LOOP_TEST) = compare(arena, ascends ? OP_LT : OP_GT, node_var(arena, counter),
                                 bound_of_piece(sharer, counter, "limit", "PRAGMACC_LIMIT"));
  PUSH(arena, sharer->sharing->loops, shared);
  return can_stand_at_site(arena, shared.start, *counters) && can_stand_at_site(arena, limit, *counters) &&
         can_stand_at_site(arena, shared.step, *counters);
}

/* A thread's copy of a global is a local variable of the construct, which the call site can name. */
static void localise_globals(const Sharer *sharer) {
  Construct *construct = sharer->construct;
  FOR_EACH_OF(var, mentioned_variables(sharer->arena, construct->loop)) {
    if (var->storage != STORAGE_FILE || !ANY(pragma, construct->unit->pragmas,
                                             openmp_encloses(sharer->arena, pragma, construct->site) &&
                                                 openmp_privatises(sharer->arena, pragma, var)))
      continue;
    Var *copy = var_new(sharer->arena, var->name, var->type);
    copy->owner = construct->site->owner;
    copy->address_taken = !CONTAINS(construct->discarded, var); /* so its last value counts */
    if (!copy->address_taken) PUSH(sharer->arena, construct->discarded, copy);
    node_rename(construct->loop, var, copy);
  }
}

static bool restrict_loops(const Sharer *sharer) {
  Construct *construct = sharer->construct;
  Vars counters = {0};
  Node *loop = construct->loop = node_copy(sharer->arena, construct->loop);
  localise_globals(sharer);
  for (int left = openmp_bound_loops(sharer->arena, sharer->pragma).count; left > 0; left--) {
    if (!restrict_to_piece(sharer, loop, &counters))
      return cannot_share(sharer, "its header is not in a form that pragmacc can cut");
    loop = node_sole_statement(KID(loop, LOOP_BODY));
  }
  const char *unprintable = find_printing_obstacle(sharer->arena, construct->loop).reason;
  return !unprintable || cannot_share(sharer, format(sharer->arena, "it holds %s", unprintable));
}

static bool is_own(const Sharer *sharer, const Var *var) {
  const Construct *construct = sharer->construct;
  return var &&
         (!node_mentions(construct->site, var) ? var->storage == STORAGE_AUTOMATIC
                                               : openmp_is_private(construct->unit, construct->site, var));
}

static bool is_own_array(const Sharer *sharer, const Array *array) {
  const Var *root = array->root && array->root->node ? array->root->node->var : NULL;
  return is_own(sharer, array->var) ||
         (root && array->level == 0 &&
          strings_contain(openmp_variables(sharer->arena, sharer->pragma, "reduction"), root->name));
}

/* The runtime writes these back whole, which would undo what another thread has done to them meanwhile. */
static bool check_copies(const Sharer *sharer) {
  const Nest *nest = sharer->construct->nest;
  const char *name = NULL;
  FOR_EACH(capture, nest->captures)
    if (capture->is_written && !capture->by_address && !is_own(sharer, capture->var))
      name = capture->var->name;
  FOR_EACH(array, nest->arrays)
    if (array->reduction && !array->reduction->is_serial && !array->scans && array->kind == ARRAY_MEMORY &&
        !is_own_array(sharer, array))
      name = array->name;
  if (name) return cannot_share(sharer, format(sharer->arena, "all threads may change '%s'", name));
  return !may_be_undone(nest) || cannot_share(sharer, "one thread cannot undo its stores while others run");
}

static void outline_piece(Construct *construct, Node *piece) {
  Stage *stage = &construct->stage;
  stage->original = piece;
  stage->original_variables = outside_variables(construct->unit, piece, piece, construct->site);
  FOR_EACH(capture, stage->original_variables) {
    const Capture *analysed = find_capture(construct->nest->captures, capture->var);
    capture->is_written &= analysed && analysed->is_written;
    capture->is_read &= capture->by_address || !analysed || analysed->is_read;
  }
}

static void share(Construct *construct) {
  Unit *unit = construct->unit;
  Sharer sharer = {construct, unit->arena, construct->worksharing, NEW(unit->arena, Sharing, 0)};
  if (unit->options.verify) cannot_share(&sharer, "--verify cannot compare while other threads run");
  if (unit->options.verify || !read_clauses(&sharer) || !restrict_loops(&sharer)) return;
  Directive *on_host = arena_copy(unit->arena, construct->directive, sizeof *on_host);
  if (on_host->target != TARGET_SERIAL) on_host->target = TARGET_CPU;
  on_host->more_targets = 0;
  construct->directive = on_host;
  Node *piece = node_copy(unit->arena, construct->loop);
  construct->verdict = verdict_new(unit, construct->directive);
  classify(construct);
  if (construct->verdict->outcome == OUTCOME_REFUSED) cannot_share(&sharer, "a part of it has a dependence");
  if (!construct_runs_itself(construct) || !check_copies(&sharer)) return;
  construct->sharing = sharer.sharing;
  outline_piece(construct, piece);
  add_finding(construct, "shares", "among the threads of its OpenMP region, as the directive says");
}

bool needs_directives_threads(const Construct *construct) {
  return ANY(capture, construct->nest->captures, capture->var->is_thread_local) ||
         (serial_reductions(construct->nest).count > 0 &&
          openmp_clause(construct->unit->arena, construct->worksharing, "reduction"));
}

static void collect_loops(Arena *arena, Constructs constructs, Constructs *loops) {
  FOR_EACH(construct, constructs) {
    collect_loops(arena, construct->delegates, loops);
    if (construct->worksharing && construct_runs_itself(construct)) PUSH(arena, *loops, construct);
  }
}

void plan_openmp(Unit *unit, Constructs constructs, Edits *edits) {
  Constructs loops = {0};
  collect_loops(unit->arena, constructs, &loops);
  Constructs replaced = edits && loops.count > 0 ? replace_regions(unit, loops, edits) : (Constructs){0};
  FOR_EACH(loop, loops)
    if (!CONTAINS(replaced, loop) &&
        (openmp_is(unit->arena, loop->worksharing, "for") || needs_directives_threads(loop)))
      share(loop);
}
