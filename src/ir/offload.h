/* How a pattern runs on a GPU or on other ranks, and where its data move. */
#pragma once

#include "ir/group.h"
#include "ir/host_calls.h"

typedef enum {
  KERNEL_POINTS,  /* a thread for each point, or for a few */
  KERNEL_FOLDING, /* the same, with partial results */
  KERNEL_SHARES,  /* a thread for each range of outer iterations, with its own copies of private arrays */
  KERNEL_WAVE,
  KERNEL_PANELS, /* points of a product, in whole tiles */
  KERNEL_RIM,    /* the points that those leave */
} KernelKind;

typedef struct {
  KernelKind kind;
  Loops loops;         /* that threads share, from the outside */
  int axes[BOX_SIDES]; /* the positions among them of a block's x, y and z */
  int repeat;
  int carried; /* values that stay in registers from one level to the next */
  Node *body;
} Kernel;

typedef struct Remote {
  Table views; /* by array: its view, from 1. A view is memory that moves as one, as its pointers demand */
  int view_count;
  Table paddings;      /* by array: the int64_t bytes after each element that travel with it */
  Strings temporaries; /* they need not come home, whether or not they get buffers */
  bool on_gpu, on_ranks;
  bool orders_addresses;                 /* it subtracts pointers, or asks which comes first */
  Wait why_not_on_gpu, why_not_on_ranks; /* of a target that is wanted */
  bool is_described;                     /* all that it touches is known */

  VEC(Kernel *) kernels;
  Functions callees;                        /* as the device has them */
  unsigned local_privates, atomic_privates; /* a bit for each window */
  bool commutes;                            /* its partial results may be combined in any order */
} Remote;

/* What code goes around a statement, or stands for a pragma, to keep resident data right. */
typedef enum {
  PLACEMENT_NONE,
  PLACEMENT_RESIDES,
  PLACEMENT_MOVES,
  PLACEMENT_AT_HOME, /* annotated code that runs as it is written */
  PLACEMENT_FOLLOWS, /* plain code that may use resident data */
} Placement;

/* Whether the loop is compiled for the target, by its clause or for a variant. */
static inline bool directive_wants(const Directive *directive, Target target) {
  return directive->target == target || (directive->more_targets >> target & 1);
}

/* For a loop of which not all that it touches is known. */
static inline void keep_at_home(const Pattern *pattern, Wait reason) {
  Remote *remote = pattern->remote;
  if (remote->on_gpu) remote->why_not_on_gpu = reason;
  if (remote->on_ranks) remote->why_not_on_ranks = reason;
  remote->is_described = remote->on_gpu = remote->on_ranks = false;
}

static inline int view_of(const Remote *remote, const Array *array) {
  return (int)(intptr_t)table_find_pointer(&remote->views, array) - 1;
}

static inline int window_count(const Pattern *pattern) {
  return pattern->private_groups.count + pattern->plan.sections.count;
}
