#include "pragmas/openmp.h"

#include "ir/openmp.h"
#include "ir/walk.h"

/* After an OpenMP loop its private variables, the counters among them, are as they were before it. */
static void discard_privates(Construct *construct, const Pragma *pragma) {
  Arena *arena = construct->unit->arena;
  Strings kept = openmp_variables(arena, pragma, "lastprivate reduction linear");
  FOR_EACH_OF(var, mentioned_variables(arena, construct->site))
    if (openmp_privatises(arena, pragma, var) && !strings_contain(kept, var->name))
      PUSH_UNIQUE(arena, construct->discarded, var);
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
 * global. Functions see the original, and so do generated ones unless the loop is shared. */
static void check_enclosing(Construct *construct, const Pragma *pragma) {
  Arena *arena = construct->unit->arena;
  Nodes loops = openmp_bound_loops(arena, pragma);
  bool sees_copies = pragma->statement == construct->site ||
                     (construct->worksharing && openmp_is(arena, construct->worksharing, "for"));
  if (INDEX_OF(loops, construct->site) > 0)
    verdict_keep(construct->verdict, pragma->at,
                 "'collapse' or 'ordered' binds it to the OpenMP loop around it");
  FOR_EACH_OF(var, mentioned_variables(arena, construct->site))
    if (var->storage == STORAGE_FILE && openmp_privatises(arena, pragma, var) &&
        (!sees_copies || callees_mention(arena, construct->site, var)))
      verdict_keep(construct->verdict, pragma->at,
                   "this directive gives each thread its own '%s', which other functions cannot see; make "
                   "it a local variable",
                   var->name);
}

bool openmp_shares_loop(const Construct *construct) {
  Arena *arena = construct->unit->arena;
  return ANY(pragma, construct->site->pragmas,
             construct->unit->has_openmp && openmp_bound_loops(arena, pragma).count > 0);
}

/* The call site goes below a directive that stands alone, and below the region of an `omp for`. */
static bool may_stand_above(const Construct *construct, const Pragma *pragma) {
  Arena *arena = construct->unit->arena;
  return pragma == construct->worksharing || openmp_is(arena, pragma, "barrier") ||
         (construct->worksharing && pragma->at.offset < construct->worksharing->at.offset &&
          (openmp_is(arena, pragma, "parallel") || !openmp_encloses(arena, pragma, construct->site)));
}

void openmp_check_loop(Construct *construct) {
  Arena *arena = construct->unit->arena;
  if (!construct->unit->has_openmp) return;
  construct->worksharing = FIND(pragma, construct->site->pragmas,
                                openmp_is(arena, pragma, "for") || openmp_is(arena, pragma, "parallel for"));
  if (construct->worksharing) discard_privates(construct, construct->worksharing);
  if (construct->worksharing && construct->worksharing->at.offset > construct->begin.offset)
    construct->begin = construct->worksharing->at;
  FOR_EACH(pragma, construct->unit->pragmas) {
    if (openmp_encloses(arena, pragma, construct->site)) check_enclosing(construct, pragma);
    if (openmp_involves_team(pragma) &&
        (pragma->statement == construct->site ? !may_stand_above(construct, pragma)
                                              : pragma_lies_in(pragma, construct->site)))
      verdict_keep(construct->verdict, pragma->at,
                   "it has the OpenMP directive 'omp %s', which -fopenmp makes live",
                   openmp_name(arena, pragma));
  }
}
