/* The values of loads. An array that the loop does not write is a constant of it: a load at a fixed place is
 * an invariant, and a pointer loaded from a varying place is a row of a table. If the array turns out to be
 * written after all, the interpreter runs again. */
#include "analysis/interpret/interpreter.h"
#include "ir/print.h"

typedef struct {
  Symbol *symbol;
  Cond *path;
  const Loop *loop;
  int writes;
} EarlierLoad;

static int address_depth(Pointer *pointer) {
  int depth = pointer->array->level > 0;
  FOR_EACH(offset, pointer->offsets)
    if (offset.index->depth > depth) depth = offset.index->depth;
  return depth;
}

typedef struct {
  Interpreter *in;
  const Loop *loop;
} FirstIteration;

static Cond *at_first_iteration(Cond *leaf, void *argument) {
  const FirstIteration *first = argument;
  if (!first->loop) return leaf->depth == 0 ? leaf : &cond_false;
  return cond_map(first->in->algebra, leaf_at_loop_start(first->in, leaf, first->loop), at_first_iteration,
                  &(FirstIteration){first->in, first->loop->parent});
}

Cond *surely_reached(Interpreter *in) {
  Cond *path = in->state.path;
  return path->size > MAX_MODEL_SIZE
             ? &cond_false
             : cond_map(in->algebra, path, at_first_iteration, &(FirstIteration){in, in->loop});
}

static Symbol *invariant_load(Interpreter *in, Pointer *pointer, Node *node) {
  Poly *offset = pointer_offset(in, pointer);
  if (!offset) return NULL;
  Symbol *symbol = symbol_intern(
      in->algebra, (Symbol){SYMBOL_LOAD, .a = offset, .type = node->type, .root = pointer->array->root});
  if (!symbol->text) symbol->text = node_text(in->arena, node);
  if (in->trial) return symbol;
  if (symbol->run != in->run) {
    symbol->run = in->run;
    symbol->cond = cond_and(in->algebra, surely_reached(in), in->survives);
  }
  if (!in->in_choice) PUSH(in->arena, in->nest->invariant_uses, (InvariantUse){node, symbol, pointer->array});
  return symbol;
}

static Symbol *varying_load(Interpreter *in, Pointer *pointer, Node *node) {
  Text key = {.arena = in->arena};
  text_add(&key, "%p %s", (void *)pointer->array, node->type->name);
  FOR_EACH(offset, pointer->offsets)
    text_add(&key, " %d %lld %p", offset.level, (long long)offset.stride, (const void *)offset.index);
  const EarlierLoad *earlier = table_find_name(&in->loads, key.data);
  if (earlier && cond_extends(in->state.path, earlier->path)) {
    pointer->array->is_reread |= earlier->writes != in->writes || earlier->loop != in->loop;
    return earlier->symbol;
  }
  Array *source = arena_copy(in->arena, pointer->array, sizeof *source);
  source->accesses = (Accesses){0};
  source->element_size = 0;
  source->scans = pointer->array;
  add_accesses(in, source, pointer, (AccessSite){node, node->type});
  PUSH(in->arena, in->nest->arrays, source);
  Symbol *symbol = symbol_new(in->algebra, (Symbol){SYMBOL_LOAD, .depth = address_depth(pointer),
                                                    .type = node->type, .source = source, .from_data = true});
  table_put_name(in->arena, &in->loads, key.data,
                 NEW(in->arena, EarlierLoad, symbol, in->state.path, in->loop, in->writes));
  return symbol;
}

static Value load_number(Interpreter *in, Pointer *pointer, Node *node) {
  bool is_invariant = address_depth(pointer) == 0;
  if (is_invariant ? node->type->kind == TYPE_COMPLEX : !type_is_integer(node->type) || in->trial)
    return (Value){0};
  Symbol *symbol = is_invariant ? invariant_load(in, pointer, node) : varying_load(in, pointer, node);
  return (Value){symbol ? poly_symbol(in->algebra, symbol) : NULL};
}

static Value load_pointer(Interpreter *in, Pointer *pointer, Node *node) {
  Array *table = pointer->array;
  if (address_depth(pointer) == 0 && !table->gave_rows) {
    Symbol *root = invariant_load(in, pointer, node);
    table->gave_root = true;
    return (Value){.pointer = root ? pointer_to_root(in, root) : NULL};
  }
  table->gave_rows = true;
  return (Value){.pointer = NEW(in->arena, struct Pointer, .array = array_below(in, table, NULL),
                                .offsets = pointer->offsets, .bounds = pointer->bounds, .alternatives = 1)};
}

static Value load_either(Interpreter *in, Pointer *choice, Node *node) {
  Cond *path = in->state.path;
  in->in_choice++;
  in->state.path = cond_and(in->algebra, path, choice->cond);
  Value then = load(in, choice->then, node);
  in->state.path = cond_and(in->algebra, path, cond_not(in->algebra, choice->cond));
  Value otherwise = load(in, choice->otherwise, node);
  in->state.path = path;
  in->in_choice--;
  return value_select(in, choice->cond, then, otherwise);
}

Value load(Interpreter *in, Pointer *pointer, Node *node) {
  if (node->type->kind == TYPE_RECORD) return (Value){.pointer = pointer};
  if (pointer && pointer->cond) return load_either(in, pointer, node);
  Array *array = pointer ? pointer->array : NULL;
  if (!array || array->kind != ARRAY_MEMORY || array->is_written || pointer->is_part ||
      node->type->size > 8 || in->state.path == &cond_false)
    return (Value){0};
  Value value =
      node->type->kind == TYPE_POINTER ? load_pointer(in, pointer, node) : load_number(in, pointer, node);
  array->gave_values |= value.number || value.pointer;
  return value;
}
