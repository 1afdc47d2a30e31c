/* The order in which a nest's iterations run, as a list of transformations of the source's order. The planner
 * chooses one, poly checks it against the dependences, and lowering carries it out. */
#pragma once

#include "ir/nest.h"

typedef enum {
  TRANSFORM_THREADS,     /* ranges of the loop's iterations run at the same time */
  TRANSFORM_CUT,         /* the runtime may also cut it into ranges, for tiles or for ranks */
  TRANSFORM_DISTRIBUTE,  /* each statement of its body runs for all iterations before the next does */
  TRANSFORM_INTERCHANGE, /* it moves just inside `other` */
  TRANSFORM_SKEW,        /* it starts `amount` iterations later in each iteration of the loop around it */
  TRANSFORM_TILE,        /* it and the loop around it are cut into rectangles, which run as a wavefront */
  TRANSFORM_SPLIT,       /* index-set splitting: its first and last iterations are peeled off */
  TRANSFORM_PIVOT,  /* the same at iteration `pivot`, which runs alone between those before and after it */
  TRANSFORM_RUNS,   /* and wherever the list that it follows does not count up by one */
  TRANSFORM_EXPAND, /* each iteration gets its own copy of the scratch arrays */
  TRANSFORM_JAM,    /* `amount` iterations share their inner loops, each `lag` iterations of `other` behind */
  TRANSFORM_DIAGONALS,  /* a jam that stays a loop, which goes across those iterations */
  TRANSFORM_CHAINS,     /* a jam of a loop that stores nothing, as far as the end of its inner loop `other` */
  TRANSFORM_LANES,      /* outer-loop vectorisation: a jam whose iterations fill a vector */
  TRANSFORM_REGISTERS,  /* a full set of those lanes keeps its values in registers */
  TRANSFORM_PACK,       /* what it reads for all lanes is first copied into a panel, in the order of use */
  TRANSFORM_STRIP_MINE, /* rounds of `amount` iterations, each with a partial result of its own */
  TRANSFORM_VECTORISE,  /* the C compiler may run its iterations side by side */
} TransformKind;

typedef struct {
  TransformKind kind;
  Loop *loop, *other;
  int amount, lag;
  Poly *pivot;
} Transform;

typedef VEC(Transform) Schedule;

/* A new schedule, with one more transformation. */
Schedule schedule_with(Arena *arena, Schedule schedule, Transform transform);
/* The first of its kind on this loop, or on any if `loop` is NULL. NULL if there is none. */
const Transform *schedule_find(Schedule schedule, TransformKind kind, const Loop *loop);
/* The loops of which the runtime hands out ranges, from the outside. */
Loops schedule_band(Arena *arena, Schedule schedule);
/* Whether an outer loop moves inwards, to be vectorised there. */
bool schedule_has_lanes(Schedule schedule);
/* The jam or the diagonals by which rows run together, or NULL. */
const Transform *schedule_jam(Schedule schedule);
/* The loop's skew, or 0. */
int schedule_skew(Schedule schedule, const Loop *loop);
/* Such as "threads i, jam i by 2, vectorise j". */
const char *schedule_text(Arena *arena, Schedule schedule);
