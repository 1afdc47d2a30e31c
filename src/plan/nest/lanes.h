/* Iterations of an outer loop that run side by side as the lanes of a vector, each through all the loops
 * inside it. A lane does its operations in the source's order, so no result changes. */
#pragma once

#include "plan/nest/lowering.h"

typedef enum {
  LANE_UNIFORM,  /* the same in all lanes: computed once */
  LANE_REPEATED, /* a subscript or a pointer: computed again wherever it is needed */
  LANE_EXPANDED, /* lives across a loop: an array with an element for each lane */
  LANE_LOCAL,    /* the rest */
} LaneRole;

/* Scratch of which each lane needs its own. */
typedef struct {
  Arrays arrays;
  Var *local;   /* the array, if the program declares it */
  Node *length; /* if it has a variable one */
  int window;   /* else its private group */
} LaneScratch;

typedef struct Lanes {
  Loop *loop;      /* whose iterations are the lanes */
  Loop *innermost; /* of the loops around the program; the lanes go inside it */
  Node *program;   /* what one lane runs */
  int width;
  bool is_plain; /* the lanes are just the innermost loop, with the program as it is */
  bool is_fixed; /* full sets of lanes get code of their own, in registers */

  Table roles; /* by variable */
  VEC(LaneScratch) scratch;
} Lanes;

/* How the schedule's lanes are laid out; NULL if the nest's statements cannot be run that way. */
Lanes *lanes_of(const Nest *nest, Schedule schedule);
LaneRole role_of(const Lanes *layout, const Var *var);
/* The variable that the statement alone gives its value, else NULL. */
Var *defined_variable(const Node *statement);
bool branches_around_loop(const Node *statement);
