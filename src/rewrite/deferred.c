/* The blocks that a rewritten file has for its deferred arrays. */
#include "emit/deferred.h"
#include "rewrite/rewriter.h"

#include <limits.h>

/* Defined where the blocks apply; a rewritten file without its runtime has the plain build's arrays. */
#define DEFERRING_MACRO "PRAGMACC_DEFERS"

/* Before the sites that close at the same place, and between those and the ones that open. Negative ranks
 * keep their order. */
#define RANK_FOLLOWING (-1L - INT_MAX)
#define RANK_LEADING (-1L)

const char *deferred_declarations(const Rewriting *rewriting) {
  const Unit *unit = rewriting->unit;
  if (!unit->deferrals.is_used) return "";
  return format(unit->arena, "#define " DEFERRING_MACRO "\n%s", deferred_opening(unit));
}

static Insertion placed(Arena *arena, DeferredLines each) {
  int offset = each.follows ? offset_after(arena, each.at) : offset_before(each.at);
  return (Insertion){each.at.file,
                     {offset, indent_at(arena, each.at), each.lines},
                     each.follows ? RANK_FOLLOWING : RANK_LEADING};
}

/* Neighbours share a block. */
void insert_deferred(const Unit *unit, Insertions *insertions) {
  Arena *arena = unit->arena;
  DeferredInsertions all = deferred_insertions(unit, true);
  Insertions blocks = {0};
  FOR_EACH(each, all) {
    Insertion next = placed(arena, each), *last = blocks.count > 0 ? &LAST(blocks) : NULL;
    if (last && last->file == next.file && last->block.offset == next.block.offset && last->rank == next.rank)
      last->block.lines = format(arena, "%s%s", last->block.lines, each.lines);
    else
      PUSH(arena, blocks, next);
  }
  FOR_EACH(each, blocks) {
    each.block.lines = format(arena, "#ifdef " DEFERRING_MACRO "\n%s#endif\n",
                              layout_definitions((Layout){arena, each.block.indent, "  "}, each.block.lines));
    PUSH(arena, *insertions, each);
  }
}
