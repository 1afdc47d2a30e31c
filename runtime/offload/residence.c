/* The sections that are resident: for a scope, or from `amt enter` to `amt exit`. */
#include "offload.h"

#include <pthread.h>

enum { RESIDES = 1, SUSPENDS };

typedef struct {
  const pragmacc_scope *scope; /* NULL if it was entered */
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
typedef PRAGMACC_LIST(residence) list_of_residences;
static list_of_residences residences;
static pragmacc_set resident;
static int suspensions;

const pragmacc_set *pragmacc_resident_set(void) { return &resident; }

int pragmacc_is_suspended(void) { return suspensions > 0; }

void pragmacc_add_pinned(pragmacc_set *bytes) {
  const pin *each;
  PRAGMACC_EACH(each, pins) pragmacc_add_range(bytes, each->range);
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
  pragmacc_release(1);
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

static void remove_residence(residence *own) {
  pragmacc_free_set(&own->bytes);
  pragmacc_free_set(&own->temporary);
  pragmacc_free_set(&own->followed);
  *own = residences.items[--residences.count];
  if (residences.count == 0) pins.count = 0;
}

static void close_residence(residence *own) {
  const pragmacc_range *range;
  PRAGMACC_EACH(range, own->temporary) pragmacc_drop(*range);
  remove_residence(own);
  unite_residences();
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

/* A byte that is entered n times lies in n residences without a scope. */
static void enter(pragmacc_range range, int is_size_array) {
  pragmacc_set left = {0, 0, 0};
  pragmacc_int i;
  if (pragmacc_is_running()) return;
  pragmacc_lock_placement();
  pragmacc_add_range(&left, range);
  __atomic_store_n(&pragmacc_other_resizer, resize_placed, __ATOMIC_RELAXED);
  for (i = 0; left.count > 0; i++) {
    pragmacc_set *own, again;
    if (i == residences.count) *PRAGMACC_APPEND(residences) = (residence){0};
    if (residences.items[i].scope) continue;
    own = is_size_array ? &residences.items[i].followed : &residences.items[i].bytes;
    again = pragmacc_intersection(&left, own);
    pragmacc_add_set(own, &left);
    pragmacc_free_set(&left);
    left = again;
  }
  if (!is_size_array) pragmacc_add_range(&resident, range);
  __atomic_store_n(&pragmacc_has_resident, 1, __ATOMIC_RELAXED);
  pragmacc_unlock_placement();
}

/* The host gets the bytes even if they stay resident, since the code after an exit expects them. */
static void leave(pragmacc_range range, int is_size_array) {
  pragmacc_set left = {0, 0, 0};
  pragmacc_int i;
  if (!pragmacc_is_residing() || pragmacc_is_running()) return;
  pragmacc_lock_placement();
  pragmacc_add_range(&left, range);
  for (i = residences.count - 1; i >= 0; i--) {
    residence *each = &residences.items[i];
    pragmacc_set *own = is_size_array ? &each->followed : &each->bytes, found;
    if (each->scope) continue;
    found = pragmacc_intersection(&left, own);
    pragmacc_remove_set(own, &found);
    pragmacc_remove_set(&left, &found);
    pragmacc_free_set(&found);
    if (each->bytes.count + each->followed.count == 0) remove_residence(each);
  }
  pragmacc_free_set(&left);
  unite_residences();
  pragmacc_fetch(range, 1);
  pragmacc_drop(range);
  if (resident.count == 0) pragmacc_release(1);
  pragmacc_unlock_placement();
}

void pragmacc_enter(const void *address, pragmacc_int bytes) {
  if (bytes > 0 && !pragmacc_is_too_large(bytes)) enter(pragmacc_bytes_at(address, bytes), 0);
}

void pragmacc_exit(const void *address, pragmacc_int bytes) {
  if (bytes > 0 && !pragmacc_is_too_large(bytes)) leave(pragmacc_bytes_at(address, bytes), 0);
}

void pragmacc_enter_as_resized(const void *sizes) { enter(pragmacc_bytes_at(sizes, 1), 1); }
void pragmacc_exit_as_resized(const void *sizes) { leave(pragmacc_bytes_at(sizes, 1), 1); }
