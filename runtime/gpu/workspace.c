/* One allocation, kept from launch to launch, holds the kernels' report, the partial results, the private
 * copies and the logs. The host fills the copies of a reduced section, and merges them into the original in
 * order. */
#include "gpu.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 16, SPREAD_BYTES = 1 << 17, TESTED_SPREAD_BYTES = 1 << 10, UPDATES_A_BYTE = 16 };

static void *room;
static pragmacc_int room_bytes;

static pragmacc_int aligned(pragmacc_int bytes) { return (bytes / ALIGNMENT + 2) * ALIGNMENT; }

static int is_atomic(const pragmacc_gpu_run *run, int index) {
  return run->kernels->atomic_privates >> index & 1;
}

/* Atomic updates of one cache line take turns, so a small section that gets many has a power of two of
 * copies. */
static pragmacc_int count_shared_copies(const pragmacc_gpu_run *run, const pragmacc_private *item) {
  const pragmacc_launch *launch = &run->offload->launch;
  double updates = (double)launch->trips[0] * (launch->points > 1 ? launch->points : 1);
  pragmacc_int pitch = aligned(pragmacc_original_of(item).bytes), copies = 1, bytes = SPREAD_BYTES;
  if (pragmacc_get_settings()->is_forced)
    bytes = TESTED_SPREAD_BYTES;
  else if (updates < (double)bytes * UPDATES_A_BYTE)
    bytes = (pragmacc_int)(updates / UPDATES_A_BYTE);
  while (2 * copies * pitch <= bytes) copies *= 2;
  return copies == 1 && (item->flags & PRAGMACC_IN_PLACE_ON_GPU) ? 0 : copies;
}

static pragmacc_int count_copies(const pragmacc_gpu_run *run, int index) {
  const pragmacc_private *item = &run->offload->launch.privates[index];
  if (is_atomic(run, index)) return count_shared_copies(run, item);
  return (run->kernels->local_privates >> index & 1) || (item->flags & PRAGMACC_IN_PLACE_ON_GPU) ? 0
                                                                                                 : run->slots;
}

static int may_report(const pragmacc_gpu_run *run) {
  const pragmacc_kernels *kernels = run->kernels;
  int may = run->offload->site->flags & PRAGMACC_SETS_ERRNO, i;
  for (i = 0; i < run->offload->launch.private_count; i++)
    may |= run->offload->launch.privates[i].merge && count_copies(run, i) > 0;
  for (i = 0; i < kernels->log_count; i++) may |= kernels->logs[i].may_stray || !kernels->logs[i].terms;
  return may;
}

/* Points the domain into the workspace, and returns the bytes that this needs. */
static pragmacc_int lay_out(const pragmacc_gpu_run *run, pragmacc_domain *domain) {
  const pragmacc_offload *offload = run->offload;
  pragmacc_int start = (pragmacc_int)room, end = start + (pragmacc_int)sizeof(pragmacc_device_report);
  int i;
  domain->rows = offload->grids.items[0].trips[1];
  domain->columns = offload->grids.items[0].trips[2];
  if (run->slots * offload->site->partial_size + offload->launch.private_count + run->kernels->log_count ==
          0 &&
      !may_report(run))
    return 0;
  domain->report = room;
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
    window->spread = is_atomic(run, i) && copies > 1 ? (unsigned)copies - 1 : 0;
    window->copies_in = (offload->launch.privates[i].flags & PRAGMACC_COPY_IN) != 0;
    end += pragmacc_product(copies, aligned(original.bytes));
  }
  return pragmacc_lay_out_logs(run, domain, end) - start;
}

pragmacc_int pragmacc_workspace_bytes(const pragmacc_gpu_run *run) {
  pragmacc_domain domain = run->domain;
  pragmacc_int bytes = lay_out(run, &domain);
  return room_bytes > pragmacc_device_budget() / 8 ? bytes : pragmacc_max(bytes, room_bytes);
}

static pragmacc_int span_of(const pragmacc_device_window *window, pragmacc_int copies) {
  return window->pitch * (copies - 1) + window->bytes;
}

static int fill_section(const pragmacc_private *item, const pragmacc_device_window *window,
                        pragmacc_int copies) {
  char *memory = calloc((size_t)span_of(window, copies) + 1, 1);
  pragmacc_range range = pragmacc_bytes_at(memory, span_of(window, copies));
  pragmacc_set bytes = pragmacc_set_of(&range);
  pragmacc_int copy;
  int is_done;
  if (!memory) return 0;
  for (copy = 0; copy < copies; copy++) item->fill(memory + copy * window->pitch, window->bytes);
  is_done = pragmacc_device_did("cannot copy to the GPU",
                                pragmacc_upload(&bytes, window->low + window->shift - range.low, NULL));
  free(memory);
  return is_done;
}

static int resize_room(pragmacc_int bytes) {
  pragmacc_device_free(room);
  pragmacc_release_idle_blocks();
  room = bytes ? pragmacc_device_allocate(bytes) : NULL;
  if (bytes && !room) {
    pragmacc_evict_mirrors(NULL, 0);
    room = pragmacc_device_allocate(bytes);
  }
  room_bytes = room ? bytes : 0;
  return room_bytes == bytes;
}

int pragmacc_open_workspace(pragmacc_gpu_run *run) {
  const pragmacc_launch *launch = &run->offload->launch;
  pragmacc_int bytes = pragmacc_workspace_bytes(run);
  const char *error = NULL;
  int i;
  if (bytes != room_bytes && !resize_room(bytes)) return 0;
  lay_out(run, &run->domain);
  for (i = 0; i < launch->private_count; i++)
    if (launch->privates[i].fill && count_copies(run, i) > 0 &&
        !fill_section(&launch->privates[i], &run->domain.windows[i], count_copies(run, i)))
      return 0;
  if (may_report(run))
    error = pragmacc_device()->clear(room, sizeof(pragmacc_device_report), pragmacc_stream());
  return pragmacc_device_did("cannot clear memory on the GPU", error ? error : pragmacc_clear_logs(run));
}

static void merge_section(const pragmacc_private *item, const pragmacc_device_window *window,
                          pragmacc_int copies) {
  char *memory = pragmacc_must_have(malloc((size_t)span_of(window, copies) + 1));
  pragmacc_int copy;
  pragmacc_download_to(memory, PRAGMACC_POINTER(window->low + window->shift), span_of(window, copies));
  pragmacc_fetch(pragmacc_between(window->low, window->low + window->bytes), 1);
  for (copy = 0; copy < copies; copy++)
    item->merge(PRAGMACC_POINTER(window->low), memory + copy * window->pitch, window->bytes);
  free(memory);
}

/* The partial results follow the report, and come in the same transfer. */
pragmacc_device_report pragmacc_read_report(const pragmacc_gpu_run *run) {
  pragmacc_offload *offload = run->offload;
  pragmacc_int size = offload->site->partial_size, bytes = offload->block_results ? run->slots * size : size;
  pragmacc_device_report report = {0, 0, 0};
  char *results = offload->block_results ? offload->block_results : offload->launch.result, *copy;
  if (run->slots == 0) bytes = 0;
  if (offload->launch.result) memset(offload->launch.result, 0, (size_t)size);
  if (bytes == 0 && !may_report(run)) return report;
  copy = pragmacc_must_have(malloc(sizeof report + (size_t)bytes));
  pragmacc_download_to(copy, room, (pragmacc_int)sizeof report + bytes);
  if (may_report(run)) memcpy(&report, copy, sizeof report);
  if (results) memcpy(results, copy + sizeof report, (size_t)bytes);
  free(copy);
  if (report.last_error) offload->error = report.last_error % 2 == PRAGMACC_RANGE_ERROR % 2 ? ERANGE : EDOM;
  return report;
}

void pragmacc_deliver_results(pragmacc_gpu_run *run) {
  const pragmacc_launch *launch = &run->offload->launch;
  int i;
  pragmacc_apply_logs(run);
  for (i = 0; i < launch->private_count; i++)
    if (launch->privates[i].merge && count_copies(run, i) > 0)
      merge_section(&launch->privates[i], &run->domain.windows[i], count_copies(run, i));
}
