/* A backend's directory is coarse, and a loop may skip elements, but only bytes that it has written may be
 * stored in the host's memory: the others may be read-only, or another thread's. Bytes that it is sure to
 * write are stored as they come. Those that it only may write are compared with a *witness*, which is a copy
 * of what was sent, and are stored only if they differ. */
#include "offload.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_KNOWN = 1024 };

typedef struct pragmacc_witness {
  pragmacc_set bytes;
  char *memory;       /* its pages between those ranges are never touched */
  pragmacc_int shift; /* from their addresses to the memory */
} witness;

/* A write whose bytes are noted already. */
typedef struct pragmacc_known_write {
  pragmacc_range hull;
  int flags, is_repeated;
  pragmacc_footprint footprint;
} known_write;

static known_write *find_known(const pragmacc_writes *writes, const pragmacc_offload_region *region) {
  known_write *write;
  PRAGMACC_EACH(write, writes->known)
    if (write->hull.low == region->hull.low && write->flags == region->flags && !region->rows.count &&
        memcmp(&write->footprint, &region->footprint, sizeof write->footprint) == 0)
      return write;
  return NULL;
}

static void forget_known(pragmacc_writes *writes, const pragmacc_set *bytes) {
  pragmacc_int i;
  for (i = writes->known.count - 1; i >= 0; i--)
    if (pragmacc_set_meets(bytes, writes->known.items[i].hull))
      writes->known.items[i] = writes->known.items[--writes->known.count];
  writes->version++;
}

int pragmacc_was_written_twice(const pragmacc_writes *writes, const pragmacc_offload_region *region) {
  const known_write *write = find_known(writes, region);
  return write && write->is_repeated;
}

static int add_witness(pragmacc_writes *writes, pragmacc_set *bytes, void (*take)(const pragmacc_set *)) {
  witness *each, fresh;
  pragmacc_remove_set(bytes, &writes->sure);
  PRAGMACC_EACH(each, writes->witnesses) pragmacc_remove_set(bytes, &each->bytes);
  if (bytes->count == 0) return 1;
  if (!(fresh.memory = malloc((size_t)(bytes->items[bytes->count - 1].high - bytes->items[0].low)))) return 0;
  fresh.bytes = pragmacc_copy_of_set(bytes);
  fresh.shift = (pragmacc_int)fresh.memory - bytes->items[0].low;
  take(bytes);
  *PRAGMACC_APPEND(writes->witnesses) = fresh;
  return 1;
}

static int note_write(pragmacc_writes *writes, const pragmacc_offload_region *region,
                      void (*take)(const pragmacc_set *)) {
  pragmacc_set bytes = {0, 0, 0};
  int is_noted = 1;
  pragmacc_add_region(&bytes, region);
  if (pragmacc_is_exact(region) || pragmacc_is_resident_temporary(region->hull))
    pragmacc_add_set(&writes->sure, &bytes);
  else
    is_noted = add_witness(writes, &bytes, take);
  if (pragmacc_is_exact(region) && (region->flags & PRAGMACC_TEMPORARY))
    pragmacc_add_set(&writes->temporary, &bytes);
  pragmacc_free_set(&bytes);
  writes->version++;
  return is_noted;
}

int pragmacc_note_writes(pragmacc_writes *writes, const pragmacc_offload *offload,
                         const pragmacc_subdomain *subdomain, void (*take)(const pragmacc_set *bytes)) {
  const pragmacc_offload_region *region;
  pragmacc_offload_region own;
  PRAGMACC_EACH(region, offload->regions) {
    known_write *write;
    if (!(region->flags & PRAGMACC_WRITTEN) || !pragmacc_narrow_region(region, subdomain, &own)) continue;
    if ((write = find_known(writes, &own))) {
      write->is_repeated = 1;
      continue;
    }
    if (!note_write(writes, &own, take)) return 0;
    if (writes->known.count == MOST_KNOWN) writes->known.count = 0;
    if (!own.rows.count)
      *PRAGMACC_APPEND(writes->known) = (known_write){own.hull, own.flags, 0, own.footprint};
  }
  return 1;
}

pragmacc_set pragmacc_written_part(const pragmacc_writes *writes, const pragmacc_set *bytes) {
  pragmacc_set written = pragmacc_intersection(bytes, &writes->sure);
  const witness *each;
  PRAGMACC_EACH(each, writes->witnesses) {
    pragmacc_set unsure = pragmacc_intersection(bytes, &each->bytes);
    pragmacc_add_set(&written, &unsure);
    pragmacc_free_set(&unsure);
  }
  return written;
}

int pragmacc_is_witnessed(const pragmacc_writes *writes, const pragmacc_set *bytes) {
  const witness *each;
  PRAGMACC_EACH(each, writes->witnesses)
    if (pragmacc_sets_meet(bytes, &each->bytes)) return 1;
  return 0;
}

/* The bytes of the set that lie in the range. Either side is so many bytes from their addresses. */
static void copy_within(const pragmacc_set *set, pragmacc_range range, pragmacc_int to, pragmacc_int from) {
  pragmacc_set window = pragmacc_window_on(set, range);
  const pragmacc_range *each;
  PRAGMACC_EACH(each, window) {
    pragmacc_range both = pragmacc_common(*each, range);
    memcpy(PRAGMACC_POINTER(both.low + to), PRAGMACC_POINTER(both.low + from), (size_t)pragmacc_length(both));
  }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is written through `shift` */
void pragmacc_pack(const pragmacc_writes *writes, pragmacc_range range, char *buffer) {
  pragmacc_int shift = (pragmacc_int)buffer - range.low;
  const witness *each;
  pragmacc_copy_unwatched(range.low, range.high, shift);
  PRAGMACC_EACH(each, writes->witnesses) copy_within(&each->bytes, range, each->shift, shift);
}

static int has_zero_byte(unsigned long word) { return ((word - ~0UL / 255) & ~word & ~0UL / 255 * 128) != 0; }

static void store_changes(char *host, const char *arrived, char *sent, pragmacc_int bytes) {
  pragmacc_int i = 0, end;
  while (i < bytes) {
    unsigned long now = 0, before = 0;
    end = pragmacc_min(i + (pragmacc_int)sizeof now, bytes);
    if (end - i == sizeof now) {
      memcpy(&now, arrived + i, sizeof now);
      memcpy(&before, sent + i, sizeof now);
      if (!has_zero_byte(now ^ before)) memcpy(host + i, &now, sizeof now);
      if (!has_zero_byte(now ^ before) || now == before) i = end;
    }
    for (; i < end; i++)
      if (arrived[i] != sent[i]) host[i] = arrived[i];
  }
  memcpy(sent, arrived, (size_t)bytes);
}

void pragmacc_unpack(const pragmacc_writes *writes, pragmacc_range range, const char *buffer) {
  const pragmacc_range *unsure;
  const witness *each;
  copy_within(&writes->sure, range, 0, (pragmacc_int)buffer - range.low);
  PRAGMACC_EACH(each, writes->witnesses) {
    pragmacc_set window = pragmacc_window_on(&each->bytes, range);
    PRAGMACC_EACH(unsure, window) {
      pragmacc_range both = pragmacc_common(*unsure, range);
      store_changes(PRAGMACC_POINTER(both.low), buffer + (both.low - range.low),
                    PRAGMACC_POINTER(both.low + each->shift), pragmacc_length(both));
    }
  }
}

int pragmacc_forget_writes(pragmacc_writes *writes, const pragmacc_set *bytes) {
  pragmacc_int i;
  if (!pragmacc_sets_meet(bytes, &writes->sure) && !pragmacc_is_witnessed(writes, bytes)) return 0;
  forget_known(writes, bytes);
  pragmacc_remove_set(&writes->sure, bytes);
  pragmacc_remove_set(&writes->temporary, bytes);
  for (i = writes->witnesses.count - 1; i >= 0; i--) {
    witness *each = &writes->witnesses.items[i];
    pragmacc_remove_set(&each->bytes, bytes);
    if (each->bytes.count > 0) continue;
    pragmacc_free_set(&each->bytes);
    free(each->memory);
    *each = writes->witnesses.items[--writes->witnesses.count];
  }
  return 1;
}

/* They stay current where they are, but none of their bytes will be stored on the host. */
void pragmacc_close_temporaries(pragmacc_writes *writes, int is_over) {
  if (writes->temporary.count == 0) return;
  if (is_over) pragmacc_remove_set(&writes->sure, &writes->temporary);
  forget_known(writes, &writes->temporary);
  writes->temporary.count = 0;
}
