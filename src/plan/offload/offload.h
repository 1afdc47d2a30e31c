/* The steps that plan a launch for a GPU or for other ranks. */
#pragma once

#include "ir/offload.h"

/* offload.c */
/* Starts the plan, before any node is copied. */
void start_offload(Launch *launch);
/* Once the launch has its footprints. */
void plan_offload(Launch *launch);
/* For a loop of which not all that it touches is known. */
void keep_on_host(Offload *offload, Wait reason);
bool type_has_padding(const Type *type);

/* portability.c. `reason` is NULL if there is no obstacle. Also finds the functions that the device needs. */
Wait obstacle_on_gpu(const Launch *launch);

/* identity.c */
/* Whether it compares, subtracts, converts or stores pointers. */
bool observes_addresses(const Nest *nest);
/* As Offload.pointer_sets. */
Table find_pointer_sets(const Nest *nest);
/* It uses the address of something of which every other place has its own copy. */
Wait identity_obstacle(const Nest *nest);
Wait obstacle_on_ranks(const Nest *nest);
