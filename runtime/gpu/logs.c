/* Reductions whose bits depend on the order of their terms: `ordered` ones, and floating-point sums into
 * arrays. The loop's kernel only logs the terms. A second kernel then gives each element of an array one
 * thread, which adds its terms in order. A scalar's terms form one chain, which the host adds faster. */
#include "gpu.h"

#include <stdlib.h>
#include <string.h>

enum { THREADS = 128, ALIGNMENT = 16 };

static pragmacc_int count_points(const pragmacc_gpu_run *run) {
  const pragmacc_int *trips = run->offload->grids.items[0].trips;
  return pragmacc_product(pragmacc_product(trips[0], trips[1]), trips[2]);
}

static pragmacc_range target_of(const pragmacc_gpu_run *run, const pragmacc_kernel_log *log) {
  const pragmacc_offload_region *region;
  pragmacc_range hull = {0, 0};
  PRAGMACC_EACH(region, run->offload->regions)
    if (log->apply && region->view == log->number && (region->flags & PRAGMACC_WRITTEN))
      hull = pragmacc_around(hull, region->hull);
  return hull;
}

static pragmacc_int count_heads(const pragmacc_gpu_run *run, const pragmacc_domain *domain, int i) {
  const pragmacc_kernel_log *log = &run->kernels->logs[i];
  return log->apply ? pragmacc_divide_up(domain->logs[i].bytes, log->element_bytes) : count_points(run);
}

static void *take_room(pragmacc_int *next, pragmacc_int count, pragmacc_int size) {
  void *start = PRAGMACC_POINTER(*next);
  *next += (pragmacc_product(count, size) / ALIGNMENT + 1) * ALIGNMENT;
  return start;
}

/* Logs with more slots than an unsigned can number need more memory than any device has. */
pragmacc_int pragmacc_lay_out_logs(const pragmacc_gpu_run *run, pragmacc_domain *domain, pragmacc_int start) {
  int i;
  for (i = 0; i < run->kernels->log_count; i++) {
    const pragmacc_kernel_log *kind = &run->kernels->logs[i];
    pragmacc_device_log *log = &domain->logs[i];
    pragmacc_range target = target_of(run, kind);
    pragmacc_int slots = pragmacc_product(count_points(run), log->capacity);
    if (slots > __INT_MAX__) slots = PRAGMACC_LARGEST;
    log->low = target.low;
    log->bytes = pragmacc_length(target);
    log->heads = take_room(&start, count_heads(run, domain, i), sizeof *log->heads);
    log->links = take_room(&start, kind->apply ? slots : 0, sizeof *log->links);
    log->terms = take_room(&start, slots, kind->term_bytes);
  }
  return start;
}

const char *pragmacc_clear_logs(const pragmacc_gpu_run *run) {
  const char *error = NULL;
  int i;
  for (i = 0; i < run->kernels->log_count && !error; i++)
    error = pragmacc_device()->clear(run->domain.logs[i].heads,
                                     count_heads(run, &run->domain, i) * (pragmacc_int)sizeof(unsigned),
                                     pragmacc_stream());
  return error;
}

/* The kernel finds its log in the first place, and the slots of one block of the sums' tree in `unit`. */
static void apply_to_array(pragmacc_gpu_run *run, int i) {
  const pragmacc_kernel_log *log = &run->kernels->logs[i];
  pragmacc_domain domain = run->domain;
  domain.count[0] = count_heads(run, &domain, i);
  domain.logs[0] = domain.logs[i];
  domain.logs[0].shift = run->shifts[log->number];
  domain.unit = pragmacc_product(pragmacc_ordered_block(&run->offload->launch) * domain.rows * domain.columns,
                                 domain.logs[0].capacity);
  if (domain.count[0] > 0)
    pragmacc_device_must("cannot launch a kernel",
                         pragmacc_launch_line(run, log->apply, &domain,
                                              pragmacc_divide_up(domain.count[0], THREADS), THREADS));
}

static void apply_to_scalar(const pragmacc_gpu_run *run, int i) {
  const pragmacc_launch *launch = &run->offload->launch;
  const pragmacc_device_log *log = &run->domain.logs[i];
  pragmacc_int points = count_points(run), size = run->kernels->logs[i].term_bytes, point;
  unsigned *counts = pragmacc_must_allocate(points + 1, sizeof *counts);
  char *terms = pragmacc_must_allocate(points * log->capacity + 1, size), *end = terms;
  pragmacc_download_to(counts, log->heads, points * (pragmacc_int)sizeof *counts);
  pragmacc_download_to(terms, log->terms, points * log->capacity * size);
  for (point = 0; point < points; end += counts[point++] * size)
    if (end != terms + point * log->capacity * size)
      memmove(end, terms + point * log->capacity * size, (size_t)(counts[point] * size));
  if (end > terms)
    launch->loop->pcc_logs.items[run->kernels->logs[i].number].replay(launch->environment, launch->result,
                                                                      terms, end);
  free(terms);
  free(counts);
}

void pragmacc_apply_logs(pragmacc_gpu_run *run) {
  int i;
  for (i = 0; i < run->kernels->log_count; i++)
    if (run->kernels->logs[i].apply)
      apply_to_array(run, i);
    else
      apply_to_scalar(run, i);
}
