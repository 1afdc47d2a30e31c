#include "ir/schedule.h"
#include "ir/statement.h"

Schedule schedule_with(Arena *arena, Schedule schedule, Transform transform) {
  schedule.capacity = schedule.count;
  PUSH(arena, schedule, transform);
  return schedule;
}

const Transform *schedule_find(Schedule schedule, TransformKind kind, const Loop *loop) {
  FOR_EACH(transform, schedule)
    if (transform.kind == kind && (!loop || transform.loop->id == loop->id))
      return &schedule.items[transform_index];
  return NULL;
}

Loops schedule_band(Arena *arena, Schedule schedule) {
  Loops band = {0};
  FOR_EACH(transform, schedule) {
    if (transform.kind == TRANSFORM_TILE) PUSH_UNIQUE(arena, band, transform.loop->parent);
    if (transform.kind == TRANSFORM_TILE || transform.kind == TRANSFORM_THREADS)
      PUSH(arena, band, transform.loop);
  }
  return band;
}

bool schedule_has_lanes(Schedule schedule) {
  return schedule_find(schedule, TRANSFORM_LANES, NULL) ||
         schedule_find(schedule, TRANSFORM_INTERCHANGE, NULL);
}

const Transform *schedule_jam(Schedule schedule) {
  const Transform *jam = schedule_find(schedule, TRANSFORM_JAM, NULL);
  return jam ? jam : schedule_find(schedule, TRANSFORM_DIAGONALS, NULL);
}

int schedule_skew(Schedule schedule, const Loop *loop) {
  const Transform *skew = schedule_find(schedule, TRANSFORM_SKEW, loop);
  return skew ? skew->amount : 0;
}

const char *schedule_text(Arena *arena, Schedule schedule) {
  static const char *const names[] = {[TRANSFORM_THREADS] = "threads",
                                      [TRANSFORM_CUT] = "cut",
                                      [TRANSFORM_DISTRIBUTE] = "distribute",
                                      [TRANSFORM_INTERCHANGE] = "interchange",
                                      [TRANSFORM_SKEW] = "skew",
                                      [TRANSFORM_TILE] = "tile",
                                      [TRANSFORM_SPLIT] = "split",
                                      [TRANSFORM_PIVOT] = "pivot",
                                      [TRANSFORM_RUNS] = "runs",
                                      [TRANSFORM_EXPAND] = "expand",
                                      [TRANSFORM_JAM] = "jam",
                                      [TRANSFORM_DIAGONALS] = "diagonals",
                                      [TRANSFORM_CHAINS] = "chains",
                                      [TRANSFORM_LANES] = "lanes",
                                      [TRANSFORM_REGISTERS] = "registers",
                                      [TRANSFORM_PACK] = "pack",
                                      [TRANSFORM_STRIP_MINE] = "strip-mine",
                                      [TRANSFORM_VECTORISE] = "vectorise"};
  Text text = {arena};
  FOR_EACH(transform, schedule) {
    text_add(&text, "%s%s %s", transform_index ? ", " : "", names[transform.kind], loop_name(transform.loop));
    if (transform.kind == TRANSFORM_INTERCHANGE) text_add(&text, " into %s", loop_name(transform.other));
    if (transform.amount) text_add(&text, " by %d", transform.amount);
    if (transform.lag) text_add(&text, " with lag %d", transform.lag);
  }
  return text_string(&text);
}

const char *tiling_text(Arena *arena, const Tiling *tiling) {
  Text text = {arena};
  FOR_EACH(loop, tiling->batch) text_add(&text, "batch %s, ", loop_name(loop));
  text_add(&text, "rows %s, columns %s", loop_name(tiling->row), loop_name(tiling->column));
  FOR_EACH(loop, tiling->depth) text_add(&text, ", depth %s", loop_name(loop));
  text_add(&text, ", threads %s%s", loop_name(tiling->shared), tiling->must_wait ? " in a pipeline" : "");
  return text_string(&text);
}
