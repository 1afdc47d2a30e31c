/* A deep copy of a nest. Whatever is reached twice is copied once, so the copy has the original's links. */
#include "ir/nest.h"
#include "ir/walk.h"

typedef struct {
  Arena *arena;
  Table *copies;
} Copier;

/* Gives the copy of `*object`, and says whether it is new and so still points to the original's parts. */
static bool take_copy(Copier *copier, void *object, size_t size) {
  void **pointer = (void **)object;
  const void *original = *pointer;
  if (!original || (*pointer = table_find_pointer(copier->copies, original))) return false;
  *pointer = arena_copy(copier->arena, original, size);
  table_put_pointer(copier->arena, copier->copies, original, *pointer);
  return true;
}

#define TAKE_COPY(pointer) take_copy(copier, (void *)&(pointer), sizeof *(pointer))

/* Gives the vector storage of its own, and binds `item` to the address of each element. */
#define FOR_EACH_OWN(item, vec)                                                                              \
  (vec).capacity = (vec).count;                                                                              \
  if ((vec).count > 0)                                                                                       \
    (vec).items =                                                                                            \
        arena_copy(copier->arena, (const void *)(vec).items, (size_t)(vec).count * sizeof *(vec).items);     \
  for (__typeof__((vec).items) item = (vec).items; (vec).count > 0 && item < (vec).items + (vec).count;      \
       item++)

static Node *copy_node(Copier *copier, Node *node) {
  if (!TAKE_COPY(node)) return node;
  FOR_EACH_OWN(kid, node->kids) *kid = copy_node(copier, *kid);
  return node;
}

static Loop *copy_loop(Copier *copier, Loop *loop) {
  if (!TAKE_COPY(loop)) return loop;
  loop->node = copy_node(copier, loop->node);
  loop->parent = copy_loop(copier, loop->parent);
  return loop;
}

static Reduction *copy_reduction(Copier *copier, Reduction *reduction) {
  if (!TAKE_COPY(reduction)) return reduction;
  reduction->value.target = copy_node(copier, reduction->value.target);
  FOR_EACH_OWN(follower, reduction->followers) follower->target = copy_node(copier, follower->target);
  FOR_EACH_OWN(preset, reduction->presets) preset->target = copy_node(copier, preset->target);
  return reduction;
}

static Array *copy_array(Copier *copier, const Array *original);

static Access *copy_access(Copier *copier, Access *access) {
  if (!TAKE_COPY(access)) return access;
  access->array = copy_array(copier, access->array);
  access->node = copy_node(copier, access->node);
  access->store = copy_node(copier, access->store);
  access->loop = copy_loop(copier, access->loop);
  return access;
}

static Array *copy_array(Copier *copier, const Array *original) {
  Array *array = (Array *)original;
  if (!TAKE_COPY(array)) return array;
  Array **links[] = {&array->parent, &array->scans, &array->halves[0], &array->halves[1], &array->known_part};
  for (int i = 0; i < COUNT_OF(links); i++) *links[i] = copy_array(copier, *links[i]);
  array->reduction = copy_reduction(copier, array->reduction);
  FOR_EACH_OWN(access, array->accesses) *access = copy_access(copier, *access);
  return array;
}

static void copy_arrays(Copier *copier, Arrays *arrays) {
  FOR_EACH_OWN(array, *arrays) *array = copy_array(copier, *array);
}

static void copy_data(Copier *copier, Nest *nest) {
  copy_arrays(copier, &nest->arrays);
  copy_arrays(copier, &nest->guards.inspected);
  copy_arrays(copier, &nest->guards.arrays);
  copy_arrays(copier, &nest->guards.watched);
  copy_arrays(copier, &nest->guards.undone);
  FOR_EACH_OWN(group, nest->private_groups) copy_arrays(copier, group);
  FOR_EACH_OWN(overlap, nest->guards.overlaps)
  *overlap = (Overlap){copy_array(copier, overlap->written), copy_array(copier, overlap->other),
                       overlap->may_coincide};
  FOR_EACH_OWN(reduction, nest->reductions) *reduction = copy_reduction(copier, *reduction);
  FOR_EACH_OWN(use, nest->invariant_uses)
  *use = (InvariantUse){copy_node(copier, use->node), use->symbol, copy_array(copier, use->array)};
}

static void copy_code(Copier *copier, Nest *nest) {
  nest->loop = copy_node(copier, nest->loop);
  FOR_EACH_OF(node, nodes_under(copier->arena, nest->loop)) {
    Reduction *reduction = table_find_pointer(copier->copies, node->reduction);
    const Access *access = table_find_pointer(copier->copies, node->access);
    if (reduction) node->reduction = reduction;
    if (access) node->access = access;
  }
  FOR_EACH_OWN(loop, nest->loops) *loop = copy_loop(copier, *loop);
  FOR_EACH_OWN(loop, nest->wavefront) *loop = copy_loop(copier, *loop);
  nest->vertical = copy_loop(copier, nest->vertical);
  FOR_EACH_OWN(use, nest->scalar_uses) {
    use->node = copy_node(copier, use->node);
    use->loop = copy_loop(copier, use->loop);
  }
  FOR_EACH_OWN(operation, nest->index_operations) {
    operation->node = copy_node(copier, operation->node);
    operation->loop = copy_loop(copier, operation->loop);
  }
}

Nest *nest_copy(const Nest *nest, Table *copies) {
  Copier copier = {nest->unit->arena, copies};
  Nest *copy = arena_copy(copier.arena, nest, sizeof *nest);
  copy_data(&copier, copy);
  copy_code(&copier, copy);
  return copy;
}
