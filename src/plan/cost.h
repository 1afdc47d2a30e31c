/* The cost model: every figure by which the planner tells what pays. Work counts operations, as a Loop does.
 * What depends on sizes and on the machine is left to the runtime. */
#pragma once

#include "ir/launch.h"

enum {
  /* Below this much work, and more for each array to check, the original loop is at least as fast. */
  SMALL_WORK = 600,
  WORK_PER_GUARDED_ARRAY = 150,
  GUESSED_TRIPS = 16, /* of a loop whose length is not known in advance */
  /* Vectors, in bits. */
  NARROWEST_VECTOR = 128,
  USUAL_VECTOR = 256,
  WIDEST_VECTOR = 512,
  DENSE_ARITHMETIC = 8,     /* operations for each access */
  OPERATIONS_PER_NOTE = 16, /* of an inspector: a load, or an access in a shadow */
  OPERATIONS_PER_TERM = 8,  /* with fewer, an `ordered` sum mostly waits for its own additions */
  /* Threads. An outer loop this long gives each enough rows, and an inner one this short is not worth
     cutting. */
  ENOUGH_ROWS = 512,
  SHORT_ROW = 16,

  LARGEST_OWN_SCRATCH = 16384, /* bytes of an array that moves into a kernel's frame */

  /* Lanes. A loop this short is unrolled by the compiler, which then vectorises the one around it. */
  UNROLLED_LOOP = 12,
  LONGEST_UNROLLED_LOOP = 64, /* that any compiler might unroll whole */
  LONG_BODY = 64,             /* operations */
  SHORTEST_VECTOR_LOOP = 8,
  STREAMING_LANES = 256,
  INTERLEAVED_LANES = 8, /* enough to hide the latency of a loop that waits on itself */
  REGISTER_LANES = 32,   /* the same, if they fill vectors */

  /* Dense nests. A tile's sums, two vectors of a panel and a row's operand fill AVX2's 16 registers. */
  TILE_ROWS = 6,
  TILE_VECTORS = 2,
  MOST_CELLS = 3, /* the runtime's PRAGMACC_CELL_BYTES holds them */
  MOST_DENSE_STATEMENTS = 12,
  LARGEST_DENSE_NEST = 2000, /* in nodes */

  /* Unroll-and-jam. Two copies of a body with more accesses need more addresses than there are registers. */
  JAMMED_ROWS = 2,
  MOST_JAMMED_ACCESSES = 6,
  /* Sums side by side. A term with more operations hides the latency of its addition by itself. */
  JAMMED_CHAINS = 4,
  MOST_CHAIN_OPERATIONS = 24,

  /* Wavefronts. A stored value takes a few iterations to be readable at full speed. */
  LARGEST_SKEW = 8,
  FEWEST_INTERLEAVED_ROWS = 4,
  MOST_INTERLEAVED_ROWS = 8,
  INTERLEAVED_OPERATIONS = 240,
  STORE_DISTANCE = 3,

  /* Recomputing a temporary may multiply a point's operations by the first, and add up to the second. */
  RECOMPUTING_GROWTH = 3,
  RECOMPUTED_OPERATIONS = 100,

  /* A smaller original loop is copied into each group, where the compiler knows more of its arguments. */
  OUTLINED_NODES = 300,

  /* GPUs. A thread takes several points that have less work than this. */
  LIGHT_POINT = 200,
  LIGHT_TERM = 24, /* operations of a sum's point, up to which its lanes alone can keep the memory busy */
  POINTS_A_THREAD = 4,
};

/* `by_cost`, unless tests ask for random schedules by PRAGMACC_SCHEDULE_SEED: then any number below `count`,
 * the same whenever this question is asked of this loop. */
int drawn_choice(const Nest *nest, const char *question, int count, int by_cost);
/* The number of its iterations, or `otherwise` if that is no constant. */
int64_t fixed_trips(const Loop *loop, int64_t otherwise);
/* The iterations of `inner` in one of `point`, if all loops between them are short; else 0. */
int64_t window_points(const Loop *point, const Loop *inner);
/* Memory that the loop itself uses, as opposed to what only guards look at. */
bool is_data(const Array *array);
/* Data that all threads work on, as opposed to scratch. */
bool is_shared_data(const Array *array);
/* How well the innermost loops' accesses would lie in memory if this loop were innermost; more is better.
 * `loop` is NULL for the nest as it is. */
int stride_merit(const Nest *nest, const Loop *loop);
/* Every access to shared data stays where it is, or goes on to its neighbour, as this loop does. */
bool has_only_short_strides(const Nest *nest, const Loop *loop);
/* Roughly the sum of the logarithms of the strides by which the loop goes through the data. */
int stride_rank(const Nest *nest, const Loop *loop);
/* The accesses inside the loop whose last subscript follows it. Writes count twice. */
int count_unit_strides(const Nest *nest, const Loop *loop);
/* Whether an innermost loop needs a floating result of its last iteration, so that latency limits it. */
bool waits_on_itself(const Nest *nest);
/* An innermost loop of fixed length over neighbouring elements, which gcc would unroll whole. */
bool fills_few_vectors(const Nest *nest, const Loop *loop);
/* A short nest with three long loops, one inside the other, and operands that some of those reuse. */
bool may_be_dense(const Nest *nest);
/* Whether an iteration holds a loop or a call whose length the estimate cannot know. */
bool has_guessed_work(const Nest *nest);
/* How many points one counts as, where a sum is cut into blocks. A call of unknown length is like a loop. */
int weight_of_point(const Nest *nest);
/* The work below which the original loop runs, or 0 if it never does by choice. */
int small_work(const Launch *launch);
int short_sum_work(const Launch *launch);
int least_share(const Launch *launch);
LeafLevel widest_leaf(const Launch *launch);
/* gcc takes a variant's vector size as a width in bits, which the narrowest elements fill. */
int vector_bits(const Launch *launch, int vector_size);
