/* How a nest runs on a GPU or on other ranks, and where data move. */
#pragma once

#include "ir/group.h"

typedef enum {
  KERNEL_POINTS,       /* a thread for each point, or for a few */
  KERNEL_FOLDING,      /* the same, with partial results */
  KERNEL_SUMMING,      /* the same, with floating sums in the processor's tree */
  KERNEL_LANE_THREADS, /* a thread for each lane of that tree */
  KERNEL_CHUNKS, /* a thread for each range of outer iterations, with its own copies of private arrays */
  KERNEL_WAVE,
  KERNEL_PANELS, /* points of a product, in whole tiles */
  KERNEL_RIM,    /* the points that those leave */
} GpuKernelKind;

typedef struct {
  GpuKernelKind kind;
  Schedule schedule;
  Loops loops;         /* its band */
  Nodes excluded;      /* the statements that other kernels run */
  int axes[BOX_SIDES]; /* the positions among its loops of a block's x, y and z */
  int repeat;
  int carried; /* values that stay in registers from one level to the next */
  int part,
      shared;     /* the launch's part that it belongs to, and how many outer loops the two have in common */
  bool has_lanes; /* its sums have LANES partial results along its last loop */
  Node *body;
} GpuKernel;

/* The terms of a reduction that a kernel only writes down, to be added in order afterwards. */
typedef struct {
  const Reduction *reduction;
  const Array *array; /* NULL for a scalar */
  Type *term;
  bool multiplies;
  int terms; /* the most that one point gives; 0 if that is not known */
} GpuLog;

typedef struct Offload {
  int view_count;      /* a view is memory that moves as one, as its pointers demand */
  Strings temporaries; /* they need not return to the host, whether or not they get buffers */
  bool on_gpu, on_ranks;
  Table pointer_sets; /* for a pointer that is compared with others, or subtracted: one of those, the same for
                         all */
  Wait why_not_on_gpu, why_not_on_ranks; /* of a target that is wanted */
  bool is_described;                     /* all that it touches is known */
  VEC(GpuKernel *) kernels;
  Functions callees;                        /* as the device has them */
  unsigned local_privates, atomic_privates; /* a bit for each window */
  unsigned in_place_privates;
  VEC(GpuLog) logs;
  bool keeps_blocks; /* its chunks are the blocks of the processor's tree of sums */
  bool has_own_libm; /* it calls functions whose last bits may differ from the host's */
  bool commutes;     /* its partial results may be combined in any order */
} Offload;

/* Whether the runtime is told all that it touches, so that it may run elsewhere. */
static inline bool launch_is_offloaded(const Launch *launch) {
  return launch && launch->offload && launch->offload->is_described;
}

/* The calls of the runtime that say which resident data a plain statement uses. */
typedef struct HostCalls {
  Nodes calls;
  bool pins,
      releases_pins; /* the bytes stay on the host while it runs, and the second says that this can end */
  bool is_after;     /* they follow a loop's body, for the loop's step and test */
  bool in_block;
} HostCalls;

typedef enum {
  PLACEMENT_NONE,
  PLACEMENT_RESIDES,
  PLACEMENT_MOVES,
  PLACEMENT_ON_HOST, /* annotated code that runs as it is written */
  PLACEMENT_FOLLOWS, /* plain code that may use resident data */
} PlacementKind;

/* Code that goes around a statement, or stands for a pragma, to keep resident data right. */
typedef struct Placement {
  PlacementKind kind;
  Node *statement;
  const HostCalls *host_uses; /* of PLACEMENT_FOLLOWS */
} Placement;

static inline PlacementKind placement_kind(const Construct *construct) {
  return construct->placement ? construct->placement->kind : PLACEMENT_NONE;
}
