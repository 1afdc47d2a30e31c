/* How long data stay on a device: to the end of their launch or group, or of a resident scope. One lock
 * covers the directory and the targets. */
#include "offload.h"

#include <pthread.h>
#include <time.h>

enum { RESIDES = 1, SUSPENDS };
enum { NAP_NANOSECONDS = 10000000, MOST_NAPS = 200 };

typedef struct {
  const pragmacc_scope *scope;
  pragmacc_set bytes, temporary;
  /* A deferred array that is resident at any size is known by the first byte of its size array. */
  pragmacc_set followed;
} residence;

/* Resident bytes that a statement of the host's needs until it ends. */
typedef struct {
  pragmacc_range range;
  unsigned long thread;
  pragmacc_int number;
} pin;

/* The C library runs such a handler when longjmp or pthread_exit leaves the frame that holds its record. */
extern void push_unwinder(void *record, void (*handler)(void *),
                          void *argument) __asm__("_pthread_cleanup_push");
extern void pop_unwinder(void *record, int runs_it) __asm__("_pthread_cleanup_pop");

typedef PRAGMACC_LIST(pin) list_of_pins;
static list_of_pins pins;
static pragmacc_int pins_ever;
static pthread_mutex_t placement_lock = PTHREAD_MUTEX_INITIALIZER;
typedef PRAGMACC_LIST(residence) list_of_residences;
static list_of_residences residences;
static pragmacc_set resident, readable;
static pragmacc_site *last_row;
static unsigned long placing_thread; /* that placed what is on a device */
static int suspensions;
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

static double start_moving(pragmacc_range range) {
  if (pragmacc_current_backend()) pragmacc_current_backend()->catch_up(range);
  return pragmacc_get_settings()->profile ? pragmacc_now() : 0;
}

/* Transfers count towards the launch before them. */
static void end_moving(double start) {
  pragmacc_int bytes = pragmacc_take_traffic();
  if (bytes > 0 && pragmacc_get_settings()->profile)
    pragmacc_record_remote(last_row, pragmacc_current_backend()->target, pragmacc_now() - start, 0, 0, bytes);
}

void pragmacc_fetch(pragmacc_range range, int is_write) {
  double start = start_moving(range);
  pragmacc_bring_to_host(range);
  if (is_write) pragmacc_disown_range(range);
  end_moving(start);
}

void pragmacc_fetch_set(const pragmacc_set *wanted, int is_write) {
  pragmacc_set bytes = pragmacc_intersection(wanted, &resident), missing = {0, 0, 0};
  double start = start_moving(pragmacc_set_hull(&bytes));
  pragmacc_add_set(&missing, &bytes);
  pragmacc_want(PRAGMACC_HOST, &missing);
  if (missing.count > 0) pragmacc_complete_copies();
  pragmacc_note_arrival(PRAGMACC_HOST, &missing);
  if (is_write) pragmacc_note_owner(PRAGMACC_HOST, &bytes);
  end_moving(start);
  pragmacc_free_set(&missing);
  pragmacc_free_set(&bytes);
}

static void retire_range(pragmacc_range range) {
  double start = start_moving(range);
  pragmacc_retire(range);
  pragmacc_remove_range(&readable, range);
  end_moving(start);
}

void pragmacc_release(int keeps_resident) {
  pragmacc_int i, low = 0;
  const pin *each;
  keeps_resident &= suspensions == 0;
  pragmacc_close_temporaries(0);
  for (i = 0; keeps_resident && i < resident.count; i++) {
    retire_range(pragmacc_between(low, resident.items[i].low));
    low = resident.items[i].high;
  }
  retire_range(pragmacc_between(low, PRAGMACC_SATURATED));
  PRAGMACC_EACH(each, pins) retire_range(each->range);
  if (keeps_resident && resident.count > 0) return;
  __atomic_store_n(&pragmacc_host_fetcher, NULL, __ATOMIC_RELEASE);
}

static void serve(pragmacc_int low, pragmacc_int bytes, int need) {
  if (pragmacc_is_running() || (need <= PRAGMACC_HOST_WRITES && bytes <= 0)) return;
  pragmacc_lock_placement();
  if (need == PRAGMACC_TEMPORARIES_START) pragmacc_close_temporaries(0);
  if ((need == PRAGMACC_GROUP_ENDS || need == PRAGMACC_TEMPORARIES_END) &&
      placing_thread == (unsigned long)pthread_self())
    pragmacc_close_temporaries(1);
  if (need == PRAGMACC_HOST_READS || need == PRAGMACC_HOST_WRITES)
    pragmacc_fetch(pragmacc_between(low, low + bytes), need == PRAGMACC_HOST_WRITES);
  else if (need != PRAGMACC_TEMPORARIES_START && need != PRAGMACC_TEMPORARIES_END)
    pragmacc_release(need != PRAGMACC_HOST_RUNS);
  pragmacc_unlock_placement();
}

/* A thread's plain code may change bytes between the rows of another thread's loop at any time, so one thread
 * cannot trust what another has placed. */
void pragmacc_start_placing(const pragmacc_backend *backend, int places, pragmacc_site *row) {
  int is_other = !pragmacc_current_backend() || backend->target != pragmacc_current_backend()->target;
  if (pragmacc_host_fetcher && (is_other || placing_thread != (unsigned long)pthread_self()))
    pragmacc_release(0);
  if (is_other) pragmacc_use_backend(backend, places);
  placing_thread = (unsigned long)pthread_self();
  last_row = row;
  pragmacc_forget_small_fetches();
  __atomic_store_n(&pragmacc_host_fetcher, serve, __ATOMIC_RELEASE);
}

/* A box around what a loop reads may have corners that no array holds. */
int pragmacc_can_send(const pragmacc_offload *offload) {
  const pragmacc_offload_region *region;
  const pragmacc_range *row;
  PRAGMACC_EACH(region, offload->regions) {
    pragmacc_range hull = pragmacc_region_hull(region);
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

pragmacc_int pragmacc_resident_bytes(pragmacc_range range) {
  return suspensions ? 0 : pragmacc_bytes_within(&resident, range);
}

pragmacc_range pragmacc_resident_around(pragmacc_range range) {
  return pragmacc_hull_of_overlapping(&resident, range);
}

/* A jump may skip the release, so a pin is not repeated. */
void pragmacc_pin(pragmacc_range range) {
  unsigned long thread = (unsigned long)pthread_self();
  const pin *each;
  PRAGMACC_EACH(each, pins)
    if (each->thread == thread && pragmacc_holds(each->range, range)) return;
  *PRAGMACC_APPEND(pins) = (pin){range, thread, __atomic_fetch_add(&pins_ever, 1, __ATOMIC_RELAXED)};
}

pragmacc_int pragmacc_count_pins(void) { return __atomic_load_n(&pins_ever, __ATOMIC_RELAXED); }

void pragmacc_release_pins(pragmacc_int first) {
  pragmacc_int i;
  if (first == pragmacc_count_pins() || pragmacc_is_running()) return;
  pragmacc_lock_placement();
  for (i = pins.count - 1; i >= 0; i--)
    if (pins.items[i].number >= first && pins.items[i].thread == (unsigned long)pthread_self())
      pins.items[i] = pins.items[--pins.count];
  pragmacc_unlock_placement();
}

int pragmacc_is_resident_temporary(pragmacc_range range) {
  const residence *each;
  PRAGMACC_EACH(each, residences)
    if (pragmacc_set_holds(&each->temporary, range)) return 1;
  return 0;
}

static residence *find_residence(const pragmacc_scope *scope) {
  residence *each;
  PRAGMACC_EACH(each, residences)
    if (each->scope == scope) return each;
  return NULL;
}

static void unite_residences(void) {
  const residence *each;
  resident.count = 0;
  PRAGMACC_EACH(each, residences) pragmacc_add_set(&resident, &each->bytes);
  __atomic_store_n(&pragmacc_has_resident, residences.count > 0, __ATOMIC_RELAXED);
}

static int is_followed(const void *sizes) {
  const residence *each;
  PRAGMACC_EACH(each, residences)
    if (pragmacc_set_holds(&each->followed, pragmacc_bytes_at(sizes, 1))) return suspensions == 0;
  return 0;
}

static void move_residence(const void *sizes, pragmacc_range before, pragmacc_range after) {
  residence *each;
  PRAGMACC_EACH(each, residences) {
    int follows = pragmacc_set_holds(&each->followed, pragmacc_bytes_at(sizes, 1));
    int is_temporary = pragmacc_set_meets(&each->temporary, before);
    pragmacc_remove_range(&each->bytes, before);
    pragmacc_remove_range(&each->temporary, before);
    if (follows) pragmacc_add_range(&each->bytes, after);
    if (follows && is_temporary) pragmacc_add_range(&each->temporary, after);
  }
  unite_residences();
  if (pragmacc_host_fetcher) pragmacc_release(1);
}

/* A deferred array that is resident as a whole stays so at its new address. */
static pragmacc_growth resize_placed(const pragmacc_deferred *array, pragmacc_layout *next) {
  const pragmacc_layout *old = &array->layout;
  const pragmacc_backend *backend;
  pragmacc_range before = pragmacc_layout_range(old);
  pragmacc_growth growth;
  int moves = !pragmacc_keeps_mapping(old, next);
  if (pragmacc_is_running()) return pragmacc_move_elements(old, next);
  pragmacc_lock_placement();
  backend = pragmacc_current_backend();
  if (!(moves && backend && backend->resize && is_followed(array->sizes) &&
        backend->resize(old, next, &growth))) {
    if (moves) pragmacc_fetch(before, 1);
    pragmacc_drop(moves ? before : pragmacc_between(before.low + next->bytes, before.high));
    growth = pragmacc_move_elements(old, next);
  }
  if (growth == PRAGMACC_GROWN) move_residence(array->sizes, before, pragmacc_layout_range(next));
  pragmacc_unlock_placement();
  return growth;
}

static void close_scope(void *open);

static residence *open_residence(pragmacc_scope *scope) {
  residence *own = scope->is_open ? find_residence(scope) : NULL;
  if (own) return own;
  __atomic_store_n(&pragmacc_other_resizer, resize_placed, __ATOMIC_RELAXED);
  scope->is_open = RESIDES;
  push_unwinder(scope->frame, close_scope, scope);
  *(own = PRAGMACC_APPEND(residences)) = (residence){.scope = scope};
  return own;
}

void pragmacc_reside(pragmacc_scope *scope, const void *address, pragmacc_int bytes, int is_temporary) {
  pragmacc_range range = pragmacc_bytes_at(address, bytes);
  residence *own;
  if (bytes <= 0 || pragmacc_is_too_large(bytes) || pragmacc_is_running()) return;
  pragmacc_lock_placement();
  own = open_residence(scope);
  pragmacc_add_range(&own->bytes, range);
  if (is_temporary) pragmacc_fetch(range, 0); /* what an outer scope has written must outlive this one */
  if (is_temporary) pragmacc_add_range(&own->temporary, range);
  pragmacc_add_range(&resident, range);
  __atomic_store_n(&pragmacc_has_resident, 1, __ATOMIC_RELAXED);
  pragmacc_unlock_placement();
}

void pragmacc_reside_as_resized(pragmacc_scope *scope, const void *sizes) {
  if (pragmacc_is_running()) return;
  pragmacc_lock_placement();
  pragmacc_add_range(&open_residence(scope)->followed, pragmacc_bytes_at(sizes, 1));
  unite_residences();
  pragmacc_unlock_placement();
}

void pragmacc_drop(pragmacc_range range) {
  start_moving(range);
  pragmacc_disown_range(range);
  pragmacc_forget_writes(range);
  pragmacc_remove_range(&readable, range);
}

static void close_residence(residence *own) {
  const pragmacc_range *range;
  PRAGMACC_EACH(range, own->temporary) pragmacc_drop(*range);
  pragmacc_free_set(&own->bytes);
  pragmacc_free_set(&own->temporary);
  pragmacc_free_set(&own->followed);
  *own = residences.items[--residences.count];
  unite_residences();
  if (residences.count == 0) pins.count = 0;
  pragmacc_release(1);
}

static void close_scope(void *open) {
  pragmacc_scope *scope = open;
  if (!scope->is_open) return;
  if (pragmacc_is_running())
    pragmacc_give_up("cannot leave a resident scope",
                     "a signal handler has jumped out of a transfer or a loop");
  pragmacc_lock_placement();
  if (scope->is_open == RESIDES)
    close_residence(find_residence(scope));
  else
    suspensions--;
  scope->is_open = 0;
  pragmacc_unlock_placement();
}

void pragmacc_leave_scope(pragmacc_scope *scope) {
  if (scope->is_open == RESIDES) pop_unwinder(scope->frame, 0);
  close_scope(scope);
}

void pragmacc_end_residence(void) {
  if (pragmacc_is_running()) return;
  pragmacc_lock_placement();
  suspensions += suspensions < 1 << 30;
  pragmacc_release(0);
  pragmacc_unlock_placement();
}

pragmacc_scope pragmacc_suspend_residence(void) {
  pragmacc_scope scope = {0, 0};
  if (!pragmacc_is_residing() || pragmacc_is_running()) return scope;
  pragmacc_end_residence();
  scope.is_open = SUSPENDS;
  return scope;
}

/* A section that is moved to the device is sent when a loop next needs it. */
void pragmacc_discard(const void *address, pragmacc_int bytes) {
  if (!__atomic_load_n(&pragmacc_host_fetcher, __ATOMIC_ACQUIRE) || bytes <= 0 || pragmacc_is_running())
    return;
  pragmacc_lock_placement();
  pragmacc_drop(pragmacc_bytes_at(address, bytes));
  pragmacc_unlock_placement();
}
