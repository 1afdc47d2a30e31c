/* Makes every clock of a program show other values. Two plain runs often print the same rounded time or date,
 * which would then pass for a result. Here all intervals are longer, each by its own amount. */
#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

#define BILLION 1000000000L

enum { STRETCH = 3, FIRST_READINGS = 2000, CLOCKS = 16 };

/* Backwards, so that no deadline lies far ahead. */
static const long date_shift = ((400L * 24 + 7) * 60 + 13) * 60 + 17;

static long readings, origins[CLOCKS];

static int true_time(clockid_t id, struct timespec *now) {
  static int (*next)(clockid_t, struct timespec *);
  if (!next) next = (__typeof__(next))dlsym(RTLD_NEXT, "clock_gettime");
  return next(id, now);
}

/* The jumps end, so that a program which polls a clock does not time out. */
static long jumps(void) {
  long count = __atomic_add_fetch(&readings, 1, __ATOMIC_RELAXED);
  if (count > FIRST_READINGS) count = FIRST_READINGS;
  return count * 11713171 + count * count % 7 * 1000003;
}

static long warped(clockid_t id) {
  struct timespec now = {0};
  true_time(id, &now);
  long nanoseconds = now.tv_sec * BILLION + now.tv_nsec, origin = 0;
  if (__atomic_compare_exchange_n(&origins[id], &origin, nanoseconds, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    origin = nanoseconds;
  return origin + STRETCH * (nanoseconds - origin) + jumps() -
         (id == CLOCK_REALTIME || id == CLOCK_REALTIME_COARSE ? date_shift * BILLION : 0);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the library's names are reserved */

int clock_gettime(clockid_t id, struct timespec *now) {
  int status = true_time(id, now);
  if (status != 0 || id < 0 || id >= CLOCKS) return status;
  long nanoseconds = warped(id);
  *now = (struct timespec){nanoseconds / BILLION, nanoseconds % BILLION};
  return 0;
}

int timespec_get(struct timespec *now, int base) {
  return clock_gettime(CLOCK_REALTIME, now) == 0 ? base : 0;
}

static struct timeval in_microseconds(long nanoseconds) {
  return (struct timeval){nanoseconds / BILLION, nanoseconds % BILLION / 1000};
}

int gettimeofday(struct timeval *restrict now, void *restrict zone) {
  if (zone) *(struct timezone *)zone = (struct timezone){0};
  *now = in_microseconds(warped(CLOCK_REALTIME));
  return 0;
}

time_t time(time_t *now) {
  time_t seconds = warped(CLOCK_REALTIME) / BILLION;
  if (now) *now = seconds;
  return seconds;
}

clock_t clock(void) { return warped(CLOCK_PROCESS_CPUTIME_ID) / (BILLION / CLOCKS_PER_SEC); }

clock_t times(struct tms *used) {
  long tick = BILLION / sysconf(_SC_CLK_TCK);
  *used = (struct tms){warped(CLOCK_PROCESS_CPUTIME_ID) / tick, jumps() / tick};
  return warped(CLOCK_MONOTONIC) / tick;
}

/* Memory and page faults change too, once there are threads. */
int getrusage(__rusage_who_t who, struct rusage *used) {
  int status = ((__typeof__(&getrusage))dlsym(RTLD_NEXT, "getrusage"))(who, used);
  if (status != 0) return status;
  used->ru_utime = in_microseconds(warped(CLOCK_PROCESS_CPUTIME_ID));
  used->ru_stime = in_microseconds(jumps());
  used->ru_maxrss = STRETCH * used->ru_maxrss + (1L << 20);
  used->ru_minflt *= STRETCH;
  return 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
