/* Describes what a construct reads and writes. */
#include "explain/explainer.h"
#include "ir/print.h"
#include "ir/walk.h"

static void explain_array(const Array *array, Explanation *out) {
  Arena *arena = out->arena;
  bool is_read = false;
  FOR_EACH(access, array->accesses) is_read |= !access->is_write;
  const char *label = array->is_private    ? "private"
                      : !array->is_written ? "reads"
                      : is_read            ? "updates"
                                           : "writes";
  Strings extents = extents_of(arena, array);
  Fact *fact = explain_item(out, label, format(arena, "%s%s", array->name, extents_text(arena, array)));
  fact_text(arena, fact, "array", array->name);
  fact_list(arena, fact, "extents", extents);
  if (array->is_private || extents.count == 0) return;
  fact->array = array;
  fact->reads = is_read;
  fact->writes = array->is_written;
}

static void explain_scalar(const Capture *capture, Explanation *out) {
  Fact *fact = explain_item(
      out, "private",
      format(out->arena, "%s%s", capture->var->name, capture->is_set ? ", last value kept" : ""));
  fact_text(out->arena, fact, "variable", capture->var->name);
  fact_flag(out->arena, fact, "keeps_last_value", capture->is_set);
}

static void explain_reduction(const Reduction *reduction, Explanation *out) {
  Arena *arena = out->arena;
  bool is_fixed = reduction_depends_on_order(reduction);
  Fact *fact = explain_item(out, "reduces",
                            format(arena, "%s with %s%s", reduction->name, reduction->op_text,
                                   is_fixed ? ", in a fixed tree" : ""));
  fact_text(arena, fact, "variable", reduction->name);
  fact_text(arena, fact, "operator", reduction->op_text);
  fact_flag(arena, fact, "fixed_tree", is_fixed);
}

void explain_data(const Construct *construct, Explanation *out) {
  FOR_EACH(array, construct->launch->nest->arrays)
    if (array->kind == ARRAY_MEMORY && !array->scans && !array->is_only_guarded && !array->reduction)
      explain_array(array, out);
  FOR_EACH(array, construct->launch->nest->arrays) {
    const Capture *capture =
        array->kind == ARRAY_SCALAR ? find_capture(construct->launch->nest->captures, array->var) : NULL;
    if (capture) explain_scalar(capture, out);
  }
  FOR_EACH(reduction, construct->launch->nest->reductions) explain_reduction(reduction, out);
  FOR_EACH(function, construct->launch->nest->inlined) explain_item(out, "inlines", function->name);
}
