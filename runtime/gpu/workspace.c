/* One allocation, kept from launch to launch, holds a flag, the last error of libm, the partial results and
 * the private copies. The host fills the copies of a reduced section, and merges them into the original in
 * order. */
#include "gpu.h"

#include <errno.h>
#include <stdlib.h>

enum { ALIGNMENT = 16 };

static void *room;
static pragmacc_int room_bytes;

static pragmacc_int aligned(pragmacc_int bytes) { return (bytes / ALIGNMENT + 2) * ALIGNMENT; }

static pragmacc_int count_copies(const pragmacc_gpu_run *run, int index) {
  const pragmacc_kernels *kernels = run->offload->remote->kernels;
  return kernels->local_privates >> index & 1 ? 0 : kernels->atomic_privates >> index & 1 ? 1 : run->slots;
}

static int sets_errno(const pragmacc_offload *offload) { return offload->site->flags & PRAGMACC_SETS_ERRNO; }

/* Points the domain into the workspace, and returns the bytes that this needs. */
static pragmacc_int lay_out(const pragmacc_gpu_run *run, pragmacc_domain *domain) {
  const pragmacc_offload *offload = run->offload;
  pragmacc_int start = (pragmacc_int)room, end = start + ALIGNMENT;
  int i;
  domain->has_strayed = room;
  domain->last_error = (unsigned long long *)PRAGMACC_POINTER(start + ALIGNMENT / 2);
  domain->rows = offload->grids.items[0].trips[1];
  domain->columns = offload->grids.items[0].trips[2];
  domain->partials = PRAGMACC_POINTER(end);
  end += aligned(run->slots * offload->site->partial_size);
  for (i = 0; i < offload->launch.private_count; i++) {
    pragmacc_window original = pragmacc_original_of(&offload->launch.privates[i]);
    pragmacc_device_window *window = &domain->windows[i];
    pragmacc_int copies = count_copies(run, i);
    window->low = original.low;
    window->bytes = original.bytes;
    window->shift = end - (original.low & -(pragmacc_int)ALIGNMENT);
    window->pitch = copies > 1 ? aligned(original.bytes) : 0;
    window->copies_in = (offload->launch.privates[i].flags & PRAGMACC_COPY_IN) != 0;
    end += pragmacc_product(copies, aligned(original.bytes));
  }
  if (run->slots * offload->site->partial_size + offload->launch.private_count == 0 && !sets_errno(offload))
    return 0;
  return end - start;
}

pragmacc_int pragmacc_workspace_bytes(const pragmacc_gpu_run *run) {
  pragmacc_domain domain;
  pragmacc_int bytes = lay_out(run, &domain);
  return room_bytes > pragmacc_device_budget() / 8 ? bytes : pragmacc_max(bytes, room_bytes);
}

static pragmacc_int span_of(const pragmacc_device_window *window, pragmacc_int copies) {
  return window->pitch * (copies - 1) + window->bytes;
}

static int fill_section(const pragmacc_private *item, const pragmacc_device_window *window,
                        pragmacc_int copies) {
  pragmacc_int bytes = span_of(window, copies), copy;
  char *memory = calloc((size_t)bytes + 1, 1);
  int is_done;
  if (!memory) return 0;
  for (copy = 0; copy < copies; copy++) item->fill(memory + copy * window->pitch, window->bytes);
  is_done = pragmacc_device_did("cannot copy to the GPU",
                                pragmacc_device()->copy(window->low + window->shift, 0, (pragmacc_int)memory,
                                                        0, bytes, 1, PRAGMACC_TO_DEVICE));
  pragmacc_count_traffic(bytes);
  free(memory);
  return is_done;
}

static int resize_room(pragmacc_int bytes) {
  pragmacc_device_free(room, room_bytes);
  room = bytes ? pragmacc_device_allocate(bytes) : NULL;
  if (bytes && !room) {
    pragmacc_evict_mirrors();
    room = pragmacc_device_allocate(bytes);
  }
  room_bytes = room ? bytes : 0;
  return room_bytes == bytes;
}

int pragmacc_open_workspace(pragmacc_gpu_run *run) {
  const pragmacc_launch *launch = &run->offload->launch;
  pragmacc_int bytes = pragmacc_workspace_bytes(run);
  int i;
  if (bytes != room_bytes && !resize_room(bytes)) return 0;
  lay_out(run, &run->domain);
  for (i = 0; i < launch->private_count; i++)
    if (launch->privates[i].fill &&
        !fill_section(&launch->privates[i], &run->domain.windows[i], count_copies(run, i)))
      return 0;
  if (launch->private_count == 0 && !sets_errno(run->offload)) return 1;
  return pragmacc_device_did("cannot clear memory on the GPU", pragmacc_device()->clear(room, ALIGNMENT));
}

static void download(void *to, pragmacc_int from, pragmacc_int bytes) {
  pragmacc_device_must("cannot fetch results from the GPU",
                       pragmacc_device()->copy((pragmacc_int)to, 0, from, 0, bytes, 1, PRAGMACC_TO_HOST));
  pragmacc_count_traffic(bytes);
}

static void merge_section(const pragmacc_private *item, const pragmacc_device_window *window,
                          pragmacc_int copies) {
  char *memory = pragmacc_must_have(malloc((size_t)span_of(window, copies) + 1));
  pragmacc_int copy;
  download(memory, window->low + window->shift, span_of(window, copies));
  pragmacc_fetch(pragmacc_between(window->low, window->low + window->bytes), 1);
  for (copy = 0; copy < copies; copy++)
    item->merge(PRAGMACC_POINTER(window->low), memory + copy * window->pitch, window->bytes);
  free(memory);
}

static void fetch_errno(const pragmacc_domain *domain) {
  pragmacc_status report = {0, 0};
  unsigned long last;
  download(&last, (pragmacc_int)domain->last_error, sizeof last);
  report.error = last % 2 == PRAGMACC_RANGE_ERROR % 2 ? ERANGE : EDOM;
  if (last) pragmacc_deliver_status(report);
}

int pragmacc_empty_workspace(const pragmacc_gpu_run *run) {
  const pragmacc_offload *offload = run->offload;
  const pragmacc_domain *domain = &run->domain;
  int has_strayed = 0, i;
  if (offload->launch.private_count > 0) download(&has_strayed, (pragmacc_int)room, sizeof has_strayed);
  if (has_strayed) return 0;
  if (sets_errno(offload)) fetch_errno(domain);
  if (offload->site->partial_size)
    download(offload->launch.result, (pragmacc_int)domain->partials, offload->site->partial_size);
  for (i = 0; i < offload->launch.private_count; i++)
    if (offload->launch.privates[i].merge)
      merge_section(&offload->launch.privates[i], &domain->windows[i], count_copies(run, i));
  return 1;
}
