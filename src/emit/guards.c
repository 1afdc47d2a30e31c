/* The checks that come before the fast code, in an order that loads nothing which an earlier one protects. */
#include "emit/emitter.h"
#include "ir/walk.h"

void emit_check(Emitter *emitter, const char *failure, const char *what) {
  if (emitter->is_estimating)
    LINE(emitter, "if (%s) return 1e30;", failure);
  else if (emitter->describes_task)
    LINE(emitter, "if (%s) return PRAGMACC_UNDESCRIBED;", failure);
  else if (emitter->construct->unit->options.verify)
    LINE(emitter, "if (%s) return pragmacc_skip_check(&pragmacc_site_%d, %s);", failure, emitter->id,
         quoted(emitter->arena, what));
  else
    LINE(emitter, "if (%s) return pragmacc_fall_back(&pragmacc_site_%d);", failure, emitter->id);
}

static bool follows_counters(Poly *index) {
  FOR_EACH_TERM(term, index)
    if (term->factors[0] && term->factors[0]->depth > 0 &&
        (term->factors[0]->kind != SYMBOL_COUNTER || term->coefficient * term->coefficient != 1))
      return false;
  return true;
}

/* Whether the tables that the runtime walks, or the elements that it scans or copies, may hold more than the
 * loop itself reads. */
static bool is_unsure(const Array *array) {
  int outer_dimensions = 0;
  FOR_EACH(dimension, array->dimensions) outer_dimensions += dimension->level == 0;
  FOR_EACH(access, array->accesses) {
    if (access->when->from_data || (outer_dimensions == 0 && !array->var)) return true;
    FOR_EACH(index, access->index)
      if (index->from_data ||
          (array->level > 1 &&
           (!follows_counters(index) || (access->loop && access->when->size > 8 * access->loop->depth))))
        return true;
  }
  return false;
}

static const char *array_flags(const Emitter *emitter, const Array *array) {
  bool is_section = array->reduction && array->reduction->is_array;
  Strings flags = {0};
  if (array->is_written && !is_section && !array->scans) PUSH(emitter->arena, flags, "PRAGMACC_WRITTEN");
  if (array->is_probed) PUSH(emitter->arena, flags, "PRAGMACC_PROBED");
  if (array->kind == ARRAY_MEMORY && (array->is_probed || is_unsure(array)))
    PUSH(emitter->arena, flags, "PRAGMACC_UNSURE");
  if (emitter->nest->directive->assumes_noalias && array->level > 0)
    PUSH(emitter->arena, flags, "PRAGMACC_TRUST_ROWS");
  return flags.count ? join(emitter->arena, flags, " | ") : "0";
}

/* The bytes from a row's start to the member that leads on from it. */
static long long offset_at(const Array *array, int level) {
  while (array->level > level) array = array->parent;
  return array->offset;
}

static void emit_dimension(Emitter *emitter, const Dimension *dimension, const char *pointer) {
  LINE(emitter, "pragmacc_add_dimension(%s, %s);", pointer, emit_poly(emitter, dimension->stride));
  if (dimension->step)
    LINE(emitter, "pragmacc_follow_loop(%s, %d, %lld);", pointer, dimension->side,
         (long long)dimension->step);
  FOR_EACH(extent, dimension->extents) {
    const char *when = emit_value(emitter, extent.when), *low = emit_value(emitter, extent.low),
               *high = emit_value(emitter, extent.high);
    LINE(emitter, "%spragmacc_touch(%s, %s, %s);",
         same(when, "1") ? "" : format(emitter->arena, "if (%s) ", when), pointer, low, high);
  }
}

static void emit_whole(Emitter *emitter, const Array *array, const char *pointer) {
  if (array->var && array->var->type->size > 0) {
    LINE(emitter, "pragmacc_describe(%s, %s, 0, %lld, %s);", pointer, emit_symbol(emitter, array->root),
         (long long)array->var->type->size,
         array->is_written && !array->reduction ? "PRAGMACC_WRITTEN" : "0");
    return;
  }
  const char *ends = format(emitter->arena, "(pragmacc_int)pcc_env->pragmacc_section_%d",
                            INDEX_OF(emitter->nest->arrays, array));
  emit_check(emitter, format(emitter->arena, "%s[1] < %s[0]", ends, ends), "a section ends after it starts");
  LINE(emitter, "pragmacc_describe(%s, %s[0], 0, %s[1] - %s[0], 0);", pointer, ends, ends, ends);
}

void emit_array(Emitter *emitter, const Array *array, const char *pointer) {
  if (!array->is_bounded) {
    emit_whole(emitter, array, pointer);
    return;
  }
  LINE(emitter, "pragmacc_describe(%s, %s, %lld, %lld, %s);", pointer,
       array->root ? emit_symbol(emitter, array->root) : "0", offset_at(array, 0),
       (long long)array->element_size, array_flags(emitter, array));
  for (int level = 0; level <= array->level; level++) {
    if (level > 0) LINE(emitter, "pragmacc_follow_rows(%s, %lld);", pointer, offset_at(array, level));
    FOR_EACH(dimension, array->dimensions)
      if (dimension->level == level) emit_dimension(emitter, dimension, pointer);
  }
}

static void emit_range_check(Emitter *emitter, const Array *values, int index) {
  Arena *arena = emitter->arena;
  const Type *type = values->fits;
  const char *name = format(arena, "pcc_values_%d", index);
  long long least = type->size < 8 || type->is_unsigned ? type_minimum(type) : -(1LL << 62);
  LINE(emitter, "pragmacc_array %s;", name);
  emit_array(emitter, values, format(arena, "&%s", name));
  emit_check(emitter,
             format(arena, "!pragmacc_measure(&%s) || %s.low < %lld || %s.high - 1 > %lld", name, name, least,
                    name, (long long)type_maximum(type)),
             format(arena, "an index fits '%s'", type->name));
}

static void emit_apart(Emitter *emitter, int first, int count, const char *what) {
  int arrays = emitter->nest->guards.arrays.count;
  const char *is_new =
      remembers_guards(emitter->construct)
          ? format(emitter->arena, "!pragmacc_were_apart(" QUEUE ", &pragmacc_site_%d, pcc_arrays, %d) && ",
                   emitter->id, arrays)
          : "";
  emit_check(emitter,
             format(emitter->arena, "%s!pragmacc_are_apart(pcc_arrays, %d, %s, %d)", is_new, arrays,
                    count ? format(emitter->arena, "pcc_pairs + %d", first) : "0", count),
             what);
}

static void emit_overlap_check(Emitter *emitter) {
  const Guards *guards = &emitter->nest->guards;
  Strings pairs = {0};
  FOR_EACH(overlap, guards->overlaps)
    PUSH(emitter->arena, pairs,
         format(emitter->arena, "{%d, %d, %d}", INDEX_OF(guards->arrays, overlap.written),
                INDEX_OF(guards->arrays, overlap.other), overlap.may_coincide));
  if (pairs.count > 0)
    LINE(emitter, "static const pragmacc_pair pcc_pairs[] = {%s};", join(emitter->arena, pairs, ", "));
  bool one_by_one = emitter->construct->unit->options.verify;
  emit_apart(emitter, 0, one_by_one ? 0 : pairs.count, "the rows that are written are distinct");
  FOR_EACH(overlap, guards->overlaps)
    if (one_by_one)
      emit_apart(emitter, overlap_index, 1,
                 format(emitter->arena, "%s and %s are apart", array_title(emitter->arena, overlap.written),
                        array_title(emitter->arena, overlap.other)));
}

static void emit_count_check(Emitter *emitter, const Array *array, int index) {
  emit_check(emitter,
             format(emitter->arena, "(pcc_arrays[%d].high - pcc_arrays[%d].low) / %lld < %s", index, index,
                    (long long)array->element_size, emit_trips(emitter, emitter->nest->loops.items[0])),
             format(emitter->arena, "%s has an element for each iteration", array->name));
}

static void emit_section_check(Emitter *emitter, const Array *array, int index) {
  const char *name = format(emitter->arena, "pcc_part_%d", index);
  LINE(emitter, "pragmacc_array %s;", name);
  emit_array(emitter, array->known_part, format(emitter->arena, "&%s", name));
  emit_check(
      emitter,
      format(emitter->arena,
             "!pragmacc_measure(&%s) || (%s.low < %s.high && (%s.low < pcc_arrays[%d].low || %s.high > "
             "pcc_arrays[%d].high))",
             name, name, name, name, index, name, index),
      format(emitter->arena, "subscripts of %s stay within its section", array->name));
}

void emit_guards(Emitter *emitter) {
  const Guards *guards = &emitter->nest->guards;
  FOR_EACH(symbol, guards->sized) emit_poly(emitter, poly_symbol(emitter->nest->algebra, symbol));
  if (guards->failure)
    emit_check(emitter, emit_value(emitter, guards->failure),
               join(emitter->arena, guards->conditions, ", and "));
  FOR_EACH(values, guards->ranges) emit_range_check(emitter, values, values_index);
  if (guards->arrays.count == 0) return;
  LINE(emitter, "pragmacc_array pcc_arrays[%d];", guards->arrays.count);
  FOR_EACH(array, guards->arrays) {
    emit_array(emitter, array, format(emitter->arena, "&pcc_arrays[%d]", array_index));
    const char *measure = array->level > 0 && remembers_guards(emitter->construct)
                              ? "pragmacc_measure_once(" QUEUE ", "
                              : "pragmacc_measure(";
    emit_check(emitter, format(emitter->arena, "!%s&pcc_arrays[%d])", measure, array_index),
               format(emitter->arena, "subscripts of %s stay within %s", array->name,
                      array->is_probed ? "readable memory" : "their pitch"));
    if (array->needs_element_each) emit_count_check(emitter, array, array_index);
    if (array->known_part) emit_section_check(emitter, array, array_index);
  }
  emit_overlap_check(emitter);
}
