/* Takes temporaries out of memory. One that is read where it was written becomes a scalar. One that a nest
 * fills and later nests read at small offsets is computed again at each read, if that costs little: the
 * compiler then shares the equal terms, and one loop is left, whose arithmetic overlaps its memory traffic.
 */
#include "analysis/effects/effects.h"
#include "plan/cost.h"
#include "plan/nest/lowering.h"

enum { LARGEST_COPY = 20000 }; /* nodes */

typedef struct {
  int64_t by[BOX_SIDES];
} Shift;

typedef struct {
  Array *array;
  const Access *write;
  Loops loops; /* its nest, from the outside */
  Node *store;
  VEC(Shift) instances; /* the offsets from a point of the last nests at which it is needed */
} Producer;

typedef VEC(Producer *) Producers;

bool is_temporary(const Nest *nest, const Array *array) {
  return array->name && strings_contain(nest->temporaries, array->name);
}

bool is_plain_element(const Access *access) {
  return !access->through_pointer && !access->is_partial && access->node->kind == NODE_INDEX;
}

static const Access *only_write(const Array *array) {
  const Access *write = NULL;
  FOR_EACH(access, array->accesses) {
    if ((access->is_write && write) || !is_plain_element(access)) return NULL;
    if (access->is_write) write = access;
  }
  return write;
}

/* None of its accesses may also reach another array, as one through a choice of pointers would. */
static bool is_forwardable(const Nest *nest, const Array *array) {
  if (!is_temporary(nest, array) || array->kind != ARRAY_MEMORY || !array->is_covered || array->is_private ||
      array->is_loose || array->has_mixed_sizes || array->gave_values || !type_is_scalar(array->element))
    return false;
  FOR_EACH(other, nest->arrays)
    FOR_EACH(twin, other->accesses) {
      if (other != array && other->name && same(other->name, array->name)) return false;
      FOR_EACH(access, array->accesses)
        if ((twin->node == access->node && twin != access &&
             (other != array || twin->is_write == access->is_write)) ||
            node_has_effects(nest->unit->arena, access->node))
          return false;
    }
  return true;
}

static bool stays_at_its_point(const Array *array) {
  const Access *first = array->accesses.items[0];
  FOR_EACH(access, array->accesses)
    if (access->loop != first->loop || !is_plain_element(access) ||
        (access != first && !access_plainly_covers(first, access)))
      return false;
  return first->is_write && first->loop;
}

static void make_scalar(Nest *nest, Array *array) {
  Arena *arena = nest->unit->arena;
  Node *loop = array->accesses.items[0]->loop->node, *block = BLOCK(arena);
  Var *value = declare_new(arena, block, "temporary", array->element, NULL);
  FOR_EACH(access, array->accesses) replace_node(access->node, node_var(arena, value));
  PUSH(arena, block->kids, KID(loop, LOOP_BODY));
  KID(loop, LOOP_BODY) = block;
  array->is_forwarded = true;
}

static Loops loops_around(Arena *arena, const Access *access) {
  Loops loops = {0};
  for (Loop *loop = access->loop; loop && loop->parent; loop = loop->parent) PUSH(arena, loops, NULL);
  for (Loop *loop = access->loop; loop && loop->parent; loop = loop->parent)
    loops.items[loop->depth - 2] = loop;
  return loops;
}

/* The subscript less the loop's own variable, if it is that plus what the nest does not change. */
static Poly *offset_from(Algebra *algebra, Poly *index, const Loop *loop) {
  if (!loop->start || loop->stepped.count != 1 || loop->stepped.items[0]->type->kind != TYPE_INTEGER)
    return NULL;
  Poly *value = poly_add(algebra, loop->start,
                         poly_scale(algebra, poly_symbol(algebra, loop->counter), loop->direction));
  Poly *offset = poly_sub(algebra, index, value);
  return offset && offset->depth <= 1 ? offset : NULL;
}

/* How far from the reader's point the producer's lies, loop by loop. */
static bool find_shift(Algebra *algebra, const Producer *producer, const Access *read, Shift *shift) {
  Loops readers = loops_around(algebra->arena, read);
  int found = 0;
  if (readers.count < 1 || readers.count != producer->loops.count ||
      readers.items[0] == producer->loops.items[0])
    return false;
  FOR_EACH(index, producer->write->index) {
    Poly *theirs = read->index.items[index_index];
    bool matches = index == theirs;
    FOR_EACH(loop, producer->loops) {
      Poly *gap = poly_sub(algebra, offset_from(algebra, theirs, readers.items[loop_index]),
                           offset_from(algebra, index, loop));
      if (!poly_is_constant(gap, &shift->by[loop_index]) || (found & 1 << loop_index)) continue;
      matches = shift->by[loop_index] <= NEAR && shift->by[loop_index] >= -NEAR;
      found |= 1 << loop_index;
    }
    if (!matches) return false;
  }
  return found == (1 << readers.count) - 1;
}

/* A perfect nest that computes scalars and ends in the one store. */
static Node *sole_store(Nest *nest, const Producer *producer) {
  FOR_EACH(loop, producer->loops)
    if (loop->carries_scalar || !loop_restarts(nest->unit->arena, loop) ||
        (loop_index > 0 && node_sole_statement(KID(loop->parent->node, LOOP_BODY)) != loop->node))
      return NULL;
  Node *outer = producer->loops.items[0]->node;
  Nodes statements = node_statements(nest->unit->arena, KID(producer->write->loop->node, LOOP_BODY));
  Node *store = LAST(statements);
  bool is_plain = store->kind == NODE_ASSIGN && store->op == OP_NONE &&
                  KID(store, 0) == producer->write->node && !producer->write->loop->has_inner_loop &&
                  !node_contains_kind(outer, NODE_CONTINUE);
  return is_plain && CONTAINS(node_statements(nest->unit->arena, KID(nest->loop, LOOP_BODY)), outer) &&
                 statement_leaves_no_scalar(nest, outer)
             ? store
             : NULL;
}

/* Nothing that it reads changes from its nest on. */
static bool has_steady_operands(Nest *nest, const Producer *producer) {
  const Loop *outer = producer->loops.items[0];
  FOR_EACH(array, nest->arrays)
    FOR_EACH(access, array->accesses) {
      if (array->kind > ARRAY_LOCAL || !loop_encloses(outer, access->loop) || access == producer->write ||
          array->is_forwarded)
        continue;
      FOR_EACH(other, array->accesses)
        if (array->kind == ARRAY_LOCAL || (other->is_write && other->order >= outer->order)) return false;
    }
  Nodes statements = node_statements(nest->unit->arena, KID(nest->loop, LOOP_BODY)),
        all = nodes_under(nest->unit->arena, outer->node);
  Vars own = assigned_variables(nest->unit->arena, outer->node);
  FOR_EACH(node, all) {
    const Capture *capture = find_capture(nest->captures, node->var);
    for (int i = INDEX_OF(statements, outer->node) + 1; node->kind == NODE_VAR && i < statements.count; i++)
      if (CONTAINS(own, node->var) ? capture && capture->is_read
                                   : node_assigns(statements.items[i], node->var))
        return false;
  }
  return true;
}

/* Points that no reader needs would not be computed, so the nest may not change errno or the flags. */
static Producer *as_producer(Nest *nest, Array *array, const Access *write) {
  if (!is_forwardable(nest, array) || !access_is_unconditional(nest->algebra, write)) return NULL;
  Producer *producer = NEW(nest->unit->arena, Producer, array, write, loops_around(nest->unit->arena, write));
  if (producer->loops.count == 0 || producer->loops.count > BOX_SIDES ||
      !(producer->store = sole_store(nest, producer)) || !has_steady_operands(nest, producer) ||
      changes_status(nest->unit, producer->loops.items[0]->node))
    return NULL;
  FOR_EACH(read, array->accesses)
    if (!read->is_write && !find_shift(nest->algebra, producer, read, &(Shift){0})) return NULL;
  return producer;
}

static void add_instance(Arena *arena, Producer *producer, Shift from, Shift by) {
  for (int i = 0; i < BOX_SIDES; i++) by.by[i] += from.by[i];
  if (ANY(known, producer->instances, memcmp(&known, &by, sizeof by) == 0)) return;
  PUSH(arena, producer->instances, by);
}

/* Readers come after their producers, so going backwards each one's instances are known in time. */
static bool is_cheap(Nest *nest, Producers producers) {
  int64_t before = 0, extra = 0, copies = 1, nodes = 0;
  FOR_EACH(loop, nest->loops) before += loop->has_inner_loop ? 0 : loop->operations;
  for (int i = producers.count - 1; i >= 0; i--) {
    Producer *producer = producers.items[i];
    FOR_EACH(read, producer->array->accesses) {
      Shift shift = {0};
      const Producer *reader = NULL;
      if (read->is_write || !find_shift(nest->algebra, producer, read, &shift)) continue;
      FOR_EACH(other, producers)
        if (other->write->loop == read->loop) reader = other;
      if (!reader) add_instance(nest->unit->arena, producer, (Shift){0}, shift);
      if (reader)
        FOR_EACH(from, reader->instances) add_instance(nest->unit->arena, producer, from, shift);
    }
    extra += (int64_t)(producer->instances.count - 1) * producer->write->loop->operations;
    copies *= producer->array->accesses.count - 1;
    if ((nodes += copies * node_count(producer->write->loop->node)) > LARGEST_COPY) return false;
  }
  return extra <= (RECOMPUTING_GROWTH - 1) * before && extra <= RECOMPUTED_OPERATIONS;
}

/* The producer's iteration number, by the reader's. */
static Poly *producers_iteration(Algebra *algebra, const Loop *own, const Loop *reader, int64_t shift) {
  Poly *value = poly_add(algebra, reader->start,
                         poly_scale(algebra, poly_symbol(algebra, reader->counter), reader->direction));
  return poly_scale(algebra, poly_sub(algebra, poly_plus(algebra, value, shift), own->start), own->direction);
}

/* Gives the nodes of a copy accesses with the subscripts that they have at the reader's point. */
static void shift_accesses(Nest *nest, const Producer *producer, Loops readers, Shift shift, Node *code) {
  Arena *arena = nest->unit->arena;
  FOR_EACH_OF(node, nodes_under(arena, code)) {
    Access *access = node->access ? arena_copy(arena, node->access, sizeof *access) : NULL;
    if (!access) continue;
    access->index = (Polys){0};
    FOR_EACH(index, node->access->index) {
      FOR_EACH(loop, producer->loops)
        if (index && poly_depends_on(index, loop->counter))
          index = poly_substitute(
              nest->algebra, index, loop->counter,
              producers_iteration(nest->algebra, loop, readers.items[loop_index], shift.by[loop_index]));
      access->shares_node |= !index;
      PUSH(arena, access->index, index);
    }
    node->access = access;
  }
}

static Node *recomputed(Nest *nest, const Producer *producer, const Access *read) {
  Arena *arena = nest->unit->arena;
  Loops readers = loops_around(arena, read);
  Node *block = NODE(arena, NODE_VALUE_BLOCK, read->node->type), *code = SEQUENCE(arena);
  Nodes statements = node_statements(arena, KID(producer->write->loop->node, LOOP_BODY));
  Table renamed = {0};
  Shift shift = {0};
  find_shift(nest->algebra, producer, read, &shift);
  FOR_EACH(loop, producer->loops) {
    Var *own = loop->stepped.items[0], *theirs = readers.items[loop_index]->stepped.items[0];
    Node *value =
        node_binary(arena, OP_ADD, own->type, node_convert(arena, own->type, node_var(arena, theirs)),
                    int_constant(arena, shift.by[loop_index]));
    table_put_pointer(arena, &renamed, own, declare_new(arena, block, own->name, own->type, value));
  }
  FOR_EACH(statement, statements)
    PUSH(arena, code->kids,
         statement == producer->store ? node_convert(arena, read->node->type, KID(statement, 1)) : statement);
  declare_own_scratch(arena, code, &renamed, block);
  code = node_clone(arena, code, &renamed);
  shift_accesses(nest, producer, readers, shift, code);
  PUSH_ALL(arena, block->kids, code->kids);
  return block;
}

static void dissolve(Nest *nest, const Producer *producer) {
  FOR_EACH(read, producer->array->accesses) {
    if (read->is_write) continue;
    *read->node = *recomputed(nest, producer, read);
    read->loop->operations += producer->write->loop->operations;
  }
  remove_statement(KID(nest->loop, LOOP_BODY), producer->loops.items[0]->node);
  int kept = 0;
  FOR_EACH(loop, nest->loops)
    if (!CONTAINS(producer->loops, loop)) nest->loops.items[kept++] = loop;
  nest->loops.count = kept;
  producer->array->is_forwarded = true;
}

/* In the order of their stores. */
static Producers find_producers(Nest *nest) {
  Producers producers = {0};
  FOR_EACH(loop, nest->loops)
    FOR_EACH(array, nest->arrays) {
      const Access *write = array->is_forwarded ? NULL : only_write(array);
      Producer *producer = write && write->loop == loop ? as_producer(nest, array, write) : NULL;
      if (producer) PUSH(nest->unit->arena, producers, producer);
    }
  return producers;
}

/* A second name for a forwarded array would read memory that is no longer written, or hide a store. Values
 * that are computed again are read at other points than their own. */
static void forbid_coincidence(Nest *nest, bool recomputes) {
  for (int i = 0; i < nest->guards.overlaps.count; i++) {
    Overlap *overlap = &nest->guards.overlaps.items[i];
    if (recomputes || overlap->written->is_forwarded || overlap->other->is_forwarded)
      overlap->may_coincide = false;
  }
}

bool forward_temporaries(Nest *nest) {
  bool has_scalars = false;
  FOR_EACH(array, nest->arrays)
    if (is_forwardable(nest, array) && stays_at_its_point(array) && (has_scalars = true))
      make_scalar(nest, array);
  Producers producers = find_producers(nest);
  bool recomputes = producers.count > 0 && is_cheap(nest, producers);
  if (recomputes)
    FOR_EACH(producer, producers) dissolve(nest, producer);
  forbid_coincidence(nest, recomputes);
  return has_scalars || recomputes;
}
