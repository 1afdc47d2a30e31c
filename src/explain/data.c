/* Describes what a construct reads and writes, and the guards on it. */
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

/* A member that points to an array has the name of its elements. */
static const char *operand_title(Arena *arena, const Array *array) {
  bool is_pointer = array->gave_root && !array->gave_rows && array->dimensions.count == 0;
  return is_pointer ? format(arena, "the pointer %s", array->name) : array_title(arena, array);
}

void explain_guards(const Guards *guards, Explanation *out) {
  Arena *arena = out->arena;
  FOR_EACH(reason, guards->conditions) explain_item(out, "guard", reason);
  if (guards->ranges.count > 0) explain_item(out, "guard", "computed indices do not wrap around");
  FOR_EACH(array, guards->arrays) {
    if (array->needs_element_each)
      explain_item(out, "guard", format(arena, "%s has an element for each iteration", array->name));
    if (array->is_probed)
      explain_item(out, "guard",
                   format(arena, "%s can be read beyond where the result is settled", array->name));
    if (array->is_written && array->level > 0)
      explain_item(out, "guard", format(arena, "the rows of %s are distinct", array->name));
    if (array->is_written && array->dimensions.count > array->level + 1)
      explain_item(out, "guard", format(arena, "subscripts of %s stay within their pitch", array->name));
  }
  FOR_EACH(overlap, guards->overlaps)
    explain_item(out, "guard",
                 format(arena, "%s and %s %s", operand_title(arena, overlap.written),
                        operand_title(arena, overlap.other),
                        overlap.may_coincide ? "are the same or apart" : "are apart"));
}
