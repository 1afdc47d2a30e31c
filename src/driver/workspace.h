/* A temporary folder and the children that work in it. While it is open, a signal that would end the process
 * first ends the child and removes the folder. */
#pragma once

#include "base/text.h"

#include <signal.h>

enum { STATUS_NOT_STARTED = 127, STATUS_SIGNAL_BASE = 128 };

typedef struct {
  Arena *arena;
  const char *folder; /* absolute */
  sigset_t held, earlier_mask;
} Workspace;

typedef struct {
  int status;      /* the exit status, if it exited */
  int signal;      /* what killed it, or 0 */
  int start_error; /* an errno if it never ran */
  Text errors;     /* its stderr, if that was captured */
} ChildResult;

typedef enum { ERRORS_SHOWN, ERRORS_CAPTURED } ErrorStream;

/* A failure leaves its cause in errno, and nothing to close. */
bool workspace_open(Arena *arena, Workspace *workspace);
void workspace_close(Workspace *workspace);
ChildResult workspace_run(Workspace *workspace, Strings command, ErrorStream errors);

bool child_succeeded(const ChildResult *result);
/* Returns only if the signal does not end a process. */
void die_by_signal(int signal_number);
