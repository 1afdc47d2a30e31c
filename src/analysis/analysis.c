#include "analysis/analysis.h"
#include "analysis/effects/effects.h"
#include "analysis/interpret/interpreter.h"
#include "poly/poly.h"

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
                (AccessSite){target, target->type, .is_write = true, .reduction = reduction});
  in->state.path = path;
}

static void forget_run(Interpreter *in) {
  Nest *nest = in->nest;
  int kept = 0;
  FOR_EACH(array, nest->arrays) {
    if (array->scans || array->kind == ARRAY_VALUES || array->kind == ARRAY_STREAM) continue;
    array->accesses = (Accesses){0};
    array->handed_out = 0;
    array->gave_values = array->gave_root = array->is_reread = false;
    nest->arrays.items[kept++] = array;
  }
  nest->arrays.count = kept;
  nest->loops.count = nest->assumptions.count = nest->invariant_uses.count = nest->guards.sized.count = 0;
  nest->index_operations.count = nest->scalar_uses.count = 0;
  in->loads = (Table){0};
  in->tests.count = 0;
  in->survives = &cond_true;
  in->accesses = in->running.count = in->made.count = 0;
  nest->stack_bytes = poly_constant(in->algebra, 0);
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
  FOR_EACH(reduction, in->nest->reductions) {
    if (!reduction->is_array) record_target(in, reduction, reduction->value.target);
    FOR_EACH(follower, reduction->followers) record_target(in, reduction, follower.target);
  }
  if (in->nest->precondition) in->nest->entry = evaluate_truth(in, in->nest->precondition);
  execute_loop(in, in->nest->loop);
}

static bool was_too_hopeful(const Nest *nest) {
  return ANY(array, nest->arrays,
             !array->scans &&
                 ((array->gave_values && array->is_written) || (array->gave_root && array->gave_rows)));
}

/* Every chunk of the iterations runs the header's first part again, so that must change nothing. */
static void check_header(Interpreter *in) {
  Nest *nest = in->nest;
  const Loop *loop = nest->loops.items[0];
  Node *init = KID(loop->node, LOOP_INIT);
  if (loop->node != nest->loop) give_up(in, loop->node->at, "its header runs another loop");
  if (!loop->bound || loop->bound->depth > 0)
    give_up(in, loop->node->at, "the number of its iterations is not known before it starts");
  Vars changed = changed_in(in, loop->node), running = {0};
  FOR_EACH(induction, in->running) PUSH(in->arena, running, induction->var);
  /* A body that never looks at its counter repeats one step. */
  bool uses_counter = running.count > 0;
  FOR_EACH(var, loop->stepped) uses_counter |= node_mentions(KID(loop->node, LOOP_BODY), var);
  nest->verdict->resists_assumption |= !uses_counter;
  FOR_EACH(var, changed)
    if (node_assigns(init, var) && !CONTAINS(loop->stepped, var) && !CONTAINS(running, var))
      give_up(in, init->at, format(in->arena, "its header sets '%s', which the body changes", var->name));
  FOR_EACH(array, nest->arrays)
    FOR_EACH(access, array->accesses)
      if (!access->loop && array->is_written && !array->scans && !access->is_reduction)
        give_up(in, access->node->at,
                format(in->arena, "its header uses '%s', which the loop changes",
                       access_text(in->arena, access)));
}

static bool interpret_nest(Nest *nest) {
  Interpreter in = {.nest = nest, .arena = nest->unit->arena, .algebra = nest->algebra};
  find_variables(&in);
  do run(&in);
  while (!in.stopped && was_too_hopeful(nest));
  if (!in.stopped) check_header(&in);
  if (in.stopped) return false;
  finish_variables(&in);
  FOR_EACH(induction, in.running) step_in_header(&in, induction);
  return true;
}

/* Its counter picks the elements that are written, or those that are read if the nest only reduces. */
static bool is_spatial(Nest *nest, const Loop *loop) {
  bool goes_by_reads = !nest_writes_array(nest);
  FOR_EACH(array, nest->arrays)
    FOR_EACH(access, array->accesses)
      if (array->kind == ARRAY_MEMORY && (access->is_write || goes_by_reads) &&
          (accesses_share_iteration(nest->algebra, access, access, loop) ||
           (loop->distance && ANY(index, access->index, poly_depends_on(index, loop->distance)))))
        return true;
  return false;
}

static bool accumulates_outside_loops(const Node *code) {
  return code && code->kind != NODE_LOOP &&
         (code->reduction || ANY(kid, code->kids, accumulates_outside_loops(kid)));
}

/* An iteration that stores to an array or to a reduction by itself is a point, and a loop inside it is that
 * point's work. */
static bool iterates_over_points(const Nest *nest, const Loop *loop) {
  return accumulates_outside_loops(KID(loop->node, LOOP_BODY)) ||
         ANY(array, nest->arrays,
             ANY(access, array->accesses,
                 array->kind == ARRAY_MEMORY && access->is_write && access->loop == loop));
}

/* Whether the loop's own body, and no inner loop, writes some array. It is then a stencil's innermost
 * spatial loop, and the loops inside it may carry dependences. */
static bool has_own_result(const Nest *nest, const Loop *loop) {
  FOR_EACH(array, nest->arrays) {
    bool is_own = array->kind == ARRAY_MEMORY && array->is_written;
    FOR_EACH(access, array->accesses) is_own &= !access->is_write || access->loop == loop;
    if (is_own) return true;
  }
  return false;
}

/* A stencil claims all its spatial loops, and a vertical region the horizontal ones. */
static void mark_claims(Nest *nest) {
  const Directive *directive = nest->directive;
  const Token *vertical = directive->vertical_counter;
  int claims = directive->kind == DIRECTIVE_STENCIL ? 3 : 1;
  if (directive->kind == DIRECTIVE_VERTICAL_REGION) claims = vertical ? 3 : 2;
  bool is_inside_point = false;
  for (Loop *loop = nest->loops.items[0]; loop && loop->depth <= claims; loop = only_inner_loop(nest, loop)) {
    bool is_vertical =
        directive->kind == DIRECTIVE_VERTICAL_REGION && !nest->is_inner && !vertical && loop->depth == 1;
    FOR_EACH(var, loop->stepped) is_vertical |= vertical && same(var->name, vertical->text);
    if (is_vertical) nest->vertical = loop;
    loop->is_spatial = is_spatial(nest, loop);
    loop->is_claimed = !is_vertical && !is_inside_point && (loop->depth == 1 || loop->is_spatial);
    if (directive->kind == DIRECTIVE_VERTICAL_REGION && !(is_vertical && loop->depth == 1))
      is_inside_point |= iterates_over_points(nest, loop);
    if (directive->kind == DIRECTIVE_STENCIL) is_inside_point |= has_own_result(nest, loop);
  }
}

/* Returns whether the interpreter can run it. */
static bool prepare_tree(Nest *nest) {
  if (!inline_calls(nest)) return false;
  replace_error_paths(nest);
  if (!check_constructs(nest)) return false;
  localise_statics(nest);
  nest->verdict->is_approximate = !verdict_is_fast(nest->verdict) && nest->verdict->resists_assumption;
  spell_out_signgam(nest);
  normalise_subscripts(nest);
  if (verdict_is_decided(nest->verdict) || !extract_reductions(nest)) return false;
  normalise_recurrence(nest);
  normalise_headers(nest);
  normalise_toggles(nest);
  normalise_selects(nest);
  return true;
}

bool analyse_accesses(Nest *nest) {
  if (!prepare_tree(nest)) {
    name_opaque_calls(nest);
    return false;
  }
  if (!interpret_nest(nest)) return false;
  int kept = 0;
  FOR_EACH(array, nest->arrays) {
    if (array->accesses.count == 0) continue;
    delinearise(nest, array);
    nest->arrays.items[kept++] = array;
  }
  nest->arrays.count = kept;
  check_evaluation_order(nest);
  if (nest->recurrence) check_recurrence(nest);
  mark_claims(nest);
  mark_privates(nest);
  check_shared_buffers(nest);
  if (nest->seeks_wavefront && !nest->seeks_tiles) find_wavefront(nest);
  check_speculation(nest);
  return true;
}

/* Only a call site in the user's text can evaluate the ends of a section. */
static void check_sections(Nest *nest) {
  FOR_EACH(array, nest->arrays)
    if (array_needs_ends(array))
      verdict_keep(nest->verdict, first_use(array), "the part of '%s' that it %s is not known", array->name,
                   array->reduction ? "reduces" : "uses");
}

const Nest *analyse_nest(Nest *nest) {
  if (!verdict_is_fast(nest->verdict) || !analyse_accesses(nest)) return nest;
  check_dependences(nest);
  if (!verdict_is_decided(nest->verdict)) analyse_guards(nest);
  if (verdict_is_fast(nest->verdict)) check_environment(nest);
  if (nest->directive->extends) check_sections(nest);
  return nest;
}

Directive *trial_directive(Arena *arena, const Directive *given) {
  return NEW(arena, Directive, .kind = DIRECTIVE_MAP, .title = given->title, .at = given->at,
             .end = given->end);
}

Node *loop_of_one_iteration(Arena *arena, Node *body) {
  return node_counted_loop(arena, var_new(arena, "once", &type_index), node_integer(arena, &type_index, 1),
                           body);
}
