/* Widens each statement until it covers every read that can see its values. */
#include "analysis/extend/model.h"

enum { MOST_COVERS = 64 };

static Cover *cover_like(const RegionStatement *statement, Cover model) {
  FOR_EACH(cover, statement->covers)
    if (cover.domain == model.domain && cover.unless_empty == model.unless_empty)
      return &statement->covers.items[cover_index];
  return NULL;
}

/* Returns whether the statement grew. */
static bool include(Arena *arena, RegionStatement *statement, Cover added) {
  Cover *cover = cover_like(statement, added);
  if (!cover) {
    PUSH(arena, statement->covers, added);
    return true;
  }
  bool grew = false;
  for (int axis = 0; axis < AXES; axis++) {
    grew |= added.low[axis] < cover->low[axis] || added.high[axis] > cover->high[axis];
    if (added.low[axis] < cover->low[axis]) cover->low[axis] = added.low[axis];
    if (added.high[axis] > cover->high[axis]) cover->high[axis] = added.high[axis];
  }
  return grew;
}

static bool follow(Arena *arena, Flow flow) {
  bool grew = false;
  FOR_EACH(cover, flow.reader->covers) {
    cover.unless_empty |= flow.writer->nest->empty_flag;
    for (int axis = 0; axis < AXES; axis++) {
      cover.low[axis] += flow.offset[axis];
      cover.high[axis] += flow.offset[axis];
    }
    grew |= flow.writer->covers.count <= MOST_COVERS && include(arena, flow.writer, cover);
  }
  if (grew)
    flow.writer->cause = flow.read && (flow.offset[0] || flow.offset[1] || !flow.reader->cause)
                             ? flow.read
                             : flow.reader->cause;
  return grew;
}

static bool refuse_endless(const Scope *scope, Flow flow) {
  Diagnostic *error =
      REFUSE(flow.reader->nest, flow.read->access->node->at,
             "widening has no end: for '%s', each level needs a wider plane on the one before",
             access_text(scope->arena, flow.read->access));
  diagnostic_note(scope->arena, error, flow.write->access->node->at, "it is written here, as '%s'",
                  access_text(scope->arena, flow.write->access));
  diagnostic_note(scope->arena, error, flow.reader->nest->region->construct->directive->at,
                  "without 'extend', every level keeps the bounds that its nest has");
  return false;
}

/* Each round follows the chains of flows one statement further, so only a cycle keeps on growing. */
bool widen(Scope *scope) {
  FOR_EACH(statement, scope->statements)
    PUSH(scope->arena, statement->covers, (Cover){statement->nest->domain, statement->nest->empty_flag});
  int patience = scope->statements.count * scope->nests.count + 1;
  for (bool grew = true; grew; patience--) {
    grew = false;
    FOR_EACH(flow, scope->flows) {
      if (!follow(scope->arena, flow)) continue;
      bool looks_back = flow.writer->order >= flow.reader->order, shifts = flow.offset[0] || flow.offset[1];
      if (shifts && patience < (looks_back ? 0 : -scope->statements.count))
        return refuse_endless(scope, flow);
      grew = true;
    }
  }
  FOR_EACH(statement, scope->statements) {
    if (statement->covers.count <= MOST_COVERS) continue;
    REFUSE(statement->nest, statement->node->at, "too many nests with different bounds widen this statement");
    return false;
  }
  return true;
}

static bool stretch(Bound *bound, Bound other, int64_t offset, int direction) {
  if (!node_equal(bound->base, other.base)) return false;
  if ((other.offset + offset - bound->offset) * direction > 0) bound->offset = other.offset + offset;
  return true;
}

bool fixed_extent(const RegionStatement *statement, Interval box[AXES]) {
  const Plane *nest = statement->nest;
  bool is_fixed = true;
  for (int axis = 0; axis < nest->depth; axis++) {
    box[axis] = nest->ranges[axis].interval;
    FOR_EACH(cover, statement->covers) {
      Interval other = cover.domain->ranges[axis].interval;
      bool is_steady = cover.domain == nest->domain || (!other.low.base && !other.high.base);
      is_fixed &= cover.unless_empty == nest->empty_flag && is_steady &&
                  stretch(&box[axis].low, other.low, cover.low[axis], -1) &&
                  stretch(&box[axis].high, other.high, cover.high[axis], 1);
    }
  }
  return is_fixed;
}

static bool has_box(const RegionStatement *statement, const Interval wanted[AXES]) {
  Interval box[AXES] = {0};
  bool is_same = fixed_extent(statement, box);
  for (int axis = 0; axis < statement->nest->depth; axis++)
    is_same &=
        box[axis].low.offset == wanted[axis].low.offset && box[axis].high.offset == wanted[axis].high.offset;
  return is_same;
}

bool is_widened(const RegionStatement *statement) {
  const Range *ranges = statement->nest->ranges;
  return !has_box(statement, (Interval[]){ranges[0].interval, ranges[1].interval});
}

bool have_same_extent(const RegionStatement *a, const RegionStatement *b) {
  Interval box[AXES] = {0};
  if (fixed_extent(a, box)) return has_box(b, box);
  FOR_EACH(cover, a->covers) {
    const Cover *twin = cover_like(b, cover);
    if (!twin || memcmp(twin, &cover, sizeof cover) != 0) return false;
  }
  return a->covers.count == b->covers.count;
}
