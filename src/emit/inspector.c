/* A loop's inspector, and the call by which a launch gets its results. */
#include "emit/emitter.h"

static const char *inspected_row(Arena *arena, const Array *array) {
  static const char *const claims[] = {
      [INSPECT_EXTENT] = "ANY_USE", [INSPECT_DISJOINT] = "DISJOINT", [INSPECT_SCRATCH] = "SCRATCH"};
  int64_t unit = array->element_size;
  FOR_EACH(access, array->accesses) unit |= access->through_pointer ? 0 : access->node->type->size;
  return format(
      arena, "{PRAGMACC_%s, %d}", claims[array->inspection],
      __builtin_ctzll((uint64_t)(unit | (array->element->alignment > 0 ? array->element->alignment : 1))));
}

void emit_inspector(Emitter *emitter) {
  const Inspector *inspector = emitter->launch->inspector;
  Arrays inspected = emitter->nest->guards.inspected;
  Strings rows = {0};
  int id = emitter->id;
  LINE(emitter, "PRAGMACC_SLICE(_%d) {", id);
  LINE(emitter, "PRAGMACC_AS_WRITTEN");
  start_body(emitter, FAILURE_FALLS_BACK);
  FOR_EACH(array, inspected) {
    LINE(emitter, "PRAGMACC_OPEN_HULL(%d);", array_index);
    PUSH(emitter->arena, rows, inspected_row(emitter->arena, array));
  }
  emit_callees(emitter, inspector->code);
  print_statement(&emitter->printer, inspector->code);
  for (int i = 0; i < inspected.count; i++) LINE(emitter, "PRAGMACC_CLOSE_HULL(%d);", i);
  LINE(emitter, "pcc_tracer->holds = 1;");
  end_body(emitter);
  LINE(emitter, "}");
  LINE(emitter, "static const pragmacc_inspector pragmacc_inspector_%d = {", id);
  LINE(emitter, "%s, pragmacc_thorough_%d, %d, %d, %d, (const pragmacc_inspected[]){%s}",
       inspector->is_quick ? format(emitter->arena, "pragmacc_quick_%d", id) : "0", id, inspector->guesses,
       inspector->cost, inspected.count, join(emitter->arena, rows, ", "));
  LINE(emitter, "};");
}

void emit_inspection(Emitter *emitter, const char *trips, const char *failure) {
  Strings key = {0};
  PUSH(emitter->arena, key, emitter->launch->inspector->is_uniform ? "1" : trips);
  FOR_EACH(var, emitter->launch->inspector->inputs)
    PUSH(emitter->arena, key,
         format(emitter->arena, "PRAGMACC_BITS(pcc_env->%s)", value_field(emitter, var)));
  LINE(emitter,
       "const pragmacc_inspection *pcc_inspection = pragmacc_inspect(PRAGMACC_SITE(_%d), "
       "&pragmacc_inspector_%d,",
       emitter->id, emitter->id);
  LINE(emitter, "  pcc_env, pcc_work, (const pragmacc_int[]){%s}, %d, %s, %s);",
       join(emitter->arena, key, ", "), key.count,
       emitter->construct->stage.logs_writes ? "pragmacc_complete_writes(pcc_group)" : "0", failure);
  LINE(emitter, "if (!pcc_inspection) return 0;");
}

/* Between the elements that it touches, a hull may hold anything. */
const char *inspected_array_row(Emitter *emitter, const Array *array) {
  Arena *arena = emitter->arena;
  const char *hull =
      format(arena, "pcc_inspection->hulls[%d]", INDEX_OF(emitter->nest->guards.inspected, array));
  return bytes_row(
      emitter, format(arena, "%s.low", hull), format(arena, "%s.high - %s.low", hull, hull),
      FLAGS(arena, FLAG_IF(array->is_written && !array->reduction, WRITTEN), FLAG_IF(true, UNSURE)));
}
