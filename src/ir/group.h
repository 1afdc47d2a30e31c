/* A time loop or a run of statements whose loops wait in a queue, so that they can run fused and tiled. */
#pragma once

#include "ir/construct.h"

/* Where the group's code hands a stage to the queue. */
typedef struct {
  Node *call; /* its callee gets a name when the stage is printed */
  Construct *stage;
  Node *ending;   /* follows the stage's fallback */
  Node *branch;   /* the `if` that holds the call and its fallback */
  Node *original; /* the call of the stage's original loop, if that is a function; named when it is printed */
} StageCall;

/* A function of the user's, with a queue as its first parameter. */
typedef struct {
  Function *function;
  Node *body;
  Nodes calls;
} Clone;

/* A statement that needs a reduced value, and runs when that is known. */
typedef struct {
  Node *body, *call;
  Vars parameters;
  Vars addresses; /* those among them that point to what it reads or writes then */
} Postponed;

/* A place that makes the loops before it finish. */
typedef struct {
  Location at;
  const char *reason;
} Wait;

typedef struct Group {
  Node *body; /* NULL if the statements stay as they are; `waits` then says why */
  bool is_time_loop;
  bool logs_writes;  /* see plan/group/write_log.c */
  Captures captures; /* the variables that its statements use */
  Constructs stages;
  Constructs fused;  /* each stands for one or more neighbours among them */
  Constructs scopes; /* groups with temporaries inside it, whose fused stages it launches too */
  VEC(StageCall) launches;
  VEC(Clone *) clones;
  VEC(Postponed *) postponed;
  VEC(Wait) waits;
  VEC(Wait) moves;    /* what its own code brings back from a GPU or from other ranks, and why */
  Functions followed; /* callees that run as they are written, and so must follow resident data themselves */
} Group;

/* Whether a fused stage runs a whole vertical region, not neighbouring stages. */
static inline bool stands_for_region(const Construct *fused) {
  return fused->site != LAST(fused->stage.fuses)->site;
}

/* How the group's code passes a stage's variable. Both may hold. */
bool capture_passes_value(const Capture *capture);
bool capture_passes_address(const Capture *capture);

/* Whether the stages that it stands for are queued in its place. It then leaves the queue alone. */
static inline bool yields_to_queue(const Construct *stage) {
  return stage->stage.is_only_remote || (stage->stage.fuses.count > 0 && stands_for_region(stage));
}

static inline bool waits_in_queue(const Construct *stage) {
  return stage->launch->can_wait && !yields_to_queue(stage);
}

/* For the log of writes. A loop that waits has footprints, which hold its results and its shared arrays. */
static inline bool needs_store_row(const Construct *stage, const Array *array) {
  return array_is_stored_to(array) &&
         !(waits_in_queue(stage) && !array->is_private && !array->is_only_guarded && !array->reduction);
}
