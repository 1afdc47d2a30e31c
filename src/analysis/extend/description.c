/* What `explain` says of a region: each statement's extent, and the halo that each field needs. */
#include "analysis/extend/model.h"
#include "ir/print.h"

/* How far beyond the domain a field is used, before and after it. */
typedef struct {
  const Array *array;
  const Plane *nest;
  int64_t before[AXES], after[AXES];
  bool is_open;
} Halo;

typedef VEC(Halo *) Halos;

static const char *bound_text(Arena *arena, Bound bound) {
  return node_text(arena, bound_node(arena, bound, &type_index));
}

static const char *extent_text(Arena *arena, const RegionStatement *statement) {
  const Plane *nest = statement->nest;
  Interval box[AXES];
  bool is_fixed = fixed_extent(statement, box);
  Strings parts = {0};
  for (int axis = 0; axis < nest->depth; axis++)
    PUSH(arena, parts,
         format(arena, "%s = %s .. %s", nest->ranges[axis].counter->name, bound_text(arena, box[axis].low),
                bound_text(arena, box[axis].high)));
  if (!is_fixed) PUSH(arena, parts, "and what nests with other bounds read");
  if (statement->is_versioned) PUSH(arena, parts, "from the old plane");
  if (statement->is_recomputed) PUSH(arena, parts, "recomputed where it is used");
  return join(arena, parts, ", ");
}

static Halo *halo_of(Arena *arena, Halos *halos, const GridTouch *touch) {
  const Plane *nest = touch->statement->nest;
  FOR_EACH(halo, *halos)
    if (halo->array == touch->access->array && halo->nest->domain == nest->domain) return halo;
  PUSH(arena, *halos, NEW(arena, Halo, touch->access->array, nest));
  return LAST(*halos);
}

static void grow_halo(const Scope *scope, Halo *halo, const GridTouch *touch) {
  Distance distance = distance_from_point(scope, touch);
  Interval box[AXES];
  halo->is_open |= !fixed_extent(touch->statement, box) || !distance.is_regular;
  for (int axis = 0; axis < halo->nest->depth && distance.is_regular; axis++) {
    Interval domain = halo->nest->ranges[axis].interval;
    int64_t before = domain.low.offset - box[axis].low.offset - distance.offset[axis];
    int64_t after = box[axis].high.offset - domain.high.offset + distance.offset[axis];
    if (before > halo->before[axis]) halo->before[axis] = before;
    if (after > halo->after[axis]) halo->after[axis] = after;
  }
}

static const char *halo_text(Arena *arena, const Halo *halo) {
  Strings parts = {0};
  for (int axis = 0; axis < halo->nest->depth; axis++)
    if (halo->before[axis] || halo->after[axis])
      PUSH(arena, parts,
           format(arena, "%s -%lld +%lld", halo->nest->ranges[axis].counter->name,
                  (long long)halo->before[axis], (long long)halo->after[axis]));
  return format(arena, "%s: %s%s", halo->array->name, parts.count ? join(arena, parts, ", ") : "none",
                halo->is_open ? ", or more at run time" : "");
}

static void describe_nest(const Scope *scope, const Plane *nest, Halos *halos) {
  Construct *construct = nest->region->construct;
  FOR_EACH(statement, nest->statements) {
    bool is_stored_later = statement_index + 1 < nest->statements.count &&
                           nest->statements.items[statement_index + 1]->order == statement->order;
    if (is_stored_later) continue;
    add_finding(construct, "extent",
                format(scope->arena, "line %d: %s",
                       position_of(statement->node->at.file ? statement->node->at : nest->node->at).line,
                       extent_text(scope->arena, statement)));
    FOR_EACH(touch, statement->touches)
      if (axes_followed(scope, touch) == nest->depth && !touch->access->array->gave_rows)
        grow_halo(scope, halo_of(scope->arena, halos, touch), touch);
  }
  FOR_EACH(local, nest->locals)
    if (needs_plane(local)) add_finding(construct, "plane", local->var->name);
}

void describe_region(const Scope *scope, const ExtendRegion *region) {
  Halos halos = {0};
  FOR_EACH(nest, region->nests) describe_nest(scope, nest, &halos);
  FOR_EACH(halo, halos) add_finding(region->construct, "halo", halo_text(scope->arena, halo));
}
