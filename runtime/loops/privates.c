/* Each chunk's own copies of scratch memory and of reduced sections. A copy has the original's layout, so an
 * access reaches it by adding one shift. */
#include "loops.h"

#include <stdlib.h>
#include <string.h>

/* Copies start alike within a page, and share no cache line. */
enum { ALIGNMENT = 128 };
/* The size of any arithmetic type divides this. */
enum { SLICE_BYTES = 1 << 15 };
enum { SMALL_SECTION = 1 << 14, WORK_PER_SECTION_BYTE = 4 };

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

static void place_copy(const pragmacc_private *item, char **room, pragmacc_window *window) {
  *window = pragmacc_original_of(item);
  window->shift = ((pragmacc_int)*room - window->low + ALIGNMENT) & -(pragmacc_int)ALIGNMENT;
  window->marks = window->shift + room_for(item) / 2;
  window->item = item;
  *room += room_for(item);
}

typedef struct {
  const pragmacc_window *windows;
  int count, has_failed;
} filling_state;

static void fill_copies(void *argument, pragmacc_int owner, int thread) {
  filling_state *state = argument;
  const pragmacc_window *window = state->windows + owner * state->count, *end = window + state->count;
  (void)thread;
  for (; window < end; window++)
    if (window->item && (window->item->flags & PRAGMACC_COPY_IN) && !copy_in(window->item, window->shift))
      __atomic_store_n(&state->has_failed, 1, __ATOMIC_RELAXED);
}

/* Before any chunk starts, since the last works on the original. */
static int copy_all_in(const pragmacc_launch *launch, const pragmacc_copies *copies, int threads) {
  filling_state state = {copies->windows, launch->private_count, 0};
  pragmacc_context context;
  pragmacc_int bytes = 0;
  int i;
  for (i = 0; i < launch->private_count; i++)
    if (launch->privates[i].flags & PRAGMACC_COPY_IN) bytes += room_for(&launch->privates[i]);
  if (bytes == 0) return 1;
  pragmacc_get_context(&context);
  pragmacc_run_chunks(bytes * threads > SLICE_BYTES ? threads : 1, &context, copies->chunks + threads, 1,
                      fill_copies, &state);
  return !state.has_failed;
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
    copies->windows[i].item = NULL;
    if (is_merged(item) == (i / launch->private_count < chunks)) place_copy(item, &room, &copies->windows[i]);
  }
  if (copy_all_in(launch, copies, threads)) return 1;
  free(copies->windows);
  return 0;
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

/* The bytes of one section that a thread merges, from each chunk's copy in turn. */
typedef struct {
  const pragmacc_launch *launch;
  const pragmacc_copies *copies;
  int item;
} merge_state;

static void merge_slice(void *argument, pragmacc_int slice, int thread) {
  const merge_state *state = argument;
  pragmacc_int chunk;
  (void)thread;
  for (chunk = 0; chunk < state->copies->chunks; chunk++) {
    pragmacc_window part = state->copies->windows[chunk * state->launch->private_count + state->item];
    part.low += slice * SLICE_BYTES;
    part.bytes = pragmacc_min(part.bytes - slice * SLICE_BYTES, SLICE_BYTES);
    pragmacc_merge_window(part.item, &part);
  }
}

/* Flags that other threads raise would be lost. */
static void merge_item(const pragmacc_launch *launch, const pragmacc_copies *copies, int item) {
  merge_state state = {launch, copies, item};
  pragmacc_int slices = pragmacc_divide_up(copies->windows[item].bytes, SLICE_BYTES);
  pragmacc_context context;
  int may_share = pragmacc_get_context(&context) && !(launch->site->flags & PRAGMACC_KEEPS_FLAGS);
  if (is_merged(&launch->privates[item]))
    pragmacc_run_chunks(may_share ? pragmacc_launch_threads(launch->site, launch) : 1, &context, slices, 0,
                        merge_slice, &state);
}

static int merge_copies(const pragmacc_launch *launch, pragmacc_copies *copies) {
  pragmacc_int count = copies->chunks * launch->private_count, i;
  int is_whole = 1, merges = !pragmacc_is_void(launch), item;
  for (i = 0; merges && i < count; i++) {
    if (!copies->windows[i].has_lost_update) continue;
    pragmacc_abandon(launch, copies->windows[i].item);
    is_whole = merges = 0;
  }
  for (item = 0; merges && item < launch->private_count; item++) merge_item(launch, copies, item);
  for (i = 0; i < count; i++) pragmacc_finish_strays(&copies->windows[i], merges);
  free(copies->windows);
  return is_whole;
}

/* A floating sum into a section that is large beside the work is left to the original loop. Sizes alone
 * decide that, since the order of the sum changes with it. */
static int are_copies_worth_it(const pragmacc_launch *launch) {
  int is_ordered = launch->site->flags & PRAGMACC_ORDERED;
  if (!is_ordered || launch->reduced_bytes <= SMALL_SECTION ||
      (double)launch->reduced_bytes * WORK_PER_SECTION_BYTE <= launch->work)
    return pragmacc_is_worth_preparing(launch, launch->merged_bytes);
  pragmacc_leave_to_original(launch);
  return 0;
}

int pragmacc_add_privates(pragmacc_launch *launch) {
  static const pragmacc_copier copier = {pragmacc_make_copies, pragmacc_open_copies, merge_copies};
  size_t rows = (size_t)launch->loop->pcc_privates.count;
  pragmacc_private *privates = __builtin_alloca(rows * sizeof *privates), *item = privates;
  pragmacc_array *array = __builtin_alloca(rows * sizeof *array);
  pragmacc_array *guarded = PRAGMACC_GUARDED_ARRAYS(launch->loop);
  const pragmacc_private_row *row;
  int i;
  pragmacc_describe_guarded(launch->loop, launch->values, guarded);
  for (i = 0; i < launch->loop->guarded; i++) pragmacc_measure(&guarded[i]);
  launch->private_count = 0;
  PRAGMACC_EACH(row, launch->loop->pcc_privates) {
    if (!launch->private_count || !(row->flags & PRAGMACC_JOINS)) {
      pragmacc_private first = {array, 0, row->flags, row->fill, row->merge, guarded, launch->loop->guarded};
      *(item = &privates[launch->private_count++]) = first;
    }
    *array++ = guarded[row->array];
    item->count++;
    if (row->merge) launch->reduced_bytes += pragmacc_original_of(item).bytes;
  }
  launch->privates = privates;
  launch->copier = &copier;
  launch->merged_bytes = total_room(launch, 1);
  return are_copies_worth_it(launch) ? pragmacc_next_phase(launch) : PRAGMACC_DECLINED;
}

pragmacc_int pragmacc_lanes_for(pragmacc_int bytes, pragmacc_int most) {
  pragmacc_int lanes =
      pragmacc_get_settings()->is_forced ? 0 : pragmacc_get_settings()->inner_cache / 2 / bytes;
  return (pragmacc_min(lanes, most) - 8) / 16 * 16 + 8;
}
