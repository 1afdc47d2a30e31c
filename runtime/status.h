/* The program's errno and floating-point status flags, which each thread has its own of.
 *
 * While the runtime works, the caller's status is parked, so that system calls and timings cannot change it.
 * The program's code runs in visits, on any thread, and each visit reports what it has changed. A log
 * combines the reports in the order of the serial program, and hands the result to the caller. */
#ifndef PRAGMACC_STATUS_H
#define PRAGMACC_STATUS_H

#include "internal.h"

/* Wherever `what` is a parameter, it holds these flags of a site. */
#define PRAGMACC_ALL_STATUS (PRAGMACC_SETS_ERRNO | PRAGMACC_KEEPS_FLAGS)

enum { PRAGMACC_UNCHANGED = -1 };

typedef struct {
  int error; /* in a report, PRAGMACC_UNCHANGED if it was not set */
  unsigned flags;
} pragmacc_status;

/* One stretch of the program's code. */
typedef struct {
  int what, first_error;
  int outer_what;
  pragmacc_status outer;
} pragmacc_visit;

/* A launch's number in its queue, and then the iteration of each loop of a box. */
typedef struct {
  pragmacc_int at[1 + PRAGMACC_AXES];
} pragmacc_position;

typedef struct {
  int what, is_locked;
  pragmacc_status first, last; /* that each visit starts from, and all their reports together */
  pragmacc_position position;  /* of the last error */
} pragmacc_status_log;

/* The caller's, whether it is parked or not. */
pragmacc_status pragmacc_get_status(int what);
void pragmacc_deliver_status(pragmacc_status report);
/* What errno starts as in a visit that may run out of order, so that any error of libm shows as a change. */
int pragmacc_neutral_errno(int error);

void pragmacc_start_visit(pragmacc_visit *visit, int what, pragmacc_status first);
pragmacc_status pragmacc_end_visit(const pragmacc_visit *visit);

void pragmacc_open_log(pragmacc_status_log *log, int what);
void pragmacc_log_status(pragmacc_status_log *log, pragmacc_status report, const pragmacc_position *position);
/* Before all of a launch's iterations, or after them. */
pragmacc_position pragmacc_position_beside(pragmacc_int launch, int is_after);
int pragmacc_log_has_changes(const pragmacc_status_log *log);

/* A leaf and what it is called with, apart from its box. */
typedef struct {
  pragmacc_leaf *leaf;
  const void *environment;
  pragmacc_status_log *log;
  int flags;           /* its site's */
  pragmacc_int launch; /* its number in the log */
} pragmacc_kernel_call;

/* For a launch that has a log to itself. */
PRAGMACC_INLINE void pragmacc_prepare_call(pragmacc_kernel_call *call, pragmacc_status_log *log,
                                           const pragmacc_site *site, const void *environment) {
  call->leaf = pragmacc_best_leaf(site);
  call->environment = environment;
  call->log = log;
  call->flags = site->flags;
  call->launch = 0;
}

void pragmacc_visit_leaf(const pragmacc_kernel_call *call, const pragmacc_box *box, void *partial);

/* For a box whose iterations follow each other in the serial loop. */
PRAGMACC_INLINE void pragmacc_call_leaf(const pragmacc_kernel_call *call, const pragmacc_box *box,
                                        void *partial) {
  if (call->flags & PRAGMACC_ALL_STATUS)
    pragmacc_visit_leaf(call, box, partial);
  else
    call->leaf(call->environment, box, partial);
}

/* For any box of loops that have these trip counts, where the order of errors matters. */
void pragmacc_call_leaf_by_rows(const pragmacc_kernel_call *call, const pragmacc_box *box,
                                const pragmacc_int *trips);

#endif
