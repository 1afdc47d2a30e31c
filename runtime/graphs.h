/* What the files that run task graphs share. */
#ifndef PRAGMACC_GRAPHS_H
#define PRAGMACC_GRAPHS_H

#include "tasks.h"

#define PRAGMACC_JOB_BIT(index) (1UL << (index))

/* spans.c */
/* Whether a job that has not run writes any of these bytes. */
int pragmacc_is_pending(const pragmacc_batch *batch, pragmacc_int low, pragmacc_int high);
void pragmacc_add_span(pragmacc_batch *batch, pragmacc_int low, pragmacc_int high, int use);
int pragmacc_writes_own_needs(pragmacc_batch *batch, pragmacc_job *job);
/* Adds the edges that memory gives to the jobs that have not run. */
void pragmacc_link_jobs(pragmacc_batch *batch);

/* batches.c */
void pragmacc_run_job(pragmacc_batch *batch, int index);

/* graphs.c */
/* The jobs outside `done` that wait for no other. */
unsigned long pragmacc_ready_jobs(const pragmacc_batch *batch, unsigned long done);
/* Runs the jobs outside `done`. Returns the threads that ran any, or 0 if it has run nothing. */
int pragmacc_run_graph(pragmacc_batch *batch, unsigned long done);

#endif
