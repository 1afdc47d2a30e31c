/* The memory of deferred arrays. A large one is mapped by itself, so that it grows without a copy, and no
 * page is written that the program has not written. */
#include "resizing.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LINE = 64, SMALLEST_MAPPING = 1 << 18, RELEASED_AT_ONCE = 1 << 24 };

/* LeakSanitizer, if the program has it, looks for pointers in a mapping only when it is told to. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
extern void __lsan_register_root_region(const void *, size_t) __attribute__((__weak__));
extern void __lsan_unregister_root_region(const void *, size_t) __attribute__((__weak__));
/* NOLINTEND(bugprone-reserved-identifier) */

static char nothing[LINE] __attribute__((__aligned__(64)));

static long page_size(void) { return sysconf(_SC_PAGESIZE); }
static long rounded_up(long number, long unit) { return pragmacc_divide_up(number, unit) * unit; }

static int is_mapped(const pragmacc_layout *layout) {
  return layout->capacity >= SMALLEST_MAPPING && layout->alignment <= PRAGMACC_SMALLEST_PAGE;
}

static void show_to_leak_checker(const pragmacc_layout *layout, int is_shown) {
  if (!__lsan_register_root_region) return;
  (is_shown ? __lsan_register_root_region : __lsan_unregister_root_region)(layout->base,
                                                                           (size_t)layout->capacity);
}

static int is_zero(const char *bytes, long count) {
  return count <= 0 || (!bytes[0] && memcmp(bytes, bytes + 1, (size_t)count - 1) == 0);
}

/* Gives whole pages back; they read as zeros afterwards. */
static int release_pages(const pragmacc_layout *layout, long from, long to) {
  return is_mapped(layout) && from < to &&
         madvise(layout->base + from, (size_t)(to - from), MADV_DONTNEED) == 0;
}

static void clear_if_set(char *bytes, long count) {
  if (!is_zero(bytes, count)) memset(bytes, 0, (size_t)count);
}

static void clear(const pragmacc_layout *layout, long from, long to) {
  long page = to - from > PRAGMACC_SMALLEST_PAGE ? page_size() : 0;
  long first = page ? rounded_up(from, page) : to, last = page ? to / page * page : to;
  if (!release_pages(layout, first, last)) first = last = to;
  clear_if_set(layout->base + from, first - from);
  clear_if_set(layout->base + last, to - last);
}

/* Into zeros, a page at a time, so that those which would stay zero are left alone. */
static void copy_sparsely(char *to, const char *from, long count) {
  long piece;
  for (; count > 0; to += piece, from += piece, count -= piece) {
    piece = pragmacc_min(count, PRAGMACC_SMALLEST_PAGE - (long)to % PRAGMACC_SMALLEST_PAGE);
    if (!is_zero(from, piece)) memcpy(to, from, (size_t)piece);
  }
}

typedef struct {
  const pragmacc_layout *old, *next;
  int runs_from; /* the dimensions after this one keep their extents */
  long run_bytes, released;
} copying;

/* Offsets count the rows of `dimension`. Old pages go as they are passed, so both arrays are never whole. */
static void copy_rows(copying *copy, int dimension, long from, long to) {
  long old_extent = copy->old->extents[dimension], next_extent = copy->next->extents[dimension];
  long shared = pragmacc_min(old_extent, next_extent), i, passed;
  from *= old_extent;
  to *= next_extent;
  if (dimension < copy->runs_from) {
    for (i = 0; i < shared; i++) copy_rows(copy, dimension + 1, from + i, to + i);
    return;
  }
  copy_sparsely(copy->next->base + to * copy->run_bytes, copy->old->base + from * copy->run_bytes,
                shared * copy->run_bytes);
  passed = (from + old_extent) * copy->run_bytes / RELEASED_AT_ONCE * RELEASED_AT_ONCE;
  if (release_pages(copy->old, copy->released, passed)) copy->released = passed;
}

/* The last dimension whose extent changes, or 0. */
static int last_changed(const pragmacc_layout *old, const pragmacc_layout *next) {
  int dimension = old->rank - 1;
  while (dimension > 0 && old->extents[dimension] == next->extents[dimension]) dimension--;
  return dimension;
}

static void copy_elements(const pragmacc_layout *old, const pragmacc_layout *next) {
  copying copy;
  int d;
  copy.old = old;
  copy.next = next;
  copy.runs_from = last_changed(old, next);
  copy.run_bytes = old->element;
  copy.released = 0;
  for (d = copy.runs_from + 1; d < old->rank; d++) copy.run_bytes *= old->extents[d];
  if (old->base && old->bytes > 0 && next->bytes > 0) copy_rows(&copy, 0, 0, 0);
}

static int allocate(pragmacc_layout *layout) {
  void *memory = nothing;
  size_t capacity = (size_t)layout->capacity;
  if (is_mapped(layout)) {
    memory = mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return 0;
  } else if (capacity > 0) {
    if (posix_memalign(&memory, (size_t)pragmacc_max(layout->alignment, LINE), capacity) != 0) return 0;
    memset(memory, 0, capacity);
  }
  layout->base = memory;
  if (is_mapped(layout)) show_to_leak_checker(layout, 1);
  return 1;
}

static void release(const pragmacc_layout *layout) {
  if (is_mapped(layout)) {
    show_to_leak_checker(layout, 0);
    munmap(layout->base, (size_t)layout->capacity);
  } else if (layout->capacity > 0) {
    free(layout->base);
  }
}

static int remap(const pragmacc_layout *old, pragmacc_layout *next) {
  void *memory = mremap(old->base, (size_t)old->capacity, (size_t)next->capacity, MREMAP_MAYMOVE);
  if (memory == MAP_FAILED) return 0;
  show_to_leak_checker(old, 0);
  next->base = memory;
  show_to_leak_checker(next, 1);
  clear(next, next->bytes, pragmacc_min(old->bytes, next->capacity));
  return 1;
}

static int move_into(const pragmacc_layout *old, pragmacc_layout *next, long capacity) {
  next->capacity = capacity;
  if (is_mapped(next)) next->capacity = rounded_up(capacity, page_size());
  if (is_mapped(old) && is_mapped(next) && last_changed(old, next) == 0) return remap(old, next);
  if (!allocate(next)) return 0;
  copy_elements(old, next);
  release(old);
  return 1;
}

/* Capacity doubles, and is given back below a quarter, so that steps of one cost O(1) in either direction. */
int pragmacc_stays_in_place(const pragmacc_layout *old, const pragmacc_layout *next) {
  return last_changed(old, next) == 0 && old->base && next->bytes <= old->capacity &&
         (next->bytes >= old->capacity / 4 || next->bytes >= old->bytes);
}

static int move_on_host(const pragmacc_layout *old, pragmacc_layout *next) {
  int keeps_pitches = last_changed(old, next) == 0;
  long roomy = next->bytes > old->capacity ? 2 * old->capacity : 2 * next->bytes;
  if (pragmacc_stays_in_place(old, next)) {
    next->base = old->base;
    next->capacity = old->capacity;
    clear(next, next->bytes, old->bytes);
    return 1;
  }
  return (keeps_pitches && roomy > next->bytes && move_into(old, next, roomy)) ||
         move_into(old, next, next->bytes);
}

int pragmacc_move_elements(const pragmacc_layout *old, pragmacc_layout *next) {
  int saved = errno, has_moved = move_on_host(old, next);
  errno = saved;
  return has_moved;
}

void pragmacc_free_elements(pragmacc_layout *layout) {
  release(layout);
  layout->base = NULL;
  layout->bytes = layout->capacity = 0;
}
