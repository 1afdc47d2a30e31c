/* The kernels of wavefronts. One runs a piece of a row, or the same columns of several rows, each trailing
 * the one above. Scalars that pass from one piece of a row to the next wait in memory that the runtime keeps
 * for it. */
#include "ir/liveness.h"
#include "plan/nest/lowering.h"

/* A box may reach one column past the row's last, where the statements after the loop run. */
static Node *holds_column(Arena *arena, int side, Node *column) {
  Node *first = box_first(arena, side), *end = index_operation(arena, OP_ADD, first, box_count(arena, side));
  return node_join(arena, OP_AND, compare(arena, OP_LE, first, column), compare(arena, OP_LT, column, end));
}

static Node *row_length(Lowering *lowering, const Loop *loop) {
  Arena *arena = lowering->arena;
  Algebra *algebra = lowering->nest->algebra;
  const Symbol *row = lowering->nest->loops.items[0]->counter;
  int64_t growth = 0;
  poly_is_constant(poly_coefficient(algebra, loop->bound, row), &growth);
  Node *bound =
      invariant_node(lowering->launch, poly_substitute(algebra, loop->bound, row, poly_constant(algebra, 0)));
  if (growth != 0)
    bound =
        index_operation(arena, OP_ADD, bound,
                        index_operation(arena, OP_MUL, index_constant(arena, growth), box_first(arena, 0)));
  return trips_within(arena, loop, bound);
}

static Nodes row_statements(Arena *arena, const Loop *inner) {
  return node_statements(arena, KID(inner->parent->node, LOOP_BODY));
}

/* The scalars that a row sets, and that its inner loop or the statements after that may read. */
static Vars find_row_state(const Nest *nest, const Loop *inner) {
  Arena *arena = nest->unit->arena;
  Nodes statements = row_statements(arena, inner);
  int position = INDEX_OF(statements, inner->node);
  Node *rest = node_new(arena, NODE_BLOCK, NULL, statements.items + position, statements.count - position);
  Vars state = {0}, own = declared_variables(arena, rest);
  FOR_EACH_OF(var, changed_variables(arena, KID(inner->parent->node, LOOP_BODY))) {
    const Capture *capture = find_capture(nest->captures, var);
    bool is_in_scope =
        capture ? !capture->by_address
                : ANY(statement, statements, statement->kind == NODE_DECLARE && statement->var == var);
    if (is_in_scope && type_is_scalar(var->type) && var->storage != STORAGE_STATIC_LOCAL &&
        !var->is_partial && node_mentions(rest, var) && !CONTAINS(own, var) &&
        is_read_first(arena, var, rest))
      PUSH(arena, state, var);
  }
  return state;
}

static Node *state_of_row(Lowering *lowering, Node *row) {
  Arena *arena = lowering->arena;
  Node *bytes = index_constant(arena, (int64_t)lowering->launch->row_state.count * SCALAR_BYTES);
  return node_binary(arena, OP_ADD, type_pointer_to(arena, &type_char),
                     node_intrinsic(arena, INTRINSIC_ROW_STATE, 0),
                     index_operation(arena, OP_MUL, row, bytes));
}

/* Saves or restores the scalars of row `row` of the box. */
static Node *move_state(Lowering *lowering, int row, bool saves) {
  Arena *arena = lowering->arena;
  Node *moves = BLOCK(arena);
  FOR_EACH(var, lowering->launch->row_state) {
    Node *start = state_of_row(lowering, index_constant(arena, row));
    Node *address = node_binary(arena, OP_ADD, start->type, start,
                                int_constant(arena, (int64_t)var_index * SCALAR_BYTES));
    Node *slot = node_deref(arena, as_pointer_to(arena, var->type, address)), *use = node_var(arena, var);
    PUSH(arena, moves->kids, node_assign(arena, OP_NONE, saves ? slot : use, saves ? use : slot));
  }
  return moves;
}

static bool runs_in_every_piece(const Nest *nest, Node *statement) {
  if (!nest->rows_have_state) return statement_is_repeatable(nest, statement);
  return statement->kind == NODE_DECLARE &&
         (!KID(statement, 0) || statement->var->storage != STORAGE_AUTOMATIC);
}

/* A declaration stays in every piece, without its value. */
static void confine(Arena *arena, Node *statement, Node *test) {
  Node *alone = node_detach(arena, statement);
  if (statement->kind != NODE_DECLARE) {
    *statement = *if_then(arena, test, alone);
    return;
  }
  Node *assignment = assign_to(arena, alone->var, KID(alone, 0));
  KID(alone, 0) = NULL;
  *statement = *SEQUENCE(arena, alone, if_then(arena, test, assignment));
}

/* Along diagonals the kernel runs point by point, so what stands beside the middle one of three loops needs a
 * column too. */
static Node *holds_end(Lowering *lowering, const Loop *loop, bool is_start) {
  Arena *arena = lowering->arena;
  const Transform *diagonals = schedule_find(lowering->schedule, TRANSFORM_DIAGONALS, NULL);
  Node *test =
      holds_column(arena, loop->depth - 1, is_start ? index_constant(arena, 0) : row_length(lowering, loop));
  return diagonals && loop->depth < LAST(lowering->band)->depth
             ? node_join(arena, OP_AND, test, holds_end(lowering, LAST(lowering->band), is_start))
             : test;
}

static void confine_to_ends(Lowering *lowering, const Loop *inner) {
  Arena *arena = lowering->arena;
  Nodes statements = row_statements(arena, inner);
  int position = INDEX_OF(statements, inner->node);
  FOR_EACH(statement, statements) {
    if (statement_index == position || runs_in_every_piece(lowering->nest, statement)) continue;
    confine(arena, statement, holds_end(lowering, inner, statement_index < position));
  }
}

static void carry_state(Lowering *lowering, Node *columns) {
  Arena *arena = lowering->arena;
  Node *goes_on = compare(arena, OP_GT, box_first(arena, 1), index_constant(arena, 0));
  *columns = *BLOCK(arena, if_then(arena, goes_on, move_state(lowering, 0, false)),
                    node_detach(arena, columns), move_state(lowering, 0, true));
}

static CountedLoop within_row(Lowering *lowering, Loop *loop) {
  CountedLoop counted = restrict_to_box(lowering, loop, loop->depth - 1);
  if (loop->depth == 1) return counted;
  Node *rest = index_operation(lowering->arena, OP_SUB, row_length(lowering, loop), counted.first);
  counted.count = CALL(lowering->arena, INTRINSIC_MIN, counted.count, rest);
  return counted;
}

/* Sets up row `row` of the box in `block`, and returns its body and step. `ending` gets what follows the
 * loop. */
static Node *trailing_row(Lowering *lowering, const Transform *jam, int row, Node *block, Node *ending) {
  Arena *arena = lowering->arena;
  const Loop *inner = jam->other;
  Node *setup = SEQUENCE(arena);
  FOR_EACH_OF(statement, row_statements(arena, inner)) {
    if (statement == inner->node) break;
    if (runs_in_every_piece(lowering->nest, statement))
      PUSH(arena, setup->kids, statement);
    else if (statement->kind == NODE_DECLARE)
      PUSH(arena, setup->kids, node_declare(arena, statement->var, NULL));
  }
  PUSH(arena, setup->kids, move_state(lowering, row, false));
  if (KID(inner->node, LOOP_INIT)) PUSH(arena, setup->kids, KID(inner->node, LOOP_INIT));
  Node *lag = index_constant(arena, (int64_t)row * jam->lag);
  advance_counters(arena, inner, index_operation(arena, OP_SUB, box_first(arena, inner->depth - 1), lag),
                   setup);
  Node *code = SEQUENCE(arena, setup, BLOCK(arena, KID(inner->node, LOOP_BODY), KID(inner->node, LOOP_STEP)),
                        move_state(lowering, row, true));
  Table renamed = {0};
  declare_stepped(arena, inner->parent, index_constant(arena, row), &renamed, block);
  declare_own_scratch(arena, code, &renamed, block);
  code = node_clone(arena, code, &renamed);
  PUSH(arena, block->kids, KID(code, 0));
  PUSH(arena, ending->kids, KID(code, 2));
  return KID(code, 1);
}

static Node *interleaved_rows(Lowering *lowering, const Transform *jam) {
  const Loop *inner = jam->other;
  Arena *arena = lowering->arena;
  Node *block = BLOCK(arena, restrict_to_box(lowering, inner->parent, inner->depth - 2).setup);
  Node *body = BLOCK(arena), *ending = SEQUENCE(arena);
  for (int row = 0; row < jam->amount; row++)
    PUSH(arena, body->kids, trailing_row(lowering, jam, row, block, ending));
  Var *left = declare_new(arena, block, "left", &type_index, box_count(arena, inner->depth - 1));
  PUSH(arena, block->kids, count_down(arena, left, 1, NULL, body));
  PUSH(arena, block->kids, ending);
  return node_copy(arena, block);
}

void confine_wavefront(Lowering *lowering) {
  VEC(CountedLoop) counted = {0};
  FOR_EACH(loop, lowering->band) {
    if (loop_index > 0) confine_to_ends(lowering, loop);
    PUSH(lowering->arena, counted, within_row(lowering, loop));
  }
  track_last_values(lowering->nest);
  FOR_EACH(loop, counted)
    (schedule_find(lowering->schedule, TRANSFORM_PIVOT, loop.loop) ? split_at_pivot : rebuild_loop)(lowering,
                                                                                                    loop);
  if (lowering->launch->row_state.count > 0) carry_state(lowering, lowering->band.items[1]->node);
}

/* Makes the code for a piece of a row run one point: at `column`, in row `row` of the box. */
static void confine_to_point(Lowering *lowering, Node *code, int side, Var *row, Var *column) {
  Arena *arena = lowering->arena;
  FOR_EACH_OF(node, nodes_under(arena, code)) {
    if (node->kind != NODE_INTRINSIC) continue;
    bool is_own = node->value == side || node->value == side - 1;
    if (node->intrinsic == INTRINSIC_ROW_STATE)
      *node = *state_of_row(lowering, node_var(arena, row));
    else if (node->intrinsic == INTRINSIC_BOX_COUNT && is_own)
      *node = *index_constant(arena, 1);
    else if (node->intrinsic == INTRINSIC_BOX_FIRST && is_own)
      *node = *(node->value == side
                    ? node_var(arena, column)
                    : index_operation(arena, OP_ADD, box_first(arena, side - 1), node_var(arena, row)));
  }
}

/* Runs `body` for each row from `first` to before `end`, in the order 1, 0, 3, 2 and so on. A constant stride
 * would lead the processor to prefetch the rows below, and take them from the cache of the thread that has
 * them. The points of a diagonal are independent, so any order is legal. */
static Node *across_rows(Arena *arena, Var *row, Node *first, Node *end, Node *body) {
  Node *block = BLOCK(arena);
  Var *top = declare_new(arena, block, "top", &type_index, first);
  Node *count = index_operation(arena, OP_SUB, end, node_var(arena, top));
  Var *last = declare_new(arena, block, "last", &type_index, node_add_term(arena, count, -1, NULL));
  Var *turn = var_new(arena, "turn", &type_index);
  Node *partner = index_operation(arena, OP_BIT_XOR, node_var(arena, turn), index_constant(arena, 1));
  Node *place = index_operation(arena, OP_ADD, node_var(arena, top),
                                CALL(arena, INTRINSIC_MIN, partner, node_var(arena, last)));
  PUSH(arena, block->kids,
       loop_over(arena, turn, index_constant(arena, 0), OP_LE, node_var(arena, last),
                 BLOCK(arena, node_declare(arena, row, place), body)));
  return block;
}

/* The box's columns are those of its first row, and each further row's are only the skew to the left. So the
 * thread below can start as early as the dependences allow. Each row enters and leaves the box one step after
 * the one above, but not before its own column 0. */
static void go_along_diagonals(Lowering *lowering, const Transform *diagonals) {
  Arena *arena = lowering->arena;
  int side = diagonals->other->depth - 1;
  Node *point = node_copy(arena, lowering->nest->loop), *body = BLOCK(arena);
  Var *step = var_new(arena, "step", &type_index), *row = var_new(arena, "row", &type_index);
  Node *behind = index_operation(arena, OP_MUL, node_var(arena, row), index_constant(arena, diagonals->lag));
  confine_to_point(lowering, point, side, row,
                   declare_new(arena, body, "column", &type_index,
                               index_operation(arena, OP_SUB, node_var(arena, step), behind)));
  PUSH(arena, body->kids, point);
  Node *started =
      index_operation(arena, OP_DIV, node_var(arena, step), index_constant(arena, diagonals->lag));
  Node *done = index_operation(arena, OP_SUB, node_var(arena, step), box_first(arena, side));
  Node *entered = node_add_term(arena, CALL(arena, INTRINSIC_MIN, started, done), 1, NULL);
  Node *left = node_add_term(arena, index_operation(arena, OP_SUB, done, box_count(arena, side)), 1, NULL);
  Node *rows = across_rows(arena, row, CALL(arena, INTRINSIC_MAX, left, index_constant(arena, 0)),
                           CALL(arena, INTRINSIC_MIN, box_count(arena, side - 1), entered), body);
  Node *steps = node_add_term(
      arena, index_operation(arena, OP_ADD, box_count(arena, side), box_count(arena, side - 1)), -1, NULL);
  *lowering->nest->loop =
      *node_copy(arena, loop_over(arena, step, box_first(arena, side), OP_LT,
                                  index_operation(arena, OP_ADD, box_first(arena, side), steps), rows));
}

void lower_wavefront(Lowering *lowering) {
  Arena *arena = lowering->arena;
  if (lowering->nest->rows_have_state)
    lowering->launch->row_state = find_row_state(lowering->nest, lowering->band.items[1]);
  redirect_private_memory(lowering);
  const Transform *jam = schedule_jam(lowering->schedule);
  Node *together = jam && jam->kind == TRANSFORM_JAM ? interleaved_rows(lowering, jam) : NULL;
  confine_wavefront(lowering);
  if (jam && !together) go_along_diagonals(lowering, jam);
  if (!together) return;
  Node *rows = jam->loop->node;
  Node *is_together = compare(arena, OP_EQ, box_part(arena), node_intrinsic(arena, INTRINSIC_INTERLEAVED, 0));
  *rows = *NODE(arena, NODE_IF, NULL, is_together, together, node_detach(arena, rows));
}
