/* One construct on the processor: a kernel over a box, its leaves, the function that guards and launches
 * them, and the code that calls that in place of the loop. */
#include "emit/emitter.h"
#include "ir/nest.h"
#include "ir/offload.h"
#include "ir/walk.h"

#define GENERATED_LINES "#line 1 \"<pragmacc>\""

/* Below this much work, and more for each array to check, the original loop is at least as fast. */
enum { SMALL_WORK = 600, WORK_PER_GUARDED_ARRAY = 150 };

void emit_users_code(Emitter *emitter, const Node *statement) {
  emitter->printer.marks_lines = true;
  print_statement(&emitter->printer, statement);
  emitter->printer.marks_lines = false;
  LINE(emitter, GENERATED_LINES);
}

void emit_callees(Emitter *emitter, Node *code) {
  VEC(Function *) declared = {0};
  Nodes all = nodes_under(emitter->arena, code);
  FOR_EACH(node, all) {
    if (node->kind != NODE_FUNCTION || node->function->at_file_scope ||
        starts_with(node->function->name, "__builtin") || CONTAINS(declared, node->function))
      continue;
    PUSH(emitter->arena, declared, node->function);
    LINE(emitter, "extern %s;", declaration_of(emitter, node->function->type, node->function->name));
  }
}

void emit_kernel(Emitter *emitter, const char *name, const char *options) {
  const Construct *construct = emitter->construct;
  LINE(emitter,
       "PRAGMACC_INLINE %s void %s(const void *pcc_environment, const pragmacc_box *pcc_given, "
       "void *pcc_partial) {",
       options, name);
  emit_floating_pragmas(emitter);
  LINE(emitter, "const struct pragmacc_environment_%d *pcc_env = pcc_environment;", emitter->id);
  LINE(emitter, "const pragmacc_box pcc_box = *pcc_given;");
  for (int i = 0; i < construct->launch->nest->private_groups.count + construct->launch->sections.count; i++)
    LINE(emitter, "const pragmacc_window pcc_window_%d = pcc_box.windows[%d];", i, i);
  for (int i = 0; i < construct->launch->shifts; i++)
    LINE(emitter, "const pragmacc_int pcc_shift_%d = pcc_box.shifts ? pcc_box.shifts[%d] : 0;", i, i);
  emit_callees(emitter, construct->launch->body);
  emit_unpack(emitter, true);
  emit_partials_start(emitter);
  emit_users_code(emitter, construct->launch->body);
  if (nest_has_partials(construct->launch->nest)) emit_partials_finish(emitter);
  LINE(emitter, "}");
}

static const char *emit_wider_leaf(Emitter *emitter, bool is_wanted, const char *macro, const char *suffix) {
  if (!is_wanted || emitter->launch->is_serial) return "0";
  LINE(emitter, "%s(pragmacc_kernel_%d, %s)", macro, emitter->id, compiler_options(emitter, false));
  return format(emitter->arena, "PRAGMACC_IF_WIDER(pragmacc_kernel_%d_%s)", emitter->id, suffix);
}

static void emit_site_record(Emitter *emitter) {
  Arena *arena = emitter->arena;
  const Launch *launch = emitter->construct->launch;
  int id = emitter->id;
  LINE(emitter, "PRAGMACC_BASELINE(pragmacc_kernel_%d, %s)", id, compiler_options(emitter, false));
  const char *avx2 = emit_wider_leaf(emitter, launch->vectors.has_vector_loop, "PRAGMACC_AVX2", "avx2");
  const char *avx512 = emit_wider_leaf(
      emitter, launch->vectors.suits_widest_vectors && emitter->construct->name, "PRAGMACC_AVX512", "avx512");
  LINE(emitter, "static pragmacc_site pragmacc_site_%d = {", id);
  LINE(emitter, "%s, {pragmacc_kernel_%d_baseline, %s, %s},",
       emitter->construct->name ? quoted(arena, emitter->construct->name) : "0", id, avx2, avx512);
  LINE(emitter, "%s,",
       nest_has_partials(emitter->construct->launch->nest)
           ? format(arena, "pragmacc_combine_%d, sizeof(struct pragmacc_partial_%d)", id, id)
           : "0, 0");
  LINE(emitter, "0%s%s%s%s%s, 0, 0",
       emitter->construct->stage.is_only_remote ? " | PRAGMACC_OPTIONAL | PRAGMACC_ONLY_REMOTE"
       : emitter->construct->stage.fuses.count || emitter->construct->stage.is_optional
           ? " | PRAGMACC_OPTIONAL"
           : "",
       launch->is_ordered ? " | PRAGMACC_ORDERED" : "", launch->is_uneven ? " | PRAGMACC_UNEVEN" : "",
       launch->is_serial ? " | PRAGMACC_SERIAL" : "", environment_flags(emitter));
  LINE(emitter, "};");
}

/* Operations, or innermost iterations, in one iteration of the loop. */
static const char *cost_of_iteration(Emitter *emitter, const Loop *outer, bool counts_operations) {
  Strings terms = {0};
  if (counts_operations || !outer->has_inner_loop)
    PUSH(emitter->arena, terms, format(emitter->arena, "%d", counts_operations ? outer->operations : 1));
  FOR_EACH(loop, emitter->nest->loops) {
    if (loop->parent != outer) continue;
    const char *trips = emit_trips(emitter, loop);
    PUSH(emitter->arena, terms,
         format(emitter->arena, "(double)(%s) * (%s)", trips,
                cost_of_iteration(emitter, loop, counts_operations)));
  }
  return join(emitter->arena, terms, " + ");
}

static void emit_estimate(Emitter *emitter) {
  const Loop *own = emitter->nest->loops.items[0];
  start_function(emitter, true);
  LINE(emitter, "PRAGMACC_INLINE double pragmacc_work_%d(const struct pragmacc_environment_%d *pcc_env) {",
       emitter->id, emitter->id);
  emit_unpack(emitter, false);
  LINE(emitter, "pragmacc_int pcc_trips = %s;", emit_trips(emitter, own));
  LINE(emitter, "if (pcc_trips == 0) return 0;");
  LINE(emitter, "return (double)pcc_trips * (%s);", cost_of_iteration(emitter, own, true));
  LINE(emitter, "}");
}

static void emit_private(Emitter *emitter, int index, Arrays arrays, const char *rest) {
  Strings copies = {0};
  FOR_EACH(array, arrays)
    PUSH(emitter->arena, copies,
         format(emitter->arena, "pcc_arrays[%d]", INDEX_OF(emitter->nest->guards.arrays, array)));
  LINE(emitter, "const pragmacc_array pcc_group_%d[] = {%s};", index, join(emitter->arena, copies, ", "));
  LINE(emitter, "pcc_privates[%d] = (pragmacc_private){pcc_group_%d, %d, %s};", index, index, arrays.count,
       rest);
}

/* What can be done if an update falls outside the section, and into another array. */
static const char *recovery_flags(const Construct *construct, const Array *section) {
  if (!array_needs_ends(section) || !nest_is_undoable(construct->launch->nest)) return "";
  return nest_is_repeatable(construct->launch->nest) ? " | PRAGMACC_UNDOABLE | PRAGMACC_REPEATABLE"
                                                     : " | PRAGMACC_UNDOABLE";
}

static int emit_privates(Emitter *emitter) {
  const Construct *construct = emitter->construct;
  int count = construct->launch->nest->private_groups.count + construct->launch->sections.count;
  if (count > 0) LINE(emitter, "pragmacc_private pcc_privates[%d];", count);
  FOR_EACH(group, construct->launch->nest->private_groups) {
    const Array *first = group.items[0];
    emit_private(emitter, group_index, group,
                 format(emitter->arena, "0%s%s%s, 0, 0, 0, 0",
                        first->needs_copy_in ? " | PRAGMACC_COPY_IN" : "",
                        first->needs_marks ? " | PRAGMACC_MARKS" : "",
                        first->is_discarded ? " | PRAGMACC_DISCARD" : ""));
  }
  FOR_EACH(array, construct->launch->sections)
    emit_private(emitter, construct->launch->nest->private_groups.count + array_index, (Arrays){&array, 1, 1},
                 format(emitter->arena, "%s%s, pragmacc_fill_%d_%d, pragmacc_merge_%d_%d, pcc_arrays, %d",
                        array->reduction->kind == REDUCE_UNLESS_HOLDS ? "PRAGMACC_MARKS" : "0",
                        recovery_flags(construct, array), emitter->id, array_index, emitter->id, array_index,
                        construct->launch->nest->guards.arrays.count));
  return count;
}

static void emit_end_of_trial(Emitter *emitter) {
  LINE(emitter, "int pcc_has_failed = pragmacc_trial_changed_status();");
  if (emitter->construct->stage.is_queued) LINE(emitter, "if (pcc_has_failed) pragmacc_pause(" QUEUE ");");
  emit_check(emitter, "pcc_has_failed", "invariant calls set no errno and raise no new flag");
}

/* Only the original loop can tell whether, and when, it makes an invariant call that fails. */
static void emit_hoisted(Emitter *emitter) {
  bool is_on_trial = emitter->environment.hoists_status;
  if (emitter->launch->hoisted.count == 0) return;
  start_function(emitter, false);
  LINE(emitter, "{");
  if (is_on_trial) LINE(emitter, "pragmacc_start_trial();");
  emit_unpack(emitter, false);
  FOR_EACH(hoist, emitter->launch->hoisted) {
    const char *value = emit_symbol(emitter, hoist.symbol);
    LINE(emitter, "pcc_env->%s = %s%s;", value_field(emitter, hoist.var),
         hoist.var->type->kind == TYPE_POINTER ? "(void *)" : "", value);
  }
  if (is_on_trial) emit_end_of_trial(emitter);
  LINE(emitter, "}");
}

static void emit_launch_record(Emitter *emitter) {
  const Construct *construct = emitter->construct;
  int privates = emit_privates(emitter);
  const char *rows = construct->launch->band.count > 1 && !construct->launch->nest->seeks_wavefront
                         ? emit_trips(emitter, construct->launch->band.items[1])
                         : "1";
  const char *points = nest_has_partials(construct->launch->nest) || construct->launch->is_ordered
                           ? cost_of_iteration(emitter, construct->launch->nest->loops.items[0], false)
                           : "1";
  const char *stack = emit_poly(emitter, construct->launch->nest->stack_bytes);
  if (nest_has_partials(construct->launch->nest))
    LINE(emitter, "struct pragmacc_partial_%d pcc_result;", emitter->id);
  LINE(emitter, "pragmacc_launch pcc_launch = {pcc_env, %s, {pcc_trips, %s}, pragmacc_work_%d(pcc_env), %s,",
       nest_has_partials(construct->launch->nest) ? "&pcc_result" : "0", rows, emitter->id, points);
  LINE(emitter, "  %s, %s, %s, %s, %d};", stack,
       construct->directive->threads ? "pcc_env->pragmacc_threads" : "0",
       construct->directive->tile.count ? "pcc_env->pragmacc_tile" : "0", privates ? "pcc_privates" : "0",
       privates);
  if (construct->launch->offload && construct->directive->block.count > 0)
    LINE(emitter, "__builtin_memcpy(pcc_launch.block, pcc_env->pragmacc_block, sizeof pcc_launch.block);");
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

static void emit_wave(Emitter *emitter) {
  const Construct *construct = emitter->construct;
  Loops loops = construct->launch->band;
  Schedule schedule = construct->launch->schedule;
  const Transform *jam = schedule_find(schedule, TRANSFORM_JAM, NULL);
  const char *columns = longest_row(emitter, loops.items[1]),
             *depth = loops.count > 2 ? emit_trips(emitter, loops.items[2]) : "1";
  LINE(emitter, "pragmacc_wave pcc_wave = {{pcc_trips, %s, %s}, %d, %d, %d, %d};", columns, depth,
       loops.count, schedule_skew(schedule, loops.items[1]),
       jam ? jam->lag : schedule_skew(schedule, LAST(loops)), jam ? jam->amount : 0);
}

const char *run_call(Emitter *emitter) {
  return ending_pick(emitter,
                     unless_sent(emitter, format(emitter->arena,
                                                 emitter->nest->seeks_wavefront
                                                     ? "pragmacc_run_wave(%s, &pcc_launch, &pcc_wave)"
                                                     : "pragmacc_run(%s, &pcc_launch)",
                                                 picked_site(emitter))));
}

static void emit_launcher(Emitter *emitter) {
  int id = emitter->id;
  start_function(emitter, false);
  LINE(emitter,
       "static __attribute__((__noinline__)) int pragmacc_launch_%d(struct pragmacc_environment_%d *pcc_env) "
       "{",
       id, id);
  emit_unpack(emitter, true);
  LINE(emitter, "pragmacc_int pcc_trips = %s;", emit_trips(emitter, emitter->nest->loops.items[0]));
  emit_recall(emitter);
  LINE(emitter, "if (pcc_trips == 0) return 0;");
  if (emitter->construct->stage.is_queued) emit_wait_for_tables(emitter);
  emit_guards(emitter);
  emit_launch_record(emitter);
  emit_pick(emitter);
  if (emitter->nest->seeks_wavefront) emit_wave(emitter);
  if (!emitter->construct->unit->options.verify) emit_errand(emitter);
  if (emitter->construct->stage.is_queued && !emitter->construct->unit->options.verify)
    emit_queued_launch(emitter);
  if (emitter->construct->unit->options.verify) {
    emit_verified_launch(emitter);
  } else {
    LINE(emitter, "if (!%s) return 0;", run_call(emitter));
    emit_resumption(emitter);
    emit_results(emitter);
    LINE(emitter, "return 1;");
  }
  LINE(emitter, "}");
}

/* An ordered reduction must give the same bits however small it is, so it never takes the original loop by
 * choice. */
static void emit_small_exit(Emitter *emitter, const char *condition) {
  const Construct *construct = emitter->construct;
  const char *same_bits = if_original_has_same_bits(emitter);
  if (same_bits && !construct->launch->is_ordered && !construct->launch->nest->has_nested_reduction &&
      !construct->directive->threads && !construct->unit->options.verify)
    LINE(emitter, "if (%s%spragmacc_is_small(pragmacc_work_%d(pcc_env), %d)) return 0;", same_bits, condition,
         emitter->id, SMALL_WORK + WORK_PER_GUARDED_ARRAY * construct->launch->nest->guards.arrays.count);
}

void emit_preparation(Emitter *emitter, const char *condition) {
  if (parks_early(emitter)) emit_parking(emitter);
  emit_small_exit(emitter, condition);
  if (!parks_early(emitter)) emit_parking(emitter);
  emit_hoisted(emitter);
}

static void emit_entry(Emitter *emitter) {
  int id = emitter->id;
  LINE(emitter, "static __inline__ int pragmacc_loop_%d(struct pragmacc_environment_%d *pragmacc_env) {", id,
       id);
  emit_capture(emitter, "pragmacc_env->", true);
  LINE(emitter, "{");
  LINE(emitter, "struct pragmacc_environment_%d *pcc_env = pragmacc_env;", id);
  emit_preparation(emitter, "");
  LINE(emitter, "if (!pragmacc_launch_%d(pcc_env)) return 0;", id);
  LINE(emitter, "}");
  emit_release(emitter, "pragmacc_env->", true);
  LINE(emitter, "return 1;");
  LINE(emitter, "}");
}

static void reserve_type_names(Emitter *emitter, const Type *type) {
  for (; type; type = type->base)
    if (type->kind == TYPE_RECORD && type->name) print_reserve(&emitter->printer, type->name);
}

void reserve_names(Emitter *emitter, Node *code) {
  Nodes all = nodes_under(emitter->arena, code);
  FOR_EACH(node, all) {
    if (node->kind == NODE_FUNCTION) print_reserve(&emitter->printer, node->function->name);
    reserve_type_names(emitter, node->var ? node->var->type : node->type);
  }
  FOR_EACH(capture, emitter->captures) reserve_type_names(emitter, capture->var->type);
  FOR_EACH(capture, emitter->captures) {
    print_name(&emitter->printer, capture->var);
    if (capture->by_address)
      table_put_pointer(emitter->arena, &emitter->printer.indirect, capture->var, capture);
  }
}

static void emit_loop(Emitter *emitter, Text *declarations) {
  const Construct *construct = emitter->construct;
  reserve_names(emitter, construct->launch->body);
  if (nest_has_partials(construct->launch->nest)) emit_partial_type(emitter);
  emit_kernel(emitter, format(emitter->arena, "pragmacc_kernel_%d", emitter->id),
              compiler_options(emitter, false));
  if (nest_has_partials(construct->launch->nest)) emit_combine(emitter);
  FOR_EACH(array, construct->launch->sections) emit_section_functions(emitter, array->reduction, array_index);
  emit_site_record(emitter);
  emit_loop_variants(emitter);
  emit_estimate(emitter);
  if (construct->launch->offload && construct->launch->offload->is_described)
    LINE(emitter, "static const pragmacc_remote pragmacc_remote_%d;", emitter->id);
  if (construct->stage.is_queued) emit_finisher(emitter);
  emit_launcher(emitter);
  if (construct->stage.is_queued && construct->unit->options.verify) emit_stage_comparison(emitter);
  if (construct->stage.is_queued) emit_stage_entry(emitter);
  if (construct_has_call_site(construct)) emit_entry(emitter);
  emit_trip_counter(emitter, declarations);
  if (construct->unit->options.verify && !construct->stage.is_queued)
    emit_verification(emitter, declarations);
}

static void add_edits(Emitter *emitter, Edits *edits) {
  const Construct *construct = emitter->construct;
  PUSH(emitter->arena, *edits, (Edit){construct->begin, construct->begin.offset, call_site(emitter), true});
  PUSH(emitter->arena, *edits,
       (Edit){construct->site->end, construct->site->end.offset, site_end(emitter),
              construct->unit->options.verify});
}

void emit_pattern(Construct *construct, Generated *generated, Edits *edits) {
  Arena *arena = construct->unit->arena;
  Text functions = {.arena = arena};
  int id = construct->id = ++generated->count;
  Emitter emitter = emitter_for(construct, &functions);
  if (construct->group)
    emit_group(&emitter);
  else
    emit_loop(&emitter, &generated->declarations);
  emit_remote_record(&emitter, emit_device_code(&emitter, &generated->kernels));
  text_line(&generated->definitions, "\n/* %s: %s, %s */",
            construct->name ? construct->name : construct->site->owner->name, construct->directive->title,
            outcome_name(construct->verdict->outcome));
  print_mirrors(&emitter.printer, &generated->definitions);
  text_add(&generated->definitions, "%s", functions.data);
  if (construct->unit->options.verify) text_line(&generated->declarations, "PRAGMACC_COMPARABLE");
  emit_environment(&emitter, &generated->declarations);
  if (!construct_has_call_site(construct)) return;
  text_line(&generated->declarations,
            "static __inline__ int pragmacc_loop_%d(struct pragmacc_environment_%d *);", id, id);
  add_edits(&emitter, edits);
}
