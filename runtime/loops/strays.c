/* Updates of a reduced array that fall outside its clause's section. No guard has covered those elements, so
 * each is checked here, and goes to a further private block that is merged in the same order as the section.
 */
#include "loops.h"

#include <stdio.h>
#include <stdlib.h>

enum { BLOCK_ELEMENTS = 4096, BLOCK_HEADER = 128 };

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

/* A loop that cannot be undone rests on assume(independent), which rules out such a conflict. */
const pragmacc_window *pragmacc_stray(const pragmacc_window *window, const void *element, pragmacc_int size) {
  pragmacc_window *section = window->self;
  struct pragmacc_stray_block *block = section->strays;
  if (section->has_strayed) {
    *(volatile char *)section->has_strayed = 1;
    return NULL;
  }
  while (block && !pragmacc_is_inside(element, &block->window)) block = block->next;
  if ((section->item->flags & PRAGMACC_UNDOABLE) &&
      lies_in_other_array(section->item, (pragmacc_int)element, size))
    block = NULL;
  else if (!block)
    block = add_block(section, (pragmacc_int)element, size);
  section->has_lost_update |= !block;
  return block ? &block->window : NULL;
}

void pragmacc_abandon(const pragmacc_launch *launch, const pragmacc_private *item) {
  if (launch->stop) launch->stop->has_stopped = 1;
  if (item->flags & PRAGMACC_UNDOABLE) return;
  fprintf(stderr, "pragmacc: '%s' has no memory for an update outside its clause's section\n",
          launch->site->name ? launch->site->name : "a loop");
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
