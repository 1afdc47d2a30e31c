/* Describes a construct: its outcome, its loops, and what the passes found. */
#include "explain/explainer.h"
#include "ir/recursion.h"

Fact *explain_item(Explanation *out, const char *label, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  PUSH(out->arena, out->facts, NEW(out->arena, Fact, label, vformat(out->arena, format, arguments)));
  va_end(arguments);
  return LAST(out->facts);
}

#define DEFERRED_TITLE "deferred array"

static Construct *deferred_array_entry(Unit *unit, const DeferredArray *array) {
  Arena *arena = unit->arena;
  Directive *directive = NEW(arena, Directive, DIRECTIVE_FIT, DEFERRED_TITLE, array->at);
  Construct *entry = construct_new(unit, directive, array->name);
  Text shape = {.arena = arena};
  FOR_EACH(extent, array->extents)
    text_add(&shape, "[%s]",
             formula_text(arena, extent, format(arena, "%s_size[%d]", array->name, extent_index), ""));
  entry->remark = shape.data;
  PUSH(arena, entry->findings,
       (Finding){"resize", deferred_has_pitch(array) ? "copies the elements if a pitch changes"
                                                     : "in amortised constant time"});
  return entry;
}

Constructs with_deferred_arrays(Unit *unit, Constructs constructs) {
  Constructs all = {0};
  FOR_EACH(array, unit->deferrals.arrays)
    if (array->is_definition && array->kind != DEFERRED_PARAMETER)
      PUSH(unit->arena, all, deferred_array_entry(unit, array));
  PUSH_ALL(unit->arena, all, constructs);
  return all;
}

static const char *counter_name(const Loop *loop) {
  return loop->stepped.count > 0 ? loop->stepped.items[0]->name : NULL;
}

static const char *schedule(const Construct *construct, const Loop *loop) {
  const Launch *launch = construct->launch;
  const Tiling *tiling = launch->tiling;
  if (tiling ? loop != tiling->shared && !(tiling->must_wait && loop == tiling->column)
             : !CONTAINS(launch->band, loop))
    return "in order";
  return launch->is_serial                                              ? "one thread"
         : (tiling ? tiling->must_wait : launch->nest->seeks_wavefront) ? "wavefront"
                                                                        : "parallel";
}

static void explain_loop(const Construct *construct, const Loop *loop, Explanation *out) {
  Arena *arena = out->arena;
  const Launch *launch = construct->launch;
  bool is_vector = CONTAINS(launch->vector_loops, (Loop *)loop);
  Strings header = {0};
  if (counter_name(loop)) PUSH(arena, header, counter_name(loop));
  if (loop->header) PUSH(arena, header, loop->header);
  Fact *fact = explain_item(out, "loop", "%s: %s%s", join(arena, header, ", "), schedule(construct, loop),
                            is_vector ? ", vector" : "");
  fact->depth = loop->depth - 1;
  PUSH(arena, fact->details, (Detail){DETAIL_NUMBER, "depth", .number = loop->depth});
  if (loop->node->at.file && loop->node->at.file == construct->site->begin.file)
    PUSH(arena, fact->details, (Detail){DETAIL_NUMBER, "line", .number = position_of(loop->node->at).line});
  PUSH(arena, fact->details, (Detail){DETAIL_TEXT, "counter", counter_name(loop)});
  PUSH(arena, fact->details, (Detail){DETAIL_TEXT, "test", loop->header});
  PUSH(arena, fact->details, (Detail){DETAIL_TEXT, "schedule", schedule(construct, loop)});
  PUSH(arena, fact->details, (Detail){DETAIL_FLAG, "vector", .number = is_vector});
}

static const char *describe_lanes(Arena *arena, Schedule schedule) {
  const Transform *lanes = schedule_find(schedule, TRANSFORM_LANES, NULL);
  if (!lanes)
    return format(arena, "%s becomes the innermost loop",
                  loop_name(schedule_find(schedule, TRANSFORM_INTERCHANGE, NULL)->loop));
  return format(arena, "iterations of %s go through the inner loops together", loop_name(lanes->loop));
}

static void explain_arrangement(Schedule schedule, Explanation *out) {
  const Transform *jam = schedule_jam(schedule);
  FOR_EACH(transform, schedule)
    if (transform.kind == TRANSFORM_SKEW)
      explain_item(out, "skew", "%s by %d in each iteration of %s", loop_name(transform.loop),
                   transform.amount, loop_name(transform.loop->parent));
  if (schedule_has_lanes(schedule))
    explain_item(out, "lanes", "%s", describe_lanes(out->arena, schedule));
  else if (jam)
    explain_item(out, "jams", "%d rows%s", jam->amount,
                 jam->lag ? format(out->arena, ", each %d behind the one above", jam->lag) : "");
  FOR_EACH(transform, schedule)
    if (transform.kind == TRANSFORM_CHAINS)
      explain_item(out, "jams", "the sums of %d iterations of %s", transform.amount,
                   loop_name(transform.loop));
  if (schedule_find(schedule, TRANSFORM_PIVOT, NULL))
    explain_item(out, "peels", "the one iteration of an innermost loop that writes what the others read");
  if (schedule_find(schedule, TRANSFORM_RUNS, NULL))
    explain_item(out, "peels", "the runs in which a list counts up by one, which need no scatter");
  if (schedule_find(schedule, TRANSFORM_SPLIT, NULL))
    explain_item(out, "peels", "the ends of an innermost loop, so that its interior has no clamps");
}

static void explain_tiling(const Tiling *tiling, Explanation *out) {
  Strings depth = {0};
  FOR_EACH(loop, tiling->depth) PUSH(out->arena, depth, loop_name(loop));
  explain_item(out, "lanes", "in registers: %d iterations of %s by two vectors of %s, over panels along %s",
               tiling->height, loop_name(tiling->row), loop_name(tiling->column),
               join(out->arena, depth, ", "));
}

static void explain_recursion(const Recursion *recursion, Explanation *out) {
  explain_item(out, "effects", "%s",
               recursion->is_pure ? "none outside its own variables" : "assumed to be independent");
  FOR_EACH(event, recursion->events)
    explain_item(out, event.label, "line %d: %s", position_of(event.at).line, event.text);
  explain_item(out, "cut-off", "%s",
               recursion->size ? format(out->arena, "by '%s', as timed while it runs", recursion->size->name)
                               : "while a thread has tasks queued");
}

static void explain_plan(const Construct *construct, Explanation *out) {
  FOR_EACH(loop, construct->launch->nest->loops) explain_loop(construct, loop, out);
  if (construct->launch->nest->pivot)
    explain_item(out, "peels", "the one iteration that writes what the others read, which runs alone");
  const Recurrence *recurrence = construct->launch->nest->recurrence;
  for (int i = 0; recurrence && i < recurrence->carried.count; i++)
    explain_item(out, "replays", "%s, up to each thread's first iteration",
                 recurrence->carried.items[i]->name);
  if (construct->launch->tiling)
    explain_tiling(construct->launch->tiling, out);
  else
    explain_arrangement(construct->launch->schedule, out);
  explain_data(construct, out);
  explain_guards(construct->launch, out);
}

static void explain_findings(const Construct *construct, Explanation *out) {
  FOR_EACH(finding, construct->findings)
    explain_item(out, finding.label, "%s", finding.text)->other = finding.after;
}

static Explanation *explanation_of(Arena *arena, const Construct *construct) {
  Explanation *out = NEW(arena, Explanation, arena, construct);
  if (construct->group) {
    explain_group(construct, out);
    explain_findings(construct, out);
    return out;
  }
  out->kind = construct->is_inner                                 ? "nest"
              : same(construct->directive->title, DEFERRED_TITLE) ? "array"
                                                                  : "pattern";
  out->title = construct->is_inner ? "nest of" : construct->directive->title;
  out->state = construct->remark ? construct->remark : outcome_name(construct->verdict->outcome);
  out->at = construct->is_inner ? construct->site->begin : construct->directive->at;
  out->problem = construct->remark ? NULL : verdict_diagnostic(construct->verdict);
  if (out->problem) explain_item(out, "because", "%s", out->problem->message);
  FOR_EACH(obstacle, construct->verdict->obstacles)
    if (out->problem && construct->verdict->outcome == OUTCOME_KEPT &&
        obstacle != construct->verdict->problem)
      explain_item(out, "because", "%s", obstacle->message);
  explain_findings(construct, out);
  if (construct->recursion) explain_recursion(construct->recursion, out);
  if (construct->launch) explain_plan(construct, out);
  FOR_EACH(nest, construct->delegates) PUSH(arena, out->nests, explanation_of(arena, nest));
  return out;
}

Explanations explanations_of(Arena *arena, Constructs constructs) {
  Explanations all = {0};
  FOR_EACH(construct, constructs)
    if (construct->group || (construct->name && construct->stage.fuses.count == 0))
      PUSH(arena, all, explanation_of(arena, construct));
  return all;
}

Explanations explanations_flattened(Arena *arena, Explanations explanations) {
  Explanations all = {0};
  FOR_EACH(each, explanations) {
    Explanations nests = explanations_flattened(arena, each->nests);
    PUSH(arena, all, each);
    PUSH_ALL(arena, all, nests);
  }
  return all;
}

/* A group may have analysed the loop again, as a construct of its own. */
int explanation_id(Explanations flattened, const Construct *construct) {
  FOR_EACH(each, flattened)
    if (each->construct == construct) return each_index;
  FOR_EACH(each, flattened)
    if (construct->site && each->construct->site == construct->site && !each->construct->group)
      return each_index;
  return -1;
}

const Function *explanation_function(const Explanation *explanation) {
  return explanation->construct->site ? explanation->construct->site->owner : NULL;
}
