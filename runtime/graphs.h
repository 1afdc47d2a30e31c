/* What the files that run task graphs share. */
#ifndef PRAGMACC_GRAPHS_H
#define PRAGMACC_GRAPHS_H

#include "tasks.h"

#define PRAGMACC_JOB_BIT(index) (1UL << (index))

struct pragmacc_loan;

/* A thread's place in a graph's team. The team's threads are lent through it, so that a program with no graph
 * holds none of that code. */
typedef struct pragmacc_seat {
  int (*borrow)(int threads, const pragmacc_floating_mode *mode, pragmacc_worker *work, void *state,
                int is_loose);
  void (*barrier)(struct pragmacc_loan *loan);
  int team;
} pragmacc_seat;

/* What a thread is doing for a graph. All is zero elsewhere. */
typedef struct {
  pragmacc_seat *seat;        /* in a graph's team, whose idle threads its patterns borrow */
  struct pragmacc_loan *loan; /* the borrowed team that it is a member of */
  pragmacc_site *task;
  int limit;   /* the most threads for a pattern, or 0 */
  int workers; /* the most that a pattern of this task has had */
} pragmacc_duty;

/* team.c */
extern __thread pragmacc_duty pragmacc_own_duty;
void pragmacc_work_in_mode(const pragmacc_floating_mode *mode, pragmacc_worker *work, void *state, int thread,
                           int team);

/* spans.c */
/* Whether a job that has not run writes any of these bytes. */
int pragmacc_is_pending(const pragmacc_batch *batch, pragmacc_int low, pragmacc_int high);
void pragmacc_add_span(pragmacc_batch *batch, pragmacc_int low, pragmacc_int high, int use);
int pragmacc_writes_own_needs(pragmacc_batch *batch, pragmacc_job *job);
/* Adds the edges that memory gives to the jobs that have not run. */
void pragmacc_link_jobs(pragmacc_batch *batch);

/* batches.c */
void pragmacc_run_job(const pragmacc_batch *batch, int index);

/* graphs.c */
/* The jobs outside `done` that wait for no other. */
unsigned long pragmacc_ready_jobs(const pragmacc_batch *batch, unsigned long done);
/* Runs the jobs outside `done`. Returns the threads that ran any, or 0 if it has run nothing. */
int pragmacc_run_graph(const pragmacc_batch *batch, unsigned long done);

#endif
