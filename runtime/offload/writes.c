/* The directory is coarse, and a loop may skip elements, but only bytes that it has written may be stored in
 * the host's memory: the others may be read-only, or another thread's. Bytes that it is sure to write are
 * copied to the host directly. Those that it only may write are compared with a *witness*, which is a copy of
 * what was sent to the device, and are stored only if they differ. */
#include "offload.h"

#include <stdlib.h>
#include <string.h>

enum { REMEMBERED = 64 };

typedef struct {
  pragmacc_set bytes;
  char *memory;
  pragmacc_int shift; /* from their addresses to the memory */
} copy_of_bytes;

/* Bytes on their way to be compared. */
typedef struct {
  copy_of_bytes copy;
  pragmacc_int witness_shift;
} arrival;

/* A write whose bytes are noted already. */
typedef struct {
  pragmacc_footprint footprint;
  int flags, times;
} known_write;

static pragmacc_set sure, temporary;
typedef PRAGMACC_LIST(copy_of_bytes) list_of_witnesses;
static list_of_witnesses witnesses;
typedef PRAGMACC_LIST(arrival) list_of_arrivals;
static list_of_arrivals arrivals;
static known_write known[REMEMBERED];
static int next_known;

/* Takes the set. Pages between its ranges are never touched. */
static int make_copy(copy_of_bytes *copy, pragmacc_set bytes) {
  pragmacc_range hull = pragmacc_set_hull(&bytes);
  copy->bytes = bytes;
  copy->memory = malloc((size_t)pragmacc_length(hull) + 1);
  copy->shift = (pragmacc_int)copy->memory - hull.low;
  return copy->memory != NULL;
}

static void free_copy(copy_of_bytes *copy) {
  pragmacc_free_set(&copy->bytes);
  free(copy->memory);
}

static known_write *find_known(const pragmacc_offload_region *region) {
  known_write *write;
  for (write = known; write < known + REMEMBERED && !region->rows.count; write++)
    if (write->times && write->footprint.base == region->footprint.base && write->flags == region->flags &&
        memcmp(&write->footprint, &region->footprint, sizeof write->footprint) == 0)
      return write;
  return NULL;
}

int pragmacc_was_written_twice(const pragmacc_offload_region *region) {
  const known_write *write = find_known(region);
  return write && write->times > 1;
}

/* Takes the set. What is new in it must be sent out afresh, through its witness. */
static int add_witness(pragmacc_set bytes) {
  copy_of_bytes *witness, fresh;
  pragmacc_remove_set(&bytes, &sure);
  PRAGMACC_EACH(witness, witnesses) pragmacc_remove_set(&bytes, &witness->bytes);
  if (!make_copy(&fresh, bytes) || bytes.count == 0) {
    free_copy(&fresh);
    return bytes.count == 0;
  }
  pragmacc_note_owner(PRAGMACC_HOST, &bytes);
  *PRAGMACC_APPEND(witnesses) = fresh;
  return 1;
}

static int note_write(const pragmacc_offload_region *region) {
  pragmacc_set bytes = {0, 0, 0};
  pragmacc_add_region(&bytes, region);
  if (!pragmacc_is_exact(region) && !pragmacc_is_resident_temporary(pragmacc_region_hull(region)))
    return add_witness(bytes);
  pragmacc_add_set(&sure, &bytes);
  if (pragmacc_is_exact(region) && (region->flags & PRAGMACC_TEMPORARY)) pragmacc_add_set(&temporary, &bytes);
  pragmacc_free_set(&bytes);
  return 1;
}

void pragmacc_note_sure_write(const pragmacc_set *bytes) { pragmacc_add_set(&sure, bytes); }

int pragmacc_note_writes(const pragmacc_offload *offload, const pragmacc_slab *slab) {
  const pragmacc_offload_region *region;
  pragmacc_offload_region own;
  PRAGMACC_EACH(region, offload->regions) {
    known_write *write;
    if (!(region->flags & PRAGMACC_WRITTEN) || !pragmacc_region_of_slab(region, slab, &own)) continue;
    if ((write = find_known(&own))) {
      write->times = 2;
      continue;
    }
    if (!note_write(&own)) return 0;
    next_known = (next_known + 1) % REMEMBERED;
    known[next_known] = (known_write){own.footprint, own.flags, .times = !own.rows.count};
  }
  return 1;
}

static void send(int from, int to, const pragmacc_set *bytes, pragmacc_int shift) {
  pragmacc_count_traffic(pragmacc_set_bytes(bytes));
  if (bytes->count > 0) pragmacc_current_backend()->copy(from, to, bytes, shift);
}

static void send_from_host(int to, const pragmacc_set *bytes) {
  pragmacc_set rest = {0, 0, 0};
  const copy_of_bytes *witness;
  const pragmacc_range *range;
  pragmacc_add_set(&rest, bytes);
  PRAGMACC_EACH(witness, witnesses) {
    pragmacc_set witnessed = pragmacc_intersection(bytes, &witness->bytes);
    PRAGMACC_EACH(range, witnessed) pragmacc_copy_unwatched(range->low, range->high, witness->shift);
    send(PRAGMACC_HOST, to, &witnessed, witness->shift);
    pragmacc_remove_set(&rest, &witnessed);
    pragmacc_free_set(&witnessed);
  }
  send(PRAGMACC_HOST, to, &rest, 0);
  pragmacc_free_set(&rest);
}

static void send_to_host(int from, const pragmacc_set *bytes) {
  pragmacc_set direct = pragmacc_intersection(bytes, &sure);
  const copy_of_bytes *witness;
  send(from, PRAGMACC_HOST, &direct, 0);
  PRAGMACC_EACH(witness, witnesses) {
    pragmacc_set unsure = pragmacc_intersection(bytes, &witness->bytes);
    arrival *next;
    pragmacc_remove_set(&unsure, &direct);
    if (unsure.count == 0) {
      pragmacc_free_set(&unsure);
      continue;
    }
    next = PRAGMACC_APPEND(arrivals);
    pragmacc_must_have(make_copy(&next->copy, unsure) ? next : NULL);
    next->witness_shift = witness->shift;
    send(from, PRAGMACC_HOST, &unsure, next->copy.shift);
  }
  pragmacc_free_set(&direct);
}

void pragmacc_send(int from, int to, const pragmacc_set *bytes) {
  if (from == PRAGMACC_HOST)
    send_from_host(to, bytes);
  else if (to == PRAGMACC_HOST)
    send_to_host(from, bytes);
  else
    send(from, to, bytes, 0);
}

static int has_zero_byte(unsigned long word) { return ((word - ~0UL / 255) & ~word & ~0UL / 255 * 128) != 0; }

static void store_changes(char *host, const char *arrived, char *witness, pragmacc_int bytes) {
  pragmacc_int i = 0, end;
  while (i < bytes) {
    unsigned long now = 0, before = 0;
    end = pragmacc_min(i + (pragmacc_int)sizeof now, bytes);
    if (end - i == sizeof now) {
      memcpy(&now, arrived + i, sizeof now);
      memcpy(&before, witness + i, sizeof now);
      if (!has_zero_byte(now ^ before)) memcpy(host + i, &now, sizeof now);
      if (!has_zero_byte(now ^ before) || now == before) i = end;
    }
    for (; i < end; i++)
      if (arrived[i] != witness[i]) host[i] = arrived[i];
  }
  memcpy(witness, arrived, (size_t)bytes);
}

void pragmacc_complete_copies(void) {
  arrival *each;
  const pragmacc_range *range;
  pragmacc_current_backend()->complete();
  PRAGMACC_EACH(each, arrivals) {
    PRAGMACC_EACH(range, each->copy.bytes)
      store_changes(PRAGMACC_POINTER(range->low), PRAGMACC_POINTER(range->low + each->copy.shift),
                    PRAGMACC_POINTER(range->low + each->witness_shift), pragmacc_length(*range));
    free_copy(&each->copy);
  }
  arrivals.count = 0;
}

void pragmacc_forget_writes(pragmacc_range range) {
  known_write *write;
  pragmacc_int i;
  for (write = known; write < known + REMEMBERED; write++)
    if (write->times && pragmacc_ranges_meet(pragmacc_hull(&write->footprint), range)) write->times = 0;
  pragmacc_remove_range(&sure, range);
  pragmacc_remove_range(&temporary, range);
  for (i = witnesses.count - 1; i >= 0; i--) {
    pragmacc_remove_range(&witnesses.items[i].bytes, range);
    if (witnesses.items[i].bytes.count > 0) continue;
    free_copy(&witnesses.items[i]);
    witnesses.items[i] = witnesses.items[--witnesses.count];
  }
}

/* They stay current where they are, but none of their bytes will be stored on the host. */
void pragmacc_close_temporaries(int is_over) {
  known_write *write;
  if (is_over && temporary.count > 0) {
    pragmacc_current_backend()->catch_up(PRAGMACC_EVERYTHING);
    pragmacc_remove_set(&sure, &temporary);
  }
  for (write = known; write < known + REMEMBERED; write++)
    if (write->times && pragmacc_set_meets(&temporary, pragmacc_hull(&write->footprint))) write->times = 0;
  temporary.count = 0;
}
