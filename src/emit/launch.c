/* The two functions that start a loop. The entry estimates the work, and asks which way to run. The other
 * computes the values that the tables refer to, and hands them to the runtime. */
#include "emit/emitter.h"
#include "ir/group.h"
#include "ir/offload.h"

/* Operations, or innermost iterations, in one iteration of the loop. */
static const char *cost_of_iteration(Emitter *emitter, const Loop *outer, bool counts_operations) {
  Strings terms = {0};
  if (counts_operations || !outer->has_inner_loop)
    PUSH(emitter->arena, terms,
         format(emitter->arena, "%d", counts_operations ? outer->operations : emitter->launch->point_weight));
  FOR_EACH(loop, emitter->nest->loops) {
    if (loop->parent != outer) continue;
    const char *trips = emit_trips(emitter, loop);
    PUSH(emitter->arena, terms,
         format(emitter->arena, "(double)%s * %s", trips,
                cost_of_iteration(emitter, loop, counts_operations)));
  }
  return format(emitter->arena, terms.count == 1 ? "%s" : "(%s)", join(emitter->arena, terms, " + "));
}

const char *launch_call(const Emitter *emitter, const char *work) {
  bool is_region = yields_to_queue(emitter->construct) && !emitter->construct->stage.is_only_remote;
  return format(emitter->arena, "PRAGMACC_LAUNCH%s(_%d, %s)",
                waits_in_queue(emitter->construct) ? "_STAGE"
                : is_region                        ? "_REGION"
                                                   : "",
                emitter->id, work);
}

/* A loop with no iterations does not evaluate the bounds of its inner loops. */
static void emit_work(Emitter *emitter) {
  const Loop *own = emitter->nest->loops.items[0];
  const char *trips = emit_trips(emitter, own);
  int computations = emitter->body.computations;
  Text inner = {.arena = emitter->arena, .indent = emitter->out->indent}, *out = redirect(emitter, &inner);
  emitter->body.check_end = 0;
  const char *cost = cost_of_iteration(emitter, own, true);
  redirect(emitter, out);
  if (emitter->body.computations > computations)
    LINE(emitter, "if (%s == 0) return %s;", trips, launch_call(emitter, "0"));
  text_append(out, text_string(&inner), inner.length);
  LINE(emitter, "double pcc_work = (double)%s * %s;", trips, cost);
}

/* Completes the environment. */
static void emit_arrival(Emitter *emitter) {
  const Stage *stage = &emitter->construct->stage;
  if (file_scope_capture(emitter))
    LINE(emitter, "%s%s", stage->is_queued ? "if (!pcc_group) " : "", file_scope_capture(emitter));
  if (stage->is_queued && !emitter->launch->can_wait && !yields_to_queue(emitter->construct))
    LINE(emitter, "pragmacc_run_waiting(pcc_group);");
  if (stage->is_queued) emit_fetches(emitter);
}

static void emit_small_exit(Emitter *emitter) {
  const Launch *launch = emitter->launch;
  Text zeros = {emitter->arena};
  FOR_EACH(reduction, emitter->nest->reductions)
    if (launch->short_sum_work && reduction_depends_on_order(reduction))
      text_add(&zeros, " && pcc_env->%s == 0", value_field(emitter, reduction->value.target->var));
  LINE(emitter, "if (%s%s%d)%s) return 0;",
       emitter->environment.bits_may_vary ? "PRAGMACC_ROUNDS_AS_WRITTEN && " : "",
       emitter->construct->stage.is_queued ? "PRAGMACC_IS_SMALL(" : "pragmacc_is_small(pcc_work, ",
       launch->small_work + launch->short_sum_work, text_string(&zeros));
}

static void emit_entry(Emitter *emitter) {
  LINE(emitter, "PRAGMACC_ENTRY(_%d) {", emitter->id);
  emit_arrival(emitter);
  /* The estimate evaluates the loop's invariants too. */
  if (emitter->construct->unit->environment.reads_flags || emitter->environment.hoists_status)
    emit_parking(emitter);
  start_body(emitter, FAILURE_ENDS_ESTIMATE);
  emit_work(emitter);
  if (emitter->launch->small_work + emitter->launch->short_sum_work > 0) emit_small_exit(emitter);
  end_body(emitter);
  LINE(emitter, "return %s;", launch_call(emitter, "pcc_work"));
  LINE(emitter, "}");
}

/* Only the original loop can tell whether, and when, it makes an invariant call that fails. */
static bool is_on_trial(const Emitter *emitter) {
  return emitter->environment.hoists_status && emitter->launch->hoisted.count > 0;
}

static void emit_hoisted(Emitter *emitter) {
  FOR_EACH(hoist, emitter->launch->hoisted) {
    const char *value = emit_symbol(emitter, hoist.symbol);
    LINE(emitter, "pcc_env->%s = %s%s;", value_field(emitter, hoist.var),
         hoist.var->type->kind == TYPE_POINTER ? "(void *)" : "", value);
  }
  if (!is_on_trial(emitter)) return;
  LINE(emitter, "int pcc_has_failed = pragmacc_trial_changed_status();");
  if (emitter->construct->stage.is_queued) LINE(emitter, "if (pcc_has_failed) pragmacc_pause(pcc_group);");
  emit_check(emitter, "pcc_has_failed", "invariant calls set no errno and raise no new flag");
}

static bool is_updated_in_place(const Emitter *emitter, int section) {
  const Offload *offload = emitter->launch->offload;
  return offload && offload->on_gpu &&
         (offload->in_place_privates >> (emitter->nest->private_groups.count + section) & 1);
}

static void add_private_rows(Emitter *emitter) {
  Arena *arena = emitter->arena;
  const Nest *nest = emitter->nest;
  FOR_EACH(group, nest->private_groups)
    FOR_EACH(array, group) {
      const char *flags =
          array_index > 0 ? "PRAGMACC_JOINS"
                          : FLAGS(arena, FLAG_IF(array->needs_copy_in, COPY_IN),
                                  FLAG_IF(array->needs_marks, MARKS), FLAG_IF(array->is_discarded, DISCARD),
                                  FLAG_IF(waits_in_queue(emitter->construct) && array->element &&
                                              type_is_floating(array->element),
                                          NUMBERS));
      add_row(emitter, "private", format(arena, "{%d, %s}", INDEX_OF(nest->guards.arrays, array), flags));
    }
  FOR_EACH(array, emitter->launch->sections) {
    const char *flags = FLAGS(arena, FLAG_IF(array->reduction->kind == REDUCE_UNLESS_HOLDS, MARKS),
                              FLAG_IF(array_needs_ends(array) && nest_is_undoable(nest), UNDOABLE),
                              FLAG_IF(is_updated_in_place(emitter, array_index), IN_PLACE_ON_GPU));
    add_row(emitter, "private",
            format(arena, "{%d, %s, pragmacc_fill_%d_%d, pragmacc_merge_%d_%d}",
                   INDEX_OF(nest->guards.arrays, array), flags, emitter->id, array_index, emitter->id,
                   array_index));
  }
}

/* A triangle's longest row is its first or its last. */
static const char *longest_row(Emitter *emitter, const Loop *loop) {
  Algebra *algebra = emitter->nest->algebra;
  const Loop *rows = emitter->nest->loops.items[0];
  Poly *last = poly_floor(algebra, rows->bound, rows->step);
  Poly *bound =
      poly_maximum(algebra, poly_substitute(algebra, loop->bound, rows->counter, poly_constant(algebra, 0)),
                   poly_substitute(algebra, loop->bound, rows->counter, last));
  return format(emitter->arena, "pragmacc_trips(%s, %lld)", emit_poly(emitter, bound), (long long)loop->step);
}

static const char *wave_record(Emitter *emitter, const char *trips) {
  Loops loops = emitter->launch->band;
  Schedule schedule = emitter->launch->schedule;
  const Transform *jam = schedule_jam(schedule);
  const char *columns = longest_row(emitter, loops.items[1]);
  const char *depth = loops.count > 2 ? emit_trips(emitter, loops.items[2]) : "1";
  return format(emitter->arena, "&(pragmacc_wave){{%s, %s, %s}, %d, %d, %d, %d, %d, %d, %d}", trips, columns,
                depth, loops.count, schedule_skew(schedule, loops.items[1]),
                jam && jam->kind == TRANSFORM_JAM ? jam->lag : schedule_skew(schedule, LAST(loops)),
                jam ? jam->amount : 0, jam && jam->kind == TRANSFORM_DIAGONALS,
                emitter->launch->row_state.count * SCALAR_BYTES, emitter->nest->reductions.count > 0);
}

/* A stage takes the value of its group's clause. */
static const char *clause_value(Emitter *emitter, bool has_clause, const char *member) {
  if (!has_clause) return "0";
  const char *own = format(emitter->arena, "pcc_env->pragmacc_%s", member);
  return emitter->construct->stage.is_queued
             ? format(emitter->arena, "pcc_group ? pcc_group->%s : %s", member, own)
             : own;
}

static const char *block_sizes(Emitter *emitter) {
  Strings sizes = {0};
  for (int side = 0; side < BOX_SIDES; side++)
    PUSH(emitter->arena, sizes,
         clause_value(emitter, emitter->launch->offload && emitter->construct->directive->block.count,
                      format(emitter->arena, "block[%d]", side)));
  return format(emitter->arena, "{%s}", initialisers(emitter->arena, sizes));
}

/* The members of a pragmacc_launch from `trips` on. */
static const char *launch_members(Emitter *emitter, const char *trips, bool is_parked) {
  Arena *arena = emitter->arena;
  const Launch *launch = emitter->launch;
  const Nest *nest = launch->nest;
  const Directive *directive = emitter->construct->directive;
  bool cuts_rows = launch->band.count > 1 && !nest->seeks_wavefront;
  Strings members = {0};
  PUSH(arena, members,
       format(arena, "{%s, %s}", trips, cuts_rows ? emit_trips(emitter, launch->band.items[1]) : "1"));
  PUSH(arena, members,
       nest_has_partials(nest) || launch->is_ordered ? cost_of_iteration(emitter, nest->loops.items[0], false)
                                                     : "0");
  PUSH(arena, members, is_parked && nest_has_partials(nest) ? "pcc_parked" : "0");
  PUSH(arena, members, emit_poly(emitter, nest->stack_bytes));
  PUSH(arena, members, clause_value(emitter, directive->threads, "threads"));
  PUSH(arena, members, clause_value(emitter, directive->tile.count > 0, "tile[0]"));
  PUSH(arena, members, block_sizes(emitter));
  PUSH(arena, members, nest->seeks_wavefront && !launch->tiling ? wave_record(emitter, trips) : "0");
  PUSH(arena, members, nest->unit->options.verify ? add_comparison_rows(emitter) : "0");
  PUSH(arena, members, launch->inspector ? "pcc_inspection" : "0");
  PUSH(arena, members, may_be_undone(nest) ? "&pcc_stop" : "0");
  PUSH(arena, members, nest->pivot ? emit_poly(emitter, nest->pivot) : "0");
  return initialisers(arena, members);
}

static bool walks_rows(Arrays arrays) { return ANY(array, arrays, array->level > 0); }

static const char *last_phase(const Emitter *emitter) {
  const Launch *launch = emitter->launch;
  const Nest *nest = launch->nest;
  if (launch_is_offloaded(launch) && emitter->construct->stage.is_only_remote) return "decline";
  if (launch->tiling) return launch->tiling->must_wait ? "run_strips" : "run";
  if (serial_reductions(nest).count > 0) return "run_in_turns";
  return nest->seeks_wavefront ? "run_wave" : nest->pivot ? "run_around_pivot" : "run";
}

static void add_store_rows(Emitter *emitter) {
  const Nest *nest = emitter->nest;
  FOR_EACH(array, nest->arrays) {
    if (!needs_store_row(emitter->construct, array)) continue;
    int row = INDEX_OF(nest->guards.arrays, array);
    if (row < 0) row = add_row(emitter, "array", whole_variable_row(emitter, array));
    add_row(emitter, "store", format(emitter->arena, "%d", row));
  }
}

/* What the runtime does with each launch, in order. */
static void add_phases(Emitter *emitter) {
  const Launch *launch = emitter->launch;
  const Nest *nest = launch->nest;
  const char *const phases[] = {nest->guards.arrays.count == 0    ? NULL
                                : walks_rows(nest->guards.arrays) ? "guard_rows"
                                                                  : "guard",
                                !launch->lookahead     ? NULL
                                : nest->outlives_stops ? "look_ahead"
                                                       : "look_ahead_in_parallel",
                                emitter->construct->stage.logs_writes ? "log_stores" : NULL,
                                window_count(launch) > 0 ? "add_privates" : NULL,
                                is_varied(emitter->construct) ? "vary" : NULL,
                                nest->unit->options.verify ? "verify" : NULL,
                                launch_is_offloaded(launch) ? "try_offload" : NULL,
                                waits_in_queue(emitter->construct) ? "enqueue" : NULL,
                                may_be_undone(nest) ? "undo_if_stopped" : NULL,
                                last_phase(emitter)};
  for (int i = 0; i < COUNT_OF(phases); i++)
    if (phases[i]) add_row(emitter, "phase", format(emitter->arena, "pragmacc_%s", phases[i]));
}

static void emit_start(Emitter *emitter, const char *values, const char *members) {
  LINE(emitter, "const pragmacc_int pcc_values[] = %s;", values);
  LINE(emitter, "return PRAGMACC_START(_%d, %s);", emitter->id, members);
}

/* Footprints may need a scan of an index array, which a call from outside the group should not pay for. */
static void emit_footprints(Emitter *emitter, const char *members) {
  const char *earlier_values = value_list(emitter);
  int scans = emitter->body.scans;
  Text code = {.arena = emitter->arena, .indent = emitter->out->indent}, *out = redirect(emitter, &code);
  emitter->body.check_end = 0;
  add_footprint_rows(emitter);
  redirect(emitter, out);
  if (emitter->body.scans > scans && !launch_is_offloaded(emitter->launch)) {
    LINE(emitter, "if (!pcc_group) {");
    emit_start(emitter, earlier_values, members);
    LINE(emitter, "}");
  }
  text_append(out, text_string(&code), code.length);
}

void emit_launch(Emitter *emitter) {
  LINE(emitter, "PRAGMACC_PREPARE(_%d) {", emitter->id);
  bool is_parked = emit_parking(emitter);
  /* Before any variable is read, or the compiler could move its arithmetic out of the trial. */
  if (is_on_trial(emitter)) LINE(emitter, "pragmacc_start_trial();");
  start_body(emitter, FAILURE_FALLS_BACK);
  add_phases(emitter);
  emit_hoisted(emitter);
  const char *trips = emit_own_trips(emitter);
  emit_recall(emitter, trips);
  LINE(emitter, "if (%s == 0) return 0;", trips);
  if (emitter->construct->stage.is_queued && walks_rows(emitter->nest->arrays))
    LINE(emitter, "pragmacc_wait_for_tables(pcc_group);");
  emit_guards(emitter);
  add_private_rows(emitter);
  add_log_rows(emitter);
  if (emitter->construct->stage.logs_writes) add_store_rows(emitter);
  add_stop_rows(emitter);
  if (emitter->nest->seeks_tiles) {
    trips = format(emitter->arena, "pragmacc_trips(%s, 1)",
                   emit_value(emitter, emitter->launch->tiling->last_step));
    LINE(emitter, "if (%s == 0) return 0;", trips);
  }
  const char *members = launch_members(emitter, trips, is_parked);
  if (waits_in_queue(emitter->construct) || launch_is_offloaded(emitter->launch))
    emit_footprints(emitter, members);
  emit_start(emitter, value_list(emitter), members);
  end_body(emitter);
  LINE(emitter, "}");
  emit_entry(emitter);
}
