#include "ir/nest.h"

#include "ir/group.h"
#include "ir/print.h"

Nest *nest_new(Unit *unit, const Directive *directive, Node *site, Node *loop) {
  return NEW(unit->arena, Nest, unit, directive, site, loop, .verdict = verdict_new(unit, directive),
             .algebra = NEW(unit->arena, Algebra, unit->arena));
}

Capture *find_capture(Captures captures, const Var *var) {
  return FIND(capture, captures, capture->var == var);
}

bool loop_encloses(const Loop *outer, const Loop *inner) {
  while (inner && inner != outer) inner = inner->parent;
  return inner != NULL;
}

bool accesses_share_iteration(Algebra *algebra, const Access *a, const Access *b, const Loop *loop) {
  FOR_EACH(index, a->index) {
    if (index != b->index.items[index_index] || index->depth != loop->depth) continue;
    Poly *rest = poly_substitute(algebra, index, loop->counter, poly_constant(algebra, 0));
    if (rest && rest->depth < loop->depth) return true;
  }
  return false;
}

bool have_same_subscripts(const Access *a, const Access *b) {
  return ALL(index, a->index, index == b->index.items[index_index]);
}

bool access_varies_with(const Access *access, const Loop *loop) {
  return ANY(index, access->index, poly_depends_on(index, loop->counter));
}

bool loop_ends_for_any_data(const Loop *loop) {
  if (loop->bound) return !loop->bound->from_data;
  const Node *test = KID(loop->node, LOOP_TEST);
  return test && test->op >= OP_LT && test->op <= OP_GE && loop->direction != 0 && !loop->test->from_data &&
         cond_reaches(loop->test, is_counter_of, loop);
}

bool may_overrun_variable(const Access *access) {
  const Array *array = access->array;
  bool has_only_its_size = array->kind == ARRAY_MEMORY && array->var && array->var->type->size > 0 &&
                           !array->is_bounded && !array->inspection && !array->is_only_guarded &&
                           !(array->reduction && !array->reduction->is_serial);
  if (!access->is_write || !(array->kind == ARRAY_LOCAL || has_only_its_size)) return false;
  for (const Loop *loop = access->loop; loop; loop = loop->parent)
    if (access_varies_with(access, loop) && !(loop->parent && loop_ends_for_any_data(loop))) return true;
  return ANY(index, access->index, index->from_data);
}

const char *access_text(Arena *arena, const Access *access) {
  return format(arena, "%s%s", access->through_pointer ? "*" : "", node_text(arena, access->node));
}

bool reduction_depends_on_order(const Reduction *reduction) {
  return reduction->kind == REDUCE_FUNCTION ||
         (reduction->kind == REDUCE_ARITHMETIC && !reduction->is_serial &&
          type_is_floating(reduction->value.var->type));
}

Reductions serial_reductions(const Nest *nest) {
  Reductions serial = {0};
  FOR_EACH(reduction, nest->reductions)
    if (reduction->is_serial) PUSH(nest->unit->arena, serial, reduction);
  return serial;
}

Array *reduced_array(const Nest *nest, const Reduction *reduction) {
  return FIND(array, nest->arrays, reduction->is_array && array->reduction == reduction && !array->scans);
}

bool has_inspected_totals(const Nest *nest, const Reduction *reduction) {
  const Array *array = reduced_array(nest, reduction);
  return array && array->inspection;
}

bool kernel_meets_stops(const Nest *nest) { return nest->may_stop && !nest->foresees_stops; }

bool kernel_may_stop(const Nest *nest) { return kernel_meets_stops(nest) || nest->guards.watched.count > 0; }

bool may_be_undone(const Nest *nest) { return kernel_may_stop(nest) || nest->guards.may_lose_update; }

const char *why_on_host(const Nest *nest) {
  if (nest->may_stop) return "its data may lead it to an error path";
  if (nest->guards.watched.count > 0) return "its reads are checked as it runs";
  return nest->pivot ? "one of its iterations must run alone" : NULL;
}

const char *why_irregular(const Nest *nest) {
  if (nest->guards.inspected.count > 0) return "its subscripts are inspected";
  if (why_on_host(nest)) return why_on_host(nest);
  return serial_reductions(nest).count > 0 ? "it adds its terms in order" : NULL;
}

static const Var *object_of(const Array *array) {
  const Var *pointer = array->level == 0 && array->root && array->root->node ? array->root->node->var : NULL;
  return array->var ? array->var : pointer && pointer->is_deferred ? pointer : NULL;
}

bool arrays_are_distinct(const Array *a, const Array *b) {
  const Var *first = object_of(a), *second = object_of(b);
  return first && second && first != second && !(first->is_imported && second->is_imported);
}

const Section *array_section(const Array *array) {
  if (array->private_clause) return array->private_clause->ranges.count > 0 ? array->private_clause : NULL;
  return array->reduction && array->reduction->is_array && !array->scans ? array->reduction->section : NULL;
}

bool array_needs_ends(const Array *array) {
  return array_section(array) && !array->is_bounded && !array->inspection &&
         !(array->var && array->var->type->size > 0);
}

const char *array_title(Arena *arena, const Array *array) {
  if (!array->gave_rows) return array->name;
  return array->level == 0 ? format(arena, "the row pointers of %s", array->name)
                           : format(arena, "the level-%d row pointers of %s", array->level + 1, array->name);
}

bool access_plainly_covers(const Access *write, const Access *read) {
  if (ANY(index, write->index, index != read->index.items[index_index])) return false;
  return write->order < read->order && cond_extends(read->when, write->when) &&
         loop_encloses(write->loop, read->loop);
}

bool nest_has_partials(const Nest *nest) {
  if (!ALL(reduction, nest->reductions, reduction->is_array)) return true;
  return ANY(capture, nest->captures, capture->is_set);
}

bool capture_passes_value(const Capture *capture) {
  return !capture->by_address && capture->is_read && !capture->is_written;
}

/* A guard may need the address of a variable that pointers can reach. */
bool capture_passes_address(const Capture *capture) {
  return capture->by_address || capture->is_written ||
         (var_is_in_memory(capture->var) && !capture->var->is_const);
}

bool is_counter_of(const Symbol *symbol, const void *loop) { return symbol == ((const Loop *)loop)->counter; }

bool array_has_constant_strides(const Array *array) {
  return ALL(dimension, array->dimensions, poly_is_constant(dimension->stride, &(int64_t){0}));
}

bool is_stop(const Array *array) {
  return array->kind == ARRAY_STREAM &&
         node_is_intrinsic_call(array->accesses.items[0]->node, INTRINSIC_STOP);
}
