/* A pragma, or something that the planner makes of pragmas, with all that the passes find for it. */
#pragma once

#include "ir/launch.h"

typedef struct Construct Construct;
typedef VEC(Construct *) Constructs;

/* A line for `explain`, in each of its formats. */
typedef struct {
  const char *label, *text;
  const Construct *after; /* one that must come first, which the graph shows by an arrow; or NULL */
} Finding;

/* What the groups that run a loop ask of it. A loop in no group has at most an original. */
typedef struct {
  bool is_queued;
  bool follows_tables; /* a stage before it may fill a table that another file's const function reads */
  bool is_optional;    /* if it declines, the code that follows fetches what it needs */
  bool is_only_remote; /* on the host, the stages that it stands for run instead */
  bool logs_writes;
  Strings temporaries;
  Constructs fuses;            /* the stages that it is tried in place of */
  Node *original;              /* NULL unless a function runs this in place of the kernel */
  Captures original_variables; /* that takes the addresses of those which are read or written */
} Stage;

struct Construct {
  Unit *unit;
  const Directive *directive;
  const Pragma *pragma; /* NULL if it has none of its own */
  const char *name;     /* NULL for a stage that has no pragma */
  int id;               /* of its generated functions */
  Node *site;           /* the user's statement */
  Location begin;       /* where code goes that must run before it */
  Verdict *verdict;
  const char *remark; /* set if it does not run as a loop of its own; it stands in place of the outcome */
  VEC(Finding) findings;
  Node *widening_scope; /* of an `extend` region or its group: the statement that its extents follow from */
  struct Placement *placement; /* the code around it that keeps resident data right, or NULL */

  /* It has at most one of these. */
  const Nest *nest;
  struct Group *group;
  struct Recursion *recursion;
  struct ForeignKernel *kernel;
  struct Graph *graph;
  struct Task *task;
  struct Batch *batch;
  const Routine *exported;

  /* If it stands above a loop. */
  Node *loop;                    /* as analysis takes it, without what a macro has wrapped around it */
  bool is_inner;                 /* it is one of the sweeps or horizontal nests under its pragma */
  Vars discarded;                /* variables whose last value an OpenMP clause throws away */
  const Pragma *worksharing;     /* the live `omp for` or `omp parallel for` above it, or NULL */
  const struct Sharing *sharing; /* NULL unless it runs on the threads of that directive's region */
  Constructs delegates;          /* inner nests that run in parallel in its place */
  Stage stage;
  Launch *launch;
};

Construct *construct_new(Unit *unit, const Directive *directive, const char *name);
/* One that has delegated its loop is as good as the worst of its delegates. */
Outcome construct_outcome(const Construct *construct);
/* Whether it is a fast loop that has not left its work to delegates or to an outer loop. */
bool construct_runs_itself(const Construct *construct);
/* It lies in another file, which reports on it. Here it only serves groups. */
bool construct_is_imported(const Construct *construct);
/* Whether the user's text calls it. Other stages are reached only through their groups. */
bool construct_has_call_site(const Construct *construct);
void add_finding(Construct *construct, const char *label, const char *text);
