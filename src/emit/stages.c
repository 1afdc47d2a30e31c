/* A construct as a stage of a group: the function by which the group's code hands it over, its description
 * for the queue, and the function that delivers its results later. */
#include "emit/emitter.h"
#include "ir/group.h"
#include "ir/walk.h"

static const char *variable_at(Emitter *emitter, const Capture *capture) {
  const Type *pointer = type_pointer_to(emitter->arena, capture->var->type);
  return format(emitter->arena, "*(%s)pcc_env->%s", declaration_of(emitter, pointer, ""),
                passed_address_field(emitter, capture));
}

static void emit_fetch(Emitter *emitter, const Capture *capture) {
  LINE(emitter, "pcc_env->%s = %s%s;", value_field(emitter, capture->var),
       capture->var->type->kind == TYPE_POINTER ? "(void *)" : "", variable_at(emitter, capture));
}

static void emit_write_back(Emitter *emitter) {
  FOR_EACH(capture, emitter->captures)
    if (capture->is_written)
      LINE(emitter, "%s = (%s)pcc_env->%s;", variable_at(emitter, capture),
           declaration_of(emitter, capture->var->type, ""), value_field(emitter, capture->var));
}

/* The variables are read again: statements that waited in the queue may have set them since the launch. */
void emit_finisher(Emitter *emitter) {
  const Construct *construct = emitter->construct;
  int id = emitter->id;
  if (!nest_has_partials(construct->launch->nest)) return;
  LINE(emitter, "static void pragmacc_finish_%d(void *pcc_environment, const void *pcc_partial) {", id);
  LINE(emitter, "struct pragmacc_environment_%d *pcc_env = pcc_environment;", id);
  LINE(emitter,
       "const struct pragmacc_partial_%d pcc_result = *(const struct pragmacc_partial_%d *)pcc_partial;", id,
       id);
  FOR_EACH(capture, construct->launch->nest->captures)
    if (capture->is_written) emit_fetch(emitter, capture);
  LINE(emitter, "{");
  emit_unpack(emitter, true);
  emit_results(emitter);
  LINE(emitter, "}");
  emit_write_back(emitter);
  LINE(emitter, "}");
}

void emit_stage_comparison(Emitter *emitter) {
  int id = emitter->id;
  LINE(emitter, "static PRAGMACC_THREAD_LOCAL struct pragmacc_environment_%d pragmacc_checked_%d;", id, id);
  LINE(emitter, "static __inline__ void pragmacc_compare_%d(void) {", id);
  LINE(emitter, "struct pragmacc_environment_%d *pcc_env = &pragmacc_checked_%d;", id, id);
  LINE(emitter, "if (!pcc_env->pcc_check) return;");
  FOR_EACH(capture, emitter->captures)
    if (capture->is_written) emit_fetch(emitter, capture);
  LINE(emitter, "pragmacc_finish_check(pcc_env->pcc_check);");
  emit_write_back(emitter);
  LINE(emitter, "}");
}

static void emit_symbols_of(Emitter *emitter, const Array *array) {
  emit_symbol(emitter, array->root);
  FOR_EACH(dimension, array->dimensions) {
    emit_poly(emitter, dimension->stride);
    FOR_EACH(extent, dimension->extents) {
      emit_value(emitter, extent.when);
      emit_value(emitter, extent.low);
      emit_value(emitter, extent.high);
    }
  }
}

/* Bytes may be those of a pointer, and so may an integer of its size. */
const char *data_flag(const Type *type) {
  if (type_is_floating(type)) return "PRAGMACC_FLOATING_DATA";
  return type_is_integer(type) && type->size > 1 && type->size < type_index.size ? "PRAGMACC_NO_POINTERS"
                                                                                 : "0";
}

const char *footprint_flags(Emitter *emitter, const Footprint *footprint) {
  Arena *arena = emitter->arena;
  const Type *element = footprint->whole->element;
  Strings flags = {0};
  if (footprint->is_write) PUSH(arena, flags, "PRAGMACC_WRITTEN");
  if (element && !footprint->whole->has_mixed_sizes) PUSH(arena, flags, data_flag(element));
  if (footprint->shift >= 0) PUSH(arena, flags, "PRAGMACC_TEMPORARY");
  if (footprint->fills) PUSH(arena, flags, "PRAGMACC_FILLS");
  if (footprint->reads_own) PUSH(arena, flags, "PRAGMACC_READS_OWN");
  return flags.count ? join(arena, flags, " | ") : "0";
}

static void emit_footprint(Emitter *emitter, const Footprint *footprint) {
  const char *flags = footprint_flags(emitter, footprint);
  emit_array(emitter, footprint->whole, "&pcc_whole");
  if (footprint->is_result) {
    LINE(emitter, "pragmacc_add_result_array(" QUEUE ", &pcc_whole, %s);", flags);
    return;
  }
  emit_array(emitter, footprint->near, "&pcc_near");
  LINE(emitter, "pragmacc_add_use(" QUEUE ", &pcc_whole, &pcc_near, %s, %d);", flags, footprint->shift);
}

const char *trips_of(Emitter *emitter, Loops loops) {
  Strings trips = {0};
  for (int side = 0; side < BOX_SIDES; side++)
    PUSH(emitter->arena, trips, side < loops.count ? emit_trips(emitter, loops.items[side]) : "1");
  return join(emitter->arena, trips, ", ");
}

static void emit_description(Emitter *emitter) {
  const Construct *construct = emitter->construct;
  LINE(emitter, "pragmacc_array pcc_whole, pcc_near;");
  FOR_EACH(part, construct->launch->parts) {
    LINE(emitter, "pragmacc_add_sweep(" QUEUE ", pcc_launch.work / %d, %s);", construct->launch->parts.count,
         trips_of(emitter, part->loops));
    FOR_EACH(footprint, part->footprints) emit_footprint(emitter, footprint);
  }
  FOR_EACH(capture, construct->launch->nest->captures)
    if (capture->is_written)
      LINE(emitter, "pragmacc_add_result(" QUEUE ", pcc_env->%s, %lld, PRAGMACC_VARIABLE);",
           passed_address_field(emitter, capture), (long long)capture->var->type->size);
}

bool remembers_guards(const Construct *construct) {
  if (!construct->launch) return false;
  FOR_EACH(array, construct->launch->nest->guards.arrays)
    if (array->level > 0)
      return construct->stage.is_queued && construct->launch->can_wait && !construct->unit->options.verify;
  return false;
}

void emit_wait_for_tables(Emitter *emitter) {
  bool walks = false;
  FOR_EACH(array, emitter->nest->arrays) walks |= array->level > 0;
  if (walks) LINE(emitter, "pragmacc_wait_for_tables(" QUEUE ");");
}

void emit_wait_for_indices(Emitter *emitter) {
  if (emitter->construct->stage.is_queued) LINE(emitter, "pragmacc_wait_for_indices(" QUEUE ");");
}

void emit_symbols_of_parts(Emitter *emitter) {
  FOR_EACH(part, emitter->launch->parts) {
    trips_of(emitter, part->loops);
    FOR_EACH(footprint, part->footprints) {
      emit_symbols_of(emitter, footprint->whole);
      emit_symbols_of(emitter, footprint->near);
    }
  }
}

static void emit_enqueue(Emitter *emitter, const char *finisher) {
  emit_symbols_of_parts(emitter);
  LINE(emitter, "if (%spragmacc_start_entry(" QUEUE ", pcc_launch.work)) {", if_not_sent(emitter));
  emit_description(emitter);
  LINE(emitter, "if (pragmacc_end_entry(" QUEUE ", %s, &pcc_launch, sizeof *pcc_env, %s)) {",
       picked_site(emitter), finisher);
  if (remembers_guards(emitter->construct))
    LINE(emitter, "pragmacc_remember_arrays(" QUEUE ", &pragmacc_site_%d, pcc_arrays, %d);", emitter->id,
         emitter->nest->guards.arrays.count);
  LINE(emitter, "return 1;");
  LINE(emitter, "}");
  LINE(emitter, "}");
}

void emit_queued_launch(Emitter *emitter) {
  bool has_results = nest_has_partials(emitter->construct->launch->nest);
  const char *finisher = has_results ? format(emitter->arena, "pragmacc_finish_%d", emitter->id) : "0";
  LINE(emitter, "if (" QUEUE ") {");
  if (emitter->launch->can_wait && !emitter->construct->stage.is_only_remote) emit_enqueue(emitter, finisher);
  LINE(emitter, "if (!%s) return 0;", run_call(emitter));
  emit_resumption(emitter);
  if (has_results) LINE(emitter, "%s(pcc_env, &pcc_result);", finisher);
  LINE(emitter, "return 1;");
  LINE(emitter, "}");
}

static const char *stage_parameters(Emitter *emitter) {
  Arena *arena = emitter->arena;
  Strings parameters = {0};
  PUSH(arena, parameters, "pragmacc_queue *pcc_queue");
  FOR_EACH(capture, emitter->captures) {
    const Type *type = capture->var->type;
    const char *field = value_field(emitter, capture->var);
    if (capture_passes_value(capture))
      PUSH(arena, parameters,
           type->kind == TYPE_POINTER ? format(arena, "const void *%s", field)
                                      : declaration_of(emitter, type, field));
    if (capture_passes_address(capture))
      PUSH(arena, parameters, format(arena, "void *%s", passed_address_field(emitter, capture)));
  }
  return join(arena, parameters, ", ");
}

static void emit_environment_from_parameters(Emitter *emitter) {
  FOR_EACH(capture, emitter->captures) {
    const char *value = value_field(emitter, capture->var);
    if (capture_passes_value(capture))
      LINE(emitter, "pcc_env->%s = %s%s;", value, capture->var->type->kind == TYPE_POINTER ? "(void *)" : "",
           value);
    if (!capture_passes_address(capture)) continue;
    LINE(emitter, "pcc_env->%s = %s;", passed_address_field(emitter, capture),
         passed_address_field(emitter, capture));
    if (capture->is_written) emit_fetch(emitter, capture);
  }
  LINE(emitter, QUEUE " = pcc_queue;");
  LINE(emitter, "pcc_env->pragmacc_threads = pcc_queue->threads;");
  LINE(emitter, "pcc_env->pragmacc_tile = pcc_queue->tile[0];");
  if (emitter->construct->launch->offload)
    LINE(emitter, "__builtin_memcpy(pcc_env->pragmacc_block, pcc_queue->block, sizeof pcc_queue->block);");
}

/* It returns 0, with nothing left in the queue, if the original loop must run. */
void emit_stage_entry(Emitter *emitter) {
  int id = emitter->id;
  LINE(emitter, "static __inline__ int pragmacc_stage_%d(%s) {", id, stage_parameters(emitter));
  LINE(emitter, "struct pragmacc_environment_%d pcc_own, *pcc_env = &pcc_own;", id);
  if (emitter->construct->unit->options.verify)
    LINE(emitter, "(pcc_env = &pragmacc_checked_%d)->pcc_check = 0;", id);
  if (!emitter->launch->can_wait && !emitter->construct->stage.is_only_remote)
    LINE(emitter, "pragmacc_pause(pcc_queue);");
  emit_environment_from_parameters(emitter);
  emit_preparation(emitter, "!pcc_queue->is_waiting && ");
  LINE(emitter, "if (pragmacc_launch_%d(pcc_env)) return 1;", id);
  if (!emitter->construct->stage.is_only_remote) LINE(emitter, "pragmacc_pause(pcc_queue);");
  LINE(emitter, "return 0;");
  LINE(emitter, "}");
}
