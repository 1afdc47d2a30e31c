/* Which bytes are current at which place. */
#include "offload.h"

#include <stdlib.h>

static const pragmacc_backend *in_use;
static int place_count;
static pragmacc_set *current; /* for each place; the host's starts with everything */
static pragmacc_int traffic;

void pragmacc_use_backend(const pragmacc_backend *backend, int places) {
  while (place_count > 0) pragmacc_free_set(&current[--place_count]);
  free(current);
  current = pragmacc_must_allocate(places, sizeof *current);
  pragmacc_add_range(&current[PRAGMACC_HOST], PRAGMACC_EVERYTHING);
  in_use = backend;
  place_count = places;
}

const pragmacc_backend *pragmacc_current_backend(void) { return in_use; }

int pragmacc_is_current(int place, pragmacc_range range) {
  return pragmacc_set_holds(&current[place], range);
}

pragmacc_range pragmacc_hull_current(int place, pragmacc_range range) {
  return pragmacc_common(pragmacc_hull_of_overlapping(&current[place], range), range);
}

pragmacc_int pragmacc_bytes_current(int place, pragmacc_range range) {
  return pragmacc_bytes_within(&current[place], range);
}

pragmacc_int pragmacc_bytes_not_on_host(pragmacc_range range) {
  return in_use ? pragmacc_length(range) - pragmacc_bytes_within(&current[PRAGMACC_HOST], range) : 0;
}

/* Halos are current at two places, so this is an estimate. */
pragmacc_int pragmacc_bytes_only_on_host(pragmacc_range range) {
  pragmacc_int bytes = pragmacc_length(range);
  int place;
  for (place = 1; place < place_count; place++) bytes -= pragmacc_bytes_within(&current[place], range);
  return pragmacc_max(bytes, 0);
}

int pragmacc_holder_of(pragmacc_int address) {
  int place;
  for (place = 1; place < place_count; place++)
    if (pragmacc_is_current(place, pragmacc_between(address, address + 1))) return place;
  return PRAGMACC_HOST;
}

void pragmacc_count_traffic(pragmacc_int bytes) { traffic += bytes; }

pragmacc_int pragmacc_take_traffic(void) {
  pragmacc_int bytes = traffic;
  traffic = 0;
  return bytes;
}

static void take_from(int from, int to, pragmacc_set *missing) {
  pragmacc_set found;
  if (from < 0 || from >= place_count || missing->count == 0) return;
  found = pragmacc_intersection(missing, &current[from]);
  if (found.count == 0) return;
  pragmacc_send(from, to, &found);
  pragmacc_remove_set(missing, &found);
  pragmacc_free_set(&found);
}

/* Neighbours are asked first: they hold the halos. */
void pragmacc_want(int place, pragmacc_set *bytes) {
  pragmacc_set missing = {0, 0, 0};
  int distance;
  pragmacc_remove_set(bytes, &current[place]);
  pragmacc_add_set(&missing, bytes);
  for (distance = 1; distance < place_count && missing.count > 0; distance++) {
    take_from(place - distance, place, &missing);
    take_from(place + distance, place, &missing);
  }
  pragmacc_free_set(&missing);
}

void pragmacc_note_arrival(int place, const pragmacc_set *bytes) { pragmacc_add_set(&current[place], bytes); }

void pragmacc_outdate(const pragmacc_set *bytes) {
  int place;
  for (place = 0; place < place_count; place++) pragmacc_remove_set(&current[place], bytes);
}

void pragmacc_bring_to_host(pragmacc_range range) {
  pragmacc_set bytes = {0, 0, 0};
  if (!in_use || pragmacc_is_current(PRAGMACC_HOST, range)) return;
  pragmacc_add_range(&bytes, range);
  pragmacc_want(PRAGMACC_HOST, &bytes);
  pragmacc_complete_copies();
  pragmacc_add_range(&current[PRAGMACC_HOST], range);
  pragmacc_free_set(&bytes);
}

void pragmacc_note_owner(int place, const pragmacc_set *bytes) {
  pragmacc_outdate(bytes);
  pragmacc_note_arrival(place, bytes);
}

void pragmacc_disown_range(pragmacc_range range) {
  int place;
  if (in_use) pragmacc_add_range(&current[PRAGMACC_HOST], range);
  for (place = 1; place < place_count; place++) pragmacc_remove_range(&current[place], range);
}

void pragmacc_retire(pragmacc_range range) {
  pragmacc_bring_to_host(range);
  pragmacc_disown_range(range);
  pragmacc_forget_writes(range);
}
