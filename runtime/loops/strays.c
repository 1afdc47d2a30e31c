/* Updates of a reduced array that fall outside its clause's section. No guard has covered those elements, so
 * each is checked here, and goes to a further private block that is merged in the same order as the section.
 */
#include "loops.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_ELEMENTS = 4096, BLOCK_HEADER = 128 };

/* So much is saved for any loop, and for a longer one a byte for each operation. */
enum { CHEAP_TO_SAVE = 16 << 20 };

/* The copy follows it, and then its marks. */
struct pragmacc_stray_block {
  pragmacc_window window;
  struct pragmacc_stray_block *next;
};

static int misses_span(void *state, pragmacc_int low, pragmacc_int high) {
  const pragmacc_int *element = state;
  return element[1] <= low || high <= element[0];
}

static int lies_in_other_array(const pragmacc_private *item, pragmacc_int address, pragmacc_int size) {
  pragmacc_int element[2];
  int i;
  element[0] = address;
  element[1] = address + size;
  for (i = 0; i < item->guarded_count; i++) {
    const pragmacc_array *other = &item->guarded[i];
    if (!misses_span(element, other->low, other->high) && !pragmacc_visit_spans(other, misses_span, element))
      return 1;
  }
  return 0;
}

static struct pragmacc_stray_block *add_block(pragmacc_window *section, pragmacc_int address,
                                              pragmacc_int size) {
  PRAGMACC_PARK(ticket, 0);
  pragmacc_int bytes = BLOCK_ELEMENTS * size, offset = address - section->low;
  struct pragmacc_stray_block *block = calloc(1, (size_t)(BLOCK_HEADER + 2 * bytes));
  if (!block) return NULL;
  block->window.low = section->low + pragmacc_floor(offset, bytes) * bytes;
  block->window.bytes = bytes;
  block->window.shift = (pragmacc_int)block + BLOCK_HEADER - block->window.low;
  block->window.marks = block->window.shift + bytes;
  section->item->fill((char *)block + BLOCK_HEADER, bytes);
  block->next = section->strays;
  return section->strays = block;
}

const pragmacc_window *pragmacc_stray(const pragmacc_window *window, const void *element, pragmacc_int size) {
  pragmacc_window *section = window->self;
  struct pragmacc_stray_block *block = section->strays;
  if (section->has_strayed) {
    *(volatile char *)section->has_strayed = 1;
    return NULL;
  }
  while (block && !pragmacc_is_inside(element, &block->window)) block = block->next;
  if (lies_in_other_array(section->item, (pragmacc_int)element, size))
    block = NULL;
  else if (!block)
    block = add_block(section, (pragmacc_int)element, size);
  section->has_lost_update |= !block;
  return block ? &block->window : NULL;
}

/* Its stores would then have changed what it reads. */
static int works_in_place(const pragmacc_private *item) {
  int i, j;
  for (i = 0; i < item->guarded_count; i++)
    for (j = 0; j < item->guarded_count; j++)
      if (i != j && (item->guarded[i].flags & PRAGMACC_WRITTEN) &&
          item->guarded[i].low < item->guarded[j].high && item->guarded[j].low < item->guarded[i].high)
        return 1;
  return 0;
}

static int needs_undoing(const pragmacc_private *item) {
  return !(item->flags & PRAGMACC_REPEATABLE) || works_in_place(item);
}

typedef struct {
  char *at;           /* the saved copy; NULL while its size is counted */
  pragmacc_int marks; /* of the present array, or 0 */
  pragmacc_int bytes;
  int must_probe;
} saver;

static int save_span(void *state, pragmacc_int low, pragmacc_int high) {
  saver *to = state;
  if (to->must_probe && !to->at && !pragmacc_is_readable(low, high)) return 0;
  if (to->at) pragmacc_copy_unwatched(low, high, (pragmacc_int)to->at + to->bytes - low);
  if (to->marks) memset(PRAGMACC_POINTER(low + to->marks), 0, (size_t)(high - low));
  to->bytes += high - low;
  return 1;
}

static int restore_span(void *state, pragmacc_int low, pragmacc_int high) {
  saver *from = state;
  pragmacc_restore_marked(low, high, from->at + from->bytes, from->marks);
  from->bytes += high - low;
  return 1;
}

/* What is saved starts with the shift to each guarded array's marks. The copies follow, and then the marks.
 */
static int visit_written(const pragmacc_private *item, pragmacc_visitor *visit, saver *state) {
  int i;
  state->bytes = item->guarded_count * (pragmacc_int)sizeof state->marks;
  for (i = 0; i < item->guarded_count; i++) {
    state->must_probe = item->guarded[i].flags & PRAGMACC_UNSURE;
    state->marks = state->at ? ((pragmacc_int *)state->at)[i] : 0;
    if ((item->guarded[i].flags & PRAGMACC_WRITTEN) && !pragmacc_visit_spans(&item->guarded[i], visit, state))
      return 0;
  }
  return 1;
}

/* Returns the bytes that all take, with the marks from `used` on. `saved` may be NULL. */
static pragmacc_int place_marks(const pragmacc_private *item, pragmacc_int *saved, pragmacc_int used) {
  int i;
  for (i = 0; i < item->guarded_count; i++) {
    const pragmacc_array *array = &item->guarded[i];
    if (saved) saved[i] = array->flags & PRAGMACC_MARKED ? (pragmacc_int)saved + used - array->low : 0;
    if (array->flags & PRAGMACC_MARKED) used += array->high - array->low;
  }
  return used;
}

/* Ranks have no guards, and hand a loop with such an update back to the host. */
char *pragmacc_save_arrays(const pragmacc_launch *launch) {
  const pragmacc_private *item = launch->privates, *end = item + launch->private_count;
  saver to = {0};
  while (item < end && !(item->flags & PRAGMACC_UNDOABLE)) item++;
  if (item == end || item->guarded_count == 0 || !needs_undoing(item) ||
      !visit_written(item, save_span, &to) || (to.bytes > CHEAP_TO_SAVE && (double)to.bytes > launch->work))
    return NULL;
  if (!(to.at = malloc((size_t)place_marks(item, NULL, to.bytes) + 1))) return NULL;
  place_marks(item, (pragmacc_int *)to.at, to.bytes);
  visit_written(item, save_span, &to);
  return to.at;
}

void pragmacc_take_back(const pragmacc_site *site, const pragmacc_private *item, const char *saved) {
  saver from = {0};
  from.at = (char *)saved;
  if (saved) visit_written(item, restore_span, &from);
  if (saved || !needs_undoing(item)) return;
  fprintf(
      stderr,
      "pragmacc: '%s' reduces an element outside its clause's section, which is also part of another array "
      "that it uses, or for which there is no memory; name the whole section\n",
      site->name ? site->name : "a loop");
  exit(1);
}

void pragmacc_finish_strays(pragmacc_window *section, int merges) {
  while (section->strays) {
    struct pragmacc_stray_block *block = section->strays;
    if (merges) pragmacc_merge_window(section->item, &block->window);
    section->strays = block->next;
    free(block);
  }
}
