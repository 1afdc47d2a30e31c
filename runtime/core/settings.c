/* The environment variables and the processor, read once. */
#include "core.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { USUAL_CACHE = 1 << 19, LARGEST_CACHE = 3 << 20, FEWEST_SHARERS = 4, PATH_BYTES = 8192 };
/* glibc's names for sysconf. Another C library has none, and answers -1. */
enum { LEVEL2_CACHE_SIZE = 191, LEVEL3_CACHE_SIZE = 194 };

int pragmacc_skips_small_loops, pragmacc_jam_pays;
pragmacc_fetcher *pragmacc_host_fetcher;
int pragmacc_has_resident;

pragmacc_settings pragmacc_the_settings;

static int is_forked, holds_target;
static const char *why_target_fails;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void pragmacc_lock(void) { pthread_mutex_lock(&lock); }
void pragmacc_unlock(void) { pthread_mutex_unlock(&lock); }

static const char *variable(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : NULL;
}

static void reject(const char *name, const char *why) {
  fprintf(stderr, "pragmacc: %s=%s: %s\n", name, variable(name), why);
  exit(1);
}

const char *pragmacc_target_name(int target) {
  static const char *const names[] = {"cpu", "serial", "cuda", "mpi", "mpi+cuda"};
  return names[target - PRAGMACC_ON_CPU];
}

static int target_named(const char *name) {
  int target = PRAGMACC_ON_MPI_CUDA;
  while (target && strcmp(name, pragmacc_target_name(target)) != 0) target--;
  if (!target) reject("PRAGMACC_TARGET", "expected cpu, serial, cuda, mpi or mpi+cuda");
  return target;
}

void pragmacc_note_target(int target, const char *why_not) {
  if (target != pragmacc_get_settings()->target) return;
  holds_target = 1;
  why_target_fails = why_not;
}

pragmacc_int pragmacc_users_memory(void) {
  static const char units[] = "KkMmGg";
  const char *text = variable("PRAGMACC_MEMORY"), *unit;
  char *rest;
  pragmacc_int number;
  if (!text) return 0;
  number = strtol(text, &rest, 10);
  unit = *rest ? strchr(units, *rest) : NULL;
  if (*text < '0' || *text > '9' || rest[unit != NULL])
    reject("PRAGMACC_MEMORY", "expected a whole number of bytes, or of K, M or G");
  return pragmacc_max(1, pragmacc_product(number, unit ? 1L << (10 + (unit - units) / 2 * 10) : 1));
}

static int vector_level(void) {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw"))
    return 2;
  if (__builtin_cpu_supports("avx2")) return 1;
#endif
  return 0;
}

/* Stores that alternate between two rows cost Intel's cores more than the loads that they save. */
static int suits_jam(void) {
#ifdef __x86_64__
  return !__builtin_cpu_is("intel");
#else
  return 1;
#endif
}

/* The last level is shared, often with more than the processors that this program sees. */
static void find_caches(void) {
  long inner = sysconf(LEVEL2_CACHE_SIZE), outer = sysconf(LEVEL3_CACHE_SIZE);
  long sharers = pragmacc_max(sysconf(_SC_NPROCESSORS_ONLN), FEWEST_SHARERS);
  pragmacc_the_settings.inner_cache = inner > 0 ? pragmacc_min(inner, LARGEST_CACHE) : USUAL_CACHE;
  pragmacc_the_settings.outer_cache =
      pragmacc_min(pragmacc_the_settings.inner_cache + pragmacc_max(outer, 0) / sharers, LARGEST_CACHE);
}

/* The program may change its folder before it exits. */
static const char *absolute(const char *path, char *whole) {
  size_t length;
  if (path[0] == '/' || !getcwd(whole, PATH_BYTES / 2)) whole[0] = 0;
  length = strlen(whole);
  snprintf(whole + length, PATH_BYTES - length, "%s%s", length ? "/" : "", path);
  return whole;
}

/* A forked child has no way to what is on a device. */
static void before_fork(void) {
  pragmacc_need(PRAGMACC_HOST_RUNS);
  pragmacc_lock();
}

/* It also has none of the workers, and waiting for them would hang. */
static void after_fork_in_child(void) {
  is_forked = 1;
  pragmacc_host_fetcher = NULL;
  pragmacc_the_settings.profile = 0;
  pragmacc_the_settings.profile_path = pragmacc_the_settings.trace_path = NULL;
  pragmacc_unlock();
}

static void prepare_reports(void) {
  static char profile_path[PATH_BYTES], trace_path[PATH_BYTES];
  if (variable("PRAGMACC_PROFILE"))
    pragmacc_the_settings.profile_path = absolute(variable("PRAGMACC_PROFILE"), profile_path);
  if (variable("PRAGMACC_TRACE"))
    pragmacc_the_settings.trace_path = absolute(variable("PRAGMACC_TRACE"), trace_path);
  pragmacc_the_settings.profile = pragmacc_the_settings.profile_path || pragmacc_the_settings.trace_path;
}

static void read_settings(void) {
  const char *force = variable("PRAGMACC_FORCE"), *target = variable("PRAGMACC_TARGET");
  const char *policy = variable("OMP_WAIT_POLICY"), *seed = variable("PRAGMACC_CHOICE_SEED");
  if (force && strcmp(force, "0") != 0 && strcmp(force, "1") != 0)
    reject("PRAGMACC_FORCE", "expected 0 or 1");
  if (seed && !(pragmacc_the_settings.choice_seed = strtoul(seed, NULL, 10)))
    reject("PRAGMACC_CHOICE_SEED", "expected a positive number");
  pragmacc_the_settings.counts_threads = variable("OMP_NUM_THREADS") != NULL;
  pragmacc_the_settings.target = target ? target_named(target) : 0;
  pragmacc_the_settings.is_forced = force && force[0] == '1';
  pragmacc_the_settings.is_tested = pragmacc_the_settings.is_forced || seed;
  pragmacc_the_settings.is_serial = pragmacc_the_settings.target == PRAGMACC_ON_SERIAL;
  pragmacc_the_settings.waits_passively = policy && (policy[0] == 'p' || policy[0] == 'P');
  pragmacc_the_settings.memory_bytes = pragmacc_product(sysconf(_SC_PHYS_PAGES), sysconf(_SC_PAGESIZE));
  pragmacc_the_settings.vector_level = vector_level();
  pragmacc_jam_pays = pragmacc_the_settings.is_tested || suits_jam();
  find_caches();
  (void)pragmacc_users_memory();
  prepare_reports();
  pthread_atfork(before_fork, pragmacc_unlock, after_fork_in_child);
  __atomic_store_n(&pragmacc_skips_small_loops,
                   !pragmacc_the_settings.is_tested && !pragmacc_the_settings.profile, __ATOMIC_RELAXED);
  __atomic_store_n(&pragmacc_the_settings.is_ready, 1, __ATOMIC_RELEASE);
}

void pragmacc_read_settings(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_settings);
}

/* At start-up, so that a bad value stops the program before it does anything. A program starts with errno at
 * 0, whatever the runtime and its libraries did. */
static __attribute__((constructor)) void start(void) {
  if (pragmacc_get_settings()->target >= PRAGMACC_ON_CUDA && (!holds_target || why_target_fails))
    reject("PRAGMACC_TARGET",
           holds_target ? why_target_fails : "no loop of this program was built for that target");
  errno = 0;
}

int pragmacc_is_forked(void) { return is_forked; }
