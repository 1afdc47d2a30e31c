/* The rows that tell a queue, a GPU or the ranks what each part of a launch touches. */
#include "emit/emitter.h"
#include "ir/offload.h"

/* Bytes may be those of a pointer, and so may an integer of its size. */
const char *data_flag(const Type *type) {
  if (type_is_floating(type)) return "PRAGMACC_FLOATS";
  return FLAG_IF(type_is_integer(type) && type->size > 1 && type->size < type_index.size, NO_POINTERS);
}

/* With padding, a store of the member alone need not fill all that is described. */
static const char *footprint_flags(Emitter *emitter, const Footprint *footprint, bool is_offloaded) {
  const Array *array = footprint->array, *whole = footprint->whole;
  bool is_exact = !is_offloaded || !array->padding;
  bool is_temporary =
      footprint->shift >= 0 || (is_offloaded && array->name && !array->gave_rows &&
                                strings_contain(emitter->launch->offload->temporaries, array->name));
  return FLAGS(emitter->arena, FLAG_IF(footprint->is_write, WRITTEN), FLAG_IF(footprint->is_result, RESULT),
               whole->element && !whole->has_mixed_sizes ? data_flag(whole->element) : NULL,
               FLAG_IF(is_temporary, TEMPORARY), FLAG_IF(footprint->fills && is_exact, FILLS),
               FLAG_IF(footprint->reads_own && is_exact, READS_OWN),
               FLAG_IF(footprint->follows_write && is_exact && is_offloaded, FOLLOWS_WRITE));
}

static const char *near_list(Emitter *emitter, const Footprint *footprint) {
  Arena *arena = emitter->arena;
  Strings all = {0};
  FOR_EACH(dimension, footprint->near->dimensions) {
    if (!dimension->step || footprint->is_result) {
      PUSH(arena, all, "{0}");
      continue;
    }
    int low = slot_of(emitter, dimension_end(emitter, dimension, false));
    int high = slot_of(emitter, dimension_end(emitter, dimension, true));
    int step = slot_of(emitter, format(arena, "%lld", (long long)dimension->step));
    PUSH(arena, all,
         format(arena, dimension->side ? "{%d, %d, %d, %d}" : "{%d, %d, %d}", low, high, step,
                dimension->side));
  }
  return format(arena, "{%s}", initialisers(arena, all));
}

static void add_footprint(Emitter *emitter, const Footprint *footprint) {
  Arena *arena = emitter->arena;
  Strings parts = {0};
  const Array *array = footprint->array;
  const char *row =
      array->inspection ? inspected_array_row(emitter, array) : array_row(emitter, footprint->whole);
  PUSH(arena, parts, format(arena, "%d", find_row(emitter, "array", row)));
  PUSH(arena, parts, footprint_flags(emitter, footprint, false));
  PUSH(arena, parts, near_list(emitter, footprint));
  PUSH(arena, parts, format(arena, "%d", footprint->shift < 0 ? 0 : footprint->shift));
  if (launch_is_offloaded(emitter->launch)) {
    PUSH(arena, parts, footprint_flags(emitter, footprint, true));
    PUSH(arena, parts, format(arena, "%d", footprint->array->view));
    PUSH(arena, parts,
         format(arena, "%d", slot_of(emitter, format(arena, "%lld", (long long)footprint->array->padding))));
    PUSH(arena, parts, format(arena, "%d", array->leads_to));
    PUSH(arena, parts, format(arena, "%d", INDEX_OF(emitter->nest->guards.inspected, array) + 1));
  }
  add_row(emitter, "footprint", format(arena, "{%s}", initialisers(arena, parts)));
}

/* Returns how many there are. */
static int add_written_variables(Emitter *emitter) {
  Arena *arena = emitter->arena;
  int count = 0;
  FOR_EACH(capture, emitter->captures) {
    if (!is_delivered(emitter, capture)) continue;
    const char *row =
        bytes_row(emitter, format(arena, "(pragmacc_int)pcc_env->%s", delivery_field(emitter, capture->var)),
                  format(arena, "%lld", (long long)capture->var->type->size), "0");
    add_row(emitter, "footprint",
            format(arena, "{%d, PRAGMACC_RESULT | PRAGMACC_VARIABLE}", add_row(emitter, "array", row)));
    count++;
  }
  return count;
}

static void add_part_row(Emitter *emitter, const char *kind, int footprints, Loops loops, int cut) {
  int trips[BOX_SIDES];
  for (int side = 0; side < BOX_SIDES; side++)
    trips[side] = side < loops.count ? slot_of(emitter, emit_trips(emitter, loops.items[side])) : 1;
  add_row(emitter, kind,
          format(emitter->arena, cut ? "{%d, {%d, %d, %d}, %d}" : "{%d, {%d, %d, %d}}", footprints, trips[0],
                 trips[1], trips[2], cut));
}

void add_footprint_rows(Emitter *emitter) {
  const Launch *launch = emitter->launch;
  FOR_EACH(part, launch->parts) {
    FOR_EACH(footprint, part->footprints) add_footprint(emitter, footprint);
    int variables = part == LAST(launch->parts) ? add_written_variables(emitter) : 0;
    add_part_row(emitter, "part", part->footprints.count + variables, part->loops, part->cut);
  }
  if (launch_is_offloaded(launch) && launch->offload->on_ranks) add_pointer_rows(emitter);
  if (launch_is_offloaded(launch) && launch->offload->on_gpu)
    FOR_EACH(kernel, launch->offload->kernels)
      add_part_row(emitter, "grid", 0,
                   kernel->kind == KERNEL_WAVE ? (Loops){launch->nest->loops.items, 1} : kernel->loops, 0);
}
