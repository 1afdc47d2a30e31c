/* Symbolic values for people, in the user's names. */
#include "ir/nest.h"
#include "ir/print.h"
#include "ir/walk.h"

static const char *symbol_text(Arena *arena, const Symbol *symbol) {
  switch (symbol->kind) {
  case SYMBOL_VALUE:
    return symbol->object ? format(arena, "&%s", symbol->object->name)
           : symbol->node ? node_text(arena, symbol->node)
                          : "?";
  case SYMBOL_COUNTER: return format(arena, "#%s", loop_name(symbol->loop));
  case SYMBOL_UNKNOWN:
  case SYMBOL_DESCENDS: return "?";
  case SYMBOL_LOAD: return symbol->text ? symbol->text : "?";
  case SYMBOL_PRODUCT: return poly_text(arena, symbol->a);
  case SYMBOL_WRAP: return format(arena, "(%s)(%s)", symbol->type->name, poly_text(arena, symbol->a));
  case SYMBOL_LOWEST: return format(arena, "min(%s)", symbol->source->name);
  case SYMBOL_HIGHEST: return format(arena, "max(%s)", symbol->source->name);
  case SYMBOL_SELECT:
    return format(arena, "(%s ? %s : %s)", symbolic_text(arena, cond_node(arena, symbol->cond)),
                  poly_text(arena, symbol->a), poly_text(arena, symbol->b));
  default:
    return format(arena, "((%s) %s (%s))", poly_text(arena, symbol->a),
                  symbol->kind == SYMBOL_REMAINDER ? "%" : "/", poly_text(arena, symbol->b));
  }
}

const char *symbolic_text(Arena *arena, const Node *node) {
  Node *copy = node_copy(arena, node);
  FOR_EACH_OF(part, nodes_under(arena, copy)) {
    if (part->var && part->var->symbol) part->text = symbol_text(arena, part->var->symbol);
    if (part->kind != NODE_CALL || KID(part, 0)->kind != NODE_INTRINSIC) continue;
    *part = *node_binary(arena, KID(part, 0)->intrinsic == INTRINSIC_PRODUCT ? OP_MUL : OP_DIV, &type_index,
                         KID(part, 1), KID(part, 2));
  }
  return node_text(arena, copy);
}

const char *poly_text(Arena *arena, Poly *poly) {
  return poly ? symbolic_text(arena, poly_node(arena, poly)) : "?";
}

const char *loop_name(const Loop *loop) {
  return loop->stepped.count > 0 ? loop->stepped.items[0]->name : "the loop";
}

Strings extents_of(Arena *arena, const Array *array) {
  Strings extents = {0};
  FOR_EACH(dimension, array->dimensions) {
    Strings ranges = {0};
    FOR_EACH(extent, dimension->extents) {
      const char *low = symbolic_text(arena, extent.low), *high = symbolic_text(arena, extent.high);
      const char *range = same(low, high) ? low : format(arena, "%s .. %s", low, high);
      if (!strings_contain(ranges, range)) PUSH(arena, ranges, range);
    }
    PUSH(arena, extents, array->is_bounded ? join(arena, ranges, ", ") : "any");
  }
  return extents;
}

const char *extents_text(Arena *arena, const Array *array) {
  Strings extents = extents_of(arena, array);
  return extents.count > 0 ? format(arena, "[%s]", join(arena, extents, "][")) : "";
}
