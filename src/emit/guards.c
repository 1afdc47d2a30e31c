/* The checks that come before the fast code, in an order that loads nothing which an earlier one protects.
 * Those of scalars are code, since later values depend on them. Those of arrays are rows of tables. */
#include "emit/emitter.h"

static bool verifies(const Emitter *emitter) {
  return emitter->construct->unit->options.verify && emitter->body.failure == FAILURE_FALLS_BACK;
}

static const char *failure_result(Emitter *emitter, const char *what) {
  if (emitter->body.failure == FAILURE_ORDERS_TASK) return "PRAGMACC_UNDESCRIBED";
  if (emitter->body.failure == FAILURE_ASSUMES_TRIPS) return "1";
  if (emitter->body.failure == FAILURE_ENDS_ESTIMATE) return launch_call(emitter, "1e30");
  return format(emitter->arena, "PRAGMACC_FALL_BACK(_%d, %s)", emitter->id,
                verifies(emitter) ? quoted(emitter->arena, what) : "0");
}

void emit_check(Emitter *emitter, const char *failure, const char *what) {
  Text *out = emitter->out;
  const char *end = format(emitter->arena, ") return %s;\n", failure_result(emitter, what));
  if (out->length > 0 && out->length == emitter->body.check_end && ends_with(out->data, end) &&
      !strchr(failure, '?')) {
    out->length -= strlen(end);
    text_add(out, " || %s%s", failure, end);
  } else {
    text_add(out, "%*sif (%s%s", 2 * out->indent, "", failure, end);
  }
  emitter->body.check_end = strchr(failure, '?') ? 0 : out->length;
}

static void emit_range_check(Emitter *emitter, const Array *values, int index) {
  Arena *arena = emitter->arena;
  const Type *type = values->fits;
  const char *name = format(arena, "pcc_values_%d", index);
  long long least = type->size < 8 || type->is_unsigned ? type_minimum(type) : -(1LL << 62);
  emit_array(emitter, values, name);
  emit_check(emitter,
             format(arena, "!pragmacc_measure(&%s) || %s.low < %lld || %s.high - 1 > %lld", name, name, least,
                    name, (long long)type_maximum(type)),
             format(arena, "an index fits '%s'", type->name));
}

/* The text that --verify prints if a guard fails. There is one for each, in the order of their checks. */
static void add_failure(Emitter *emitter, const char *what) {
  if (verifies(emitter)) add_row(emitter, "failure", quoted(emitter->arena, what));
}

static void add_limits(Emitter *emitter, const Array *array, int index) {
  Arena *arena = emitter->arena;
  if (array->needs_element_each) {
    const char *bytes =
        format(arena, "pragmacc_product(%s, %lld)", emit_trips(emitter, emitter->nest->loops.items[0]),
               (long long)array->element_size);
    add_row(emitter, "limit", format(arena, "{%d, %d}", slot_of(emitter, bytes), index));
    add_failure(emitter, format(arena, "%s has an element for each iteration", array->name));
  }
  if (array->known_part) {
    int part = add_row(emitter, "array", array_row(emitter, array->known_part));
    add_row(emitter, "limit", format(arena, "{0, %d, %d}", index, part));
    add_failure(emitter, format(arena, "subscripts of %s stay within its section", array->name));
  }
}

static void add_pairs(Emitter *emitter) {
  Arena *arena = emitter->arena;
  const Guards *guards = &emitter->nest->guards;
  add_failure(emitter, "the rows that are written are distinct");
  FOR_EACH(overlap, guards->overlaps) {
    add_row(emitter, "pair",
            format(arena, "{%d, %d%s}", INDEX_OF(guards->arrays, overlap.written),
                   INDEX_OF(guards->arrays, overlap.other), overlap.may_coincide ? ", 1" : ""));
    const char *written = array_title(arena, overlap.written), *other = array_title(arena, overlap.other);
    add_failure(emitter, same(written, other)
                             ? format(arena, "the different uses of %s do not overlap", written)
                             : format(arena, "%s and %s are apart", written, other));
  }
}

void emit_guards(Emitter *emitter) {
  const Guards *guards = &emitter->nest->guards;
  FOR_EACH(symbol, guards->sized) emit_poly(emitter, poly_symbol(emitter->nest->algebra, symbol));
  if (guards->failure)
    emit_check(emitter, emit_value(emitter, guards->failure),
               join(emitter->arena, guards->conditions, ", and "));
  FOR_EACH(values, guards->ranges) emit_range_check(emitter, values, values_index);
  if (guards->inspected.count > 0)
    emit_inspection(emitter, emit_own_trips(emitter),
                    verifies(emitter)
                        ? quoted(emitter->arena, "an inspection of its subscripts finds no conflict")
                        : "0");
  if (guards->arrays.count == 0) return;
  emitter->tables.guarded = guards->arrays.count;
  FOR_EACH(array, guards->arrays) {
    add_row(emitter, "array", array_row(emitter, array));
    add_failure(emitter, format(emitter->arena, "subscripts of %s stay within %s", array->name,
                                array->is_probed ? "readable memory" : "their pitch"));
  }
  FOR_EACH(array, guards->arrays) add_limits(emitter, array, array_index);
  add_pairs(emitter);
  emitter->tables.guard_values = emitter->tables.values.count + 2;
}
