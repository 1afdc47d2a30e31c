/* Loops that visit the points of a set in a given order, and the ends of sets, as trees. isl generates them.
 */
#include "ir/walk.h"
#include "poly/model.h"

#include <isl/ast_build.h>
#include <isl/id.h>
#include <isl/union_map.h>
#include <isl/val.h>

typedef struct {
  Checker checker;
  bool has_failed;
  Symbol *vector_counter; /* a loop over it has independent iterations */
} Scanner;

/* Stands in for whatever isl could not give. */
static Node *failure(Scanner *scanner) {
  scanner->has_failed = true;
  return node_integer(scanner->checker.arena, &type_index, 0);
}

static void *take_user(isl_id *id) {
  void *user = isl_id_get_user(id);
  isl_id_free(id);
  return user;
}

static Node *expression_node(Scanner *scanner, isl_ast_expr *expression);

static Node *argument_node(Scanner *scanner, isl_ast_expr *operation, int index) {
  return expression_node(scanner, isl_ast_expr_get_op_arg(operation, index));
}

static Node *combined(Scanner *scanner, enum isl_ast_expr_op_type type, Node *left, Node *right) {
  static const Operator operators[] = {[isl_ast_expr_op_and] = OP_AND,    [isl_ast_expr_op_and_then] = OP_AND,
                                       [isl_ast_expr_op_or] = OP_OR,      [isl_ast_expr_op_or_else] = OP_OR,
                                       [isl_ast_expr_op_add] = OP_ADD,    [isl_ast_expr_op_sub] = OP_SUB,
                                       [isl_ast_expr_op_mul] = OP_MUL,    [isl_ast_expr_op_div] = OP_DIV,
                                       [isl_ast_expr_op_pdiv_q] = OP_DIV, [isl_ast_expr_op_pdiv_r] = OP_MOD,
                                       [isl_ast_expr_op_zdiv_r] = OP_MOD, [isl_ast_expr_op_eq] = OP_EQ,
                                       [isl_ast_expr_op_le] = OP_LE,      [isl_ast_expr_op_lt] = OP_LT,
                                       [isl_ast_expr_op_ge] = OP_GE,      [isl_ast_expr_op_gt] = OP_GT};
  Arena *arena = scanner->checker.arena;
  if (type == isl_ast_expr_op_min) return CALL(arena, INTRINSIC_MIN, left, right);
  if (type == isl_ast_expr_op_max) return CALL(arena, INTRINSIC_MAX, left, right);
  if (type == isl_ast_expr_op_fdiv_q) return CALL(arena, INTRINSIC_FLOOR, left, right);
  if (type < 0 || type >= COUNT_OF(operators) || !operators[type]) return failure(scanner);
  return node_binary(arena, operators[type], operators[type] >= OP_LT ? &type_int : &type_index, left, right);
}

static Node *operation_node(Scanner *scanner, isl_ast_expr *operation) {
  Arena *arena = scanner->checker.arena;
  enum isl_ast_expr_op_type type = isl_ast_expr_get_op_type(operation);
  Node *value = argument_node(scanner, operation, 0);
  if (type == isl_ast_expr_op_minus) return node_add_term(arena, NULL, -1, value);
  if (type == isl_ast_expr_op_cond || type == isl_ast_expr_op_select)
    return NODE(arena, NODE_CONDITIONAL, &type_index, value, argument_node(scanner, operation, 1),
                argument_node(scanner, operation, 2));
  for (int i = 1; i < isl_ast_expr_get_op_n_arg(operation); i++)
    value = combined(scanner, type, value, argument_node(scanner, operation, i));
  return value;
}

/* Symbols lie below 2^48, so a small factor cannot overflow. A large constant stands alone. */
static Node *integer_node(Scanner *scanner, isl_val *value) {
  bool fits = value && isl_val_cmp_si(value, INT32_MAX) < 0 && isl_val_cmp_si(value, -INT32_MAX) > 0;
  Node *node = fits ? node_integer(scanner->checker.arena, &type_int, isl_val_get_num_si(value)) : NULL;
  isl_val_free(value);
  return node ? node : failure(scanner);
}

/* Takes the expression. */
static Node *expression_node(Scanner *scanner, isl_ast_expr *expression) {
  Arena *arena = scanner->checker.arena;
  enum isl_ast_expr_type type = isl_ast_expr_get_type(expression);
  Symbol *symbol = type == isl_ast_expr_id ? take_user(isl_ast_expr_get_id(expression)) : NULL;
  Node *node = symbol                     ? node_var(arena, symbol_var(arena, symbol))
               : type == isl_ast_expr_int ? integer_node(scanner, isl_ast_expr_get_val(expression))
               : type == isl_ast_expr_op  ? operation_node(scanner, expression)
                                          : failure(scanner);
  isl_ast_expr_free(expression);
  return node;
}

static Node *tree_of(Scanner *scanner, isl_ast_node *ast);

static Node *loop_of(Scanner *scanner, isl_ast_node *ast) {
  Arena *arena = scanner->checker.arena;
  Node *counter = expression_node(scanner, isl_ast_node_for_get_iterator(ast));
  if (!counter->var) return counter;
  Node *loop =
      NODE(arena, NODE_LOOP, NULL,
           node_declare(arena, counter->var, expression_node(scanner, isl_ast_node_for_get_init(ast))),
           expression_node(scanner, isl_ast_node_for_get_cond(ast)),
           node_assign(arena, OP_ADD, counter, expression_node(scanner, isl_ast_node_for_get_inc(ast))),
           tree_of(scanner, isl_ast_node_for_get_body(ast)));
  if (counter->var->symbol == scanner->vector_counter) loop->hint = HINT_INDEPENDENT;
  return node_copy(arena, loop);
}

static Node *branch_of(Scanner *scanner, isl_ast_node *ast) {
  bool has_else = isl_ast_node_if_has_else(ast) == isl_bool_true;
  return NODE(scanner->checker.arena, NODE_IF, NULL, expression_node(scanner, isl_ast_node_if_get_cond(ast)),
              tree_of(scanner, isl_ast_node_if_get_then(ast)),
              has_else ? tree_of(scanner, isl_ast_node_if_get_else(ast)) : NULL);
}

static Node *block_of(Scanner *scanner, isl_ast_node *ast) {
  Node *block = NODE(scanner->checker.arena, NODE_BLOCK, NULL);
  isl_ast_node_list *parts = isl_ast_node_block_get_children(ast);
  for (int i = 0; i < isl_ast_node_list_size(parts); i++)
    PUSH(scanner->checker.arena, block->kids, tree_of(scanner, isl_ast_node_list_get_at(parts, i)));
  scanner->has_failed |= !parts;
  isl_ast_node_list_free(parts);
  return block;
}

static Node *visit_of(Scanner *scanner, isl_ast_node *ast) {
  Arena *arena = scanner->checker.arena;
  isl_ast_expr *call = isl_ast_node_user_get_expr(ast), *name = isl_ast_expr_get_op_arg(call, 0);
  const Visit *visit = take_user(isl_ast_expr_get_id(name));
  Node *block = NODE(arena, NODE_BLOCK, NULL);
  if (visit)
    FOR_EACH(counter, visit->counters)
      PUSH(arena, block->kids,
           node_declare(arena, symbol_var(arena, counter), argument_node(scanner, call, counter_index + 1)));
  PUSH(arena, block->kids, visit ? visit->code : failure(scanner));
  isl_ast_expr_free(name);
  isl_ast_expr_free(call);
  return node_copy(arena, block);
}

/* Takes the tree. */
static Node *tree_of(Scanner *scanner, isl_ast_node *ast) {
  enum isl_ast_node_type type = isl_ast_node_get_type(ast);
  Node *node = type == isl_ast_node_for     ? loop_of(scanner, ast)
               : type == isl_ast_node_if    ? branch_of(scanner, ast)
               : type == isl_ast_node_block ? block_of(scanner, ast)
               : type == isl_ast_node_user  ? visit_of(scanner, ast)
                                            : failure(scanner);
  isl_ast_node_free(ast);
  return node;
}

static isl_set *set_of(Checker *checker, Points points) {
  return isl_map_range(map_over(checker, points.when, (Polys){0}, points.values));
}

/* There is at least one. */
static isl_set *union_of(Checker *checker, PointsList list) {
  isl_set *all = NULL;
  FOR_EACH(points, list)
    all = points_index ? isl_set_union(all, set_of(checker, points)) : set_of(checker, points);
  return isl_set_coalesce(all);
}

static isl_set *values_where(Checker *checker, Cond *cond) {
  return isl_set_params(set_of(checker, (Points){cond}));
}

/* From the visit's counters to its time. */
static isl_map *schedule_of(Checker *checker, const Visit *visit) {
  Polys counters = {0};
  FOR_EACH(counter, visit->counters) PUSH(checker->arena, counters, poly_symbol(checker->algebra, counter));
  isl_map *map = map_over(checker, visit->time.when, counters, visit->time.values);
  if (visit->last_of.count > 0) {
    isl_map *ranks = map_over(checker, visit->time.when, counters, visit->rank);
    ranks = isl_map_intersect_range(ranks, isl_set_lexmax(union_of(checker, visit->last_of)));
    map = isl_map_intersect_domain(map, isl_map_domain(ranks));
  }
  return isl_map_set_tuple_id(map, isl_dim_in, isl_id_alloc(checker->isl, "visit", (void *)visit));
}

/* isl orders statements of equal time by their addresses, so no two may have one. */
Node *scan(const Nest *nest, Visits visits, Cond *context, int vector_axis) {
  Scanner scanner = {checker_of(nest)};
  Checker *checker = &scanner.checker;
  isl_union_map *schedule = isl_union_map_empty_ctx(checker->isl);
  isl_id_list *counters = isl_id_list_alloc(checker->isl, 0);
  for (int i = 0; i < visits.count; i++)
    schedule = isl_union_map_add_map(schedule, schedule_of(checker, &visits.items[i]));
  for (int axis = 0; visits.count > 0 && axis < visits.items[0].time.values.count; axis++) {
    Symbol *counter = symbol_named(checker->algebra, "at");
    counters = isl_id_list_add(counters, isl_id_alloc(checker->isl, "at", counter));
    if (axis == vector_axis) scanner.vector_counter = counter;
  }
  isl_ast_build *build =
      isl_ast_build_set_iterators(isl_ast_build_from_context(values_where(checker, context)), counters);
  Node *code = tree_of(&scanner, isl_ast_build_node_from_schedule_map(build, schedule));
  isl_ast_build_free(build);
  checker_release(checker);
  return scanner.has_failed ? NULL : code;
}

/* Takes the piece. */
static Node *least_of_piece(Scanner *scanner, isl_set *piece, isl_set *context, Node *otherwise) {
  isl_pw_aff *least = isl_pw_aff_coalesce(isl_set_dim_min(piece, 0));
  isl_set *exists =
      isl_set_coalesce(isl_set_intersect(isl_pw_aff_domain(isl_pw_aff_copy(least)), isl_set_copy(context)));
  isl_ast_build *anywhere = isl_ast_build_from_context(isl_set_copy(context)),
                *there = isl_ast_build_from_context(isl_set_copy(exists));
  Node *value = otherwise;
  if (!is_empty(exists)) {
    Node *test = expression_node(scanner, isl_ast_build_expr_from_set(anywhere, isl_set_copy(exists)));
    value = expression_node(scanner, isl_ast_build_expr_from_pw_aff(there, isl_pw_aff_copy(least)));
    if (test->kind != NODE_INTEGER)
      value = NODE(scanner->checker.arena, NODE_CONDITIONAL, &type_index, test, value, otherwise);
  }
  isl_ast_build_free(anywhere);
  isl_ast_build_free(there);
  isl_set_free(exists);
  isl_pw_aff_free(least);
  return value;
}

/* Takes both sets. Piece by piece, the code grows only linearly. `ceiling` is a leaf that no value exceeds.
 */
static Node *least_in(Scanner *scanner, isl_set *set, isl_set *known, Node *ceiling) {
  Arena *arena = scanner->checker.arena;
  set = isl_set_coalesce(isl_set_compute_divs(isl_set_intersect_params(set, isl_set_copy(known))));
  isl_basic_set_list *pieces = isl_set_get_basic_set_list(set);
  Node *least = NULL;
  for (int i = 0; i < isl_basic_set_list_size(pieces); i++) {
    isl_set *piece = isl_set_from_basic_set(isl_basic_set_list_get_at(pieces, i));
    Node *own = least_of_piece(scanner, piece, known, node_copy(arena, ceiling));
    least = least ? CALL(arena, INTRINSIC_MIN, least, own) : own;
  }
  scanner->has_failed |= !pieces;
  isl_basic_set_list_free(pieces);
  isl_set_free(set);
  isl_set_free(known);
  return least ? least : node_copy(arena, ceiling);
}

Node *least_of(const Nest *nest, PointsList list, Cond *context, Node *ceiling) {
  Scanner scanner = {checker_of(nest)};
  Checker *checker = &scanner.checker;
  Node *least = list.count > 0
                    ? least_in(&scanner, union_of(checker, list), values_where(checker, context), ceiling)
                    : ceiling;
  checker_release(checker);
  return scanner.has_failed ? NULL : least;
}
static isl_set *first_dimension(isl_set *set) {
  return isl_set_project_out(set, isl_dim_set, 1, (unsigned)isl_set_dim(set, isl_dim_set) - 1);
}

Run find_run(const Nest *nest, RunQuery query) {
  Scanner scanner = {checker_of(nest)};
  Checker *checker = &scanner.checker;
  isl_set *gaps = NULL;
  FOR_EACH(cover, query.covers) {
    isl_set *own =
        first_dimension(isl_set_subtract(set_of(checker, cover.needed), union_of(checker, cover.given)));
    gaps = cover_index ? isl_set_union(gaps, own) : own;
  }
  if (query.obstacles.count > 0) gaps = isl_set_union(gaps, union_of(checker, query.obstacles));
  isl_set *context = values_where(checker, query.context);
  isl_set *full = isl_set_subtract(set_of(checker, query.candidates), isl_set_copy(gaps));
  isl_set *has_started =
      isl_set_params(isl_set_intersect(isl_set_copy(full), set_of(checker, query.at_start)));
  has_started =
      isl_set_from_basic_set(isl_set_simple_hull(isl_set_intersect(has_started, isl_set_copy(context))));
  Run run = {least_in(&scanner, full, context, query.ceiling)};
  run.end = least_in(&scanner, isl_set_intersect(gaps, set_of(checker, query.after_start)), has_started,
                     query.ceiling);
  checker_release(checker);
  return scanner.has_failed ? (Run){0} : run;
}