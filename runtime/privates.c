/* Each share's own copies of scratch memory and of reduced sections. A copy has the original's layout, so an
 * access reaches it by adding one shift. */
#include "internal.h"

#include <stdlib.h>
#include <string.h>

/* Copies start alike within a page, and share no cache line. */
enum { ALIGNMENT = 128 };

static pragmacc_window original_of(const pragmacc_private *item) {
  pragmacc_window window = {0, 0, 0, 0};
  pragmacc_int high = 0;
  int i;
  for (i = 0; i < item->count; i++) {
    const pragmacc_array *array = &item->arrays[i];
    if (array->low == array->high) continue;
    if (window.low == high || array->low < window.low) window.low = array->low;
    if (array->high > high) high = array->high;
  }
  window.bytes = high - window.low;
  return window;
}

static pragmacc_int room_for(const pragmacc_private *item) {
  return (original_of(item).bytes / ALIGNMENT + 3) * ALIGNMENT * (item->flags & PRAGMACC_MARKS ? 2 : 1);
}

pragmacc_int pragmacc_private_bytes(const pragmacc_launch *launch, int reduced_only) {
  pragmacc_int bytes = 0;
  int i;
  for (i = 0; i < launch->private_count; i++)
    if (!reduced_only)
      bytes += room_for(&launch->privates[i]);
    else if (launch->privates[i].merge)
      bytes += original_of(&launch->privates[i]).bytes;
  return bytes;
}

typedef struct {
  pragmacc_int shift;
  int must_probe;
} copy_state;

static int copy_span(void *argument, pragmacc_int low, pragmacc_int high) {
  const copy_state *state = argument;
  if (state->must_probe && !pragmacc_is_readable(low, high)) return 0;
  memcpy(PRAGMACC_POINTER(low + state->shift), PRAGMACC_POINTER(low), (size_t)(high - low));
  return 1;
}

static int copy_in(const pragmacc_private *item, pragmacc_int shift) {
  copy_state state;
  int i;
  state.shift = shift;
  for (i = 0; i < item->count; i++) {
    state.must_probe = item->arrays[i].flags & PRAGMACC_UNSURE;
    if (!pragmacc_visit_spans(&item->arrays[i], copy_span, &state)) return 0;
  }
  return 1;
}

/* Unless its writes are merged or thrown away, the last share works on the original. */
static int place_copy(const pragmacc_private *item, int is_last, char *room, pragmacc_window *window) {
  *window = original_of(item);
  if (is_last && !item->merge && !(item->flags & (PRAGMACC_MARKS | PRAGMACC_DISCARD))) return 1;
  window->shift = ((pragmacc_int)room - window->low + ALIGNMENT) & -(pragmacc_int)ALIGNMENT;
  window->marks = window->shift + room_for(item) / 2;
  return !(item->flags & PRAGMACC_COPY_IN) || copy_in(item, window->shift);
}

int pragmacc_make_copies(const pragmacc_launch *launch, pragmacc_int shares, pragmacc_copies *copies) {
  pragmacc_int share, table = shares * launch->private_count * (pragmacc_int)sizeof(pragmacc_window);
  pragmacc_int bytes = pragmacc_product(shares, pragmacc_private_bytes(launch, 0));
  char *room;
  int i;
  copies->windows = bytes < PRAGMACC_LARGEST ? malloc((size_t)(table + bytes)) : NULL;
  if (!copies->windows) return 0;
  room = (char *)copies->windows + table;
  for (share = 0; share < shares; share++)
    for (i = 0; i < launch->private_count; room += room_for(&launch->privates[i++]))
      if (!place_copy(&launch->privates[i], share == shares - 1, room,
                      &copies->windows[share * launch->private_count + i])) {
        free(copies->windows);
        return 0;
      }
  return 1;
}

void pragmacc_prepare_copies(const pragmacc_launch *launch, const pragmacc_window *windows) {
  int i;
  for (i = 0; i < launch->private_count; i++) {
    const pragmacc_window *window = &windows[i];
    if (launch->privates[i].fill)
      launch->privates[i].fill(PRAGMACC_POINTER(window->low + window->shift), window->bytes);
    if (launch->privates[i].flags & PRAGMACC_MARKS)
      memset(PRAGMACC_POINTER(window->low + window->marks), 0, (size_t)window->bytes);
  }
}

static void merge_marked(const pragmacc_window *window) {
  char *original = PRAGMACC_POINTER(window->low);
  const char *copy = PRAGMACC_POINTER(window->low + window->shift),
             *marks = PRAGMACC_POINTER(window->low + window->marks);
  pragmacc_int i;
  for (i = 0; i < window->bytes; i++)
    if (marks[i]) original[i] = copy[i];
}

void pragmacc_merge_copies(const pragmacc_launch *launch, pragmacc_int shares, pragmacc_copies *copies) {
  pragmacc_int i;
  for (i = 0; i < shares * launch->private_count; i++) {
    const pragmacc_private *item = &launch->privates[i % launch->private_count];
    const pragmacc_window *window = &copies->windows[i];
    if (item->merge)
      item->merge(PRAGMACC_POINTER(window->low), PRAGMACC_POINTER(window->low + window->shift),
                  window->bytes);
    if (item->flags & PRAGMACC_MARKS) merge_marked(window);
  }
  free(copies->windows);
}
