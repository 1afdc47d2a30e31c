/* The code of iterations that run in lanes: their inner loops go outside, and a loop over the lanes goes
 * around each segment between those. A product also takes several rows at once, keeps its sums in registers,
 * and first copies what the rows share into a panel in the order of use. */
#include "plan/cost.h"
#include "plan/nest/lanes.h"

/* An element that a product's inner loop updates in every iteration. */
typedef struct {
  Nodes uses;
  Var *var;
} LaneSum;

typedef struct {
  Lowering *lowering;
  const Nest *nest;
  Arena *arena;
  const Lanes *layout;
  Vars changed;                    /* by the program */
  Var *lanes_here, *pitch, *panel; /* the width of this set; that of scratch; the panel or NULL */
  Vars scratch;                    /* where the copies of each start */
  Nodes packed;
  VEC(LaneSum) sums;

  /* For the version being written. */
  int height;
  bool is_full, is_packing, is_in_depth;
  Table uniform, cells[PRODUCT_ROWS];
  Vars uniform_variables;
  Nodes definitions;
  Var *cursor;
} LaneWriter;

static Node *use(const LaneWriter *writer, Var *var) { return node_var(writer->arena, var); }

static Node *cell(LaneWriter *writer, int row, const Var *var, Var *lane) {
  return element_of(writer->arena, use(writer, table_find_pointer(&writer->cells[row], var)), var->type,
                    use(writer, lane));
}

static void declare_cells(LaneWriter *writer, const Var *var, Node *block) {
  Type *type = array_of(writer->arena, var->type, writer->layout->width);
  for (int row = 0; row < writer->height; row++)
    table_put_pointer(writer->arena, &writer->cells[row], var,
                      declare_new(writer->arena, block, var->name, type, NULL));
}

/* Each operand has its own stretch of a step of the panel. */
static int64_t panel_offset(const LaneWriter *writer, int operand) {
  int64_t bytes = 0;
  for (int i = 0; i < operand; i++)
    bytes += (writer->packed.items[i]->type->size * writer->layout->width + 15) / 16 * 16;
  return bytes;
}

static Node *panel_cell(LaneWriter *writer, int operand, Var *lane) {
  Arena *arena = writer->arena;
  Type *type = writer->packed.items[operand]->type;
  Node *start = node_binary(arena, OP_ADD, writer->cursor->type, use(writer, writer->cursor),
                            index_constant(arena, panel_offset(writer, operand)));
  return element_of(arena, as_pointer_to(arena, type, start), type, use(writer, lane));
}

static Node *scratch_origin(LaneWriter *writer, LaneScratch scratch) {
  return as_pointer_to(writer->arena, &type_char,
                       scratch.local ? use(writer, scratch.local)
                                     : node_intrinsic(writer->arena, INTRINSIC_WINDOW_LOW, scratch.window));
}

/* The lanes' copies of an element lie next to each other. */
static Node *scratch_cell(LaneWriter *writer, int index, Node *lvalue, Var *lane) {
  Arena *arena = writer->arena;
  LaneScratch scratch = writer->layout->scratch.items[index];
  Type *bytes = type_pointer_to(arena, &type_char);
  Node *offset = index_operation(arena, OP_SUB, cast_to(arena, bytes, node_address(arena, lvalue)),
                                 scratch_origin(writer, scratch));
  Node *start = node_binary(arena, OP_ADD, bytes, use(writer, writer->scratch.items[index]),
                            index_operation(arena, OP_MUL, offset, use(writer, writer->pitch)));
  return element_of(arena, as_pointer_to(arena, lvalue->type, start), lvalue->type, use(writer, lane));
}

static int scratch_holding(const Lanes *layout, const Node *node) {
  FOR_EACH(scratch, layout->scratch)
    FOR_EACH(array, scratch.arrays)
      FOR_EACH(access, array->accesses)
        if (access->node == node) return scratch_index;
  return -1;
}

static bool is_scratch_declaration(const Lanes *layout, const Node *node) {
  return ANY(scratch, layout->scratch, node->kind == NODE_DECLARE && node->var == scratch.local);
}

/* Given an element of a true array, gcc vectorises a product's depth instead of its lanes, and then adds one
 * element at a time. NULL for any other node. */
static Node *through_row_pointer(Arena *arena, const Node *node) {
  if (node->kind != NODE_INDEX || node->is_implicit || !type_is_scalar(node->type)) return NULL;
  return element_of(arena, as_pointer_to(arena, node->type, KID(node, 0)), node->type, KID(node, 1));
}

/* What stands for a node of the program in one lane, or NULL if its copy does. */
static Node *replacement(LaneWriter *writer, const Node *node, Node *copy, int row, Var *lane) {
  Arena *arena = writer->arena;
  if (node->var && role_of(writer->layout, node->var) == LANE_EXPANDED) {
    if (node->kind == NODE_VAR) return cell(writer, row, node->var, lane);
    return KID(copy, 0) ? node_assign(arena, OP_NONE, cell(writer, row, node->var, lane), KID(copy, 0))
                        : SEQUENCE(arena);
  }
  if (is_scratch_declaration(writer->layout, node)) return SEQUENCE(arena);
  if (scratch_holding(writer->layout, node) >= 0)
    return scratch_cell(writer, scratch_holding(writer->layout, node), node_detach(arena, copy), lane);
  if (!writer->is_full || !writer->is_in_depth || writer->is_packing) return NULL;
  FOR_EACH(sum, writer->sums)
    if (CONTAINS(sum.uses, node)) return cell(writer, row, sum.var, lane);
  return CONTAINS(writer->packed, node) ? panel_cell(writer, INDEX_OF(writer->packed, node), lane)
                                        : through_row_pointer(arena, copy);
}

static Node *for_lane(LaneWriter *writer, Node *code, Table *renamed, int row, Var *lane) {
  Node *copy = node_clone(writer->arena, code, renamed);
  Nodes originals = nodes_under(writer->arena, code), copies = nodes_under(writer->arena, copy);
  for (int i = originals.count - 1; i >= 0; i--) {
    Node *other = replacement(writer, originals.items[i], copies.items[i], row, lane);
    if (other) *copies.items[i] = *other;
    FOR_EACH(scratch, writer->layout->scratch)
      if (originals.items[i]->kind == NODE_VAR && originals.items[i]->var == scratch.local)
        copies.items[i]->var = scratch.local;
  }
  return copy;
}

/* The block in which one lane of one row runs: its counters, its subscripts and its own scalars. */
static Node *open_lane(LaneWriter *writer, Node *segment, Table *renamed, int row, Var *lane) {
  Arena *arena = writer->arena;
  const Lanes *layout = writer->layout;
  Node *block = BLOCK(arena),
       *code = node_new(arena, NODE_SEQUENCE, NULL, writer->definitions.items, writer->definitions.count);
  FOR_EACH(definition, writer->uniform_variables)
    table_put_pointer(arena, renamed, definition, table_find_pointer(&writer->uniform, definition));
  declare_stepped(arena, layout->loop, use(writer, lane), renamed, block);
  if (layout->rows) declare_stepped(arena, layout->rows, index_constant(arena, row), renamed, block);
  Node *all = SEQUENCE(arena, code, segment);
  Vars assigned = assigned_variables(arena, all), declared = declared_variables(arena, all);
  FOR_EACH(var, assigned)
    if (!CONTAINS(declared, var) && role_of(layout, var) != LANE_EXPANDED)
      table_put_pointer(arena, renamed, var, declare_new(arena, block, var->name, var->type, NULL));
  PUSH(arena, block->kids, for_lane(writer, code, renamed, row, lane));
  return block;
}

static LoopHint lane_hint(const LaneWriter *writer, Node *segment) {
  FOR_EACH_OF(node, nodes_under(writer->arena, segment))
    if (reuses_memory(node) && !is_scratch_declaration(writer->layout, node)) return HINT_NONE;
  return HINT_INDEPENDENT;
}

/* Around a product's depth, lanes move operands into the panel, and sums into and out of registers. */
typedef enum { RUN_SEGMENT, PACK_OPERANDS, LOAD_SUMS, STORE_SUMS } LaneWork;

static Node *pack_operands(LaneWriter *writer, Table *renamed, int row, Var *lane) {
  Node *block = BLOCK(writer->arena);
  FOR_EACH(operand, writer->packed)
    PUSH(writer->arena, block->kids,
         node_assign(writer->arena, OP_NONE, panel_cell(writer, operand_index, lane),
                     for_lane(writer, operand, renamed, row, lane)));
  return block;
}

static Node *move_sums(LaneWriter *writer, bool stores, Table *renamed, int row, Var *lane) {
  Node *block = BLOCK(writer->arena);
  FOR_EACH(sum, writer->sums) {
    Node *places[] = {cell(writer, row, sum.var, lane),
                      for_lane(writer, sum.uses.items[0], renamed, row, lane)};
    PUSH(writer->arena, block->kids, node_assign(writer->arena, OP_NONE, places[stores], places[!stores]));
  }
  return block;
}

static void write_segment(LaneWriter *writer, Node *segment, LaneWork work, Node *out) {
  Arena *arena = writer->arena;
  Var *lane = var_new(arena, "lane", &type_int);
  Node *rows = BLOCK(arena);
  for (int row = 0; row < writer->height; row++) {
    Table renamed = {0};
    Node *block = open_lane(writer, segment, &renamed, row, lane);
    PUSH(arena, block->kids,
         work == RUN_SEGMENT     ? for_lane(writer, segment, &renamed, row, lane)
         : work == PACK_OPERANDS ? pack_operands(writer, &renamed, row, lane)
                                 : move_sums(writer, work == STORE_SUMS, &renamed, row, lane));
    PUSH(arena, rows->kids, block);
  }
  Node *count =
      writer->is_full ? int_constant(arena, writer->layout->width) : use(writer, writer->lanes_here);
  Node *loop = counting_loop(arena, lane, count, int_constant(arena, 1), rows);
  loop->hint = lane_hint(writer, segment);
  loop->is_lane_loop = writer->is_full;
  PUSH(arena, out->kids, loop);
}

static void write_block(LaneWriter *writer, Node *block, Node *out);

static Node *uniform_copy(LaneWriter *writer, Node *code) {
  FOR_EACH_OF(var, declared_variables(writer->arena, code))
    PUSH_UNIQUE(writer->arena, writer->uniform_variables, var);
  return node_clone(writer->arena, code, &writer->uniform);
}

static void write_loop(LaneWriter *writer, Node *loop, Node *out) {
  Arena *arena = writer->arena;
  const Lanes *layout = writer->layout;
  bool is_depth =
      writer->is_full && layout->depth && (loop == layout->depth->node || loop == layout->exchanged);
  Node *nothing = BLOCK(arena), *copy = node_detach(arena, loop);
  if (writer->is_packing && !is_depth) return;
  bool keeps_sums = is_depth && !writer->is_packing && writer->sums.count > 0;
  if (keeps_sums) write_segment(writer, nothing, LOAD_SUMS, out);
  KID(copy, LOOP_BODY) = nothing;
  copy = uniform_copy(writer, copy);
  copy->hint = HINT_NONE;
  if (is_depth)
    writer->cursor = declare_new(arena, out, "cursor", writer->panel->type, use(writer, writer->panel));
  writer->is_in_depth = is_depth;
  write_block(writer, KID(loop, LOOP_BODY), KID(copy, LOOP_BODY));
  writer->is_in_depth = false;
  if (is_depth)
    PUSH(arena, KID(copy, LOOP_BODY)->kids,
         node_assign(arena, OP_ADD, use(writer, writer->cursor),
                     index_constant(arena, panel_offset(writer, writer->packed.count))));
  PUSH(arena, out->kids, copy);
  if (keeps_sums) write_segment(writer, nothing, STORE_SUMS, out);
}

static void end_segment(LaneWriter *writer, Node *segment, Node *out) {
  if (writer->is_packing && writer->is_in_depth)
    write_segment(writer, BLOCK(writer->arena), PACK_OPERANDS, out);
  if (!writer->is_packing && segment->kids.count > 0) write_segment(writer, segment, RUN_SEGMENT, out);
  segment->kids = (Nodes){0};
}

static void write_block(LaneWriter *writer, Node *block, Node *out) {
  Arena *arena = writer->arena;
  Nodes statements = node_statements(arena, block);
  Node *segment = BLOCK(arena);
  int outside = writer->definitions.count;
  FOR_EACH(statement, statements) {
    const Var *defined = defined_variable(statement);
    LaneRole role = defined ? role_of(writer->layout, defined) : LANE_LOCAL;
    if (node_is_for(statement)) {
      end_segment(writer, segment, out);
      write_loop(writer, statement, out);
    } else if (role == LANE_UNIFORM) {
      PUSH(arena, out->kids, uniform_copy(writer, statement));
    } else if (role == LANE_REPEATED) {
      PUSH(arena, writer->definitions, statement);
    } else if (statement->kind != NODE_DECLARE || KID(statement, 0) ||
               !type_is_scalar(statement->var->type) || statement->var->address_taken) {
      PUSH(arena, segment->kids, statement);
    }
  }
  end_segment(writer, segment, out);
  writer->definitions.count = outside;
}

/* Variables that the program declares without a value and sets later are declared here. */
static Node *write_version(LaneWriter *writer, int height, bool is_full, bool is_packing) {
  Arena *arena = writer->arena;
  Node *out = BLOCK(arena), *program = writer->layout->program;
  writer->height = height;
  writer->is_full = is_full;
  writer->is_packing = is_packing;
  writer->uniform = (Table){0};
  writer->uniform_variables.count = 0;
  FOR_EACH_OF(var, assigned_variables(arena, program)) {
    if (role_of(writer->layout, var) != LANE_UNIFORM) continue;
    table_put_pointer(arena, &writer->uniform, var, declare_new(arena, out, var->name, var->type, NULL));
    PUSH(arena, writer->uniform_variables, var);
  }
  FOR_EACH(var, writer->changed)
    if (role_of(writer->layout, var) == LANE_EXPANDED && !is_packing) declare_cells(writer, var, out);
  FOR_EACH(sum, writer->sums)
    if (is_full && !is_packing) declare_cells(writer, sum.var, out);
  write_block(writer, program, out);
  return out;
}

static bool uses_only_subscripts(const LaneWriter *writer, Node *node, Node *forbidden) {
  Vars inside = changed_variables(writer->arena, forbidden);
  FOR_EACH_OF(part, nodes_under(writer->arena, node))
    if (part->kind == NODE_VAR && CONTAINS(writer->changed, part->var) &&
        (role_of(writer->layout, part->var) >= LANE_EXPANDED || CONTAINS(inside, part->var)))
      return false;
  return node->kind == NODE_INDEX && type_is_scalar(node->type) && !node_has_effects(writer->arena, node);
}

static bool is_in_definition(const LaneWriter *writer, const Node *node) {
  return ANY(statement, nodes_under(writer->arena, writer->layout->program),
             defined_variable(statement) &&
                 role_of(writer->layout, defined_variable(statement)) < LANE_EXPANDED &&
                 node_contains(statement, node));
}

static void find_packed(LaneWriter *writer, const Array *array) {
  const Lanes *layout = writer->layout;
  FOR_EACH(access, array->accesses)
    if (loop_encloses(layout->depth, access->loop) && access_varies_with(access, layout->loop) &&
        !access_varies_with(access, layout->rows) && !access->when->from_data && !array->gave_values &&
        access_is_unconditional(writer->nest->algebra, access) &&
        uses_only_subscripts(writer, access->node, NULL) && !is_in_definition(writer, access->node))
      PUSH_UNIQUE(writer->arena, writer->packed, access->node);
}

static void find_sum(LaneWriter *writer, const Array *array) {
  const Lanes *layout = writer->layout;
  const Access *first = NULL;
  LaneSum sum = {0};
  FOR_EACH(overlap, writer->nest->guards.overlaps)
    if (overlap.may_coincide && (overlap.written == array || overlap.other == array))
      FOR_EACH(access, (overlap.written == array ? overlap.other : overlap.written)->accesses)
        if (loop_encloses(layout->depth, access->loop)) return;
  bool is_written = false;
  FOR_EACH(access, array->accesses) {
    if (!loop_encloses(layout->depth, access->loop)) continue;
    if (!first) first = access;
    if (!node_equal(first->node, access->node) || access->is_partial || access->through_pointer ||
        !access_is_unconditional(writer->nest->algebra, access) ||
        !uses_only_subscripts(writer, access->node,
                              layout->exchanged ? layout->exchanged : layout->depth->node))
      return;
    is_written |= access->is_write;
    PUSH_UNIQUE(writer->arena, sum.uses, access->node);
  }
  if (!is_written) return;
  sum.var = var_new(writer->arena, "sum", first->node->type);
  PUSH(writer->arena, writer->sums, sum);
}

/* Runs the body for `size` iterations at a time, while `least` are left. */
static Node *stride_loop(LaneWriter *writer, CountedLoop counted, Var *left, Node *least, Node *size,
                         Node *body) {
  Arena *arena = writer->arena;
  Node *next = BLOCK(arena, body, node_assign(arena, OP_SUB, use(writer, left), size));
  advance_counters(arena, counted.loop, size, next);
  return NODE(arena, NODE_LOOP, NULL, NULL, compare(arena, OP_GE, use(writer, left), least), NULL, next);
}

static Node *is_full_set(LaneWriter *writer) {
  return compare(writer->arena, OP_EQ, use(writer, writer->lanes_here),
                 index_constant(writer->arena, writer->layout->width));
}

static Node *over_lanes(LaneWriter *writer, CountedLoop lanes, Node *body) {
  Arena *arena = writer->arena;
  Node *block = BLOCK(arena, lanes.setup);
  Var *left = declare_new(arena, block, "columns", &type_index, lanes.count);
  Node *most = writer->pitch ? use(writer, writer->pitch) : index_constant(arena, writer->layout->width);
  PUSH(arena, block->kids, node_declare(arena, writer->lanes_here, NULL));
  Node *set =
      BLOCK(arena, assign_to(arena, writer->lanes_here, CALL(arena, INTRINSIC_MIN, use(writer, left), most)));
  PUSH(arena, set->kids, body);
  PUSH(arena, block->kids,
       stride_loop(writer, lanes, left, index_constant(arena, 1), use(writer, writer->lanes_here), set));
  return block;
}

static Node *other_statements(LaneWriter *writer, CountedLoop rows, Nodes statements) {
  Arena *arena = writer->arena;
  Node *block = BLOCK(arena, rows.setup),
       *body = node_new(arena, NODE_BLOCK, NULL, statements.items, statements.count);
  if (statement_is_repeatable(writer->nest, body)) return SEQUENCE(arena);
  Var *left = declare_new(arena, block, "rows", &type_index, rows.count);
  PUSH(arena, block->kids, count_down(arena, left, 1, KID(rows.loop->node, LOOP_STEP), body));
  return node_copy(arena, block);
}

/* Without a panel, for lack of memory or of iterations, all rows go one by one. */
static Node *write_product(LaneWriter *writer, CountedLoop lanes, CountedLoop rows) {
  Arena *arena = writer->arena;
  const Lanes *layout = writer->layout;
  FOR_EACH(array, writer->nest->arrays)
    if (is_data(array)) (array_may_change(writer->nest, array) ? find_sum : find_packed)(writer, array);
  Node *block = BLOCK(arena, other_statements(writer, rows, layout->before));
  Node *after = other_statements(writer, rows, layout->after);
  Node *bytes =
      CALL(arena, INTRINSIC_PRODUCT, whole_trips(writer->lowering, layout->depth),
           index_constant(arena, panel_offset(writer, writer->packed.count) + (writer->packed.count == 0)));
  writer->panel = declare_new(arena, block, "panel", type_pointer_to(arena, &type_char),
                              CALL(arena, INTRINSIC_BORROW, bytes));
  Node *strip = BLOCK(arena, rows.setup), *height = index_constant(arena, layout->height),
       *one = index_constant(arena, 1);
  Var *left = declare_new(arena, strip, "rows", &type_index, rows.count);
  Node *tiles = BLOCK(arena, write_version(writer, 1, true, true));
  PUSH(arena, tiles->kids,
       stride_loop(writer, rows, left, height, height, write_version(writer, layout->height, true, false)));
  Node *pays =
      node_join(arena, OP_AND, node_join(arena, OP_AND, is_full_set(writer), use(writer, writer->panel)),
                compare(arena, OP_GE, use(writer, left), height));
  PUSH(arena, strip->kids, if_then(arena, pays, tiles));
  PUSH(arena, strip->kids, stride_loop(writer, rows, left, one, one, write_version(writer, 1, false, false)));
  PUSH(arena, block->kids, over_lanes(writer, lanes, strip));
  PUSH(arena, block->kids, CALL(arena, INTRINSIC_GIVE_BACK, use(writer, writer->panel)));
  PUSH(arena, block->kids, after);
  return block;
}

static Node *scratch_bytes(LaneWriter *writer, LaneScratch scratch) {
  if (!scratch.local) return node_intrinsic(writer->arena, INTRINSIC_WINDOW_BYTES, scratch.window);
  Node *size = index_constant(writer->arena, type_fixed_element(scratch.local->type)->size);
  return scratch.length ? index_operation(writer->arena, OP_MUL, scratch.length, size) : size;
}

/* Without memory for the copies, one lane at a time works on the scratch itself. */
static Node *with_scratch(LaneWriter *writer, CountedLoop lanes) {
  Arena *arena = writer->arena;
  Type *pointer = type_pointer_to(arena, &type_char);
  Node *block = BLOCK(arena), *total = NULL;
  Nodes offsets = {0};
  FOR_EACH(scratch, writer->layout->scratch) {
    Node *room = CALL(arena, INTRINSIC_ROOM, scratch_bytes(writer, scratch));
    PUSH(arena, offsets, total ? total : index_constant(arena, 0));
    total = total ? index_operation(arena, OP_ADD, total, room) : room;
  }
  writer->pitch =
      declare_new(arena, block, "pitch", &type_index,
                  CALL(arena, INTRINSIC_LANES_FOR, total, index_constant(arena, writer->layout->width)));
  Var *memory = declare_new(
      arena, block, "copies", pointer,
      CALL(arena, INTRINSIC_BORROW, index_operation(arena, OP_MUL, total, use(writer, writer->pitch))));
  PUSH(arena, block->kids,
       if_then(arena, node_not(arena, use(writer, memory)),
               assign_to(arena, writer->pitch, index_constant(arena, 1))));
  FOR_EACH(scratch, writer->layout->scratch) {
    Node *own = scratch_origin(writer, scratch);
    if (scratch.local) {
      PUSH(arena, block->kids, node_declare(arena, scratch.local, NULL));
      KID(LAST(block->kids), 1) = scratch.length;
    } else {
      own = node_binary(arena, OP_ADD, pointer, own,
                        node_intrinsic(arena, INTRINSIC_WINDOW_SHIFT, scratch.window));
    }
    Node *offset = index_operation(arena, OP_MUL, offsets.items[scratch_index], use(writer, writer->pitch));
    Node *copy = node_binary(arena, OP_ADD, pointer, use(writer, memory), offset);
    PUSH(arena, writer->scratch,
         declare_new(arena, block, "lanes", pointer,
                     NODE(arena, NODE_CONDITIONAL, pointer, use(writer, memory), copy, own)));
  }
  PUSH(arena, block->kids, over_lanes(writer, lanes, write_version(writer, 1, false, false)));
  PUSH(arena, block->kids, CALL(arena, INTRINSIC_GIVE_BACK, use(writer, memory)));
  return block;
}

static Node *write_plain_lanes(LaneWriter *writer, CountedLoop lanes) {
  if (writer->layout->scratch.count > 0) return with_scratch(writer, lanes);
  Node *body = write_version(writer, 1, false, false);
  if (writer->layout->is_fixed)
    body =
        NODE(writer->arena, NODE_IF, NULL, is_full_set(writer), write_version(writer, 1, true, false), body);
  return over_lanes(writer, lanes, body);
}

/* The lanes leave their own place, and go inside the innermost of the independent loops. */
static void move_lanes_inwards(Arena *arena, const Lanes *layout, Node *code) {
  Node *lanes = layout->loop->node, *innermost = layout->innermost->node;
  if (layout->rows || lanes == innermost) {
    *innermost = *code;
    return;
  }
  KID(innermost, LOOP_BODY) = code;
  innermost->hint = HINT_NONE;
  *lanes = *BLOCK(arena, KID(lanes, LOOP_BODY));
}

static Node *as_innermost_loop(Arena *arena, const Lanes *layout, CountedLoop lanes) {
  Node *block = BLOCK(arena, lanes.setup);
  Var *left = declare_new(arena, block, "left", &type_index, lanes.count);
  PUSH(arena, block->kids, count_down(arena, left, 1, KID(layout->loop->node, LOOP_STEP), layout->program));
  LAST(block->kids)->hint = layout->innermost->node->hint;
  return block;
}

void lower_lanes(Lowering *lowering) {
  Arena *arena = lowering->arena;
  const Lanes *layout = lanes_of(lowering->nest, lowering->schedule);
  CountedLoop lanes = counted_loop(lowering, layout->loop);
  LaneWriter writer = {lowering,
                       lowering->nest,
                       arena,
                       layout,
                       changed_variables(arena, layout->program),
                       var_new(arena, "width", &type_int)};
  Node *code = layout->is_plain ? as_innermost_loop(arena, layout, lanes)
               : layout->rows   ? write_product(&writer, lanes, counted_loop(lowering, layout->rows))
                                : write_plain_lanes(&writer, lanes);
  move_lanes_inwards(arena, layout, code);
  FOR_EACH(loop, lowering->band)
    if (loop != layout->loop && loop != layout->rows) rebuild_loop(lowering, counted_loop(lowering, loop));
}
