/* Decides how the constructs run, and lowers them to trees that the emitter only prints. */
#pragma once

#include "ir/construct.h"

/* classify.c. Analyses the construct, and gives it its verdict, its nest, and any delegates. */
void classify(Construct *construct);
/* Only the first reading: as a loop whose iterations are independent. */
void analyse_as_parallel(Construct *construct);
/* Whether it stands inside an iteration of one of the others, or in a recursion among them. */
bool lies_in_iteration(const Construct *inner, Constructs others);
/* A loop inside an iteration of an earlier one runs serially there. */
void mark_nested(Construct *construct, Constructs earlier);

/* nest/launch.c. Gives a fast loop its launch, or its delegates theirs. */
void plan_launches(Construct *construct);
/* tasks/recursion.c. Turns a function's calls to itself into tasks, or keeps it if no two could run together.
 */
void plan_recursion(Construct *construct, struct Recursion *recursion);

/* group/groups.c. Finds the groups among constructs that are classified but have no launch yet. The result
 * also holds their unannotated and fused stages, which come first. */
Constructs plan_groups(Unit *unit, Constructs constructs);

/* group/write_log.c. Needs the launches of the group's stages. */
void plan_write_log(const Unit *unit, struct Group *group);

/* offload/placement.c. Says where data move, once all loops and groups are planned. */
void plan_placement(Unit *unit, Constructs constructs);
/* Whether annotated code of its own runs outside any kernel, where it may touch resident data. */
bool runs_as_written(const Construct *construct);
/* Whether its nest, which is fast, will run as a dense one. */
bool has_tiling(const Construct *construct);
