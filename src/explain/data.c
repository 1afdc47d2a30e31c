/* Describes what a construct reads and writes. */
#include "explain/explainer.h"

static void explain_array(const Array *array, Explanation *out) {
  Arena *arena = out->arena;
  bool is_read = ANY(access, array->accesses, !access->is_write);
  const char *label = array->is_private    ? "private"
                      : !array->is_written ? "reads"
                      : is_read            ? "updates"
                                           : "writes";
  Strings extents = extents_of(arena, array);
  Fact *fact = explain_item(out, label, "%s%s", array->name, extents_text(arena, array));
  PUSH(arena, fact->details, (Detail){DETAIL_TEXT, "array", array->name});
  PUSH(arena, fact->details, (Detail){DETAIL_LIST, "extents", .list = extents});
  if (array->is_private || extents.count == 0) return;
  fact->array = array;
  fact->reads = is_read;
  fact->writes = array->is_written;
}

static void explain_scalar(const Capture *capture, Explanation *out) {
  Fact *fact =
      explain_item(out, "private", "%s%s", capture->var->name, capture->is_set ? ", last value kept" : "");
  PUSH(out->arena, fact->details, (Detail){DETAIL_TEXT, "variable", capture->var->name});
  PUSH(out->arena, fact->details,
       (Detail){DETAIL_FLAG, "keeps_last_value", .number = capture->is_set != NULL});
}

static void explain_reduction(const Reduction *reduction, Explanation *out) {
  bool is_fixed = reduction_depends_on_order(reduction);
  Fact *fact = explain_item(out, "reduces", "%s with %s%s", reduction->name, reduction->op_text,
                            is_fixed               ? ", in a fixed tree"
                            : reduction->is_serial ? ", in the serial loop's order"
                                                   : "");
  PUSH(out->arena, fact->details, (Detail){DETAIL_TEXT, "variable", reduction->name});
  PUSH(out->arena, fact->details, (Detail){DETAIL_TEXT, "operator", reduction->op_text});
  PUSH(out->arena, fact->details, (Detail){DETAIL_FLAG, "fixed_tree", .number = is_fixed});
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
  FOR_EACH(function, construct->launch->nest->inlined) explain_item(out, "inlines", "%s", function->name);
}
