/* Describes what a pattern reads and writes, and the guards on it. */
#include "explain/explainer.h"
#include "ir/print.h"
#include "ir/walk.h"

static const char *symbol_text(Arena *arena, const Symbol *symbol);

static const char *readable(Arena *arena, const Node *node) {
  Node *copy = node_copy(arena, node);
  Nodes all = nodes_under(arena, copy);
  FOR_EACH(part, all) {
    if (part->var && part->var->symbol) part->text = symbol_text(arena, part->var->symbol);
    if (part->kind != NODE_CALL || KID(part, 0)->kind != NODE_LITERAL) continue;
    *part = *node_binary(arena, same(KID(part, 0)->text, "pragmacc_product") ? OP_MUL : OP_DIV, &type_index,
                         KID(part, 1), KID(part, 2));
  }
  return node_text(arena, copy);
}

static const char *poly_text(Arena *arena, Poly *poly) { return readable(arena, poly_node(arena, poly)); }

static const char *symbol_text(Arena *arena, const Symbol *symbol) {
  switch (symbol->kind) {
  case SYMBOL_VALUE:
    return symbol->object ? format(arena, "&%s", symbol->object->name) : node_text(arena, symbol->node);
  case SYMBOL_LOAD: return symbol->text;
  case SYMBOL_PRODUCT: return poly_text(arena, symbol->a);
  case SYMBOL_WRAP: return format(arena, "(%s)(%s)", symbol->type->name, poly_text(arena, symbol->a));
  case SYMBOL_LOWEST: return format(arena, "min(%s)", symbol->source->name);
  case SYMBOL_HIGHEST: return format(arena, "max(%s)", symbol->source->name);
  case SYMBOL_SELECT:
    return format(arena, "(%s ? %s : %s)", readable(arena, cond_node(arena, symbol->cond)),
                  poly_text(arena, symbol->a), poly_text(arena, symbol->b));
  default:
    return format(arena, "((%s) %s (%s))", poly_text(arena, symbol->a),
                  symbol->kind == SYMBOL_REMAINDER ? "%" : "/", poly_text(arena, symbol->b));
  }
}

static Strings extents_of(Arena *arena, const Array *array) {
  Strings extents = {0};
  FOR_EACH(dimension, array->dimensions) {
    Strings ranges = {0};
    FOR_EACH(extent, dimension->extents) {
      const char *low = readable(arena, extent.low), *high = readable(arena, extent.high);
      const char *range = same(low, high) ? low : format(arena, "%s .. %s", low, high);
      if (!strings_contain(ranges, range)) PUSH(arena, ranges, range);
    }
    PUSH(arena, extents, array->is_bounded ? join(arena, ranges, ", ") : "any");
  }
  return extents;
}

static void explain_array(const Array *array, Explanation *out) {
  Arena *arena = out->arena;
  bool is_read = false;
  FOR_EACH(access, array->accesses) is_read |= !access->is_write;
  const char *label = array->is_private    ? "private"
                      : !array->is_written ? "reads"
                      : is_read            ? "updates"
                                           : "writes";
  Strings extents = extents_of(arena, array);
  Text text = {.arena = arena};
  FOR_EACH(extent, extents) text_add(&text, "[%s]", extent);
  Fact *fact = explain_item(out, label, format(arena, "%s%s", array->name, text_string(&text)));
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

void explain_data(const Pattern *pattern, Explanation *out) {
  FOR_EACH(array, pattern->arrays)
    if (array->kind == ARRAY_MEMORY && !array->scans && !array->is_only_guarded && !array->reduction)
      explain_array(array, out);
  FOR_EACH(array, pattern->arrays) {
    const Capture *capture = array->kind == ARRAY_SCALAR ? pattern_capture(pattern, array->var) : NULL;
    if (capture) explain_scalar(capture, out);
  }
  FOR_EACH(reduction, pattern->reductions) explain_reduction(reduction, out);
  FOR_EACH(function, pattern->inlined) explain_item(out, "inlines", function->name);
}

/* A member that points to an array has the name of its elements. */
static const char *operand_title(Arena *arena, const Array *array) {
  bool is_pointer = array->gave_root && !array->gave_rows && array->dimensions.count == 0;
  return is_pointer ? format(arena, "the pointer %s", array->name) : array_title(arena, array);
}

void explain_guards(const Guards *guards, Explanation *out) {
  Arena *arena = out->arena;
  FOR_EACH(reason, guards->hazard_reasons) explain_item(out, "guard", reason);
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
