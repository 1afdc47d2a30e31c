/* The code of iterations that run in lanes: their inner loops go outside, and a loop over the lanes goes
 * around each segment between those. */
#include "plan/cost.h"
#include "plan/nest/lanes.h"

typedef struct {
  Lowering *lowering;
  const Nest *nest;
  Arena *arena;
  const Lanes *layout;
  Vars changed;            /* by the program */
  Var *lanes_here, *pitch; /* the width of this set, and that of scratch */
  Vars scratch;            /* where the copies of each start */

  /* For the version being written. */
  bool is_full;
  Table uniform, cells;
  Vars uniform_variables;
  Nodes definitions;
} LaneWriter;

static Node *use(const LaneWriter *writer, Var *var) { return node_var(writer->arena, var); }

static Node *cell(LaneWriter *writer, const Var *var, Var *lane) {
  return element_of(writer->arena, use(writer, table_find_pointer(&writer->cells, var)), var->type,
                    use(writer, lane));
}

static void declare_cells(LaneWriter *writer, const Var *var, Node *block) {
  Type *type = array_of(writer->arena, var->type, writer->layout->width);
  table_put_pointer(writer->arena, &writer->cells, var,
                    declare_new(writer->arena, block, var->name, type, NULL));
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

/* What stands for a node of the program in one lane, or NULL if its copy does. */
static Node *replacement(LaneWriter *writer, const Node *node, Node *copy, Var *lane) {
  Arena *arena = writer->arena;
  if (node->var && role_of(writer->layout, node->var) == LANE_EXPANDED) {
    if (node->kind == NODE_VAR) return cell(writer, node->var, lane);
    return KID(copy, 0) ? node_assign(arena, OP_NONE, cell(writer, node->var, lane), KID(copy, 0))
                        : SEQUENCE(arena);
  }
  if (is_scratch_declaration(writer->layout, node)) return SEQUENCE(arena);
  if (scratch_holding(writer->layout, node) >= 0)
    return scratch_cell(writer, scratch_holding(writer->layout, node), node_detach(arena, copy), lane);
  return NULL;
}

static Node *for_lane(LaneWriter *writer, Node *code, Table *renamed, Var *lane) {
  Node *copy = node_clone(writer->arena, code, renamed);
  Nodes originals = nodes_under(writer->arena, code), copies = nodes_under(writer->arena, copy);
  for (int i = originals.count - 1; i >= 0; i--) {
    Node *other = replacement(writer, originals.items[i], copies.items[i], lane);
    if (other) *copies.items[i] = *other;
    FOR_EACH(scratch, writer->layout->scratch)
      if (originals.items[i]->kind == NODE_VAR && originals.items[i]->var == scratch.local)
        copies.items[i]->var = scratch.local;
  }
  return copy;
}

/* The block in which one lane runs: its counters, its subscripts and its own scalars. */
static Node *open_lane(LaneWriter *writer, Node *segment, Table *renamed, Var *lane) {
  Arena *arena = writer->arena;
  const Lanes *layout = writer->layout;
  Node *block = BLOCK(arena),
       *code = node_new(arena, NODE_SEQUENCE, NULL, writer->definitions.items, writer->definitions.count);
  FOR_EACH(definition, writer->uniform_variables)
    table_put_pointer(arena, renamed, definition, table_find_pointer(&writer->uniform, definition));
  declare_stepped(arena, layout->loop, use(writer, lane), renamed, block);
  Node *all = SEQUENCE(arena, code, segment);
  Vars assigned = assigned_variables(arena, all), declared = declared_variables(arena, all);
  FOR_EACH(var, assigned)
    if (!CONTAINS(declared, var) && role_of(layout, var) != LANE_EXPANDED)
      table_put_pointer(arena, renamed, var, declare_new(arena, block, var->name, var->type, NULL));
  PUSH(arena, block->kids, for_lane(writer, code, renamed, lane));
  return block;
}

static LoopHint lane_hint(const LaneWriter *writer, Node *segment) {
  FOR_EACH_OF(node, nodes_under(writer->arena, segment))
    if (reuses_memory(node) && !is_scratch_declaration(writer->layout, node)) return HINT_NONE;
  return HINT_INDEPENDENT;
}

static void write_segment(LaneWriter *writer, Node *segment, Node *out) {
  Arena *arena = writer->arena;
  Var *lane = var_new(arena, "lane", &type_int);
  Table renamed = {0};
  Node *block = open_lane(writer, segment, &renamed, lane);
  PUSH(arena, block->kids, for_lane(writer, segment, &renamed, lane));
  Node *count =
      writer->is_full ? int_constant(arena, writer->layout->width) : use(writer, writer->lanes_here);
  Node *loop = counting_loop(arena, lane, count, int_constant(arena, 1), block);
  loop->hint = lane_hint(writer, segment);
  loop->at = writer->layout->loop->node->at;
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
  Node *copy = node_detach(writer->arena, loop);
  KID(copy, LOOP_BODY) = BLOCK(writer->arena);
  copy = uniform_copy(writer, copy);
  copy->hint = HINT_NONE;
  write_block(writer, KID(loop, LOOP_BODY), KID(copy, LOOP_BODY));
  PUSH(writer->arena, out->kids, copy);
}

static void write_branches(LaneWriter *writer, Node *branch, Node *out) {
  Arena *arena = writer->arena;
  Node *copy = NODE(arena, NODE_IF, NULL, uniform_copy(writer, KID(branch, 0)), BLOCK(arena),
                    KID(branch, 2) ? BLOCK(arena) : NULL);
  for (int side = 1; side <= 2; side++)
    if (KID(branch, side)) write_block(writer, KID(branch, side), KID(copy, side));
  PUSH(arena, out->kids, copy);
}

static void end_segment(LaneWriter *writer, Node *segment, Node *out) {
  if (segment->kids.count > 0) write_segment(writer, segment, out);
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
    } else if (branches_around_loop(statement)) {
      end_segment(writer, segment, out);
      write_branches(writer, statement, out);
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
static Node *write_version(LaneWriter *writer, bool is_full) {
  Arena *arena = writer->arena;
  Node *out = BLOCK(arena), *program = writer->layout->program;
  writer->is_full = is_full;
  writer->uniform = (Table){0};
  writer->uniform_variables.count = 0;
  FOR_EACH_OF(var, assigned_variables(arena, program)) {
    if (role_of(writer->layout, var) != LANE_UNIFORM) continue;
    table_put_pointer(arena, &writer->uniform, var, declare_new(arena, out, var->name, var->type, NULL));
    PUSH(arena, writer->uniform_variables, var);
  }
  FOR_EACH(var, writer->changed)
    if (role_of(writer->layout, var) == LANE_EXPANDED) declare_cells(writer, var, out);
  write_block(writer, program, out);
  return out;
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
  PUSH(arena, block->kids, over_lanes(writer, lanes, write_version(writer, false)));
  PUSH(arena, block->kids, CALL(arena, INTRINSIC_GIVE_BACK, use(writer, memory)));
  return block;
}

static Node *write_plain_lanes(LaneWriter *writer, CountedLoop lanes) {
  if (writer->layout->scratch.count > 0) return with_scratch(writer, lanes);
  Node *body = write_version(writer, false);
  if (writer->layout->is_fixed)
    body = NODE(writer->arena, NODE_IF, NULL, is_full_set(writer), write_version(writer, true), body);
  return over_lanes(writer, lanes, body);
}

/* The lanes leave their own place, and go inside the innermost of the independent loops. */
static void move_lanes_inwards(Arena *arena, const Lanes *layout, Node *code) {
  Node *lanes = layout->loop->node, *innermost = layout->innermost->node;
  if (lanes == innermost) {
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
  LAST(block->kids)->at = layout->loop->node->at;
  return block;
}

/* Takes the box's last point out of the lanes' last run. */
static Node *count_runs(Lowering *lowering, const Lanes *layout, CountedLoop *lanes) {
  Arena *arena = lowering->arena;
  Node *runs = index_constant(arena, 1);
  for (const Loop *loop = layout->innermost; loop; loop = loop->parent)
    if (loop != layout->loop)
      runs = CALL(arena, INTRINSIC_PRODUCT, runs,
                  CONTAINS(lowering->band, loop) ? box_count(arena, loop->depth - 1)
                                                 : whole_trips(lowering, loop));
  Var *left = var_new(arena, "runs", &type_index);
  Node *last = node_assign(arena, OP_SUB, node_var(arena, left), index_constant(arena, 1));
  lanes->count =
      index_operation(arena, OP_SUB, lanes->count, compare(arena, OP_EQ, last, index_constant(arena, 0)));
  return node_declare(arena, left, runs);
}

/* `if (c) low = v` would be a masked store to the lanes' array, which keeps that out of registers. */
static void select_expanded_values(Arena *arena, const Lanes *layout) {
  FOR_EACH_OF(branch, nodes_under(arena, layout->program)) {
    Node *store = branch->kind == NODE_IF && !KID(branch, 2) ? node_sole_statement(KID(branch, 1)) : NULL;
    Var *var = store && store->kind == NODE_ASSIGN ? defined_variable(store) : NULL;
    if (!var || role_of(layout, var) != LANE_EXPANDED || !node_mentions(KID(branch, 0), var) ||
        node_assigns(KID(branch, 0), var))
      continue;
    KID(store, 1) = NODE(arena, NODE_CONDITIONAL, var->type, KID(branch, 0),
                         node_convert(arena, var->type, KID(store, 1)), node_var(arena, var));
    replace_node(branch, store);
  }
}

void lower_lanes(Lowering *lowering) {
  Arena *arena = lowering->arena;
  const Lanes *layout = lanes_of(lowering->nest, lowering->schedule);
  select_expanded_values(arena, layout);
  CountedLoop lanes = counted_loop(lowering, layout->loop);
  Node *runs = nest_leaves_values(lowering->nest) ? count_runs(lowering, layout, &lanes) : NULL;
  LaneWriter writer = {lowering,
                       lowering->nest,
                       arena,
                       layout,
                       changed_variables(arena, layout->program),
                       var_new(arena, "width", &type_int)};
  Node *code = layout->is_plain ? as_innermost_loop(arena, layout, lanes) : write_plain_lanes(&writer, lanes);
  move_lanes_inwards(arena, layout, code);
  FOR_EACH(loop, lowering->band)
    if (loop != layout->loop) rebuild_loop(lowering, counted_loop(lowering, loop));
  if (!runs) return;
  Node *all = lowering->nest->loop;
  *all = *BLOCK(arena, runs, node_detach(arena, all), lower_last_point(lowering->launch, layout->innermost));
}
