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
