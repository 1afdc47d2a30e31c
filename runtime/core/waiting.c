/* How threads wait for each other: they spin briefly, then yield, and sleep in the end. */
#include "core.h"

#include <errno.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SPINS = 64, NAP_NANOSECONDS = 50000, EVENT_SPINS = 400, EVENT_YIELDS = 2000 };
enum { SLEEP_ON_FUTEX = 128, WAKE_FUTEX = 129, EVERYONE = 0x7fffffff };

void pragmacc_back_off(int *attempts) {
  struct timespec nap = {0, NAP_NANOSECONDS};
  int saved = errno;
  if (*attempts >= PRAGMACC_YIELDS)
    nanosleep(&nap, NULL);
  else if (++*attempts > SPINS)
    sched_yield();
  errno = saved;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the exchange writes it */
void pragmacc_spin_lock(int *is_locked) {
  int attempts = 0;
  while (__atomic_exchange_n(is_locked, 1, __ATOMIC_ACQUIRE)) pragmacc_back_off(&attempts);
}

static void relax(void) {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#endif
}

static int has_happened(const pragmacc_event *event, unsigned seen) {
  return __atomic_load_n(&event->count, __ATOMIC_SEQ_CST) != seen;
}

void pragmacc_await_event(pragmacc_event *event, unsigned seen) {
  int attempt, attempts = pragmacc_get_settings()->waits_passively ? 0 : EVENT_SPINS + EVENT_YIELDS;
  for (attempt = 0; attempt < attempts; attempt++) {
    if (has_happened(event, seen)) return;
    if (attempt < EVENT_SPINS)
      relax();
    else
      sched_yield();
  }
  __atomic_add_fetch(&event->sleepers, 1, __ATOMIC_SEQ_CST);
  while (!has_happened(event, seen)) syscall(SYS_futex, &event->count, (long)SLEEP_ON_FUTEX, (long)seen, 0L);
  __atomic_sub_fetch(&event->sleepers, 1, __ATOMIC_RELAXED);
}

void pragmacc_signal_event(pragmacc_event *event) {
  __atomic_add_fetch(&event->count, 1, __ATOMIC_SEQ_CST);
  if (__atomic_load_n(&event->sleepers, __ATOMIC_SEQ_CST))
    syscall(SYS_futex, &event->count, (long)WAKE_FUTEX, (long)EVERYONE);
}
