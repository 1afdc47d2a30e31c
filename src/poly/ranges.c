/* The least and greatest value of each subscript, as C that a guard evaluates. */
#include "ir/walk.h"
#include "poly/model.h"

#include <isl/val.h>

typedef struct {
  isl_pw_aff *limits[2]; /* NULL where there is none */
} SubscriptRange;

/* Accesses under one condition whose subscripts differ by constants. */
typedef struct {
  const Access *access;
  Poly *varying;
  int64_t least, most;
} Cluster;

static bool find_range(Checker *checker, Cluster cluster, bool uses_run_time_bounds, SubscriptRange *range) {
  Access probe = {
      .loop = cluster.access->loop, .when = cluster.access->when, .index = {&cluster.varying, 1, 1}};
  Model model = {checker, .uses_run_time_bounds = uses_run_time_bounds};
  model_add_access(&model, &probe);
  model_open(&model);
  isl_set *values =
      isl_set_coalesce(model_elements(&model, model_access(&model, &probe, FIRST, MAY), probe.index, MAY));
  model_close(&model);
  if (isl_set_is_bounded(values) == isl_bool_true) {
    range->limits[0] = isl_pw_aff_coalesce(isl_set_dim_min(isl_set_copy(values), 0));
    range->limits[1] = isl_pw_aff_coalesce(isl_set_dim_max(isl_set_copy(values), 0));
    for (int i = 0; i < 2; i++) PUSH(checker->arena, checker->owned, range->limits[i]);
  }
  isl_set_free(values);
  return range->limits[0] && range->limits[1];
}

static bool has_source(const Symbol *symbol, const void *kind) {
  return symbol->source && symbol->kind == *(const SymbolKind *)kind;
}

static bool compares_with_data(Algebra *algebra, Cond *cond, Poly *subscript) {
  if (cond->kind == COND_AND)
    return compares_with_data(algebra, cond->left, subscript) ||
           compares_with_data(algebra, cond->right, subscript);
  Symbols symbols = poly_symbols(algebra->arena, cond->kind == COND_NONNEGATIVE ? cond->poly : NULL);
  return symbols.count == 2 && ANY(symbol, symbols, symbol->kind == SYMBOL_LOAD && symbol->depth > 0) &&
         ANY(symbol, symbols, symbol->kind == SYMBOL_COUNTER && poly_depends_on(subscript, symbol));
}

/* In `if (k < depth[c]) x = a[k + 1][c]`, only the data keep the read from leaving the array. */
static bool is_held_back_by_data(Algebra *algebra, const Array *array, Cluster cluster) {
  return !array->var && !array->is_written &&
         compares_with_data(algebra, cluster.access->when, cluster.varying) &&
         ANY(access, array->accesses,
             access->index.items[0] == poly_plus(algebra, cluster.varying, cluster.most - 1));
}

/* Scanning an index array costs time at every call, so it is the last resort. */
static const SubscriptRange *range_of(Checker *checker, Cluster cluster, bool may_scan, bool must_scan) {
  const void *key[] = {cluster.access->when, cluster.varying, may_scan ? checker : NULL,
                       must_scan ? checker : NULL};
  SubscriptRange *range = table_find(&checker->ranges, (const void *)key, sizeof key);
  if (range) return range;
  range = NEW(checker->arena, SubscriptRange, 0);
  bool is_decoded = poly_reaches(cluster.varying, has_source, &(SymbolKind){SYMBOL_QUOTIENT});
  if (checker->steps_left > 0 && !find_range(checker, cluster, is_decoded || must_scan, range) && may_scan)
    find_range(checker, cluster, true, range);
  table_put(checker->arena, &checker->ranges, (const void *)key, sizeof key, range);
  return range;
}

typedef struct {
  Checker *checker;
  Dimension *dimension;
  int64_t shift;
  int first; /* the extents from here on have the same cluster's least values */
} Collector;

static isl_stat add_extent(isl_set *when, isl_aff *value, void *user) {
  const Collector *collector = user;
  Checker *checker = collector->checker;
  Node *test = set_node(checker, when);
  Node *limit =
      aff_node(checker, isl_aff_add_constant_val(value, isl_val_int_from_si(checker->isl, collector->shift)));
  if (!test || !limit) return isl_stat_error;
  for (int i = collector->first; i < collector->dimension->extents.count; i++) {
    Extent *extent = &collector->dimension->extents.items[i];
    if (extent->low != extent->high || !node_equal(extent->when, test)) continue;
    extent->high = limit;
    return isl_stat_ok;
  }
  PUSH(checker->arena, collector->dimension->extents, (Extent){test, limit, limit});
  return isl_stat_ok;
}

static bool bound_dimension(Checker *checker, const Array *array, int position) {
  VEC(Cluster) clusters = {0};
  FOR_EACH(access, array->accesses) {
    Poly *index = access->index.items[position];
    int64_t constant = poly_constant_term(index);
    Cluster own = {access, poly_plus(checker->algebra, index, -constant), constant, constant};
    if (!access->loop) own.access = NEW(checker->arena, Access, .when = &cond_true);
    Cluster *cluster = clusters.items;
    while (cluster < clusters.items + clusters.count &&
           (cluster->varying != own.varying || cluster->access->when != own.access->when))
      cluster++;
    if (cluster == clusters.items + clusters.count) {
      PUSH(checker->arena, clusters, own);
      continue;
    }
    cluster->least = constant < cluster->least ? constant : cluster->least;
    cluster->most = constant > cluster->most ? constant : cluster->most;
  }
  /* The whole of a named array that is only read serves as well as the part that is. */
  bool may_scan =
      array->scans || array->is_written || array->is_probed || !array->var || array->var->type->size <= 0;
  if (array->reduction && array->reduction->is_array && !array->scans)
    may_scan = !array->var && !array->reduction->section;
  FOR_EACH(cluster, clusters) {
    const SubscriptRange *range = range_of(
        checker, cluster, may_scan, position == 0 && is_held_back_by_data(checker->algebra, array, cluster));
    Dimension *dimension = array->dimensions.items[position];
    Collector least = {checker, dimension, cluster.least, dimension->extents.count};
    Collector most = {checker, dimension, cluster.most, dimension->extents.count};
    start_query(checker);
    if (!range->limits[0] || isl_pw_aff_foreach_piece(range->limits[0], add_extent, &least) != isl_stat_ok ||
        !range->limits[1] || isl_pw_aff_foreach_piece(range->limits[1], add_extent, &most) != isl_stat_ok)
      return false;
  }
  return true;
}

/* The range that arithmetic allows, such as -7 to 7 for x % 8, may reach beyond the section's memory. */
static bool is_section_picked_by_data(const Array *array) {
  if (!array->reduction || !array->reduction->section || array->level > 0) return false;
  return ANY(access, array->accesses, ANY(index, access->index, index->from_data));
}

bool bound_array(Checker *checker, Array *array) {
  if (array->bounds_are_known) return array->is_bounded;
  array->bounds_are_known = true;
  bool is_bounded = !is_section_picked_by_data(array);
  for (int d = 0; d < array->dimensions.count && is_bounded; d++)
    is_bounded = bound_dimension(checker, array, d);
  return array->is_bounded = is_bounded;
}

/* A term such as `i != k` that rules out one iteration of the nest's loop, and that all the writes have. */
static Cond *skipped_iteration(const Array *array, Cond *when) {
  if (when->kind == COND_AND) {
    Cond *found = skipped_iteration(array, when->left);
    return found ? found : skipped_iteration(array, when->right);
  }
  if (when->kind != COND_NONZERO || when->depth != 1 || when->from_data || poly_size(when->poly) > 1)
    return NULL;
  if (ANY(access, array->accesses, access->is_write && !cond_has_terms(access->when, when))) return NULL;
  return when;
}

static Array *empty_part(Checker *checker, const Array *array) {
  Array *part = NEW(checker->arena, Array, .kind = array->kind, .name = array->name, .root = array->root,
                    .var = array->var, .parent = array->parent, .field = array->field, .level = array->level,
                    .offset = array->offset, .element_size = array->element_size, .element = array->element);
  FOR_EACH(dimension, array->dimensions)
    PUSH(checker->arena, part->dimensions,
         NEW(checker->arena, Dimension, .level = dimension->level, .stride = dimension->stride));
  return part;
}

void bound_known_part(Checker *checker, Array *array) {
  Array *part = empty_part(checker, array);
  FOR_EACH(access, array->accesses) {
    Array *alone = empty_part(checker, array);
    PUSH(checker->arena, alone->accesses, access);
    if (bound_array(checker, alone)) PUSH(checker->arena, part->accesses, access);
  }
  if (part->accesses.count > 0 && bound_array(checker, part)) array->known_part = part;
}

static Array *part_where(Checker *checker, const Array *array, Cond *cond) {
  Array *part = empty_part(checker, array);
  FOR_EACH(access, array->accesses) {
    if (!access->is_write) continue;
    PUSH(checker->arena, part->accesses, arena_copy(checker->arena, access, sizeof *access));
    LAST(part->accesses)->when = cond_and(checker->algebra, access->when, cond);
  }
  return bound_array(checker, part) ? part : NULL;
}

void bound_halves(Checker *checker, Array *array) {
  if (!array->is_bounded || array->is_private || array->reduction) return;
  Cond *skips = NULL;
  FOR_EACH(access, array->accesses)
    if (access->is_write && !skips) skips = skipped_iteration(array, access->when);
  if (!skips) return;
  Cond *above = cond_leaf(checker->algebra, COND_NONNEGATIVE, skips->poly);
  array->halves[0] = part_where(checker, array, above);
  array->halves[1] = array->halves[0] ? part_where(checker, array, cond_not(checker->algebra, above)) : NULL;
}
