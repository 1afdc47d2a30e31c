/* One loop: its kernel over a box, its record for the runtime, and the functions that start it. */
#include "emit/emitter.h"
#include "ir/offload.h"

void emit_kernel_body(Emitter *emitter) {
  const Launch *launch = emitter->launch;
  emit_floating_pragmas(emitter);
  for (int i = 0; i < window_count(launch); i++)
    LINE(emitter, "const pragmacc_window pcc_window_%d = pcc_box.windows[%d];", i, i);
  for (int i = 0; i < launch->shifts; i++)
    LINE(emitter, "const pragmacc_int pcc_shift_%d = pcc_box.shifts ? pcc_box.shifts[%d] : 0;", i, i);
  emit_callees(emitter, launch->body);
  start_body(emitter, FAILURE_FALLS_BACK);
  emit_partials_start(emitter);
  emit_log_openings(emitter);
  emit_stop_openings(emitter);
  if (kernel_may_stop(launch->nest)) LINE(emitter, "if (PRAGMACC_GOES_ON()) {");
  emit_users_code(emitter, launch->body);
  if (kernel_may_stop(launch->nest)) LINE(emitter, "} pcc_stopped:;");
  if (nest_has_partials(launch->nest)) emit_partials_finish(emitter);
  emit_log_endings(emitter);
  end_body(emitter);
  LINE(emitter, "}");
}

static const char *leaf_name(const Launch *launch) {
  static const char *const names[] = {
      [LEAF_BASELINE] = "BASELINE", [LEAF_AVX2] = "AVX2", [LEAF_AVX512] = "AVX512"};
  return names[launch->widest_leaf];
}

/* What the runtime may choose by timing, and how it cuts the loop. A rewritten file asks its own compiler
 * whether the original loop rounds as the kernel does. */
static const char *choice_flags(const Emitter *emitter) {
  const Launch *launch = emitter->launch;
  const char *exact = launch->environment.bits_may_vary ? "PRAGMACC_EXACT_UNLESS_FUSED" : "PRAGMACC_EXACT";
  return FLAGS(
      emitter->arena, launch->small_work > 0 ? exact : NULL, FLAG_IF(launch->is_guessed, GUESSED),
      FLAG_IF(launch->is_untimed, UNTIMED), FLAG_IF(launch_is_offloaded(launch), OFFLOADS),
      FLAG_IF(launch->tiling || launch->nest->recurrence || schedule_has_lanes(launch->schedule), COARSE),
      FLAG_IF(launch->nest->loops.items[0]->direction < 0 && !launch->search, DESCENDS),
      FLAG_IF(serial_reductions(launch->nest).count > 0, LOGS), FLAG_IF(launch->search == OP_OR, SEEKS_TRUE),
      FLAG_IF(launch->search == OP_AND, SEEKS_FALSE));
}

static const char *site_initialiser(Emitter *emitter) {
  Arena *arena = emitter->arena;
  const Construct *construct = emitter->construct;
  const Launch *launch = construct->launch;
  const Stage *stage = &construct->stage;
  Strings members = {0};
  PUSH(arena, members, construct->name ? quoted(arena, construct->name) : "0");
  PUSH(arena, members, format(arena, "0, PRAGMACC_LEAVES(_%d, %s)", emitter->id, leaf_name(launch)));
  PUSH(arena, members,
       site_flags(emitter,
                  FLAGS(arena,
                        FLAG_IF(stage->is_only_remote || stage->fuses.count || stage->is_optional, OPTIONAL),
                        FLAG_IF(stage->is_only_remote, ONLY_REMOTE), FLAG_IF(launch->is_ordered, ORDERED),
                        FLAG_IF(launch->is_uneven, UNEVEN), FLAG_IF(launch->is_serial, SERIAL),
                        choice_flags(emitter))));
  if (nest_has_partials(launch->nest))
    PUSH(arena, members,
         format(arena, "pragmacc_combine_%d, sizeof(struct pragmacc_partial_%d)", emitter->id, emitter->id));
  return format(arena, "{%s}", initialisers(arena, members));
}

static void emit_record(Emitter *emitter) {
  Arena *arena = emitter->arena;
  int id = emitter->id;
  bool is_offloaded = launch_is_offloaded(emitter->launch);
  Strings members = {0};
  PUSH(arena, members, site_initialiser(emitter));
  PUSH(arena, members, format(arena, "%d", emitter->tables.guarded));
  PUSH(arena, members, format(arena, "%d", emitter->tables.guard_values));
  PUSH(arena, members, nest_has_partials(emitter->nest) ? format(arena, "pragmacc_finish_%d", id) : "0");
  PUSH(arena, members, is_offloaded ? format(arena, "&pragmacc_remote_%d", id) : "0");
  if (is_offloaded) LINE(emitter, "static const pragmacc_remote pragmacc_remote_%d;", id);
  LINE(emitter, "static pragmacc_loop pragmacc_site_%d = {", id);
  LINE(emitter, "%s,", initialisers(arena, members));
  emit_tables(emitter);
  LINE(emitter, "};");
}

static void emit_kernel(Emitter *emitter) {
  const Launch *launch = emitter->launch;
  if (nest_has_partials(launch->nest)) emit_partial_type(emitter);
  LINE(emitter, "PRAGMACC_KERNEL(_%d, %s, %s) {", emitter->id, leaf_name(launch),
       compiler_options(emitter, false));
  emit_kernel_body(emitter);
  if (nest_has_partials(launch->nest)) emit_combine(emitter);
  if (nest_has_partials(launch->nest)) emit_finisher(emitter);
  if (launch->inspector) emit_inspector(emitter);
  if (launch->lookahead) emit_lookahead(emitter);
  emit_replayers(emitter);
  FOR_EACH(array, launch->sections) emit_section_functions(emitter, array->reduction, array_index);
}

/* Printing the launch fills the tables, and finds the variables whose addresses are needed. */
static void emit_loop(Emitter *emitter, Text *declarations) {
  const Construct *construct = emitter->construct;
  Text launch = {.arena = emitter->arena};
  reserve_names(emitter, emitter->launch->body);
  emit_kernel(emitter);
  Text *out = redirect(emitter, &launch);
  emit_launch(emitter);
  emit_trip_counter(emitter, declarations);
  redirect(emitter, out);
  emit_record(emitter);
  emit_loop_variants(emitter);
  if (construct->stage.is_queued && construct->unit->options.verify)
    LINE(emitter, "static PRAGMACC_THREAD_LOCAL struct pragmacc_check *pragmacc_check_%d;", emitter->id);
  emit_file_scope_capture(emitter);
  text_append(out, launch.data, launch.length);
  if (construct->stage.original) emit_original(emitter);
  if (construct->sharing) declare_original(emitter, declarations);
}

static void add_edits(Emitter *emitter, Edits *edits) {
  const Construct *construct = emitter->construct;
  PUSH(emitter->arena, *edits,
       (Edit){construct->begin, construct->begin.offset,
              (construct->sharing ? shared_call_site : call_site)(emitter), true});
  PUSH(emitter->arena, *edits,
       (Edit){construct->site->end, construct->site->end.offset, site_end(emitter),
              construct->unit->options.verify});
}

void emit_loop_or_group(Construct *construct, Generated *generated, Edits *edits) {
  Text functions = {.arena = construct->unit->arena};
  construct->id = ++generated->count;
  Emitter emitter = emitter_for(construct, &functions);
  if (construct->group)
    emit_group(&emitter);
  else
    emit_loop(&emitter, &generated->declarations);
  emit_remote_record(&emitter, emit_device_code(&emitter, &generated->kernels));
  print_mirrors(&emitter.printer, &generated->definitions);
  text_add(&generated->definitions, "%s", functions.data);
  if (construct->unit->options.verify) text_line(&generated->declarations, "PRAGMACC_COMPARABLE");
  text_line(&generated->declarations, "PRAGMACC_ENVIRONMENT(_%d, %s)", emitter.id,
            environment_members(&emitter));
  if (construct_has_call_site(construct)) add_edits(&emitter, edits);
}
