/* The workers that wait for one calling thread's teams. They are not OpenMP's, whose runtime ends the program
 * if a thread cannot start, and whose threads outlive a library that is unloaded. */
#include "threads.h"

#include <pthread.h>
#include <stdlib.h>

/* The members form a tree, in which each starts its children and waits for them. So no thread takes time in
 * proportion to the team. */
enum { FAN_OUT = 4, LINE_PAIR = 128 };
enum { IDLE, BUSY, CLOSED };
/* A worker's turn. Its parent offers it a part, and it takes that; then it rests again. */
enum { RESTING, OFFERED, TAKEN, STOPPED };

/* All that passes between a worker and its parent shares a cache line. */
typedef struct {
  pragmacc_signal turn;
  pragmacc_team team;
  int size, number;
  struct pragmacc_pool *pool;
  unsigned long thread;
} worker;

typedef struct pragmacc_pool {
  worker **members;
  int may_stand_in;
  char apart[LINE_PAIR];
  struct pragmacc_pool *next;
  int use, cannot_grow;
  int size; /* with the caller, which is member 0 */
} pragmacc_pool;

typedef struct {
  pragmacc_pool *first;
  pthread_key_t key;
  int is_open, was_opened;
} pool_list;

/* Each library has its own, because its workers run its code. */
__attribute__((__visibility__("hidden"))) pool_list pragmacc_pools;

static int change_turn(worker *member, unsigned from, unsigned to) {
  return __atomic_compare_exchange_n(&member->turn.value, &from, to, 0, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

static void run_part(const pragmacc_pool *pool, const pragmacc_team *team, int number, int size);

/* A worker that has not started by now is asleep or has no core. In a loose team its parent stands in. */
static void await_part(const pragmacc_pool *pool, const pragmacc_team *team, worker *child, int size) {
  unsigned turn;
  while ((turn = __atomic_load_n(&child->turn.value, __ATOMIC_ACQUIRE)) != RESTING) {
    if (turn != OFFERED || !team->is_loose || !pool->may_stand_in)
      pragmacc_await_change(&child->turn, turn);
    else if (change_turn(child, OFFERED, RESTING))
      run_part(pool, team, child->number, size);
  }
}

static void run_part(const pragmacc_pool *pool, const pragmacc_team *team, int number, int size) {
  int first = number * FAN_OUT + 1, end = (int)pragmacc_min(first + FAN_OUT, size), child;
  for (child = first; child < end; child++) {
    pool->members[child]->team = *team;
    pool->members[child]->size = size;
    pragmacc_set_signal(&pool->members[child]->turn, OFFERED);
  }
  pragmacc_join_team(team, number, size);
  for (child = first; child < end; child++) await_part(pool, team, pool->members[child], size);
}

static void *serve(void *argument) {
  worker *self = argument;
  unsigned turn;
  while ((turn = __atomic_load_n(&self->turn.value, __ATOMIC_ACQUIRE)) != STOPPED) {
    if (turn == RESTING) {
      pragmacc_await_change(&self->turn, RESTING);
    } else if (change_turn(self, OFFERED, TAKEN)) {
      pragmacc_team team = self->team;
      run_part(self->pool, &team, self->number, self->size);
      pragmacc_set_signal(&self->turn, RESTING);
    }
  }
  pragmacc_free_all_kept(NULL);
  return NULL;
}

static void shrink(pragmacc_pool *pool, int size) {
  int i;
  for (i = size; i < pool->size; i++) pragmacc_set_signal(&pool->members[i]->turn, STOPPED);
  for (; pool->size > size; pool->size--) {
    pthread_join((pthread_t)pool->members[pool->size - 1]->thread, NULL);
    free(pool->members[pool->size - 1]);
  }
}

static int add_worker(pragmacc_pool *pool) {
  void *memory;
  worker *added;
  int outcome;
  if (posix_memalign(&memory, LINE_PAIR, LINE_PAIR) != 0) return PRAGMACC_REFUSED;
  added = __builtin_memset(memory, 0, sizeof *added);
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
    /* Tests want threads that really run side by side. */
    pool->may_stand_in = !pragmacc_get_settings()->is_forced;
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

int pragmacc_pool_size(void) {
  const pragmacc_pool *pool = own_pool();
  return pool ? pool->size : 1;
}

int pragmacc_run_on_pool(int threads, const pragmacc_team *team) {
  pragmacc_pool *pool = own_pool();
  if (!pool || !claim(pool, BUSY)) {
    pragmacc_join_team(team, 0, 1);
    return 1;
  }
  if (pool->size < threads && !pool->cannot_grow) grow(pool, threads);
  threads = (int)pragmacc_min(threads, pool->size);
  run_part(pool, team, 0, threads);
  __atomic_store_n(&pool->use, IDLE, __ATOMIC_RELEASE);
  return threads;
}
