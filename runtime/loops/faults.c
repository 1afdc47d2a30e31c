/* Catches the faults of code that runs ahead of the serial loop. Beyond an error path the data may be
 * anything, so a thread may divide by zero or follow a wild pointer where the original loop never arrives.
 *
 * The handlers are in place only during such a launch. After a fault the original loop runs under the
 * program's own handlers, so one that is the program's happens there. */
#include "loops.h"

#include <setjmp.h>
#include <signal.h>
#include <stddef.h>

enum { FAULT_KINDS = 3 };
static const int fault_signals[FAULT_KINDS] = {SIGSEGV, SIGBUS, SIGFPE};

static struct sigaction catching_action, programs_actions[FAULT_KINDS];
static int catching_launches;
static PRAGMACC_THREAD_LOCAL jmp_buf *landing;

/* Any other signal is the program's. A fault repeats when this returns, and one that was sent does not. */
static void on_fault(int number, siginfo_t *details, void *context) {
  int kind = 0, was_sent = details->si_code <= 0;
  (void)context;
  if (landing && !was_sent) _longjmp(*landing, 1);
  while (kind < FAULT_KINDS - 1 && fault_signals[kind] != number) kind++;
  sigaction(number, &programs_actions[kind], NULL);
  if (was_sent) (void)raise(number);
}

int pragmacc_can_catch_faults(void) {
  unsigned long blocked;
  int kind;
  pragmacc_swap_signal_mask(NULL, &blocked);
  for (kind = 0; kind < FAULT_KINDS; kind++)
    if (blocked >> (fault_signals[kind] - 1) & 1) return 0;
  return 1;
}

void pragmacc_start_catching(void) {
  int kind;
  pragmacc_lock();
  if (catching_launches++ == 0) {
    catching_action.sa_sigaction = on_fault;
    catching_action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
    for (kind = 0; kind < FAULT_KINDS; kind++)
      sigaction(fault_signals[kind], &catching_action, &programs_actions[kind]);
  }
  pragmacc_unlock();
}

/* A handler that another thread has installed meanwhile stays. */
void pragmacc_end_catching(void) {
  struct sigaction present;
  int kind;
  pragmacc_lock();
  catching_launches--;
  for (kind = 0; kind < FAULT_KINDS && catching_launches == 0; kind++) {
    sigaction(fault_signals[kind], &programs_actions[kind], &present);
    if (present.sa_sigaction != catching_action.sa_sigaction) sigaction(fault_signals[kind], &present, NULL);
  }
  pragmacc_unlock();
}

/* A handler starts with the default floating-point mode and no flags, and a jump out of it keeps those. */
int pragmacc_call_caught(pragmacc_leaf *leaf, const void *environment, const pragmacc_box *box,
                         void *partial) {
  jmp_buf here, *outer = landing;
  unsigned flags = pragmacc_get_floating_flags();
  pragmacc_floating_mode mode;
  pragmacc_get_floating_mode(&mode);
  if (_setjmp(here)) {
    landing = outer;
    pragmacc_set_floating_mode(&mode);
    pragmacc_set_floating_flags(flags);
    return 0;
  }
  landing = &here;
  leaf(environment, box, partial);
  landing = outer;
  return 1;
}
