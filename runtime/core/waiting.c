/* How threads wait for each other. They spin for some microseconds, then offer their core to others for a
 * fraction of a millisecond, and then sleep. They sleep at once if another thread takes that offer. */
#include "core.h"

#include <errno.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SPINS = 64, NAP_NANOSECONDS = 50000 };
enum { SPINNING_TICKS = 20000, YIELDING_TICKS = 400000, LONG_YIELD_TICKS = 100000 };
enum { SLEEP_ON_FUTEX = 128, WAKE_FUTEX = 129, EVERYONE = 0x7fffffff };

pragmacc_int pragmacc_ticks(void) {
#ifdef __x86_64__
  return (pragmacc_int)(__builtin_ia32_rdtsc() / 2);
#else
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
#endif
}

static void relax(void) {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#endif
}

void pragmacc_back_off(int *attempts) {
  struct timespec nap = {0, NAP_NANOSECONDS};
  int saved = errno;
  if (*attempts >= PRAGMACC_YIELDS)
    nanosleep(&nap, NULL);
  else if (++*attempts > SPINS)
    sched_yield();
  else
    relax();
  errno = saved;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the exchange writes it */
void pragmacc_spin_lock(int *is_locked) {
  int attempts = 0;
  while (__atomic_exchange_n(is_locked, 1, __ATOMIC_ACQUIRE)) pragmacc_back_off(&attempts);
}

static int has_changed(const pragmacc_signal *signal, unsigned seen) {
  return __atomic_load_n(&signal->value, __ATOMIC_SEQ_CST) != seen;
}

static void wait_actively(const pragmacc_signal *signal, unsigned seen) {
  pragmacc_int start = pragmacc_ticks(), before = start, now = start;
  while (!has_changed(signal, seen) && now - start < YIELDING_TICKS && now - before < LONG_YIELD_TICKS) {
    if (now - start < SPINNING_TICKS)
      relax();
    else
      sched_yield();
    before = now;
    now = pragmacc_ticks();
  }
}

void pragmacc_await_change(pragmacc_signal *signal, unsigned seen) {
  if (!pragmacc_get_settings()->waits_passively) wait_actively(signal, seen);
  if (has_changed(signal, seen)) return;
  __atomic_add_fetch(&signal->sleepers, 1, __ATOMIC_SEQ_CST);
  while (!has_changed(signal, seen)) syscall(SYS_futex, &signal->value, (long)SLEEP_ON_FUTEX, (long)seen, 0L);
  __atomic_sub_fetch(&signal->sleepers, 1, __ATOMIC_RELAXED);
}

void pragmacc_set_signal(pragmacc_signal *signal, unsigned value) {
  __atomic_store_n(&signal->value, value, __ATOMIC_SEQ_CST);
  if (__atomic_load_n(&signal->sleepers, __ATOMIC_SEQ_CST))
    syscall(SYS_futex, &signal->value, (long)WAKE_FUTEX, (long)EVERYONE);
}
