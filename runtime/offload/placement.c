/* How long data stay on a device: to the end of their launch or group, unless they are resident. One lock
 * covers the backends and the resident sections. */
#include "offload.h"

#include <pthread.h>
#include <time.h>

enum { NAP_NANOSECONDS = 10000000, MOST_NAPS = 200 };

static pthread_mutex_t placement_lock = PTHREAD_MUTEX_INITIALIZER;
static const pragmacc_backend *in_use;
static pragmacc_set readable;
static pragmacc_set watched; /* nothing has written these bytes since the stamp last changed */
static pragmacc_int watch_stamp, traffic;
static pragmacc_site *last_row;
static int last_target;
static unsigned long placing_thread; /* that placed what is on a device */
static pragmacc_handler *before_unlocking;
static PRAGMACC_THREAD_LOCAL int running, holds_lock, status_ticket;

/* Neither CUDA nor MPI leaves errno and the floating-point flags alone. */
void pragmacc_lock_placement(void) {
  holds_lock = 1;
  status_ticket = pragmacc_park_status(1);
  pthread_mutex_lock(&placement_lock);
}

int pragmacc_before_unlocking(pragmacc_handler *handler) {
  int is_new = before_unlocking != handler;
  before_unlocking = handler;
  return is_new;
}

void pragmacc_unlock_placement(void) {
  if (before_unlocking) before_unlocking();
  before_unlocking = NULL;
  pthread_mutex_unlock(&placement_lock);
  pragmacc_restore_status(&status_ticket);
  holds_lock = 0;
}

int pragmacc_lock_placement_soon(void) {
  const struct timespec nap = {0, NAP_NANOSECONDS};
  int naps = 0;
  while (pthread_mutex_trylock(&placement_lock) != 0) {
    if (naps++ == MOST_NAPS) return 0;
    nanosleep(&nap, NULL);
  }
  status_ticket = pragmacc_park_status(1);
  return holds_lock = 1;
}

int pragmacc_set_running(int is_running) {
  int was_running = running;
  running = is_running;
  return was_running;
}

int pragmacc_is_running(void) { return running || holds_lock; }

const pragmacc_backend *pragmacc_current_backend(void) { return in_use; }

void pragmacc_count_traffic(pragmacc_int bytes) { traffic += bytes; }

pragmacc_int pragmacc_take_traffic(void) {
  pragmacc_int bytes = traffic;
  traffic = 0;
  return bytes;
}

pragmacc_int pragmacc_bytes_not_on_host(pragmacc_range range) {
  return in_use ? in_use->bytes_not_on_host(range) : 0;
}

pragmacc_int pragmacc_bytes_only_on_host(pragmacc_range range) {
  return pragmacc_length(range) - (in_use ? pragmacc_bytes_within(in_use->elsewhere(), range) : 0);
}

static double start_waiting(void) { return pragmacc_get_settings()->profile ? pragmacc_now() : 0; }

/* Transfers and waits count towards the launch before them. */
static void end_waiting(double start) {
  pragmacc_int bytes = pragmacc_take_traffic();
  if (pragmacc_get_settings()->profile && last_target)
    pragmacc_record_remote(last_row, last_target, pragmacc_now() - start, 0, 0, bytes);
}

static void note_change(pragmacc_range range) {
  if (!pragmacc_set_meets(&watched, range)) return;
  watched.count = 0;
  watch_stamp++;
}

static void take(const pragmacc_set *bytes) {
  const pragmacc_range *range;
  PRAGMACC_EACH(range, *bytes) note_change(*range);
  if (pragmacc_sets_meet(bytes, in_use->elsewhere())) in_use->take(bytes);
}

void pragmacc_fetch_set(const pragmacc_set *bytes, int is_write) {
  if (!in_use) return;
  if (!in_use->is_on_host(bytes)) {
    double start = start_waiting();
    in_use->fetch(bytes);
    end_waiting(start);
  }
  if (is_write) take(bytes);
}

void pragmacc_fetch(pragmacc_range range, int is_write) {
  pragmacc_set bytes = pragmacc_set_of(&range);
  pragmacc_fetch_set(&bytes, is_write);
}

static void drop_set(const pragmacc_set *bytes) {
  take(bytes);
  in_use->forget_writes(bytes);
  pragmacc_remove_set(&readable, bytes);
}

void pragmacc_drop(pragmacc_range range) {
  pragmacc_set bytes = pragmacc_set_of(&range);
  if (in_use) drop_set(&bytes);
}

/* With a profile, the time of kernels must not pass to the code after them. */
static void submit(int waits) {
  double start = start_waiting();
  if (!pragmacc_host_fetcher) return;
  in_use->submit(waits || pragmacc_get_settings()->profile);
  end_waiting(start);
}

void pragmacc_release(int keeps_resident) {
  const pragmacc_set *resident = pragmacc_resident_set();
  pragmacc_range everything = PRAGMACC_EVERYTHING;
  pragmacc_set leaving = pragmacc_set_of(&everything);
  if (!pragmacc_host_fetcher) return;
  keeps_resident &= resident->count > 0 && !pragmacc_is_suspended();
  leaving = keeps_resident ? pragmacc_difference(&leaving, resident) : pragmacc_copy_of_set(&leaving);
  pragmacc_add_pinned(&leaving);
  in_use->close_temporaries(0);
  pragmacc_fetch_set(&leaving, 0);
  submit(0);
  drop_set(&leaving);
  pragmacc_free_set(&leaving);
  if (!keeps_resident) __atomic_store_n(&pragmacc_host_fetcher, NULL, __ATOMIC_RELEASE);
}

/* Every write is noticed only while the bytes are on a device. */
static pragmacc_int watch(pragmacc_range range) {
  pragmacc_fetch(range, 0);
  if (placing_thread != (unsigned long)pthread_self() || !pragmacc_set_holds(in_use->elsewhere(), range))
    return 0;
  pragmacc_add_range(&watched, range);
  return watch_stamp + 1;
}

static pragmacc_int serve(pragmacc_int low, pragmacc_int bytes, int need) {
  pragmacc_range range = pragmacc_between(low, low + bytes);
  pragmacc_int stamp = 0;
  if (pragmacc_is_running() || (need <= PRAGMACC_HOST_WRITES && bytes <= 0)) return 0;
  pragmacc_lock_placement();
  if ((need == PRAGMACC_GROUP_ENDS || need == PRAGMACC_TEMPORARIES_END) &&
      placing_thread == (unsigned long)pthread_self())
    in_use->close_temporaries(1);
  switch (need) {
  case PRAGMACC_HOST_READS:
  case PRAGMACC_HOST_WRITES: pragmacc_fetch(range, need == PRAGMACC_HOST_WRITES); break;
  case PRAGMACC_HOST_WATCHES: stamp = watch(range); break;
  case PRAGMACC_HOST_READS_CLOCK: submit(1); break;
  case PRAGMACC_TEMPORARIES_START: in_use->close_temporaries(0); break;
  case PRAGMACC_TEMPORARIES_END: break;
  default: pragmacc_release(need != PRAGMACC_HOST_RUNS);
  }
  pragmacc_unlock_placement();
  return stamp;
}

/* A thread's plain code may change bytes between the rows of another thread's loop at any time, so one thread
 * cannot trust what another has placed. */
void pragmacc_start_placing(const pragmacc_backend *backend, pragmacc_site *row) {
  if (!in_use || backend->run != in_use->run || placing_thread != (unsigned long)pthread_self())
    pragmacc_release(0);
  in_use = backend;
  placing_thread = (unsigned long)pthread_self();
  last_row = row;
  last_target = 0;
  pragmacc_forget_small_fetches();
  __atomic_store_n(&pragmacc_host_fetcher, serve, __ATOMIC_RELEASE);
}

void pragmacc_note_run(const pragmacc_offload *offload) {
  const pragmacc_offload_region *region;
  last_target = offload->target;
  PRAGMACC_EACH(region, offload->regions)
    if (watched.count > 0 && (region->flags & PRAGMACC_WRITTEN)) note_change(region->hull);
}

/* A box around what a loop reads may have corners that no array holds. */
int pragmacc_can_send(const pragmacc_offload *offload) {
  const pragmacc_offload_region *region;
  const pragmacc_range *row;
  PRAGMACC_EACH(region, offload->regions) {
    pragmacc_range hull = region->hull;
    if (pragmacc_is_exact(region) || (region->flags & PRAGMACC_RESULT) || pragmacc_set_holds(&readable, hull))
      continue;
    if (pragmacc_is_readable(hull.low, hull.high)) {
      pragmacc_add_range(&readable, hull);
      continue;
    }
    if (region->rows.count == 0) return 0;
    PRAGMACC_EACH(row, region->rows)
      if (!pragmacc_is_readable(row->low, row->high)) return 0;
  }
  return 1;
}
