/* How long a launch would take on a GPU. The figures are round ones for present cards. */
#include "gpu.h"

#define LAUNCH_SECONDS 5e-6
#define TRANSFER_SECONDS 1e-5
#define OPERATIONS_A_THREAD 1e8 /* this and the next two are for one second */
#define DEVICE_BYTES 1e12
#define BUS_BYTES 2e10
#define THREADS_TO_FILL 2e4
#define WAVE_LAUNCH_POINTS 64 /* of a row or a column */
#define TERM_SECONDS 1e-9     /* for the host to add one */
#define LINK_SECONDS 5e-6     /* for a thread to sort one term into its element's list */

static double count_points(const pragmacc_offload *offload) {
  const pragmacc_part_size *grid;
  double most = 1;
  PRAGMACC_EACH(grid, offload->grids) {
    double points = (double)grid->trips[0] * (double)grid->trips[1] * (double)grid->trips[2];
    if (points > most) most = points;
  }
  return most;
}

double pragmacc_count_gpu_threads(const pragmacc_offload *offload) {
  const pragmacc_launch *launch = &offload->launch;
  int kind = offload->remote->kernels->parts[0].kind;
  double blocks;
  if (launch->wave) return (double)pragmacc_min(launch->wave->trips[0], launch->wave->trips[1] + 1) / 2;
  if (!offload->remote->kernels->keeps_blocks || kind == PRAGMACC_SUMMING) return count_points(offload);
  blocks = (double)pragmacc_divide_up(launch->trips[0], pragmacc_ordered_block(launch));
  return kind == PRAGMACC_LANE_THREADS ? blocks * PRAGMACC_SUM_LANES : blocks;
}

/* Terms are taken to spread evenly over the elements. */
static double seconds_for_logs(const pragmacc_offload *offload) {
  const pragmacc_kernels *kernels = offload->remote->kernels;
  const pragmacc_offload_region *region;
  const pragmacc_kernel_log *log;
  double seconds = 0;
  for (log = kernels->logs; log < kernels->logs + kernels->log_count; log++) {
    double terms = count_points(offload) * (log->terms ? log->terms : PRAGMACC_GUESSED_TERMS), elements = 1;
    PRAGMACC_EACH(region, offload->regions)
      if (log->apply && region->view == log->number)
        elements = (double)pragmacc_length(region->hull) / log->element_bytes;
    seconds += LAUNCH_SECONDS +
               (log->apply ? terms * LINK_SECONDS / (elements < THREADS_TO_FILL ? elements : THREADS_TO_FILL)
                           : terms * (TERM_SECONDS + log->term_bytes / BUS_BYTES));
  }
  return seconds;
}

pragmacc_cost_estimate pragmacc_estimate_on_gpu(const pragmacc_offload *offload) {
  pragmacc_cost_estimate cost = {0, TRANSFER_SECONDS, 1 / BUS_BYTES};
  double threads = pragmacc_count_gpu_threads(offload), launches = (double)offload->grids.count;
  double computing =
      offload->launch.work / OPERATIONS_A_THREAD / (threads < THREADS_TO_FILL ? threads : THREADS_TO_FILL);
  double loading = offload->bytes / DEVICE_BYTES;
  if (offload->launch.wave)
    launches = (double)(offload->launch.wave->trips[0] + offload->launch.wave->trips[1]) / WAVE_LAUNCH_POINTS;
  cost.seconds =
      launches * LAUNCH_SECONDS + (computing > loading ? computing : loading) + seconds_for_logs(offload);
  if (offload->site->partial_size || offload->launch.private_count)
    cost.seconds += LAUNCH_SECONDS + TRANSFER_SECONDS;
  return cost;
}
