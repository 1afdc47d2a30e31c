#include "emit/deferred.h"

#include "base/lexer.h"

typedef struct {
  Arena *arena;
  const SourceFile *main;
  bool is_rewriting;
  DeferredInsertions all;
} Inserter;

static void insert(Inserter *inserter, Location at, bool follows, const char *lines) {
  PUSH(inserter->arena, inserter->all, (DeferredLines){at, lines, follows, inserter->all.count});
}

static Location end_of_span(Span span) { return (Location){span.begin.file, span.end}; }

static const char *setting_aside(Arena *arena, const char *name) {
  return format(arena, "#pragma push_macro(\"%s\")\n#undef %s\n", name, name);
}

static const char *putting_back(Arena *arena, const char *name) {
  return format(arena, "#pragma pop_macro(\"%s\")\n", name);
}

/* What is left of the declared type after some subscripts. */
static const char *level_of(Arena *arena, const DeferredArray *array, int subscripts) {
  return format(arena, "%.*s%s", subscripts + (array->kind != DEFERRED_PARAMETER), "*******", array->name);
}

static const char *declared_extent(Arena *arena, const DeferredArray *array, int dimension) {
  return format(arena, "(long)(sizeof %s / sizeof %s)", level_of(arena, array, dimension),
                level_of(arena, array, dimension + 1));
}

static const char *view_of(Arena *arena, const DeferredArray *array) {
  Text rows = {.arena = arena};
  for (int d = 1; d < array->levels; d++) text_add(&rows, "[%s]", deferred_extent_name(arena, array, d));
  return format(arena, "#define %s PRAGMACC_VIEW(%s, %s, %s)\n", array->name, array->name,
                level_of(arena, array, array->levels), rows.length ? rows.data : "PRAGMACC_NO_ROWS");
}

/* `value`, in a build whose macros give the dimension the formula that it had. */
static const char *if_as_declared(const Inserter *inserter, const DeferredArray *array, int dimension,
                                  const char *value) {
  Arena *arena = inserter->arena;
  const Formula *formula = array->extents.items[dimension];
  if (!inserter->is_rewriting || !formula_is_deferred(formula) || !formula_is_known(formula)) return value;
  return format(arena, "PRAGMACC_IF_AS_DECLARED(%s == (%s), %s)", declared_extent(arena, array, dimension),
                formula_text(arena, formula, "__dace_defer", "(long)"), value);
}

static const char *shape_arguments(const Inserter *inserter, const DeferredArray *array) {
  Arena *arena = inserter->arena;
  Text formulas = {.arena = arena}, rest = {.arena = arena};
  for (int d = 0; d < array->levels; d++) text_add(&rest, ", &%s", deferred_extent_name(arena, array, d));
  const char *element = format(arena, "(long)sizeof %s", level_of(arena, array, array->levels));
  for (int d = 0; d < array->levels; d++) {
    const Formula *formula = array->extents.items[d];
    Strings operands = {0};
    text_add(&formulas, "%s;",
             formula_is_deferred(formula) ? formula_postfix(arena, formula, &operands) : "#");
    if (!formula_is_deferred(formula)) text_add(&rest, ", %s", declared_extent(arena, array, d));
    FOR_EACH(operand, operands) text_add(&rest, ", (long)(%s)", operand);
    element = if_as_declared(inserter, array, d, element);
  }
  return format(arena, "%d, %s,\n    \"%s\"%s", array->extents.count, element, formulas.data,
                text_string(&rest));
}

static const char *start_of(const Inserter *inserter, const DeferredArray *array) {
  Arena *arena = inserter->arena;
  const char *opening =
      array->kind == DEFERRED_AT_FILE_SCOPE ? "PRAGMACC_START_AT_LOAD" : "PRAGMACC_START_HERE";
  return format(arena, "%s(%s, %d, %d, %s)\n", opening, array->name, array->kind == DEFERRED_AUTOMATIC,
                position_of(array->at).line, shape_arguments(inserter, array));
}

static const char *owner_name(Arena *arena, const DeferredArray *array) {
  return format(arena, "pragmacc_owner__%d_%s", physical_line(array->at), array->name);
}

static bool has_variable_length(const DeferredArray *array) {
  return ANY(extent, array->extents, !formula_is_known(extent));
}

/* A rewritten header has one text for all sources, though a macro such as `EXTERN` makes it define the array
 * in only one. So each of them defines the side variables, weakly, and starts the array. */
static bool is_defined_by_some(const Inserter *inserter, const DeferredArray *array) {
  Location begin = array->text.begin;
  return inserter->is_rewriting && array->kind == DEFERRED_AT_FILE_SCOPE && array->is_external &&
         begin.file != inserter->main &&
         !token_is(lexer_next(&(Lexer){inserter->arena, begin.file, begin.offset}), "extern");
}

/* sizeof reads a pointer to a variable-length array, so that needs a value before it is measured. */
static const char *side_variables_of(const Inserter *inserter, const DeferredArray *array) {
  Arena *arena = inserter->arena;
  const char *record = deferred_record_name(arena, array);
  const char *storage = array->kind == DEFERRED_AUTOMATIC     ? ""
                        : is_defined_by_some(inserter, array) ? "__attribute__((__weak__)) "
                        : !array->is_definition               ? "extern "
                        : array->is_external                  ? ""
                                                              : "static ";
  Text text = {.arena = arena};
  if (array->body_start.file)
    text_line(&text, "pragmacc_deferred *%s = %s;", record, owner_name(arena, array));
  else if (array->kind == DEFERRED_AUTOMATIC)
    text_line(&text, "PRAGMACC_OWNER(%s);", record);
  else
    text_line(&text, "%spragmacc_deferred %s[1];", storage, record);
  if (has_variable_length(array))
    text_line(&text, "int pragmacc_early__%s __attribute__((__unused__)) = !(%s = (void *)%s);", array->name,
              array->name, record);
  for (int d = 0; d < array->levels; d++)
    text_line(&text, "%slong %s;", storage, deferred_extent_name(arena, array, d));
  return text_string(&text);
}

static void insert_array(Inserter *inserter, const DeferredArray *array, bool starts) {
  Arena *arena = inserter->arena;
  const char *name = array->name;
  bool has_scope = array->kind != DEFERRED_AT_FILE_SCOPE;
  bool starts_at_once =
      starts && array->start.offset == array->text.end && array->start.file == array->text.begin.file;
  if (array->body_start.file)
    insert(inserter, array->body_start, true,
           format(arena, "PRAGMACC_OWNER(%s);\n", owner_name(arena, array)));
  insert(inserter, array->text.begin, false,
         format(arena, "%s#define %s (*%s)\n",
                has_scope ? setting_aside(arena, name) : format(arena, "#undef %s\n", name), name, name));
  insert(inserter, end_of_span(array->text), true,
         format(arena, "#undef %s\n%s%s%s", name, side_variables_of(inserter, array),
                starts_at_once ? start_of(inserter, array) : "", view_of(arena, array)));
  if (starts && !starts_at_once)
    insert(inserter, array->start, true,
           format(arena, "#undef %s\n%s%s", name, start_of(inserter, array), view_of(arena, array)));
  if (has_scope) insert(inserter, array->scope_end, false, putting_back(arena, name));
}

static void insert_parameter(Inserter *inserter, const DeferredArray *array) {
  Arena *arena = inserter->arena;
  Text text = {.arena = arena};
  for (int d = 1; d < array->levels; d++) {
    const Formula *formula = array->extents.items[d];
    const char *extent =
        formula_is_deferred(formula)
            ? formula_text(arena, formula, format(arena, "(long)%s_size[%d]", array->name, d), "(long)")
            : declared_extent(arena, array, d);
    text_line(&text, "PRAGMACC_PITCH_EXTENT(%s, %s);", deferred_extent_name(arena, array, d),
              if_as_declared(inserter, array, d, extent));
  }
  insert(inserter, array->text.begin, false, setting_aside(arena, array->name));
  insert(inserter, array->start, true, format(arena, "%s%s", text.data, view_of(arena, array)));
  insert(inserter, array->scope_end, false, putting_back(arena, array->name));
}

static bool may_define(const Inserter *inserter, const DeferredArray *array) {
  return array->is_definition || is_defined_by_some(inserter, array);
}

/* Tentative definitions may be repeated. */
static bool is_first_definition(const Inserter *inserter, const Deferrals *deferrals,
                                const DeferredArray *array) {
  FOR_EACH(earlier, deferrals->arrays) {
    if (earlier == array || array->kind != DEFERRED_AT_FILE_SCOPE) break;
    if (earlier->kind == array->kind && may_define(inserter, earlier) && same(earlier->name, array->name))
      return false;
  }
  return may_define(inserter, array);
}

/* The opening stands with the pragma, which other macros may leave out. */
static void insert_fit(Inserter *inserter, Fit fit) {
  insert(
      inserter, fit.block.begin, false,
      format(
          inserter->arena,
          "#define PRAGMACC_IS_FITTING\n#undef dace_write_size\n#define dace_write_size PRAGMACC_FIT_SIZE\n"
          "{ pragmacc_fit pragmacc_fitting; PRAGMACC_FIT(%s, %d, %s, %s)\n",
          fit.variable, !fit.step, fit.step ? fit.step : "0", fit.most ? fit.most : "PRAGMACC_SATURATED"));
  insert(inserter, end_of_span(fit.block), true,
         "#ifdef PRAGMACC_IS_FITTING\n}\n#undef PRAGMACC_IS_FITTING\n#undef dace_write_size\n"
         "#define dace_write_size PRAGMACC_WRITE_SIZE\n#endif\n");
}

static int by_place(const void *left, const void *right) {
  const DeferredLines *a = left, *b = right;
  if (a->at.offset != b->at.offset) return a->at.offset - b->at.offset;
  return a->follows != b->follows ? b->follows - a->follows : a->order - b->order;
}

DeferredInsertions deferred_insertions(const Unit *unit, bool is_rewriting) {
  Arena *arena = unit->arena;
  const Deferrals *deferrals = &unit->deferrals;
  Inserter inserter = {arena, unit->main, is_rewriting};
  FOR_EACH(array, deferrals->arrays) {
    if (array->kind != DEFERRED_PARAMETER)
      insert_array(&inserter, array, is_first_definition(&inserter, deferrals, array));
    else if (deferred_has_view(array))
      insert_parameter(&inserter, array);
  }
  FOR_EACH(macro_scope, deferrals->macro_scopes) {
    const char *meaning =
        macro_scope.meaning ? format(arena, "#define %s %s\n", macro_scope.name, macro_scope.meaning) : "";
    insert(&inserter, macro_scope.text.begin, false,
           format(arena, "%s%s", setting_aside(arena, macro_scope.name), meaning));
    insert(&inserter, end_of_span(macro_scope.text), true, putting_back(arena, macro_scope.name));
  }
  FOR_EACH(fit, deferrals->fits) insert_fit(&inserter, fit);
  if (inserter.all.count > 1)
    qsort(inserter.all.items, (size_t)inserter.all.count, sizeof(DeferredLines), by_place);
  return inserter.all;
}

static bool gives_every_extent(const Deferrals *deferrals, int64_t value) {
  int64_t extent;
  FOR_EACH(array, deferrals->arrays)
    FOR_EACH(formula, array->extents)
      if (formula_is_deferred(formula) && (!formula_evaluate(formula, value, &extent) || extent < 1))
        return false;
  return true;
}

/* Declared types keep extents, for a value that makes none of them empty; fixed ones are measured there. */
static int stand_in_value(const Deferrals *deferrals) {
  static const int values[] = {24, 257, 4097, 65537};
  for (int i = 0; i < COUNT_OF(values); i++)
    if (gives_every_extent(deferrals, values[i])) return values[i];
  return values[0];
}

/* An object from the plain build must not link with one that sees the same names as pointers. */
const char *deferred_opening(const Unit *unit) {
  Text text = {.arena = unit->arena};
  if (!unit->deferrals.is_used) return "";
  text_add(&text,
           "#undef __dace_defer\n#undef dace_read_size\n#undef dace_write_size\n"
           "#define __dace_defer %dL\n#define dace_read_size PRAGMACC_READ_SIZE\n"
           "#define dace_write_size PRAGMACC_WRITE_SIZE\n",
           stand_in_value(&unit->deferrals));
  FOR_EACH(symbol, unit->deferrals.symbols)
    text_line(&text, "#pragma redefine_extname %s pragmacc_deferred_%s", symbol, symbol);
  return text.data;
}
