/* Which loops end as vector code. The C compiler has the last word, so this lists what gcc is known to
 * vectorise for AVX2, and `explain` claims no more. A test holds the claims against gcc's own report. */
#include "analysis/effects/effects.h"
#include "plan/cost.h"
#include "plan/nest/choose.h"
#include "plan/nest/lowering.h"

enum { LONGEST_VECTOR_STRIDE = 4 };

static bool is_vector_call(const Launch *launch, const Node *call) {
  const Function *callee = node_callee(call);
  const Environment *environment = &launch->environment;
  if (KID(call, 0)->kind == NODE_INTRINSIC) return true;
  return is_library_math(callee) &&
         (word_in(callee->name, "fabs fabsf copysign copysignf") ||
          (word_in(callee->name, "sqrt sqrtf") && !environment->orders_errno && !environment->speculates));
}

static bool has_vector_type(const Type *type) {
  return !type || type->kind == TYPE_VOID || !type_is_scalar(type) ||
         (type->kind != TYPE_COMPLEX && type->kind != TYPE_BOOL && type->size <= 8);
}

/* AVX2 neither divides integers nor converts wide or unsigned ones. */
static bool is_vector_arithmetic(const Node *node) {
  if (node->op == OP_DIV || node->op == OP_MOD)
    return !type_is_integer(node->type) ||
           (node->type->size <= 4 && node_constant(KID(node, 1), &(int64_t){0}));
  bool converts = node->kind == NODE_CAST || (node->kind == NODE_ASSIGN && node->op != OP_NONE);
  const Type *from = converts ? KID(node, node->kind == NODE_ASSIGN)->type : node->type, *to = node->type;
  if (!converts || type_is_floating(from) == type_is_floating(to)) return true;
  const Type *integer = type_is_floating(from) ? to : from;
  return integer->size < 4 || (integer->size == 4 && !integer->is_unsigned);
}

static bool is_vector_operation(const Launch *launch, const Node *node) {
  if (node->kind == NODE_CALL) return is_vector_call(launch, node);
  if (node->kind == NODE_SWITCH || node->kind == NODE_GOTO || node->kind == NODE_CONTINUE ||
      node->op == OP_AND || node->op == OP_OR || reuses_memory(node) ||
      (node->field && node->field->bit_width >= 0))
    return false;
  return has_vector_type(node->type) && !(node_target(node) && node->type->kind == TYPE_RECORD) &&
         is_vector_arithmetic(node);
}

/* Each iteration goes a few elements further, or none. Peeling takes clamps out of a subscript. */
static bool is_vector_access(const Launch *launch, const Loop *loop, const Access *access) {
  Algebra *algebra = launch->nest->algebra;
  bool is_peeled = schedule_find(launch->schedule, TRANSFORM_SPLIT, loop);
  FOR_EACH(index, access->index) {
    int64_t slope, stride;
    if (!poly_depends_on(index, loop->counter) && !index->from_data) continue;
    bool is_linear = ALL(symbol, poly_symbols(algebra->arena, index),
                         symbol == loop->counter || symbol->depth < loop->depth ||
                             symbol->kind == SYMBOL_COUNTER || (is_peeled && !symbol->from_data));
    if (!is_linear || !poly_is_constant(poly_coefficient(algebra, index, loop->counter), &slope) ||
        !poly_is_constant(access->array->dimensions.items[index_index]->stride, &stride) ||
        (slope < 0 && launch->nest->reductions.count > 0) ||
        llabs(slope * stride) > LONGEST_VECTOR_STRIDE * access->array->element_size ||
        access->array->dimensions.items[index_index]->level < access->array->level)
      return false;
  }
  return access_is_unconditional(algebra, access) && !has_narrow_subscript(algebra->arena, access);
}

/* Which iteration wrote it last must then be followed, one by one. */
static bool leaves_chosen_value(const Nest *nest, const Loop *loop, const Array *array) {
  const Capture *capture = array->kind == ARRAY_SCALAR ? find_capture(nest->captures, array->var) : NULL;
  return ANY(access, array->accesses,
             access->is_write && loop_encloses(loop, access->loop) &&
                 (array->needs_marks ||
                  (capture && capture->is_set && !access_is_unconditional(nest->algebra, access))));
}

static bool suits_vectors(const Launch *launch, const Loop *loop) {
  const Nest *nest = launch->nest;
  bool is_summed = schedule_find(launch->schedule, TRANSFORM_STRIP_MINE, loop);
  return (!loop->carries_scalar || is_summed) &&
         (nest->reductions.count == 0 || is_summed || !loop->carries_floating) && !loop_stays_short(loop) &&
         is_countable(loop) && !nest->unit->environment.reads_flags &&
         ALL(var, loop->stepped,
             var->type->size == 8 || !var->type->is_unsigned || counts_up_unsigned(loop)) &&
         ALL(node, nodes_under(nest->unit->arena, KID(loop->node, LOOP_BODY)),
             is_vector_operation(launch, node)) &&
         !ANY(array, nest->arrays, leaves_chosen_value(nest, loop, array)) &&
         ALL(array, nest->arrays,
             !is_shared_data(array) || array->is_forwarded ||
                 ALL(access, array->accesses,
                     !loop_encloses(loop, access->loop) || is_vector_access(launch, loop, access)));
}

Loops find_vector_loops(const Launch *launch) {
  Loops loops = {0};
  FOR_EACH(loop, launch->nest->loops) {
    Schedule schedule = launch->schedule;
    bool is_asked = schedule_find(schedule, TRANSFORM_VECTORISE, loop) ||
                    schedule_find(schedule, TRANSFORM_LANES, loop) ||
                    schedule_find(schedule, TRANSFORM_INTERCHANGE, loop);
    if (launch->tiling ? loop == launch->tiling->column : is_asked && suits_vectors(launch, loop))
      PUSH(launch->nest->unit->arena, loops, loop);
  }
  return loops;
}
