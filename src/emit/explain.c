/* The mapping tree as text. */
#include "emit/explainer.h"
#include "ir/print.h"
#include "ir/recursion.h"
#include "ir/walk.h"

void explain_item(Text *out, const char *label, const char *text) { text_line(out, "%-9s %s", label, text); }

static const char *counter_name(const Loop *loop) {
  return loop->stepped.count > 0 ? loop->stepped.items[0]->name : NULL;
}

static const char *role(const Pattern *pattern, const Loop *loop) {
  const char *threads = !CONTAINS(pattern->plan.band, loop) ? "in order"
                        : pattern->plan.is_serial           ? "one thread"
                        : pattern->seeks_wavefront          ? "wavefront"
                                                            : "parallel";
  bool is_vector = !pattern->plan.columns && !loop->has_inner_loop && loop->hint != HINT_NONE;
  return format(pattern->unit->arena, "%s%s", threads, is_vector ? ", vector" : "");
}

static void explain_loops(const Pattern *pattern, Text *out) {
  FOR_EACH(loop, pattern->loops)
    explain_item(out, "loop",
                 format(out->arena, "%*s%s%s%s: %s", 2 * (loop->depth - 1), "",
                        counter_name(loop) ? counter_name(loop) : "",
                        counter_name(loop) && loop->header ? ", " : "", loop->header ? loop->header : "",
                        role(pattern, loop)));
}

static void explain_arrangement(const Pattern *pattern, Text *out) {
  const Plan *plan = &pattern->plan;
  FOR_EACH(loop, pattern->wavefront)
    if (loop->skew > 0)
      explain_item(out, "skew",
                   format(out->arena, "%s by %d in each iteration of %s", counter_name(loop), loop->skew,
                          counter_name(loop->parent)));
  if (plan->interleaved_rows)
    explain_item(out, "jams",
                 format(out->arena, "%d rows%s", plan->interleaved_rows,
                        plan->lag ? format(out->arena, ", each %d behind the one above", plan->lag) : ""));
  if (plan->arrangement) explain_item(out, "lanes", plan->arrangement);
  if (plan->peels_edges)
    explain_item(out, "peels", "the ends of an innermost loop, so that its interior has no clamps");
}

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

static const char *extent_text(Arena *arena, const Array *array) {
  Text text = {.arena = arena};
  FOR_EACH(dimension, array->dimensions) {
    Strings ranges = {0};
    FOR_EACH(extent, dimension->extents) {
      const char *low = readable(arena, extent.low), *high = readable(arena, extent.high);
      const char *range = same(low, high) ? low : format(arena, "%s .. %s", low, high);
      if (!strings_contain(ranges, range)) PUSH(arena, ranges, range);
    }
    text_add(&text, "[%s]", array->is_bounded ? join(arena, ranges, ", ") : "any");
  }
  return text_string(&text);
}

static void explain_data(const Pattern *pattern, Text *out) {
  Arena *arena = out->arena;
  FOR_EACH(array, pattern->arrays) {
    if (array->kind != ARRAY_MEMORY || array->scans || array->is_only_guarded || array->reduction) continue;
    bool is_read = false;
    FOR_EACH(access, array->accesses) is_read |= !access->is_write;
    explain_item(out,
                 array->is_private    ? "private"
                 : !array->is_written ? "reads"
                 : is_read            ? "updates"
                                      : "writes",
                 format(arena, "%s%s", array->name, extent_text(arena, array)));
  }
  FOR_EACH(array, pattern->arrays) {
    const Capture *capture = array->kind == ARRAY_SCALAR ? pattern_capture(pattern, array->var) : NULL;
    if (capture)
      explain_item(out, "private",
                   format(arena, "%s%s", array->name, capture->is_set ? ", last value kept" : ""));
  }
  FOR_EACH(reduction, pattern->reductions)
    explain_item(out, "reduces",
                 format(arena, "%s with %s%s", reduction->name, reduction->op_text,
                        reduction_depends_on_order(reduction) ? ", in a fixed tree" : ""));
  FOR_EACH(function, pattern->inlined) explain_item(out, "inlines", function->name);
}

static void explain_guards(const Guards *guards, Text *out) {
  Arena *arena = out->arena;
  FOR_EACH(reason, guards->hazard_reasons) explain_item(out, "guard", reason);
  if (guards->ranges.count > 0) explain_item(out, "guard", "computed indices do not wrap around");
  FOR_EACH(array, guards->arrays) {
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
                 format(arena, "%s and %s %s", array_title(arena, overlap.written),
                        array_title(arena, overlap.other),
                        overlap.may_coincide ? "are the same or apart" : "are apart"));
}

static void explain_recursion(const Recursion *recursion, Text *out) {
  Arena *arena = out->arena;
  explain_item(out, "effects",
               recursion->is_pure ? "none outside its own variables" : "assumed to be independent");
  FOR_EACH(event, recursion->events)
    explain_item(out, event.label, format(arena, "line %d: %s", position_of(event.at).line, event.text));
  explain_item(out, "cut-off",
               recursion->size ? format(arena, "by '%s', as timed while it runs", recursion->size->name)
                               : "while a thread has tasks queued");
}

void explain_pattern(const Pattern *pattern, Text *out) {
  if (pattern->group) explain_group(pattern, out);
  if (pattern->group || !pattern->name || pattern->fuses.count > 0) return;
  Position at = position_of(pattern->is_nest ? pattern->site->begin : pattern->directive->at);
  const char *state = pattern->remark ? pattern->remark : outcome_name(pattern->outcome);
  text_line(out, "%s:%d: %s %s: %s", at.name, at.line,
            pattern->is_nest ? "nest of" : pattern->directive->title, pattern->name, state);
  out->indent++;
  if (!pattern->remark && pattern->problem) explain_item(out, "because", pattern->problem->message);
  FOR_EACH(finding, pattern->findings) explain_item(out, finding.label, finding.text);
  FOR_EACH(nest, pattern->nests) explain_pattern(nest, out);
  if (pattern->recursion) explain_recursion(pattern->recursion, out);
  if (pattern->plan.body) {
    explain_loops(pattern, out);
    explain_arrangement(pattern, out);
    explain_data(pattern, out);
    explain_guards(&pattern->guards, out);
  }
  out->indent--;
}
