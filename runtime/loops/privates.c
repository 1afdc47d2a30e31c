/* Each chunk's own copies of scratch memory and of reduced sections. A copy has the original's layout, so an
 * access reaches it by adding one shift. */
#include "loops.h"

#include <stdlib.h>
#include <string.h>

/* Copies start alike within a page, and share no cache line. */
enum { ALIGNMENT = 128 };

pragmacc_window pragmacc_original_of(const pragmacc_private *item) {
  pragmacc_window window = {0};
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
  return (pragmacc_original_of(item).bytes / ALIGNMENT + 3) * ALIGNMENT *
         (item->flags & PRAGMACC_MARKS ? 2 : 1);
}

/* Plain scratch serves all the chunks of a thread; what is merged afterwards needs a copy for each chunk. */
static int is_merged(const pragmacc_private *item) { return item->merge || (item->flags & PRAGMACC_MARKS); }

static pragmacc_int total_room(const pragmacc_launch *launch, int merged) {
  pragmacc_int bytes = 0;
  int i;
  for (i = 0; i < launch->private_count; i++)
    if (is_merged(&launch->privates[i]) == merged) bytes += room_for(&launch->privates[i]);
  return bytes;
}

typedef struct {
  pragmacc_int shift;
  int must_probe;
} copy_state;

static int copy_span(void *argument, pragmacc_int low, pragmacc_int high) {
  const copy_state *state = argument;
  if (state->must_probe && !pragmacc_is_readable(low, high)) return 0;
  pragmacc_copy_unwatched(low, high, state->shift);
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

static int place_copy(const pragmacc_private *item, char **room, pragmacc_window *window) {
  *window = pragmacc_original_of(item);
  window->shift = ((pragmacc_int)*room - window->low + ALIGNMENT) & -(pragmacc_int)ALIGNMENT;
  window->marks = window->shift + room_for(item) / 2;
  *room += room_for(item);
  return !(item->flags & PRAGMACC_COPY_IN) || copy_in(item, window->shift);
}

int pragmacc_make_copies(const pragmacc_launch *launch, pragmacc_int chunks, int threads,
                         pragmacc_copies *copies) {
  pragmacc_int count = (chunks + threads) * launch->private_count, i;
  pragmacc_int bytes =
      pragmacc_product(chunks, total_room(launch, 1)) + pragmacc_product(threads, total_room(launch, 0));
  char *room;
  copies->chunks = chunks;
  copies->windows =
      bytes < PRAGMACC_LARGEST ? malloc((size_t)count * sizeof(pragmacc_window) + (size_t)bytes) : NULL;
  if (!copies->windows) return 0;
  room = (char *)(copies->windows + count);
  for (i = 0; i < count; i++) {
    const pragmacc_private *item = &launch->privates[i % launch->private_count];
    if (is_merged(item) == (i / launch->private_count < chunks) &&
        !place_copy(item, &room, &copies->windows[i])) {
      free(copies->windows);
      return 0;
    }
  }
  copies->saved = pragmacc_save_arrays(launch);
  return 1;
}

/* The last chunk works on the original scratch, and so leaves it as the serial loop does. */
pragmacc_window *pragmacc_open_copies(const pragmacc_launch *launch, const pragmacc_copies *copies,
                                      pragmacc_int chunk, int thread) {
  pragmacc_window *windows = copies->windows + chunk * launch->private_count;
  int i;
  for (i = 0; i < launch->private_count; i++) {
    const pragmacc_private *item = &launch->privates[i];
    pragmacc_window *window = &windows[i];
    if (!is_merged(item)) *window = copies->windows[(copies->chunks + thread) * launch->private_count + i];
    if (!is_merged(item) && chunk == copies->chunks - 1 && !(item->flags & PRAGMACC_DISCARD))
      window->shift = 0;
    window->self = window;
    window->item = item;
    if (item->fill) item->fill(PRAGMACC_POINTER(window->low + window->shift), window->bytes);
    if (item->flags & PRAGMACC_MARKS)
      memset(PRAGMACC_POINTER(window->low + window->marks), 0, (size_t)window->bytes);
  }
  return windows;
}

static void merge_marked(const pragmacc_window *window) {
  char *original = PRAGMACC_POINTER(window->low);
  const char *copy = PRAGMACC_POINTER(window->low + window->shift),
             *marks = PRAGMACC_POINTER(window->low + window->marks);
  pragmacc_int i;
  for (i = 0; i < window->bytes; i++)
    if (marks[i]) original[i] = copy[i];
}

void pragmacc_merge_window(const pragmacc_private *item, const pragmacc_window *window) {
  if (item->merge)
    item->merge(PRAGMACC_POINTER(window->low), PRAGMACC_POINTER(window->low + window->shift), window->bytes);
  if (item->flags & PRAGMACC_MARKS) merge_marked(window);
}

static int merge_copies(const pragmacc_launch *launch, pragmacc_copies *copies) {
  pragmacc_int count = copies->chunks * launch->private_count, i;
  int is_whole = 1;
  for (i = 0; i < count; i++) {
    if (!copies->windows[i].has_lost_update) continue;
    if (is_whole) pragmacc_take_back(launch->site, copies->windows[i].item, copies->saved);
    is_whole = 0;
  }
  for (i = 0; i < count; i++) {
    if (is_whole) pragmacc_merge_window(copies->windows[i].item, &copies->windows[i]);
    pragmacc_finish_strays(&copies->windows[i], is_whole);
  }
  free(copies->saved);
  free(copies->windows);
  return is_whole;
}

int pragmacc_add_privates(pragmacc_launch *launch) {
  static const pragmacc_copier copier = {pragmacc_make_copies, pragmacc_open_copies, merge_copies};
  size_t rows = (size_t)launch->loop->pcc_privates.count;
  pragmacc_private *privates = __builtin_alloca(rows * sizeof *privates), *item = privates;
  pragmacc_array *array = __builtin_alloca(rows * sizeof *array);
  const pragmacc_private_row *row;
  PRAGMACC_EACH(row, launch->loop->pcc_privates) {
    if (!(row->flags & PRAGMACC_JOINS)) {
      pragmacc_private first = {
          array, 0, row->flags, row->fill, row->merge, launch->arrays, launch->loop->guarded};
      *(item = &privates[launch->private_count++]) = first;
    }
    *array++ = launch->arrays[row->array];
    item->count++;
    if (row->merge) launch->reduced_bytes += pragmacc_original_of(item).bytes;
  }
  launch->privates = privates;
  launch->copier = &copier;
  launch->merged_bytes = total_room(launch, 1);
  return pragmacc_next_phase(launch);
}

void *pragmacc_borrow(pragmacc_int bytes) {
  PRAGMACC_PARK(ticket, 0);
  char *block = bytes > 0 && bytes < PRAGMACC_LARGEST ? malloc((size_t)bytes + ALIGNMENT) : NULL;
  char *memory = block ? block + ALIGNMENT - ((pragmacc_int)block & (ALIGNMENT - 1)) : NULL;
  if (memory) memory[-1] = (char)(memory - block - 1);
  return memory;
}

void pragmacc_give_back(void *memory) {
  if (memory) free((char *)memory - ((char *)memory)[-1] - 1);
}

/* An odd number of cache lines, so that the levels of a column spread over the cache. */
pragmacc_int pragmacc_lanes_for(pragmacc_int bytes, pragmacc_int most) {
  pragmacc_int lanes =
      pragmacc_get_settings()->is_forced ? 0 : pragmacc_get_settings()->inner_cache / 2 / bytes;
  return (pragmacc_min(lanes, most) - 8) / 16 * 16 + 8;
}
