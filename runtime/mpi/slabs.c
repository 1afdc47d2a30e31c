/* The order to run a slab of iterations: how it is written, and how a rank's threads follow it. */
#include "ranks.h"

#include <stdlib.h>
#include <string.h>

enum { UNEVEN_SHARES = 8 };

typedef struct {
  const pragmacc_run_order *order;
  const pragmacc_site *site;
  pragmacc_launch launch;
  pragmacc_kernel_call call;
  pragmacc_copies copies;
  pragmacc_box box;
  int axis; /* that threads cut */
  pragmacc_int shares, claimed, record_bytes;
  char *results;
} slab_run;

static pragmacc_int record_bytes(const pragmacc_site *site, const pragmacc_launch *launch) {
  pragmacc_int bytes = PRAGMACC_RECORD_ALIGNMENT + pragmacc_record_room(site->partial_size);
  int i;
  for (i = 0; i < launch->private_count; i++)
    if (launch->privates[i].fill)
      bytes += pragmacc_record_room(pragmacc_original_of(&launch->privates[i]).bytes);
  return bytes;
}

pragmacc_int pragmacc_record_bytes(const pragmacc_errand *errand) {
  return record_bytes(errand->site, &errand->launch);
}

static pragmacc_int environment_offset(pragmacc_int private_count) {
  return (pragmacc_int)sizeof(pragmacc_run_order) +
         private_count * (pragmacc_int)sizeof(pragmacc_private_order);
}

static void describe_privates(const pragmacc_launch *launch, pragmacc_private_order *orders) {
  int i;
  for (i = 0; i < launch->private_count; i++) {
    const pragmacc_private *item = &launch->privates[i];
    orders[i].low = pragmacc_original_of(item).low;
    orders[i].bytes = pragmacc_original_of(item).bytes;
    orders[i].flags = item->flags;
    if ((orders[i].is_section = item->fill != NULL))
      pragmacc_the_network()->name_of((pragmacc_int)item->fill, &orders[i].fill);
  }
}

static void order_results(const pragmacc_step_of_errand *step, int rank, pragmacc_run_order *order) {
  pragmacc_int pitch = pragmacc_record_bytes(step->errand);
  pragmacc_range records;
  pragmacc_set one = {0, 1, 0};
  order->results = (pragmacc_int)step->results + order->span.low / step->block * pitch;
  records = pragmacc_between(
      order->results, order->results + pragmacc_divide_up(pragmacc_length(order->span), step->block) * pitch);
  one.items = &records;
  if (rank == PRAGMACC_HOST) return;
  pragmacc_count_traffic(pragmacc_length(records));
  pragmacc_order_transfer(PRAGMACC_HOST, PRAGMACC_RECEIVE, rank, PRAGMACC_RESULTS_TAG, &one, 0);
}

void pragmacc_order_run(const pragmacc_step_of_errand *step, int rank, pragmacc_range span) {
  const pragmacc_errand *errand = step->errand;
  const pragmacc_launch *launch = &errand->launch;
  pragmacc_int offset = environment_offset(launch->private_count), size = errand->remote->environment_size;
  pragmacc_run_order *order;
  if (pragmacc_length(span) == 0) return;
  order = pragmacc_add_order(rank, PRAGMACC_RUN, offset + size);
  pragmacc_the_network()->name_of((pragmacc_int)errand->remote, &order->remote);
  memcpy(order->trips, errand->parts.items[step->part].trips, sizeof order->trips);
  order->part = step->part;
  order->axis = step->axis;
  order->span = span;
  order->is_last = span.high == order->trips[step->axis];
  order->block = step->block;
  order->threads = launch->threads;
  order->stack_bytes = launch->stack_bytes;
  order->private_count = launch->private_count;
  order->work = launch->work / (double)errand->parts.count * (double)pragmacc_length(span) /
                (double)order->trips[step->axis];
  order->mode = errand->mode;
  order->first_status = pragmacc_get_status(PRAGMACC_ALL_STATUS);
  order->first_status.error = pragmacc_neutral_errno(order->first_status.error);
  describe_privates(launch, (pragmacc_private_order *)(order + 1));
  memcpy((char *)order + offset, launch->environment, (size_t)size);
  if (step->block) order_results(step, rank, order);
}

/* A stand-in for each of rank 0's privates, which has only its hull. */
static pragmacc_private *make_privates(const pragmacc_run_order *order, int rank) {
  const pragmacc_private_order *given = (const pragmacc_private_order *)(order + 1);
  pragmacc_private *privates =
      pragmacc_must_have(calloc((size_t)order->private_count + 1, sizeof *privates + sizeof(pragmacc_array)));
  pragmacc_array *arrays = (pragmacc_array *)(privates + order->private_count);
  int i;
  for (i = 0; i < order->private_count; i++) {
    pragmacc_describe(&arrays[i], rank ? pragmacc_local_address(given[i].low) : given[i].low, 0,
                      given[i].bytes, 0);
    pragmacc_measure(&arrays[i]);
    privates[i].arrays = &arrays[i];
    privates[i].count = 1;
    privates[i].flags = (int)given[i].flags | (order->is_last && !given[i].is_section ? 0 : PRAGMACC_DISCARD);
    if (given[i].is_section)
      privates[i].fill =
          (pragmacc_filler *)PRAGMACC_POINTER(pragmacc_the_network()->address_of(given[i].fill));
  }
  return privates;
}

static void save_sections(const slab_run *run, const pragmacc_window *windows, char *record) {
  int i;
  record += PRAGMACC_RECORD_ALIGNMENT + pragmacc_record_room(run->site->partial_size);
  for (i = 0; i < run->launch.private_count; i++) {
    if (!run->launch.privates[i].fill) continue;
    memcpy(record, PRAGMACC_POINTER(windows[i].low + windows[i].shift), (size_t)windows[i].bytes);
    record += pragmacc_record_room(windows[i].bytes);
  }
}

static void run_share(const slab_run *run, pragmacc_int share, int thread) {
  char *record = run->results ? run->results + share * run->record_bytes : NULL;
  pragmacc_int all = run->box.count[run->axis], block = run->order->block;
  pragmacc_int first = block ? share * block : all * share / run->shares;
  pragmacc_window *windows =
      run->launch.private_count ? pragmacc_open_copies(&run->launch, &run->copies, share, thread) : NULL;
  pragmacc_box box = run->box;
  int i;
  box.first[run->axis] += first;
  box.count[run->axis] = (block ? pragmacc_min(first + block, all) : all * (share + 1) / run->shares) - first;
  box.windows = windows;
  for (i = 0; i < run->launch.private_count; i++) windows[i].has_strayed = (int *)record;
  if (!record && (run->call.flags & PRAGMACC_ORDERS_ERRNO))
    pragmacc_call_leaf_by_rows(&run->call, &box, run->order->trips);
  else
    pragmacc_call_leaf(&run->call, &box, record ? record + PRAGMACC_RECORD_ALIGNMENT : NULL);
  if (record && windows) save_sections(run, windows, record);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the atomic addition writes it */
static void run_shares(void *state, int thread, int team) {
  slab_run *run = state;
  pragmacc_int share;
  int was_running = pragmacc_set_running(1);
  if (run->site->flags & PRAGMACC_UNEVEN)
    while ((share = __atomic_fetch_add(&run->claimed, 1, __ATOMIC_RELAXED)) < run->shares)
      run_share(run, share, thread);
  else
    for (share = run->shares * thread / team; share < run->shares * (thread + 1) / team; share++)
      run_share(run, share, thread);
  pragmacc_set_running(was_running);
}

/* A slab may be too thin for the threads. */
static void cut_box(slab_run *run, int threads) {
  const pragmacc_run_order *order = run->order;
  int axis;
  PRAGMACC_EACH_AXIS(axis) run->box.count[axis] = order->trips[axis];
  run->box.part = (int)order->part;
  run->box.first[order->axis] = order->span.low;
  run->box.count[run->axis = (int)order->axis] = pragmacc_length(order->span);
  for (axis = 0; axis < PRAGMACC_AXES && !order->block && !order->private_count; axis++)
    if (run->box.count[run->axis] < 2L * threads && run->box.count[axis] > run->box.count[run->axis])
      run->axis = axis;
  run->shares =
      order->block
          ? pragmacc_divide_up(run->box.count[run->axis], order->block)
          : pragmacc_min(run->box.count[run->axis],
                         (pragmacc_int)threads * (run->site->flags & PRAGMACC_UNEVEN ? UNEVEN_SHARES : 1));
}

static void run_with_threads(slab_run *run, int threads) {
  pragmacc_floating_mode own;
  pragmacc_context context;
  threads = (int)pragmacc_min(threads, run->shares);
  if (run->launch.private_count && !pragmacc_make_copies(&run->launch, run->shares, threads, &run->copies))
    pragmacc_give_up("a rank cannot get memory for private copies", "out of memory");
  pragmacc_get_floating_mode(&own);
  pragmacc_set_floating_mode(&run->order->mode);
  pragmacc_get_context(&context);
  pragmacc_size_stacks(&context, run->site, &run->launch);
  if (!pragmacc_run_team(threads, &context, run_shares, run))
    pragmacc_give_up("a rank cannot get a stack for a loop's arrays", "out of memory");
  pragmacc_set_floating_mode(&own);
  free(run->copies.windows);
}

static void *own_environment(const pragmacc_run_order *order, const pragmacc_remote *remote, int rank) {
  void *environment = pragmacc_must_have(malloc((size_t)remote->environment_size));
  memcpy(environment, (const char *)order + environment_offset(order->private_count),
         (size_t)remote->environment_size);
  if (rank != PRAGMACC_HOST) remote->relocate(environment);
  return environment;
}

void *pragmacc_follow_run_order(pragmacc_run_order *order, int rank) {
  const pragmacc_remote *remote = (void *)PRAGMACC_POINTER(pragmacc_the_network()->address_of(order->remote));
  pragmacc_range records;
  slab_run run;
  int threads;
  memset(&run, 0, sizeof run);
  run.order = order;
  run.site = remote->site;
  run.launch.environment = own_environment(order, remote, rank);
  pragmacc_prepare_call(&run.call, pragmacc_log_of_rank(order, run.site), run.site, run.launch.environment);
  run.launch.work = order->work;
  run.launch.threads = order->threads;
  run.launch.stack_bytes = order->stack_bytes;
  run.launch.privates = make_privates(order, rank);
  run.launch.private_count = (int)order->private_count;
  run.record_bytes = record_bytes(run.site, &run.launch);
  cut_box(&run, threads = pragmacc_launch_threads(run.site, &run.launch));
  if (order->block)
    run.results = rank ? pragmacc_must_have(calloc((size_t)run.shares, (size_t)run.record_bytes))
                       : PRAGMACC_POINTER(order->results);
  run_with_threads(&run, threads);
  free((void *)run.launch.environment);
  free((void *)run.launch.privates);
  if (rank == PRAGMACC_HOST || !order->block) return NULL;
  records =
      pragmacc_between((pragmacc_int)run.results, (pragmacc_int)run.results + run.shares * run.record_bytes);
  pragmacc_the_network()->send(PRAGMACC_HOST, PRAGMACC_RESULTS_TAG, &records.low, 1, 0);
  return run.results;
}
