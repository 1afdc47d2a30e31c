/* What the two targets with memories of their own share: views, footprints, and the reasons to stay. */
#include "plan/offload/offload.h"

#include "plan/cost.h"
#include "plan/gpu/gpu.h"

enum { MOST_WINDOWS = 8 }; /* that a kernel's domain has room for */

static bool is_same_element(const Access *a, const Access *b) {
  return a->array == b->array && a->index.count == b->index.count && have_same_subscripts(a, b);
}

/* A node that is read and written counts as written. */
static void mark_node(Access *access) {
  Access *earlier = (Access *)access->node->access;
  if (earlier && (earlier->shares_node || !is_same_element(earlier, access)))
    earlier->shares_node = access->shares_node = true;
  if (!earlier || access->is_write) access->node->access = access;
}

/* A GPU computes a sum's terms apart from adding them, so the processor must not fuse the two either. */
static void round_terms(Nest *nest) {
  FOR_EACH_OF(node, nodes_under(nest->unit->arena, nest->loop)) {
    const Var *total = node->kind == NODE_ASSIGN && node->op != OP_NONE ? KID(node, 0)->var : NULL;
    if (total && total->is_partial && KID(node, 1)->kind == NODE_BINARY && KID(node, 1)->op == OP_MUL)
      KID(node, 1) = NODE(nest->unit->arena, NODE_CAST, KID(node, 1)->type, KID(node, 1));
  }
}

void start_offload(Launch *launch) {
  Nest *nest = launch->nest;
  launch->offload = NEW(nest->unit->arena, Offload, .temporaries = nest->temporaries);
  if (nest->unit->environment.fuses && directive_wants(nest->directive, TARGET_CUDA)) round_terms(nest);
  FOR_EACH(array, nest->arrays)
    FOR_EACH(access, array->accesses) {
      if (!is_data(array)) continue;
      bool is_hoisted = access->node->kind == NODE_VAR && !access->through_pointer &&
                        !find_capture(nest->captures, access->node->var);
      bool is_result = access->is_reduction && !(array->reduction && array->reduction->is_array);
      if (!is_hoisted && !is_result) mark_node(access);
    }
}

/* The members of one struct, or of one row's elements, lie at fixed distances. */
static const void *view_key(const Array *array) {
  while (array->parent && array->parent->level == array->level) array = array->parent;
  return array->level == 0 ? (const void *)array->root : array;
}

/* The private arrays come first, in the order of their windows. */
static void number_views(Launch *launch) {
  Nest *nest = launch->nest;
  Offload *offload = launch->offload;
  Table first_with_key = {0};
  FOR_EACH(array, nest->arrays) array->view = -1;
  FOR_EACH(group, nest->private_groups)
    FOR_EACH(array, group) array->view = group_index;
  FOR_EACH(array, launch->sections) array->view = nest->private_groups.count + array_index;
  offload->view_count = window_count(launch);
  FOR_EACH(array, nest->arrays) {
    if (!is_data(array) || array->view >= 0) continue;
    const Array *first = table_find_pointer(&first_with_key, view_key(array));
    array->view = first ? first->view : offload->view_count++;
    if (!first) table_put_pointer(nest->unit->arena, &first_with_key, view_key(array), array);
  }
}

/* A table whose rows have several views leads to none. */
static void link_tables(Nest *nest) {
  Arrays ambiguous = {0};
  FOR_EACH(rows, nest->arrays) {
    Array *table = rows;
    if (!is_data(rows) || rows->level == 0) continue;
    while (table->level == rows->level) table = table->parent;
    if (table->leads_to && table->leads_to != rows->view + 1) PUSH(nest->unit->arena, ambiguous, table);
    table->leads_to = rows->view + 1;
  }
  FOR_EACH(table, ambiguous) table->leads_to = 0;
}

bool type_has_padding(const Type *type) {
  if (type_is_array(type)) return type_has_padding(type->base);
  int64_t bits = 0;
  FOR_EACH(field, type->fields) {
    int64_t own = field->bit_width >= 0 ? field->bit_width : 8 * field->type->size;
    if (type_has_padding(field->type)) return true;
    if (!type->is_union || own > bits) bits = type->is_union ? own : bits + own;
  }
  return type->kind == TYPE_RECORD && bits < 8 * type->size;
}

static bool moves_padding(const Access *access) {
  const Type *type = access->node ? node_without_casts(access->node)->type : NULL;
  const Type *moved = type && access->through_pointer ? type->base : type;
  return access->array->kind == ARRAY_MEMORY && moved && type_has_padding(moved);
}

/* Up to the next member. After the last, that may be one of the struct around this one. */
static int64_t padding_after(const Array *member) {
  const Field *field = member->field;
  if (!field) return 0;
  int64_t end = (field->bit_offset + (field->bit_width >= 0 ? field->bit_width : 8 * field->type->size)) / 8;
  FOR_EACH(next, field->record->fields)
    if (next->bit_offset > field->bit_offset) return next->bit_offset / 8 - end;
  return field->record->size - end + padding_after(member->parent);
}

/* Analysis knows a struct by its members, but the plain build's copy of one takes the bytes between them too.
 * So where a loop copies whole structs, each member travels with the padding that follows it. A struct that
 * the loop builds itself has no padding worth storing. */
static void add_padding(Nest *nest) {
  bool reads_padding = false;
  FOR_EACH(array, nest->arrays)
    FOR_EACH(access, array->accesses)
      reads_padding |= moves_padding(access) && (!access->is_write || access->through_pointer);
  FOR_EACH(array, nest->arrays) {
    bool is_copied = false;
    FOR_EACH(access, array->accesses) is_copied |= moves_padding(access);
    array->padding = reads_padding && is_copied && !array->is_private ? padding_after(array) : 0;
  }
}

static bool writes_beside_sections(const Nest *nest) {
  return ANY(array, nest->arrays,
             is_data(array) && array->is_written && !array->reduction && !array->is_discarded);
}

/* An update outside a section sends the whole loop back to the host, so nothing else may have been written.
 */
static Wait private_obstacle(const Launch *launch) {
  const Nest *nest = launch->nest;
  Arena *arena = nest->unit->arena;
  FOR_EACH(array, nest->arrays) {
    const char *problem = NULL;
    if (!is_data(array) || array->view >= window_count(launch)) continue;
    if (array->level > 0) problem = "it needs copies of '%s', which lies behind row pointers";
    if (array->reduction && array->reduction->kind == REDUCE_SATURATING)
      problem = "'%s' counts up to a limit";
    if (array->needs_marks) problem = "its last iteration may not write all of '%s' that the others do";
    if (array->reduction && array->reduction->kind == REDUCE_UNLESS_HOLDS && type_is_floating(array->element))
      problem = "a NaN would start the reduction of '%s' afresh";
    if (array->reduction && array_needs_ends(array) && writes_beside_sections(nest))
      problem = "only its clause limits the section of '%s', and it writes other arrays too";
    if (array->private_clause && array_needs_ends(array)) problem = "only its clause limits the private '%s'";
    if (problem) return (Wait){array->accesses.items[0]->node->at, format(arena, problem, array->name)};
  }
  if (window_count(launch) > MOST_WINDOWS) return (Wait){nest->site->at, "it has too many private arrays"};
  return (Wait){0};
}

/* What keeps it off both the GPU and the ranks. */
static Wait common_obstacle(const Launch *launch) {
  const Nest *nest = launch->nest;
  if (nest->opaque_calls.count > 0)
    return (Wait){nest->opaque_calls.items[0]->at, "it calls a function whose memory is not known"};
  if (nest->unknown_access)
    return (Wait){nest->unknown_access->at, "it follows a pointer of which nothing is known"};
  if (why_on_host(nest)) return (Wait){nest->site->at, why_on_host(nest)};
  if (!launch->offload->is_described) return (Wait){nest->site->at, "it touches too many arrays"};
  Wait obstacle = private_obstacle(launch);
  if (!obstacle.reason) obstacle = identity_obstacle(nest);
  if (obstacle.reason || !launch->environment.speculates) return obstacle;
  return (Wait){nest->site->at, "it may have to run again, to leave errno and the flags right"};
}

/* Weather codes are cut into columns, also where levels are independent, so that no region moves the data. */
static void choose_cuts(Launch *launch) {
  Nest *nest = launch->nest;
  bool has_levels = nest->vertical == nest->loops.items[0] && !nest_has_partials(nest);
  FOR_EACH(part, launch->parts) part->cut = has_levels && part->loops.count > 1;
}

void plan_offload(Launch *launch) {
  Nest *nest = launch->nest;
  Offload *offload = launch->offload;
  number_views(launch);
  link_tables(nest);
  add_padding(nest);
  Wait obstacle = common_obstacle(launch);
  if (directive_wants(nest->directive, TARGET_MPI)) {
    offload->why_not_on_ranks = obstacle.reason ? obstacle : obstacle_on_ranks(nest);
    offload->on_ranks = !offload->why_not_on_ranks.reason;
    offload->pointer_sets = find_pointer_sets(nest);
    choose_cuts(launch);
  }
  if (directive_wants(nest->directive, TARGET_CUDA)) {
    offload->why_not_on_gpu = obstacle.reason ? obstacle : obstacle_on_gpu(launch);
    if (!offload->why_not_on_gpu.reason) offload->why_not_on_gpu = status_obstacle_on_gpu(launch);
    if (!offload->why_not_on_gpu.reason) offload->why_not_on_gpu = plan_kernels(launch);
    offload->on_gpu = !offload->why_not_on_gpu.reason;
  }
}

void keep_on_host(Offload *offload, Wait reason) {
  if (offload->on_gpu) offload->why_not_on_gpu = reason;
  if (offload->on_ranks) offload->why_not_on_ranks = reason;
  offload->is_described = offload->on_gpu = offload->on_ranks = false;
}
