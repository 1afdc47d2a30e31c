/* Past one of these a loop is kept, so that no input costs unbounded time, memory or stack.
 * docs/pragmas.md lists them. */
#pragma once

enum {
  MAX_TREE_DEPTH = 4000,            /* nested operators and statements */
  MAX_LOOP_NODES = 200000,          /* operators, operands and statements in one loop, after inlining */
  MAX_INLINE_DEPTH = 32,            /* nested calls */
  MAX_LOOP_DEPTH = 16,              /* nested loops, the annotated one included */
  MAX_ACCESSES = 20000,             /* distinct memory accesses in one loop */
  MAX_ALTERNATIVES = 64,            /* addresses that one access may choose from */
  MAX_DIMENSIONS = 12,              /* of one array; the runtime has the same figure */
  MAX_INTERPRETER_STEPS = 10000000, /* nodes evaluated and variables merged in one loop */
  MAX_QUERY_STEPS = 2000000,        /* isl operations for one question */
  MAX_ANALYSIS_STEPS = 60000000,    /* and for one loop */
  TRIAL_QUOTA_DIVISOR = 8,          /* of the last two, where every loop of a unit is tried */
  MAX_SUBSET_STEPS = 200000,        /* isl operations to compare two sets of parameter values */
};
