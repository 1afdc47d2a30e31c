/* Exact questions about accesses. The only layer that knows isl. */
#pragma once

#include "ir/launch.h"

/* isl's state, for the `solver` of a unit. The dependences of its nests live as long as it does. */
struct Solver *solver_new(Arena *arena);
void solver_free(struct Solver *solver);

/* Tests the pragma's claim. Refuses or keeps the loop, or finds the scratch that must be private, the values
 * for which the claim fails, the inner loops that are independent too, and the range of each subscript. */
void check_dependences(Nest *nest);
/* Finds only the ranges, and the values for which they do not hold. */
void bound_subscripts(Nest *nest);
/* Finds the ranges of a launch's footprints. Returns the first that has none, or NULL. */
const Footprint *bound_footprints(const Launch *launch);

/* Two accesses that may touch one element, the sink in a later iteration of `carrier` than the source, within
 * one iteration of each loop around that. One of them writes. */
typedef struct {
  const Loop *carrier;
  const Access *source, *sink; /* NULL if no two accesses stand for it, as for a scalar or an unknown call */
  /* From the iteration numbers of the loops around the source to those of the loops around the sink. NULL if
   * nothing is known of them. */
  struct isl_map *relation;
} Dependence;

typedef VEC(Dependence) DependenceList;

/* Those that remain once the guards have passed. They are worked out when they are first asked for. */
DependenceList carried_dependences(const Nest *nest, const Loop *carrier);
const char *dependence_text(Arena *arena, const Dependence *dependence);

/* A dependence whose sink the schedule may run before its source, or NULL if the schedule is legal. */
const Dependence *violated_dependence(const Nest *nest, Schedule schedule);

/* statements.c */

/* A vector whose lexicographic order is that in which the source runs the instances. */
Polys source_time(const Nest *nest, const Statement *statement);
/* Whether the condition holds for some iteration numbers and parameters. */
bool may_hold(const Nest *nest, Cond *cond);

/* Its masks have a bit for each axis of time. */
typedef struct {
  bool is_legal;
  uint64_t crosses; /* some dependence has a distance along it */
  uint64_t carries; /* and that one has none along the ordered axes before it */
} OrderCheck;

/* Whether the statements' times preserve their dependences, and cached reads keep their values. */
OrderCheck check_order_of(const Nest *nest, Statements statements, const AxisKind *kinds);

/* scanning.c. These return NULL if isl gives no answer. Symbols appear as their variables. */

/* Code that runs once for each value of the counters. */
typedef struct {
  Points time;
  Symbols counters;
  Node *code;
  /* If this is not empty, only the instance runs whose `rank` is the greatest of these. */
  PointsList last_of;
  Polys rank;
} Visit;

typedef VEC(Visit) Visits;

/* Loops that make the visits in the order of their times, given that `context` holds. A loop over
 * `vector_axis`, which may be -1, is marked as independent. */
Node *scan(const Nest *nest, Visits visits, Cond *context, int vector_axis);
/* The least of some single values, or `ceiling` if there are none. */
Node *least_of(const Nest *nest, PointsList list, Cond *context, Node *ceiling);

/* The first value of each point is a step. */
typedef struct {
  Points needed;
  PointsList given;
} Cover;

/* Asks for the first run of steps in which all that is needed is given, and that meet no obstacle. */
typedef struct {
  VEC(Cover) covers;
  PointsList obstacles;
  Points candidates, at_start, after_start; /* steps; a symbol stands for the run's start */
  Cond *context;
  Node *ceiling; /* one more than the last step */
} RunQuery;

typedef struct {
  Node *start, *end; /* the second holds only if the first is below the ceiling */
} Run;

Run find_run(const Nest *nest, RunQuery query);
