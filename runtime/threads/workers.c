/* Starts one worker thread: its stack, its signal mask and its place. */
#include "threads.h"

#include <link.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Enough for a kernel that calls only the C library. Any other gets a stack from stacks.c. */
enum { WORKER_STACK = 1 << 19, MALLOC_ARENA = 1 << 26, MOST_ARENAS_OPTION = -8, MOST_PROCESSORS = 8192 };
enum { NOT_BOUND = 0, BOUND_TO_PRIMARY = 2, BOUND_SPREAD = 4 };

#define SIGNAL_BIT(signal) (1UL << ((signal) - 1))
/* A thread's own faults raise these, and the C library needs the first two real-time signals. */
#define OWN_SIGNALS                                                                                          \
  (SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGTRAP) | SIGNAL_BIT(SIGABRT) | SIGNAL_BIT(SIGBUS) |                     \
   SIGNAL_BIT(SIGFPE) | SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGSYS) | SIGNAL_BIT(32) | SIGNAL_BIT(33))

void pragmacc_swap_signal_mask(const unsigned long *mask, unsigned long *old) {
  syscall(SYS_rt_sigprocmask, (long)SIG_SETMASK, mask, old, (long)sizeof *mask);
}

static int add_thread_storage(struct dl_phdr_info *object, size_t size, void *total) {
  int i;
  (void)size;
  for (i = 0; i < object->dlpi_phnum; i++)
    if (object->dlpi_phdr[i].p_type == PT_TLS)
      *(size_t *)total += object->dlpi_phdr[i].p_memsz + object->dlpi_phdr[i].p_align;
  return 0;
}

/* glibc takes a thread's thread-local variables out of its stack. */
static size_t worker_stack_bytes(void) {
  size_t bytes = WORKER_STACK;
  dl_iterate_phdr(add_thread_storage, &bytes);
  return (bytes | (PRAGMACC_SMALLEST_PAGE - 1)) + 1;
}

/* glibc reserves a large arena for each thread that calls malloc. Other libraries have no such option. */
extern int set_malloc_option(int option, int value) __asm__("mallopt") __attribute__((__weak__));

static void limit_malloc_arenas(void) {
  if (set_malloc_option) set_malloc_option(MOST_ARENAS_OPTION, 1);
}

/* The program must still get the memory that it would have had. */
static int fits_address_space(int workers, size_t stack_bytes) {
  pragmacc_int spare = pragmacc_spare_address_space();
  if (workers * (pragmacc_int)MALLOC_ARENA > spare) limit_malloc_arenas();
  return workers == 1 || workers * (pragmacc_int)stack_bytes <= spare;
}

/* Under OMP_PROC_BIND the caller is bound to one place, which a new thread would otherwise inherit. */
static void bind_to_place(unsigned long thread, int number) {
  unsigned long mask[MOST_PROCESSORS / 64] = {0};
  int policy = (int)omp_get_proc_bind(), places = omp_get_num_places(), place, count, *processors;
  if (policy == NOT_BOUND || policy == BOUND_TO_PRIMARY || places < 1) return;
  if (policy == BOUND_SPREAD) number *= (int)pragmacc_max(places / omp_get_max_threads(), 1);
  place = ((int)pragmacc_max(omp_get_place_num(), 0) + number) % places;
  count = omp_get_place_num_procs(place);
  processors = __builtin_alloca((size_t)(count + 1) * sizeof *processors);
  omp_get_place_proc_ids(place, processors);
  while (count-- > 0)
    if (processors[count] < MOST_PROCESSORS) mask[processors[count] / 64] |= 1UL << processors[count] % 64;
  pthread_setaffinity_np((pthread_t)thread, sizeof mask, (void *)mask);
}

/* A worker blocks the program's signals, so that handlers run where they did, and a signal that the program
 * blocks stays pending. */
int pragmacc_start_worker(unsigned long *thread, int number, void *(*serve)(void *), void *argument) {
  unsigned long blocked = ~OWN_SIGNALS, own;
  size_t stack_bytes = worker_stack_bytes();
  pthread_attr_t attributes;
  int has_started;
  if (!fits_address_space(number, stack_bytes)) return PRAGMACC_NOT_WANTED;
  if (pthread_attr_init(&attributes) != 0) return PRAGMACC_REFUSED;
  pragmacc_swap_signal_mask(&blocked, &own);
  has_started = pthread_attr_setstacksize(&attributes, stack_bytes) == 0 &&
                pthread_create((pthread_t *)thread, &attributes, serve, argument) == 0;
  pragmacc_swap_signal_mask(&own, NULL);
  pthread_attr_destroy(&attributes);
  if (has_started) bind_to_place(*thread, number);
  return has_started ? PRAGMACC_STARTED : PRAGMACC_REFUSED;
}
