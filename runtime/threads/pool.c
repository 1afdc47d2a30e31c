/* The workers that wait for one calling thread's teams. They are not OpenMP's, whose runtime ends the program
 * if a thread cannot start, and whose threads outlive a library that is unloaded. */
#include "threads.h"

#include <pthread.h>
#include <stdlib.h>

/* Each member wakes this many others, so that no thread takes time in proportion to the team. */
enum { FAN_OUT = 8 };
enum { IDLE, BUSY, CLOSED };

typedef struct {
  pragmacc_event start;
  struct pragmacc_pool *pool;
  int number, must_stop;
  unsigned long thread;
  char apart[128]; /* from the next one's cache lines */
} worker;

typedef struct pragmacc_pool {
  struct pragmacc_pool *next;
  int use, cannot_grow;
  int size; /* with the caller, which is member 0 */
  worker **members;
  pragmacc_worker *work;
  void *state;
  int team;
  char apart[128];
  int unfinished;
  pragmacc_event done;
} pragmacc_pool;

typedef struct {
  pragmacc_pool *first;
  pthread_key_t key;
  int is_open, was_opened;
} pool_list;

/* Each library has its own, because its workers run its code. */
__attribute__((__visibility__("hidden"))) pool_list pragmacc_pools;

static void wake_children(const pragmacc_pool *pool, int parent) {
  int child;
  for (child = parent * FAN_OUT + 1; child <= (parent + 1) * FAN_OUT && child < pool->team; child++)
    pragmacc_signal_event(&pool->members[child]->start);
}

static void *serve(void *argument) {
  worker *self = argument;
  pragmacc_pool *pool = self->pool;
  unsigned seen;
  for (seen = 0;; seen++) {
    pragmacc_await_event(&self->start, seen);
    if (self->must_stop) return NULL;
    wake_children(pool, self->number);
    pool->work(pool->state, self->number, pool->team);
    if (__atomic_sub_fetch(&pool->unfinished, 1, __ATOMIC_ACQ_REL) == 0) pragmacc_signal_event(&pool->done);
  }
}

static void shrink(pragmacc_pool *pool, int size) {
  int i;
  for (i = size; i < pool->size; i++) {
    pool->members[i]->must_stop = 1;
    pragmacc_signal_event(&pool->members[i]->start);
  }
  for (; pool->size > size; pool->size--) {
    pthread_join((pthread_t)pool->members[pool->size - 1]->thread, NULL);
    free(pool->members[pool->size - 1]);
  }
}

static int add_worker(pragmacc_pool *pool) {
  worker *added = calloc(1, sizeof *added);
  int outcome;
  if (!added) return PRAGMACC_REFUSED;
  added->pool = pool;
  added->number = pool->size;
  outcome = pragmacc_start_worker(&added->thread, added->number, serve, added);
  if (outcome == PRAGMACC_STARTED)
    pool->members[pool->size++] = added;
  else
    free(added);
  return outcome;
}

/* At the system's limit, half of the workers stop again: the program may need threads or processes too. */
static void grow(pragmacc_pool *pool, int size) {
  worker **members = (worker **)realloc((void *)pool->members, (size_t)size * sizeof *members);
  int outcome = PRAGMACC_STARTED;
  if (!members) return;
  pool->members = members;
  while (pool->size < size && outcome == PRAGMACC_STARTED) outcome = add_worker(pool);
  pool->cannot_grow = outcome != PRAGMACC_STARTED;
  if (outcome == PRAGMACC_REFUSED) shrink(pool, (pool->size + 1) / 2);
}

static int claim(pragmacc_pool *pool, int use) {
  int idle = IDLE;
  return __atomic_compare_exchange_n(&pool->use, &idle, use, 0, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

/* One that is busy is left alone: the program is ending from inside a loop. A forked child has no workers. */
static int stop_workers(pragmacc_pool *pool) {
  if (pragmacc_is_forked() || !claim(pool, CLOSED)) return 0;
  shrink(pool, 1);
  free((void *)pool->members);
  return 1;
}

/* When its thread ends. */
static void drop_pool(void *own) {
  pragmacc_pool **link = &pragmacc_pools.first, *pool = own;
  pragmacc_lock();
  while (*link != pool) link = &(*link)->next;
  if (stop_workers(pool)) {
    *link = pool->next;
    free(pool);
  }
  pragmacc_unlock();
}

/* At exit, or when the library is unloaded. Other threads may still look at their own pools. */
static void close_pools(void) {
  pragmacc_pool *own = pthread_getspecific(pragmacc_pools.key), *pool;
  __atomic_store_n(&pragmacc_pools.is_open, 0, __ATOMIC_RELAXED);
  if (own) drop_pool(own);
  pragmacc_lock();
  for (pool = pragmacc_pools.first; pool; pool = pool->next) stop_workers(pool);
  pthread_key_delete(pragmacc_pools.key);
  pragmacc_unlock();
}

static int open_pools(void) {
  if (pragmacc_pools.was_opened) return __atomic_load_n(&pragmacc_pools.is_open, __ATOMIC_RELAXED);
  if (pthread_key_create(&pragmacc_pools.key, drop_pool) != 0) return 0;
  if (atexit(close_pools) != 0) {
    pthread_key_delete(pragmacc_pools.key);
    return 0;
  }
  pragmacc_pools.was_opened = 1;
  __atomic_store_n(&pragmacc_pools.is_open, 1, __ATOMIC_RELEASE);
  return 1;
}

static pragmacc_pool *new_pool(void) {
  pragmacc_pool *pool;
  pragmacc_lock();
  pool = open_pools() ? calloc(1, sizeof *pool) : NULL;
  if (pool && pthread_setspecific(pragmacc_pools.key, pool) == 0) {
    pool->size = 1;
    pool->next = pragmacc_pools.first;
    pragmacc_pools.first = pool;
  } else {
    free(pool);
    pool = NULL;
  }
  pragmacc_unlock();
  return pool;
}

static pragmacc_pool *own_pool(void) {
  pragmacc_pool *pool = __atomic_load_n(&pragmacc_pools.is_open, __ATOMIC_ACQUIRE)
                            ? pthread_getspecific(pragmacc_pools.key)
                            : NULL;
  return pool ? pool : new_pool();
}

int pragmacc_run_on_pool(int threads, pragmacc_worker *work, void *state) {
  pragmacc_pool *pool = own_pool();
  unsigned finished;
  if (!pool || !claim(pool, BUSY)) {
    work(state, 0, 1);
    return 1;
  }
  if (pool->size < threads && !pool->cannot_grow) grow(pool, threads);
  pool->work = work;
  pool->state = state;
  pool->team = threads = (int)pragmacc_min(threads, pool->size);
  __atomic_store_n(&pool->unfinished, threads - 1, __ATOMIC_RELAXED);
  finished = __atomic_load_n(&pool->done.count, __ATOMIC_RELAXED);
  wake_children(pool, 0);
  work(state, 0, threads);
  if (threads > 1) pragmacc_await_event(&pool->done, finished);
  __atomic_store_n(&pool->use, IDLE, __ATOMIC_RELEASE);
  return threads;
}
