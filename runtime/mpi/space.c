/* A worker's memory. Each *mapping* stands for a range of rank 0's addresses, and lies wherever the system
 * puts it. Its pages keep the array's own layout, and only those that the worker touches take memory. */
#include "mpi.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MARGIN = 1 << 20, WORTH_RETURNING = 1 << 26 };

typedef struct {
  pragmacc_range used; /* meets that of no other */
  pragmacc_range room;
  char *memory;
  int is_recent;
} rank_mapping;

typedef PRAGMACC_LIST(rank_mapping) list_of_mappings;
static list_of_mappings mappings;
static pragmacc_int space_version;

pragmacc_int pragmacc_space_version(void) { return space_version; }

static pragmacc_int shift_in(const rank_mapping *each) { return (pragmacc_int)each->memory - each->room.low; }

static rank_mapping *find_mapping(pragmacc_range range) {
  rank_mapping *each;
  PRAGMACC_EACH(each, mappings)
    if (pragmacc_holds(each->used, range)) return each;
  return NULL;
}

pragmacc_int pragmacc_shift_of(pragmacc_range hull) {
  return pragmacc_rank() > 0 && pragmacc_length(hull) > 0 ? shift_in(find_mapping(hull)) : 0;
}

pragmacc_set pragmacc_local_ranges(const pragmacc_set *bytes) {
  pragmacc_set local = {0, 0, 0};
  const rank_mapping *each = NULL;
  const pragmacc_range *range;
  pragmacc_int low, high;
  if (pragmacc_rank() == 0) return pragmacc_copy_of_set(bytes);
  PRAGMACC_EACH(range, *bytes)
    for (low = range->low; low < range->high; low = high) {
      if (!each || low >= each->used.high)
        each = pragmacc_must_have(find_mapping(pragmacc_between(low, low + 1)));
      high = pragmacc_min(range->high, each->used.high);
      *PRAGMACC_APPEND(local) = pragmacc_between(low + shift_in(each), high + shift_in(each));
    }
  return local;
}

/* A kernel may read the padding after the last member of a struct. */
static int try_mapping(rank_mapping *fresh, pragmacc_int margin) {
  pragmacc_int page = sysconf(_SC_PAGESIZE);
  fresh->room =
      pragmacc_between((fresh->used.low - margin) & -page, (fresh->used.high + margin + 2 * page) & -page);
  fresh->memory = mmap(NULL, (size_t)(fresh->room.high - fresh->room.low), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return fresh->memory != MAP_FAILED;
}

/* `heir` gets its current bytes, unless that is NULL. */
static void unmap(rank_mapping *old, const rank_mapping *heir) {
  pragmacc_set current = pragmacc_part_within(&pragmacc_holdings_now()->current, old->used);
  pragmacc_set all = pragmacc_set_of(&old->used);
  const pragmacc_range *range;
  pragmacc_tell_gpu(&current, PRAGMACC_FETCHES);
  pragmacc_tell_gpu(&all, PRAGMACC_TAKES | PRAGMACC_FORGETS);
  PRAGMACC_EACH(range, current)
    if (heir)
      memcpy(PRAGMACC_POINTER(range->low + shift_in(heir)), PRAGMACC_POINTER(range->low + shift_in(old)),
             (size_t)pragmacc_length(*range));
  pragmacc_free_set(&current);
  munmap(old->memory, (size_t)pragmacc_length(old->room));
  *old = mappings.items[--mappings.count];
  space_version++;
}

/* A huge page would also hold the rows of other ranks' blocks. */
void pragmacc_map_hull(pragmacc_range hull, int is_dense) {
  rank_mapping fresh = {hull, .is_recent = 1}, *each = find_mapping(hull), *only = NULL;
  pragmacc_int i, met = 0;
  if (pragmacc_rank() == 0 || pragmacc_length(hull) == 0) return;
  if (each) {
    each->is_recent = 1;
    return;
  }
  PRAGMACC_EACH(each, mappings)
    if (pragmacc_ranges_meet(each->used, hull)) {
      fresh.used = pragmacc_around(fresh.used, (only = each)->used);
      met++;
    }
  if (met == 1 && pragmacc_holds(only->room, pragmacc_between(fresh.used.low,
                                                              fresh.used.high + PRAGMACC_SMALLEST_PAGE))) {
    *only = (rank_mapping){fresh.used, only->room, only->memory, 1};
    return;
  }
  if (!try_mapping(&fresh, pragmacc_length(fresh.used) / 4 + MARGIN) && !try_mapping(&fresh, 0))
    pragmacc_give_up("a rank cannot get memory for its block", strerror(errno));
  if (!is_dense) madvise(fresh.memory, (size_t)pragmacc_length(fresh.room), MADV_NOHUGEPAGE);
  for (i = mappings.count - 1; i >= 0; i--)
    if (pragmacc_ranges_meet(mappings.items[i].used, hull)) unmap(&mappings.items[i], &fresh);
  *PRAGMACC_APPEND(mappings) = fresh;
}

/* While the rank holds nothing. What the last group used is kept for the next, which is often the same. */
void pragmacc_unmap_unused(void) {
  pragmacc_int unused = 0, i;
  rank_mapping *each;
  PRAGMACC_EACH(each, mappings) unused += each->is_recent ? 0 : pragmacc_length(each->used) + MARGIN;
  for (i = mappings.count - 1; i >= 0 && unused > WORTH_RETURNING; i--)
    if (!mappings.items[i].is_recent) unmap(&mappings.items[i], NULL);
  PRAGMACC_EACH(each, mappings) each->is_recent = 0;
}
