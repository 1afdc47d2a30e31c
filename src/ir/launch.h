/* How one nest runs: its schedule, the code that follows from that, and what the runtime is told of it. */
#pragma once

#include "ir/schedule.h"
#include "ir/statement.h"

/* A kernel runs a box: ranges of up to BOX_SIDES loops. A floating sum has LANES partial results in it. */
enum { BOX_SIDES = 3, LANES = 16 };
/* A single loop gives lanes only to a box of so many iterations. The runtime's blocks are no shorter. */
enum { SHORT_SUM = 128 };
enum { SCALAR_BYTES = 32 }; /* of the largest, a complex long double */

/* Accesses of one part to one array that differ only in their offsets. */
typedef struct {
  Array *whole, *near; /* their subscripts, and the same relative to the iteration */
  bool is_write;
  bool is_result; /* the target of a reduction */
  int shift;      /* for a temporary, which of the box's shifts leads to its buffer; else -1 */
  bool fills, reads_own, follows_write;
  const Array *array; /* if it is inspected, the footprint is the hull that the inspector finds */
} Footprint;

/* Statements of a stage that run as one sweep. */
typedef struct {
  Loops loops;    /* that boxes cut */
  Nodes excluded; /* the other parts' statements */
  VEC(Footprint *) footprints;
  int cut; /* the first among its loops that ranks had better share */
} Part;

typedef VEC(Part *) Parts;

/* An invariant that a kernel reads from its environment. */
typedef struct {
  Var *var;
  Symbol *symbol;
} Hoist;

/* The code that finds what a nest's inspected arrays touch. */
typedef struct {
  Node *code;
  Vars inputs;     /* members of the environment */
  int cost;        /* in runs of the original loop */
  bool guesses;    /* it may load what the nest does not */
  bool is_quick;   /* it only finds extents, and so may run at every launch */
  bool is_uniform; /* one iteration stands for all */
} Inspector;

/* How an array gets its values back if the kernel stops. runtime/loops/loops.h explains each. */
typedef enum { UNDO_BY_NOT_MERGING, UNDO_SPANS, UNDO_DEFERRED, UNDO_IMPOSSIBLE } Undo;

typedef struct {
  Array *array;
  Undo undo;
  bool is_only_output; /* its old values steer nothing in the loop */
} UndoneArray;

/* What the C compiler is asked to do with a kernel. */
typedef struct {
  bool has_vector_loop, suits_widest_vectors;
  bool is_branchless; /* it may compute floating values that a condition then discards */
  bool mixes_stores;  /* a fill or a copy among them, made a call, would pass over the data again */
  bool shares_loads;  /* a short vector loop loads what code before it has: gcc would then reload that at its
                         end, and not vectorise it */
  bool narrows_and_widens; /* floating values: see plan/nest/vectors.c */
  bool alternates;         /* neighbouring elements may get a product added and subtracted in turn */
  bool is_shielded;        /* but the compiler cannot see those products */
} VectorOptions;

/* A kernel is compiled into one leaf for each instruction set up to some level. */
typedef enum { LEAF_BASELINE, LEAF_AVX2, LEAF_AVX512 } LeafLevel;

typedef struct Launch {
  const struct Construct *construct;
  Nest *nest; /* a copy of the construct's, with invariants hoisted and temporaries forwarded */
  VEC(Hoist) hoisted;
  bool forwards, uses_fmin_or_fmax;
  Environment environment;
  Arrays sections; /* reduced; their windows follow those of the private groups */
  bool is_ordered; /* blocks and their combining tree are fixed by the iteration space */
  bool is_uneven, is_serial;
  bool is_guessed; /* its work may be far more than the estimate */
  bool is_untimed; /* the user has said how it runs */
  Operator
      search; /* OP_OR or OP_AND if all it does is one such reduction, which may stop early; else OP_NONE */

  Schedule schedule;
  const Tiling *tiling;       /* if there is one, the schedule serves only boxes that are too small for it */
  Loops band;                 /* of the schedule */
  Vars row_state;             /* what a piece of a wavefront's row hands to the next, each in SCALAR_BYTES */
  Node *body;                 /* runs the iterations in a box */
  const Inspector *inspector; /* or NULL */
  Node *lookahead;            /* returns 1 if it finds that an error path will be taken; or NULL */
  VEC(UndoneArray) undos;
  Table lane_arrays;  /* by a reduction's partial result: the LANES that a vector loop works on */
  Vars unaliased;     /* pointers and arrays that the kernel may take as `restrict` */
  Loops vector_loops; /* that the C compiler is sure to vectorise */
  VectorOptions vectors;
  LeafLevel widest_leaf;
  int point_weight;   /* see weight_of_point */
  int small_work;     /* below this the original loop runs; 0 if it never does by choice */
  int least_share;    /* under `omp for`, fewer iterations do not pay for a launch */
  int short_sum_work; /* and below this if its floating sums start from zero, or 0 */

  /* For a stage of a group, or a launch that may be offloaded. */
  Parts parts;
  int shifts;
  bool can_wait;
  const char *why_alone;   /* if it cannot */
  struct Offload *offload; /* in a unit that has a target with memory of its own */
} Launch;

static inline int window_count(const Launch *launch) {
  return launch->nest->private_groups.count + launch->sections.count;
}
