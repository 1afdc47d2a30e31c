/* Runs a launch whole if its data fit the device, and else in slabs of the outer loop. Slabs take turns in
 * two streams, so that one's kernels run while the next is sent and the one before is fetched. */
#include "gpu.h"

#include <stddef.h>

enum { MOST_SLABS = 1 << 16 };

static pragmacc_subdomain slab_from(const pragmacc_gpu_run *run, pragmacc_int first) {
  pragmacc_subdomain slab = run->offload->share;
  slab.is_last &= first + run->height >= slab.spans[0].high;
  slab.spans[0] = pragmacc_between(first, pragmacc_min(first + run->height, slab.spans[0].high));
  return slab;
}

static pragmacc_int bytes_for(const pragmacc_gpu_run *run, const pragmacc_subdomain *slab) {
  int views = run->offload->views, view;
  pragmacc_range *hulls = PRAGMACC_ROOM_FOR(pragmacc_range, views);
  pragmacc_set all = {0, 0, 0};
  pragmacc_int bytes;
  pragmacc_view_hulls(run->offload, slab, hulls);
  for (view = 0; view < views; view++) pragmacc_add_range(&all, hulls[view]);
  bytes =
      pragmacc_set_bytes(&all) + (pragmacc_int)views * (PRAGMACC_DEVICE_ALIGNMENT + PRAGMACC_WIDEST_SCALAR);
  pragmacc_free_set(&all);
  return bytes;
}

static int all_slabs_fit(const pragmacc_gpu_run *run, pragmacc_int room) {
  pragmacc_range span = run->offload->share.spans[0];
  for (; span.low < span.high; span.low += run->height) {
    pragmacc_subdomain slab = slab_from(run, span.low);
    if (bytes_for(run, &slab) > room) return 0;
  }
  return 1;
}

/* Slabs are whole units, so that a reduction has the same tree however it is cut. */
static int find_height(pragmacc_gpu_run *run, pragmacc_int room) {
  pragmacc_int trips = pragmacc_length(run->offload->share.spans[0]),
               units = pragmacc_divide_up(trips, run->domain.unit);
  for (;; units = pragmacc_min(units - 1, units * 3 / 4 + 1)) {
    run->height = units * run->domain.unit;
    if (units == 0 || trips / run->height > MOST_SLABS) return 0;
    if (all_slabs_fit(run, room)) return 1;
  }
}

int pragmacc_launch_slab(pragmacc_gpu_run *run, pragmacc_range span, const pragmacc_needs *needs) {
  const char *error = NULL;
  pragmacc_send_to_gpu(&needs->needed);
  if (pragmacc_device_works()) error = pragmacc_launch_kernels(run, span);
  if (run->launches > 0) pragmacc_device_must("cannot launch a kernel", error);
  if (!pragmacc_device_did("cannot launch a kernel", error) || !pragmacc_device_works()) return 0;
  pragmacc_give_to_gpu(&needs->owned);
  return 1;
}

/* Its views have their mirrors. The needs are left in `steady` if that is given and they were nearly met. */
static int run_slab(pragmacc_gpu_run *run, const pragmacc_subdomain *slab, pragmacc_needs *steady) {
  pragmacc_needs needs;
  int has_run;
  if (!pragmacc_note_writes(pragmacc_gpu_writes(), run->offload, slab, pragmacc_take_from_gpu)) return 0;
  needs = pragmacc_needs_of(run->offload, slab, pragmacc_current_on_gpu(), pragmacc_gpu_writes());
  if (!pragmacc_is_nearly_on_gpu(&needs.needed)) steady = NULL;
  has_run = pragmacc_launch_slab(run, slab->spans[0], &needs);
  if (has_run && steady)
    *steady = needs;
  else
    pragmacc_free_needs(&needs);
  return has_run;
}

/* Brings back what the slab in the other stream has written, and frees its mirrors. */
static void finish_other_slab(int turn, const pragmacc_range *kept, int count) {
  pragmacc_use_stream(!turn);
  pragmacc_finish_stream();
  pragmacc_evict_mirrors(kept, count);
  pragmacc_use_stream(turn);
}

/* A mirror that both slabs read must have arrived before the second starts. */
static int run_slab_in_turn(pragmacc_gpu_run *run, const pragmacc_subdomain *slab, int turn) {
  int views = run->offload->views;
  pragmacc_range *hulls = PRAGMACC_ROOM_FOR(pragmacc_range, views);
  pragmacc_view_hulls(run->offload, slab, hulls);
  pragmacc_use_stream(turn);
  if (!pragmacc_set_mirrors_aside(hulls, views) || !pragmacc_mirror_all(hulls, views, 1, run->shifts)) {
    finish_other_slab(turn, hulls, views);
    if (!pragmacc_mirror_all(hulls, views, 1, run->shifts) &&
        !pragmacc_mirror_all(hulls, views, 0, run->shifts))
      return 0;
  }
  if (!run_slab(run, slab, NULL)) return 0;
  pragmacc_device_must("cannot copy to the GPU", pragmacc_finish_uploads());
  finish_other_slab(turn, hulls, views);
  return 1;
}

static int stream_slabs(pragmacc_gpu_run *run) {
  pragmacc_range span = run->offload->share.spans[0];
  int turn = 0, has_run = 1;
  pragmacc_evict_mirrors(NULL, 0);
  pragmacc_finish_stream();
  for (; span.low < span.high && has_run; span.low += run->height) {
    pragmacc_subdomain slab = slab_from(run, span.low);
    has_run = run_slab_in_turn(run, &slab, turn = !turn);
  }
  if (!has_run && run->launches > 0)
    pragmacc_give_up("cannot finish a loop on the GPU", "it has failed, or has run out of memory");
  pragmacc_finish_stream();
  pragmacc_use_stream(0);
  return has_run;
}

int pragmacc_run_slabs(pragmacc_gpu_run *run, pragmacc_needs *steady) {
  const pragmacc_subdomain *all = &run->offload->share;
  pragmacc_int room = pragmacc_device_budget() - pragmacc_workspace_bytes(run);
  pragmacc_range *hulls = PRAGMACC_ROOM_FOR(pragmacc_range, run->offload->views);
  if (bytes_for(run, all) > room)
    return run->kernels->log_count == 0 && (find_height(run, room / 2) || find_height(run, room)) &&
           pragmacc_open_workspace(run) && stream_slabs(run);
  pragmacc_view_hulls(run->offload, all, hulls);
  return pragmacc_open_workspace(run) && pragmacc_mirror_all(hulls, run->offload->views, 0, run->shifts) &&
         run_slab(run, all, steady);
}
