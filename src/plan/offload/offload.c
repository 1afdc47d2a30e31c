/* What the two targets with memories of their own share: views, footprints, and the reasons to stay. */
#include "plan/offload/offload.h"

#include "analysis/effects/environment.h"
#include "ir/walk.h"

enum { MOST_WINDOWS = 8 }; /* that a kernel's domain has room for */

static bool is_data(const Array *array) {
  return array->kind == ARRAY_MEMORY && !array->scans && !array->is_only_guarded;
}

/* A node that is read and written counts as written. */
void mark_accesses(Pattern *pattern) {
  pattern->remote = NEW(pattern->unit->arena, Remote, .temporaries = pattern->temporaries);
  FOR_EACH(array, pattern->arrays)
    FOR_EACH(access, array->accesses) {
      if (!is_data(array)) continue;
      bool is_hoisted = access->node->kind == NODE_VAR && !access->through_pointer &&
                        !pattern_capture(pattern, access->node->var);
      bool is_result = access->is_reduction && !(array->reduction && array->reduction->is_array);
      if (!is_hoisted && !is_result && (!access->node->access || access->is_write))
        access->node->access = access;
    }
}

static void set_view(Pattern *pattern, const Array *array, int view) {
  /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
  table_put_pointer(pattern->unit->arena, &pattern->remote->views, array, (void *)(intptr_t)(view + 1));
}

/* The members of one struct, or of one row's elements, lie at fixed distances. */
static const void *view_key(const Array *array) {
  while (array->parent && array->parent->level == array->level) array = array->parent;
  return array->level == 0 ? (const void *)array->root : array;
}

/* The private arrays come first, in the order of their windows. */
static void number_views(Pattern *pattern) {
  Remote *remote = pattern->remote;
  Table first_with_key = {0};
  FOR_EACH(group, pattern->private_groups)
    FOR_EACH(array, group) set_view(pattern, array, group_index);
  FOR_EACH(array, pattern->plan.sections)
    set_view(pattern, array, pattern->private_groups.count + array_index);
  remote->view_count = window_count(pattern);
  FOR_EACH(array, pattern->arrays) {
    if (!is_data(array) || view_of(remote, array) >= 0) continue;
    const Array *first = table_find_pointer(&first_with_key, view_key(array));
    set_view(pattern, array, first ? view_of(remote, first) : remote->view_count++);
    if (!first) table_put_pointer(pattern->unit->arena, &first_with_key, view_key(array), array);
  }
}

static Wait unknown_memory(const Pattern *pattern) {
  if (pattern->opaque_calls.count > 0)
    return (Wait){pattern->opaque_calls.items[0]->at, "it calls a function whose memory is not known"};
  if (pattern->unknown_access)
    return (Wait){pattern->unknown_access->at, "it follows a pointer of which nothing is known"};
  return (Wait){0};
}

static bool writes_beside_sections(const Pattern *pattern) {
  FOR_EACH(array, pattern->arrays)
    if (is_data(array) && array->is_written && !array->reduction && !array->is_discarded) return true;
  return false;
}

/* An update outside a section sends the whole loop back to the host, so nothing else may have been written.
 */
static Wait private_obstacle(const Pattern *pattern) {
  Arena *arena = pattern->unit->arena;
  FOR_EACH(array, pattern->arrays) {
    const char *problem = NULL;
    if (!is_data(array) || view_of(pattern->remote, array) >= window_count(pattern)) continue;
    if (array->level > 0) problem = "it needs copies of '%s', which lies behind row pointers";
    if (array->needs_marks) problem = "its last iteration may not write all of '%s' that the others do";
    if (array->reduction && array->reduction->kind == REDUCE_UNLESS_HOLDS && type_is_floating(array->element))
      problem = "a NaN would start the reduction of '%s' afresh";
    if (array->reduction && array_needs_ends(array) && writes_beside_sections(pattern))
      problem = "only its clause limits the section of '%s', and it writes other arrays too";
    if (array->private_clause && array_needs_ends(array)) problem = "only its clause limits the private '%s'";
    if (problem) return (Wait){array->accesses.items[0]->node->at, format(arena, problem, array->name)};
  }
  if (window_count(pattern) > MOST_WINDOWS)
    return (Wait){pattern->site->at, "it has too many private arrays"};
  return (Wait){0};
}

/* Weather codes are cut into columns, also where levels are independent, so that no region moves the data. */
static void choose_cuts(Pattern *pattern) {
  bool has_levels = pattern->vertical == pattern->loops.items[0] && !pattern_has_partials(pattern);
  FOR_EACH(part, pattern->plan.parts) part->cut = has_levels && part->loops.count > 1;
}

void plan_remote(Pattern *pattern) {
  Remote *remote = pattern->remote;
  number_views(pattern);
  add_padding(pattern);
  Wait obstacle = unknown_memory(pattern);
  if (!obstacle.reason && !remote->is_described)
    obstacle = (Wait){pattern->site->at, "it touches too many arrays"};
  if (!obstacle.reason) obstacle = private_obstacle(pattern);
  if (!obstacle.reason) obstacle = identity_obstacle(pattern);
  if (!obstacle.reason && pattern->plan.environment.speculates)
    obstacle = (Wait){pattern->site->at, "it may have to run again, to leave errno and the flags right"};
  if (directive_wants(pattern->directive, TARGET_MPI)) {
    remote->why_not_on_ranks = obstacle.reason ? obstacle : obstacle_on_ranks(pattern);
    remote->on_ranks = !remote->why_not_on_ranks.reason;
    remote->orders_addresses = orders_addresses(pattern);
    choose_cuts(pattern);
  }
  if (directive_wants(pattern->directive, TARGET_CUDA)) {
    remote->why_not_on_gpu = obstacle.reason ? obstacle : obstacle_on_gpu(pattern);
    if (!remote->why_not_on_gpu.reason) remote->why_not_on_gpu = status_obstacle_on_gpu(pattern);
    if ((remote->on_gpu = !remote->why_not_on_gpu.reason)) plan_kernels(pattern);
  }
}
