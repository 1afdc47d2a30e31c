/* Which reads can see which statement's values. */
#include "analysis/extend/model.h"

static const Plane *nest_of(const GridTouch *touch) { return touch->statement->nest; }

static const char *touch_text(const Scope *scope, const GridTouch *touch) {
  return access_text(scope->arena, touch->access);
}

static bool note_write(const Scope *scope, Diagnostic *error, const GridTouch *write) {
  diagnostic_note(scope->arena, error, write->access->node->at, "it is written here, as '%s'",
                  touch_text(scope, write));
  return false;
}

static bool is_work_array(const Scope *scope, const GridTouch *write) {
  return axes_followed(scope, write) < nest_of(write)->depth;
}

static bool runs_before(const GridTouch *write, const GridTouch *read, Distance distance) {
  const ExtendRegion *region = nest_of(read)->region;
  bool is_earlier = write->statement->order < read->statement->order;
  if (nest_of(write)->region != region || write->access->array->kind == ARRAY_LOCAL) return is_earlier;
  if (distance.relation == LEVELS_FIXED)
    return distance.level == 0 ? is_earlier : distance.level * region->levels->direction < 0;
  return write->statement != read->statement;
}

static Poly *lowest_level(const Scope *scope, const Loop *levels) {
  return levels->direction > 0 ? levels->start : poly_sub(scope->algebra, levels->start, levels->bound);
}

static bool runs_whenever(const Scope *scope, const Plane *nest, const Plane *other) {
  const Loop *own = nest->region->levels, *others = other->region->levels;
  bool has_same_levels = own == others || (own->bound && own->bound == others->bound &&
                                           lowest_level(scope, own) == lowest_level(scope, others));
  return nest == other || (nest->domain == other->domain && !nest->is_conditional && has_same_levels);
}

static bool stores_like(const Node *target, const void *argument) {
  const GridTouch *model = argument;
  FOR_EACH(touch, model->statement->touches) {
    bool is_alike = touch->access->node == target && touch->access->array == model->access->array &&
                    touch->is_exact && !touch->access->is_partial &&
                    touch->access->when->kind != COND_FALSE && touch->offsets.count == model->offsets.count;
    FOR_EACH(offset, touch->offsets)
      is_alike = is_alike && offset.index == model->offsets.items[offset_index].index;
    if (is_alike) return true;
  }
  return false;
}

/* `cover` is widened for the read too, so wherever it runs in between, the read sees nothing older. */
static bool hides(const Scope *scope, const GridTouch *cover, const GridTouch *write, const GridTouch *read,
                  Distance seen) {
  Distance to_read = distance_between(scope, cover, read), to_write = distance_between(scope, write, cover);
  if (!to_read.meets || !to_read.is_regular || to_read.relation == LEVELS_UNKNOWN ||
      !surely_assigns(cover->statement->probed, stores_like, cover))
    return false;
  int first = write->statement->order, middle = cover->statement->order, last = read->statement->order;
  bool is_one_region = nest_of(write)->region == nest_of(read)->region;
  bool on_earlier_level = is_one_region && (seen.relation == LEVELS_FIXED ? seen.level != 0 : first > last);
  if (middle < last && to_read.level == 0 && runs_whenever(scope, nest_of(cover), nest_of(read)) &&
      (first < middle || (on_earlier_level && nest_of(cover)->region == nest_of(read)->region)))
    return true;
  bool precedes_read =
      to_read.relation == LEVELS_FIXED
          ? runs_before(cover, read, to_read)
          : middle < last || (on_earlier_level && nest_of(cover)->region == nest_of(write)->region);
  return first < middle && precedes_read && to_write.relation != LEVELS_UNKNOWN && to_write.level == 0 &&
         runs_whenever(scope, nest_of(cover), nest_of(write));
}

static bool is_hidden(const Scope *scope, const GridTouch *write, const GridTouch *read, Distance seen) {
  FOR_EACH(statement, scope->statements)
    FOR_EACH(cover, statement->touches)
      if (cover->access->is_write && cover->access->array == write->access->array &&
          statement != write->statement && hides(scope, cover, write, read, seen))
        return true;
  return false;
}

static bool refuse_irregular(const Scope *scope, const GridTouch *write, const GridTouch *other) {
  return note_write(scope,
                    REFUSE(nest_of(other), other->access->node->at,
                           "'extend' needs '%s' to lie at a fixed offset from the point that writes it",
                           touch_text(scope, other)),
                    write);
}

/* An assignment can keep its values in a plane until all are computed. Nothing else has one target. */
static bool check_within_statement(const Scope *scope, const GridTouch *write, const GridTouch *other,
                                   Distance distance) {
  RegionStatement *statement = write->statement;
  if (write == other || !may_meet_on_a_level(distance) || !distance_is_horizontal(distance)) return true;
  if (!other->access->is_write && statement->node->kind == NODE_ASSIGN &&
      KID(statement->probed, 0) == write->access->node) {
    statement->is_versioned = true;
    return distance.relation != LEVELS_UNKNOWN || refuse_irregular(scope, write, other);
  }
  Diagnostic *error = REFUSE(
      statement->nest, other->access->node->at,
      "'%s' is %s here, and another point writes it in the same %s, which 'extend' runs as one statement",
      touch_text(scope, other), other->access->is_write ? "written" : "read",
      statement->node->kind == NODE_IF     ? "'if'"
      : statement->node->kind == NODE_CALL ? "call"
                                           : "statement");
  note_write(scope, error, write);
  diagnostic_note(scope->arena, error, statement->node->at,
                  "split this statement in two, or write to a second array");
  return false;
}

static bool add_flow(Scope *scope, const GridTouch *write, const GridTouch *read) {
  Distance distance = distance_between(scope, write, read);
  if (!distance.meets) return true;
  bool is_shared = is_work_array(scope, write), is_one_nest = nest_of(write) == nest_of(read);
  if (write->statement == read->statement && !is_shared &&
      !check_within_statement(scope, write, read, distance))
    return false;
  if (read->access->is_write || !runs_before(write, read, distance) ||
      nest_of(write)->depth != nest_of(read)->depth ||
      (!is_one_nest && (is_shared || axes_followed(scope, read) == 0)))
    return true;
  if (is_shared) distance = (Distance){.is_regular = true};
  if (!is_shared && is_hidden(scope, write, read, distance)) return true;
  if (!distance.is_regular) return refuse_irregular(scope, write, read);
  Flow flow = {write->statement, read->statement, {distance.offset[0], distance.offset[1]}, write, read};
  if (is_shared) flow.shared = write->access->array->name;
  PUSH(scope->arena, scope->flows, flow);
  return true;
}

/* The loops side by side in `for (j) { for (i) ...; for (i) ...; }` are no axis, and would not be widened. */
static bool check_inner_loop(const Scope *scope, const GridTouch *write) {
  const Plane *nest = nest_of(write);
  if (nest->depth == AXES || write->access->loop == nest->loops[0] || is_work_array(scope, write))
    return true;
  REFUSE(
      nest, write->access->node->at,
      "under 'extend', the loop around '%s' must be all that the outer horizontal loop holds; split the nest",
      touch_text(scope, write));
  return false;
}

static void add_shared_scalars(Scope *scope, RegionStatement *writer) {
  Nodes all = nodes_under(scope->arena, writer->probed);
  Vars declared = declared_variables(scope->arena, writer->nest->loops[0]->node);
  FOR_EACH(node, all) {
    const Var *var = assigned_variable(node);
    if (!var || CONTAINS(declared, var) || is_reduced(writer->nest, node_target(node))) continue;
    FOR_EACH(reader, writer->nest->statements)
      if (reader != writer && may_read_first(reader->probed, var))
        PUSH(scope->arena, scope->flows, (Flow){writer, reader, .shared = var->name});
  }
}

static void add_locals(Scope *scope, const Plane *nest) {
  FOR_EACH(local, nest->locals)
    FOR_EACH(writer, local->writers)
      FOR_EACH(user, local->users)
        if (writer->order < user->order) PUSH(scope->arena, scope->flows, (Flow){writer, user});
}

static bool add_flows_from(Scope *scope, const GridTouch *write) {
  if (!check_inner_loop(scope, write)) return false;
  FOR_EACH(reader, scope->statements)
    FOR_EACH(read, reader->touches)
      if (!add_flow(scope, write, read)) return false;
  return true;
}

bool find_flows(Scope *scope) {
  FOR_EACH(nest, scope->nests) add_locals(scope, nest);
  FOR_EACH(writer, scope->statements) {
    add_shared_scalars(scope, writer);
    if (ANY(touch, writer->touches, touch->access->is_write && !add_flows_from(scope, touch))) return false;
  }
  return true;
}
