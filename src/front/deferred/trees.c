/* Deferred arrays in trees. The variables here are those that the edited text declares. */
#include "front/deferred/survey.h"
#include "ir/walk.h"

static const Shape *sound_shape(const Front *front, CXCursor declaration) {
  const Shape *shape = shape_of(front, declaration);
  return shape && !shape->is_refused && deferred_has_view(shape->array) ? shape : NULL;
}

/* It lives as the array does, and a resize changes it by its address. */
static Var *side_variable(Arena *arena, const Var *array, const char *name, Type *type,
                          const char *declarator) {
  return NEW(arena, Var, name, type, array->at, array->storage, array->owner,
             .declaration = array->declaration ? format(arena, "extern %s", declarator) : NULL,
             .is_external = array->is_external, .is_deferred = true, .address_taken = true);
}

static Node *extent_variable(Arena *arena, const DeferredArray *array, const Var *var, int dimension) {
  const char *name = deferred_extent_name(arena, array, dimension);
  return node_var(arena, side_variable(arena, var, name, &type_index, format(arena, "long %s", name)));
}

/* Each level is one that C has with a fixed length, as a size macro makes them. Counts that are not known yet
 * come with the declaration. */
static Type *rows_of(Arena *arena, const DeferredArray *array, const Var *var, Type *written, int dimension) {
  if (dimension == array->levels) return written;
  Type *row = rows_of(arena, array, var, written->base, dimension + 1);
  Node *count = array->kind == DEFERRED_PARAMETER ? NULL : extent_variable(arena, array, var, dimension);
  return NEW(arena, Type, TYPE_VLA, .size = CXTypeLayoutError_NotConstantSize, .alignment = row->alignment,
             .base = row, .length = 1, .count = count);
}

static void multiply_counts(Arena *arena, Type *level, int levels) {
  if (levels == 0) return;
  multiply_counts(arena, level->base, levels - 1);
  level->count = times_rows(arena, level->count, level->base);
}

void adopt_deferred(Front *front, CXCursor declaration, Var *var) {
  const Shape *any = shape_of(front, declaration), *shape = sound_shape(front, declaration);
  if (any) any->array->var = var;
  if (!shape) return;
  Arena *arena = front->arena;
  const DeferredArray *array = shape->array;
  var->type = type_pointer_to(arena, rows_of(arena, array, var, var->type->base, 1));
  if (array->kind == DEFERRED_PARAMETER) return;
  if (!lacks_counts(var->type)) multiply_counts(arena, var->type->base, array->levels - 1);
  if (var->declaration)
    var->declaration = format(arena, "extern __typeof__(%s) *%s",
                              type_spelling(front, canonical_type(declaration)), var->name);
  var->is_const = false;
  var->is_deferred = var->address_taken = true;
  table_put_pointer(arena, &front->leading_extents, var, extent_variable(arena, array, var, 0));
}

static Node *formula_tree(Front *front, const Formula *formula, const Node *value) {
  Arena *arena = front->arena;
  if (formula->kind == FORMULA_VALUE) return node_copy(arena, value);
  if (formula->kind == FORMULA_OPERAND)
    return formula->origin ? node_convert(arena, &type_index,
                                          convert_expression(front, *(const CXCursor *)formula->origin))
                           : node_integer(arena, &type_index, formula->number);
  Node *first = formula_tree(front, formula->kids[0], value),
       *second = formula_tree(front, formula->kids[1], value);
  if (formula->kind == FORMULA_CHOICE)
    return NODE(arena, NODE_CONDITIONAL, &type_index, first, second,
                formula_tree(front, formula->kids[2], value));
  return node_convert(
      arena, &type_index,
      node_binary(arena, formula->op, formula->op >= OP_LT ? &type_int : &type_index, first, second));
}

static Node *parameter_extent(Front *front, const Shape *shape, int dimension) {
  Arena *arena = front->arena;
  const Formula *formula = shape->array->extents.items[dimension];
  if (!formula_is_deferred(formula)) {
    Cursors written = written_extents(front, shape->path->cursor);
    CXCursor extent = written.items[dimension - !shape->array->extents.items[0]];
    return node_convert(arena, &type_index, convert_expression(front, extent));
  }
  Node *sizes = node_var(arena, variable_of(front, shape->sizes));
  Node *size =
      NODE(arena, NODE_INDEX, sizes->type->base, sizes, node_integer(arena, &type_int, dimension), NULL);
  size->at = shape->array->at;
  return formula_tree(front, formula, node_convert(arena, &type_index, size));
}

/* As for a variable-length parameter: a call site takes each pitch from the text, and an inlined call
 * computes it. */
static const char *declare_pitch(Front *front, const Shape *shape, Type *level, int dimension,
                                 Node *sequence) {
  Arena *arena = front->arena;
  const DeferredArray *array = shape->array;
  const char *name = deferred_extent_name(arena, array, dimension), *spelling = name;
  if (dimension + 1 < array->levels)
    spelling =
        format(arena, "%s * %s", name, declare_pitch(front, shape, level->base, dimension + 1, sequence));
  else if (level->base->kind == TYPE_VLA)
    spelling = format(
        arena, "%s * (%s)", name,
        count_spelling(arena, level->base, format(arena, "%.*s%s", array->levels, "******", array->name)));
  Var *pitch = NEW(arena, Var, name, &type_index, array->at, .owner = front->function, .spelling = spelling);
  Node *count = times_rows(arena, parameter_extent(front, shape, dimension), level->base);
  PUSH(arena, sequence->kids,
       node_declare(arena, pitch,
                    count ? count : unsupported(front, shape->path->cursor, "this variable-length type")));
  level->count = node_var(arena, pitch);
  return spelling;
}

/* The dimensions after the last deferred one may vary too. */
static void declare_tail(Front *front, const Shape *shape, Var *var, Node *sequence) {
  const DeferredArray *array = shape->array;
  Type *tail = var->type;
  for (int d = 0; d < array->levels; d++) tail = tail->base;
  if (!lacks_counts(tail)) return;
  Cursors written = written_extents(front, shape->path->cursor), extents = {0};
  for (int i = written.count - 1; i >= array->levels - !array->extents.items[0]; i--)
    PUSH(front->arena, extents, written.items[i]);
  bool is_parameter = array->kind == DEFERRED_PARAMETER;
  const char *object = format(front->arena, "%.*s%s", array->levels + !is_parameter, "*******", array->name);
  declare_level_pitches(front, shape->path->cursor, var, tail, object, bind_extents(front, tail, extents),
                        sequence);
  if (!is_parameter) multiply_counts(front->arena, var->type->base, array->levels - 1);
}

bool convert_deferred_declaration(Front *front, CXCursor declaration, Var *var, Node *sequence) {
  const Shape *shape = sound_shape(front, declaration);
  if (!shape) return false;
  declare_tail(front, shape, var, sequence);
  if (var->is_parameter) {
    declare_pitch(front, shape, var->type->base, 1, sequence);
    return true;
  }
  const char *what = format(front->arena, "the declaration of the deferred array '%s'", var->name);
  Node *node = node_declare(front->arena, var, unsupported(front, declaration, what));
  node->at = var->at;
  PUSH(front->arena, sequence->kids, node);
  return true;
}

/* The array's address shows what the call changes; the runtime has it in the record. */
static Node *resized_argument(Front *front, const DeferredArray *array, Node *use) {
  Arena *arena = front->arena;
  if (use->kind == NODE_UNSUPPORTED) use = KID(use, 0); /* a resize does not look into the elements */
  const char *name = deferred_record_name(arena, array);
  Var *record = table_find_pointer(&front->records, use->var);
  if (!record) {
    Type *bytes = NEW(arena, Type, TYPE_ARRAY, .size = 1, .alignment = 1, .base = &type_char, .length = 1);
    record = side_variable(arena, use->var, name, bytes, format(arena, "pragmacc_deferred %s[1]", name));
    table_put_pointer(arena, &front->records, use->var, record);
  }
  Type *pointer = type_pointer_to(arena, &type_void);
  return node_binary(arena, OP_COMMA, pointer, NODE(arena, NODE_CAST, &type_void, node_address(arena, use)),
                     NODE(arena, NODE_CAST, pointer, node_var(arena, record)));
}

Node *convert_resize(Front *front, CXCursor call, Cursors operands) {
  Arena *arena = front->arena;
  if (!front->seen->deferred.file || !is_resize(front, call)) return NULL;
  CXCursor name = operands.count > 3 ? bare(front, operands.items[2]) : call;
  const Shape *shape = sound_shape(front, clang_getCursorReferenced(name));
  if (!shape) return unsupported(front, call, "dace_write_size of an array with no deferred dimension");
  Function *function =
      NEW(arena, Function, RESIZE_FUNCTION, NEW(arena, Type, TYPE_FUNCTION, .size = 1, .base = &type_void),
          .effects = EFFECTS_OF_UNKNOWN, .at_file_scope = true, .is_system = true);
  Position place = position_of(begin_of(front, call));
  Node *node = NODE(arena, NODE_CALL, &type_void,
                    NEW(arena, Node, .kind = NODE_FUNCTION, .type = function->type, .function = function),
                    resized_argument(front, shape->array, convert_expression(front, name)),
                    node_literal(arena, type_pointer_to(arena, &type_char), quoted(arena, place.name)),
                    node_integer(arena, &type_int, place.line));
  for (int i = 3; i < 3 + MAX_DEFERRED_RANK; i++)
    PUSH(arena, node->kids,
         i < operands.count ? node_convert(arena, &type_index, convert_expression(front, operands.items[i]))
                            : node_integer(arena, &type_index, 0));
  node->text = format(arena, "dace_write_size(%s, ...)", shape->array->name);
  return node;
}
