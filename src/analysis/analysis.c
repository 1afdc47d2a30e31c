#include "analysis/analysis.h"

#include "analysis/interpret/loops.h"
#include "ir/nests.h"
#include "ir/print.h"
#include "ir/walk.h"

/* A reduction reads and writes its variable once, after the loop. */
static void record_target(Interpreter *in, Reduction *reduction, Node *target) {
  if (target->kind == NODE_VAR && !variable_info(in, target->var)->in_memory) {
    Capture *capture = variable_info(in, target->var)->capture;
    capture->is_read = capture->is_written = true;
    return;
  }
  /* The loop may never reach it, so nothing on the way to it is sure to be readable. */
  Cond *path = in->state.path;
  in->state.path = unknown_condition(in);
  record_access(in, evaluate_address(in, target),
                (Use){target, target->type, .is_write = true, .reduction = reduction});
  in->state.path = path;
}

static void forget_run(Interpreter *in) {
  Pattern *pattern = in->pattern;
  int kept = 0;
  FOR_EACH(array, pattern->arrays) {
    if (array->scans || array->kind == ARRAY_VALUES || array->kind == ARRAY_STREAM) continue;
    array->accesses = (Accesses){0};
    array->handed_out = 0;
    array->gave_values = array->gave_root = array->is_reread = false;
    pattern->arrays.items[kept++] = array;
  }
  pattern->arrays.count = kept;
  pattern->loops.count = pattern->assumptions.count = pattern->invariant_uses.count =
      pattern->guards.sized.count = 0;
  pattern->index_operations.count = 0;
  in->loads = (Table){0};
  in->accesses = in->running.count = in->made.count = 0;
  pattern->stack_bytes = poly_constant(in->algebra, 0);
  in->run++;
}

static void run(Interpreter *in) {
  forget_run(in);
  in->state = (State){&cond_true, NEW_ARRAY(in->arena, Binding, in->slots), true};
  FOR_EACH(var, in->all_variables) {
    const Variable *variable = variable_info(in, var);
    if (variable->slot >= 0)
      in->state.bindings[variable->slot] =
          (Binding){variable->capture ? initial_value(in, var) : (Value){0}, &cond_false};
  }
  FOR_EACH(reduction, in->pattern->reductions) {
    if (!reduction->is_array) record_target(in, reduction, reduction->value.target);
    FOR_EACH(follower, reduction->followers) record_target(in, reduction, follower.target);
  }
  execute_loop(in, in->pattern->loop);
}

static bool was_too_hopeful(const Pattern *pattern) {
  FOR_EACH(array, pattern->arrays)
    if (!array->scans &&
        ((array->gave_values && array->is_written) || (array->gave_root && array->gave_rows)))
      return true;
  return false;
}

/* Every share of the iterations runs the header's first part again, so that must change nothing. */
static void check_header(Interpreter *in) {
  Pattern *pattern = in->pattern;
  const Loop *loop = pattern->loops.items[0];
  Node *init = KID(loop->node, LOOP_INIT);
  if (loop->node != pattern->loop) give_up(in, loop->node->at, "its header runs another loop");
  if (!loop->slack || loop->slack->depth > 0)
    give_up(in, loop->node->at, "the number of its iterations is not known before it starts");
  Vars changed = changed_in(in, loop->node), running = {0};
  FOR_EACH(induction, in->running) PUSH(in->arena, running, induction->var);
  /* A body that never looks at its counter repeats one step. */
  bool uses_counter = running.count > 0;
  FOR_EACH(var, loop->stepped) uses_counter |= node_mentions(KID(loop->node, LOOP_BODY), var);
  pattern->resists_assumption |= !uses_counter;
  FOR_EACH(var, changed)
    if (node_assigns(init, var) && !CONTAINS(loop->stepped, var) && !CONTAINS(running, var))
      give_up(in, init->at, format(in->arena, "its header sets '%s', which the body changes", var->name));
  FOR_EACH(array, pattern->arrays)
    FOR_EACH(access, array->accesses)
      if (!access->loop && array->is_written && !array->scans && !access->is_reduction)
        give_up(in, access->node->at,
                format(in->arena, "its header uses '%s', which the loop changes",
                       access_text(in->arena, access)));
}

bool interpret_pattern(Pattern *pattern) {
  Interpreter in = {.pattern = pattern, .arena = pattern->unit->arena, .algebra = &pattern->algebra};
  find_variables(&in);
  do run(&in);
  while (!in.stopped && was_too_hopeful(pattern));
  if (!in.stopped) check_header(&in);
  if (in.stopped) return false;
  finish_variables(&in);
  FOR_EACH(induction, in.running) step_in_header(&in, induction);
  return true;
}

/* Its counter picks the elements that are written, or those that are read if the nest only reduces. */
static bool is_spatial(Pattern *pattern, const Loop *loop) {
  bool goes_by_reads = !pattern_writes_array(pattern);
  FOR_EACH(array, pattern->arrays)
    FOR_EACH(access, array->accesses)
      if (array->kind == ARRAY_MEMORY && (access->is_write || goes_by_reads) &&
          accesses_share_iteration(&pattern->algebra, access, access, loop))
        return true;
  return false;
}

/* An iteration that stores to an array by itself is a point, and a loop inside it is that point's work. */
static bool iterates_over_points(const Pattern *pattern, const Loop *loop) {
  FOR_EACH(array, pattern->arrays)
    FOR_EACH(access, array->accesses)
      if (array->kind == ARRAY_MEMORY && access->is_write && access->loop == loop) return true;
  return false;
}

/* As a stencil's point may also fill a short vector, with whatever dependences, beside its own result. */
static bool has_own_result(const Pattern *pattern, const Loop *loop) {
  FOR_EACH(array, pattern->arrays) {
    bool is_own = array->kind == ARRAY_MEMORY && array->is_written;
    FOR_EACH(access, array->accesses) is_own &= !access->is_write || access->loop == loop;
    if (is_own) return true;
  }
  return false;
}

/* A stencil claims all its spatial loops, and a vertical region the horizontal ones. */
static void mark_claims(Pattern *pattern) {
  const Directive *directive = pattern->directive;
  const Token *vertical = directive->vertical_counter;
  int claims = directive->kind == DIRECTIVE_STENCIL           ? 3
               : directive->kind != DIRECTIVE_VERTICAL_REGION ? 1
               : vertical                                     ? 3
                                                              : 2;
  bool is_inside_point = false;
  for (Loop *loop = pattern->loops.items[0]; loop && loop->depth <= claims;
       loop = only_inner_loop(pattern, loop)) {
    bool is_vertical =
        directive->kind == DIRECTIVE_VERTICAL_REGION && !pattern->is_nest && !vertical && loop->depth == 1;
    FOR_EACH(var, loop->stepped) is_vertical |= vertical && same(var->name, vertical->text);
    if (is_vertical) pattern->vertical = loop;
    loop->is_spatial = is_spatial(pattern, loop);
    loop->is_claimed = !is_vertical && !is_inside_point && (loop->depth == 1 || loop->is_spatial);
    if (directive->kind == DIRECTIVE_VERTICAL_REGION && !(is_vertical && loop->depth == 1))
      is_inside_point |= iterates_over_points(pattern, loop);
    if (directive->kind == DIRECTIVE_STENCIL) is_inside_point |= has_own_result(pattern, loop);
  }
}

/* Returns whether the interpreter can run it. */
static bool prepare_tree(Pattern *pattern) {
  if (!inline_calls(pattern) || !check_constructs(pattern)) return false;
  localise_statics(pattern);
  pattern->is_approximate = !pattern_is_fast(pattern) && pattern->resists_assumption;
  spell_out_signgam(pattern);
  if (pattern_is_decided(pattern) || !extract_reductions(pattern)) return false;
  normalise_headers(pattern);
  node_verify(pattern->loop);
  return true;
}

bool analyse_accesses(Pattern *pattern) {
  if (!prepare_tree(pattern)) {
    name_opaque_calls(pattern);
    return false;
  }
  if (!interpret_pattern(pattern)) return false;
  int kept = 0;
  FOR_EACH(array, pattern->arrays) {
    if (array->accesses.count == 0) continue;
    delinearise(pattern, array);
    pattern->arrays.items[kept++] = array;
  }
  pattern->arrays.count = kept;
  mark_claims(pattern);
  mark_privates(pattern);
  check_shared_buffers(pattern);
  if (pattern->seeks_wavefront) find_wavefront(pattern);
  check_speculation(pattern);
  return true;
}
