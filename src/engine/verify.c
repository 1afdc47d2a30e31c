#include "engine/engine.h"
#include "ir/offload.h"
#include "ir/recursion.h"
#include "ir/walk.h"
#include "poly/poly.h"

#define REQUIRE(condition, problem)                                                                          \
  if (!(condition)) return problem
#define REQUIRE_NONE(check)                                                                                  \
  for (const char *problem = check; problem;) return problem

static const char *check_loops(const Nest *nest) {
  FOR_EACH(loop, nest->loops) {
    REQUIRE(loop->node->kind == NODE_LOOP, "a loop has lost its node");
    REQUIRE(loop->parent ? CONTAINS(nest->loops, loop->parent) && loop->depth == loop->parent->depth + 1
                         : loop_index == 0 && loop->depth == 1,
            "the loops of a nest do not form a tree");
  }
  return NULL;
}

static const char *check_nest(const Nest *nest) {
  REQUIRE_NONE(node_problem(nest->loop));
  REQUIRE_NONE(check_loops(nest));
  FOR_EACH(array, nest->arrays)
    FOR_EACH(access, array->accesses)
      REQUIRE(access->index.count == array->dimensions.count,
              "an access lacks a subscript for each dimension");
  FOR_EACH(overlap, nest->guards.overlaps)
    REQUIRE(CONTAINS(nest->guards.arrays, overlap.written) && CONTAINS(nest->guards.arrays, overlap.other),
            "a guard compares an array that is not measured");
  return NULL;
}

/* The range of an index array is found when it is first needed, so only the other arrays count. */
static const char *checksum(const Nest *nest) {
  Text bytes = {nest->unit->arena};
  Nodes all = nodes_under(bytes.arena, nest->loop);
  text_append(&bytes, (const char *)nest, sizeof *nest);
  FOR_EACH(node, all) text_append(&bytes, (const char *)node, offsetof(Node, begin));
  FOR_EACH(loop, nest->loops) text_append(&bytes, (const char *)loop, sizeof *loop);
  FOR_EACH(array, nest->arrays)
    if (array->kind != ARRAY_VALUES && !array->scans) text_append(&bytes, (const char *)array, sizeof *array);
  return text_hash(bytes.arena, &bytes);
}

static const char *check_unchanged(Compilation *compilation, const Nest *nest) {
  const char *now = checksum(nest), *first = table_find_pointer(&compilation->checksums, nest);
  if (first) return same(first, now) ? NULL : "a nest has changed since its analysis";
  table_put_pointer(compilation->unit->arena, &compilation->checksums, nest, now);
  return check_nest(nest);
}

static const char *check_kernel(const Launch *launch, Schedule schedule, const Node *body) {
  FOR_EACH(transform, schedule)
    REQUIRE(CONTAINS(launch->nest->loops, transform.loop), "a schedule names a loop of another nest");
  REQUIRE(!violated_dependence(launch->nest, schedule), "a schedule breaks a dependence");
  return node_problem(body);
}

static const char *check_launch(const Launch *launch) {
  REQUIRE(construct_runs_itself(launch->construct), "a loop that does not run by itself has a launch");
  REQUIRE(launch->tiling || !launch->nest->seeks_tiles, "a nest has lost its tiling");
  REQUIRE((launch->band.count > 0 || launch->tiling) && launch->band.count <= BOX_SIDES,
          "a schedule cuts no loop, or too many");
  if (launch->offload)
    FOR_EACH(kernel, launch->offload->kernels)
      REQUIRE_NONE(check_kernel(launch, kernel->schedule, kernel->body));
  return check_kernel(launch, launch->schedule, launch->body);
}

static const char *check_group(const Group *group) {
  FOR_EACH(call, group->launches)
    REQUIRE(call.stage->stage.is_queued, "a group launches a loop that is no stage");
  FOR_EACH(clone, group->clones) REQUIRE_NONE(node_problem(clone->body));
  return node_problem(group->body);
}

static const char *check_construct(Compilation *compilation, const Construct *construct) {
  int kinds = !!construct->nest + !!construct->group + !!construct->recursion + !!construct->kernel +
              !!construct->graph + !!construct->task + !!construct->batch;
  REQUIRE(kinds <= 1, "a construct is of two kinds");
  REQUIRE(verdict_is_fast(construct->verdict) || construct->verdict->problem, "a verdict gives no reason");
  FOR_EACH(delegate, construct->delegates) REQUIRE_NONE(check_construct(compilation, delegate));
  if (construct->nest && verdict_is_fast(construct->verdict))
    REQUIRE_NONE(check_unchanged(compilation, construct->nest));
  if (construct->launch) return check_launch(construct->launch);
  if (construct->recursion) return node_problem(construct->recursion->split);
  return construct->group ? check_group(construct->group) : NULL;
}

const char *find_inconsistency(Compilation *compilation) {
  FOR_EACH(construct, compilation->constructs) REQUIRE_NONE(check_construct(compilation, construct));
  return NULL;
}

void verify_compilation(Compilation *compilation, const char *pass) {
  const char *problem = find_inconsistency(compilation);
  if (problem) internal_error(format(compilation->unit->arena, "after the pass '%s', %s", pass, problem));
}
