/* The constant tables of a loop's record, and the values that they refer to. runtime/launch/launch.h has the
 * layout of each row. */
#include "emit/emitter.h"

int slot_of(Emitter *emitter, const char *value) {
  Tables *tables = &emitter->tables;
  if (word_in(value, "0 1")) return value[0] - '0';
  const int *slot = table_find_name(&tables->slots, value);
  if (slot) return *slot;
  PUSH(emitter->arena, tables->values, value);
  if (tables->values.count >= UINT16_MAX) internal_error("a loop has too many values for its tables");
  table_put_name(emitter->arena, &tables->slots, value, NEW(emitter->arena, int, tables->values.count + 1));
  return tables->values.count + 1;
}

const char *value_list(Emitter *emitter) {
  Strings values = emitter->tables.values;
  return format(emitter->arena, "{0, 1%s%s}", values.count ? ", " : "", join(emitter->arena, values, ", "));
}

static Strings *rows_of(Emitter *emitter, const char *kind) {
  Tables *tables = &emitter->tables;
  FOR_EACH(table, tables->all)
    if (same(table.kind, kind)) return &tables->all.items[table_index].rows;
  PUSH(emitter->arena, tables->all, (RowTable){kind});
  return &LAST(tables->all).rows;
}

int add_row(Emitter *emitter, const char *kind, const char *row) {
  Strings *rows = rows_of(emitter, kind);
  PUSH(emitter->arena, *rows, row);
  return rows->count - 1;
}

int find_row(Emitter *emitter, const char *kind, const char *row) {
  const Strings *rows = rows_of(emitter, kind);
  FOR_EACH(other, *rows)
    if (same(other, row)) return other_index;
  return add_row(emitter, kind, row);
}

/* Short rows share a line. */
void emit_tables(Emitter *emitter) {
  enum { WIDTH = 80 };
  FOR_EACH(table, emitter->tables.all) {
    const char *line = format(emitter->arena, "PRAGMACC_ROWS(%s,", table.kind);
    FOR_EACH(row, table.rows) {
      bool is_full = strlen(line) + strlen(row) > WIDTH;
      if (is_full) LINE(emitter, "%s", line);
      line = format(emitter->arena, "%s %s%s", is_full ? " " : line, row,
                    row_index + 1 < table.rows.count ? "," : "),");
    }
    LINE(emitter, "%s", line);
  }
}

static const char *slot_text(Emitter *emitter, const char *value) {
  return format(emitter->arena, "%d", slot_of(emitter, value));
}

static const char *number(Emitter *emitter, int64_t value) {
  return format(emitter->arena, "%lld", (long long)value);
}

/* The condition of an only extent is left to the whole array. */
const char *dimension_end(Emitter *emitter, const Dimension *dimension, bool is_high) {
  const char *nowhere = is_high ? "-PRAGMACC_NOWHERE" : "PRAGMACC_NOWHERE", *end = NULL;
  FOR_EACH(extent, dimension->extents) {
    const char *when = dimension->extents.count > 1 ? emit_value(emitter, extent.when) : "1";
    const char *own = emit_value(emitter, is_high ? extent.high : extent.low);
    if (!same(when, "1")) own = format(emitter->arena, "(%s) ? %s : %s", when, own, nowhere);
    end = end ? format(emitter->arena, "pragmacc_%s(%s, %s)", is_high ? "max" : "min", end, own) : own;
  }
  return end ? end : nowhere;
}

/* An array is empty if one dimension is. */
static const char *array_condition(Emitter *emitter, const Array *array) {
  Strings tests = {0};
  FOR_EACH(dimension, array->dimensions) {
    const char *when =
        dimension->extents.count == 1 ? emit_value(emitter, dimension->extents.items[0].when) : "1";
    if (!same(when, "1") && !strings_contain(tests, when)) PUSH(emitter->arena, tests, when);
  }
  if (tests.count < 2) return tests.count ? tests.items[0] : "1";
  return format(emitter->arena, "(%s)", join(emitter->arena, tests, ") && ("));
}

static const char *dimension_list(Emitter *emitter, const Array *array) {
  Arena *arena = emitter->arena;
  Strings all = {0};
  FOR_EACH(dimension, array->dimensions) {
    Strings parts = {0};
    PUSH(arena, parts, slot_text(emitter, emit_poly(emitter, dimension->stride)));
    PUSH(arena, parts, slot_text(emitter, dimension_end(emitter, dimension, false)));
    PUSH(arena, parts, slot_text(emitter, dimension_end(emitter, dimension, true)));
    PUSH(arena, parts, number(emitter, dimension->level));
    PUSH(arena, all, format(arena, "{%s}", initialisers(arena, parts)));
  }
  return format(arena, "{%s}", initialisers(arena, all));
}

/* At each level, the bytes from a row's start to the member that leads on from it. */
static const char *offset_list(Emitter *emitter, const Array *array) {
  Strings offsets = {0};
  for (int level = 0; level <= array->level; level++) {
    const Array *table = array;
    while (table->level > level) table = table->parent;
    PUSH(emitter->arena, offsets, slot_text(emitter, number(emitter, table->offset)));
  }
  return format(emitter->arena, "{%s}", initialisers(emitter->arena, offsets));
}

static const char *array_flags(const Emitter *emitter, const Array *array) {
  bool is_section = array->reduction && array->reduction->is_array;
  bool may_be_restored =
      array->is_written && (may_be_undone(emitter->nest) || emitter->nest->unit->options.verify);
  bool is_filled = may_be_restored && (array->is_private || array_is_filled(emitter->nest->algebra, array));
  bool may_end_early = emitter->nest->may_stop;
  bool is_unsure = array_may_be_unreadable(array) || (may_end_early && array->kind == ARRAY_MEMORY);
  return FLAGS(emitter->arena, FLAG_IF(array->is_written && !is_section && !array->scans, WRITTEN),
               FLAG_IF(array->is_probed, PROBED), FLAG_IF(is_unsure, UNSURE), FLAG_IF(is_filled, FILLED),
               FLAG_IF(emitter->nest->directive->assumes_noalias && array->level > 0, TRUST_ROWS));
}

const char *bytes_row(Emitter *emitter, const char *address, const char *size, const char *flags) {
  int base = slot_of(emitter, address);
  return format(emitter->arena, "{%d, %d, 1, %s}", base, slot_of(emitter, size), flags);
}

const char *whole_variable_row(Emitter *emitter, const Array *array) {
  return bytes_row(emitter, emit_symbol(emitter, array->root), number(emitter, array->var->type->size),
                   FLAGS(emitter->arena, FLAG_IF(array->is_written && !array->reduction, WRITTEN)));
}

/* Its subscripts are not known, so it is the whole variable, or the section in a clause. */
static const char *unbounded_row(Emitter *emitter, const Array *array) {
  Arena *arena = emitter->arena;
  if (array->var && array->var->type->size > 0) return whole_variable_row(emitter, array);
  const char *ends =
      format(arena, "(pragmacc_int)pcc_env->pragmacc_section_%d", INDEX_OF(emitter->nest->arrays, array));
  emit_check(emitter, format(arena, "%s[1] < %s[0]", ends, ends), "a section ends after it starts");
  return bytes_row(emitter, format(arena, "%s[0]", ends), format(arena, "%s[1] - %s[0]", ends, ends), "0");
}

const char *array_row(Emitter *emitter, const Array *array) {
  if (array->inspection && !array->is_bounded && !array->scans) return inspected_array_row(emitter, array);
  if (!array->is_bounded) return unbounded_row(emitter, array);
  Arena *arena = emitter->arena;
  Strings parts = {0};
  PUSH(arena, parts, slot_text(emitter, array->root ? emit_symbol(emitter, array->root) : "0"));
  PUSH(arena, parts, slot_text(emitter, number(emitter, array->element_size)));
  PUSH(arena, parts, slot_text(emitter, array_condition(emitter, array)));
  PUSH(arena, parts, array_flags(emitter, array));
  PUSH(arena, parts, number(emitter, array->dimensions.count));
  PUSH(arena, parts, dimension_list(emitter, array));
  PUSH(arena, parts, number(emitter, array->level));
  PUSH(arena, parts, offset_list(emitter, array));
  return format(arena, "{%s}", initialisers(arena, parts));
}

void emit_array(Emitter *emitter, const Array *array, const char *name) {
  Tables outer = emitter->tables;
  emitter->tables = (Tables){0};
  const char *row = array_row(emitter, array);
  LINE(emitter, "static const pragmacc_array_row %s_row = %s;", name, row);
  LINE(emitter, "pragmacc_array %s;", name);
  LINE(emitter, "pragmacc_describe(&%s, &%s_row, (const pragmacc_int[])%s);", name, name,
       value_list(emitter));
  emitter->tables = outer;
}
