/* The elements of a deferred array. They stay where they are unless a pitch changes, and no page is written
 * that the program has not written. */
#include "deferred.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum { RELEASED_AT_ONCE = 1 << 24, WORTH_RELEASING = 1 << 18 };

static long offset_of_base(const pragmacc_layout *layout) { return layout->base - layout->memory.start; }

static int is_zero(const char *bytes, long count) {
  return count <= 0 || (!bytes[0] && memcmp(bytes, bytes + 1, (size_t)count - 1) == 0);
}

/* The offset of the first page that starts at this one or later. */
static long next_page(const pragmacc_layout *layout, long offset) {
  return pragmacc_whole_pages(offset_of_base(layout) + offset) - offset_of_base(layout);
}

/* Gives whole pages back; they read as zeros afterwards. */
static int release_pages(const pragmacc_layout *layout, long from, long to) {
  return from < to && madvise(layout->base + from, (size_t)(to - from), MADV_DONTNEED) == 0;
}

/* Zeroes the bytes from this offset to the end. */
static void clear(const pragmacc_layout *layout, long from) {
  long to = layout->bytes;
  if (to - from > WORTH_RELEASING && release_pages(layout, next_page(layout, from), next_page(layout, to)))
    to = next_page(layout, from);
  if (!is_zero(layout->base + from, to - from)) memset(layout->base + from, 0, (size_t)(to - from));
}

/* Copies into zeroed memory a page at a time, so that pages which would stay zero are never touched. */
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
  passed = (from + old_extent) * copy->run_bytes;
  if (passed - copy->released < 2L * RELEASED_AT_ONCE) return;
  passed = next_page(copy->old, passed - RELEASED_AT_ONCE);
  release_pages(copy->old, next_page(copy->old, copy->released), passed);
  copy->released = passed;
}

int pragmacc_last_changed(const pragmacc_layout *old, const pragmacc_layout *next) {
  int dimension = old->rank - 1;
  while (dimension > 0 && old->extents[dimension] == next->extents[dimension]) dimension--;
  return dimension;
}

long pragmacc_pitch_of(const pragmacc_layout *layout, int dimension) {
  long pitch = layout->element;
  while (++dimension < layout->rank) pitch *= layout->extents[dimension];
  return pitch;
}

static void copy_elements(const pragmacc_layout *old, const pragmacc_layout *next) {
  int runs_from = pragmacc_last_changed(old, next);
  copying copy = {old, next, runs_from, pragmacc_pitch_of(old, runs_from), 0};
  if (old->base && old->bytes > 0 && next->bytes > 0) copy_rows(&copy, 0, 0, 0);
}

static void release(const pragmacc_layout *layout) {
  pragmacc_reservation memory = layout->memory;
  if (pragmacc_is_reused(&memory)) clear(layout, 0);
  pragmacc_unreserve(&memory);
}

static pragmacc_growth move_elsewhere(const pragmacc_layout *old, pragmacc_layout *next) {
  long row = next->bytes / pragmacc_pitch_extent(next->extents[0]);
  long room = pragmacc_product(pragmacc_max(row, next->element), next->plain_extent);
  next->base = pragmacc_reserve(&next->memory, next->bytes, room, next->alignment);
  if (!next->base) return PRAGMACC_OUT_OF_MEMORY;
  copy_elements(old, next);
  if (old->base) release(old);
  return PRAGMACC_GROWN;
}

int pragmacc_keeps_mapping(const pragmacc_layout *old, const pragmacc_layout *next) {
  return pragmacc_last_changed(old, next) == 0 && old->base &&
         offset_of_base(old) + next->bytes <= old->memory.mapped;
}

/* The mapping doubles, and is cut below a quarter, so that steps of one cost O(1) in either direction. */
static pragmacc_growth resize_in_place(const pragmacc_layout *old, pragmacc_layout *next) {
  pragmacc_reservation *memory = &next->memory;
  long end = offset_of_base(old) + next->bytes;
  if (next->bytes < old->bytes) {
    clear(old, next->bytes);
    if (end < memory->mapped / 4) pragmacc_decommit(memory, 2 * end);
  }
  if (end <= memory->mapped ||
      (end < 2 * memory->mapped && pragmacc_commit(memory, 2 * memory->mapped) == PRAGMACC_GROWN))
    return PRAGMACC_GROWN;
  return pragmacc_commit(memory, end);
}

/* An array with no elements may move if it must: nothing can point at one. */
pragmacc_growth pragmacc_move_elements(const pragmacc_layout *old, pragmacc_layout *next) {
  int saved = errno, is_empty_slot = old->bytes == 0 && old->memory.is_automatic && !old->memory.reserved;
  int may_stay = old->base && (pragmacc_last_changed(old, next) == 0 || is_empty_slot);
  pragmacc_growth growth = may_stay ? resize_in_place(old, next) : move_elsewhere(old, next);
  if (growth == PRAGMACC_ADDRESSES_TAKEN && old->bytes == 0) {
    pragmacc_layout empty = *old;
    empty.memory = next->memory;
    growth = move_elsewhere(&empty, next);
  }
  errno = saved;
  return growth;
}

void pragmacc_end_deferred(void *array) {
  pragmacc_layout *layout = &((pragmacc_deferred *)array)->layout;
  int saved = errno;
  if (!layout->base) return;
  release(layout);
  layout->base = NULL;
  layout->bytes = 0;
  errno = saved;
}
