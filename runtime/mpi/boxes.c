/* Runs a step on this rank: each box of its block, on its GPU or on its threads. */
#include "mpi.h"

#include <stdlib.h>
#include <string.h>

enum { UNEVEN_CHUNKS = 8 };

typedef struct {
  const pragmacc_rank_step *step;
  pragmacc_launch launch;
  pragmacc_kernel_call call;
  pragmacc_copies copies;
  pragmacc_box box;
  int axis; /* that threads cut */
  pragmacc_int chunks, record_bytes;
  char *records;
} box_run;

static void run_box_chunk(void *state, pragmacc_int chunk, int thread) {
  const box_run *run = state;
  pragmacc_record_head *record = run->records ? (void *)(run->records + chunk * run->record_bytes) : NULL;
  pragmacc_int all = run->box.count[run->axis], block = run->step->block;
  pragmacc_int first = block ? chunk * block : all * chunk / run->chunks;
  pragmacc_window *windows =
      run->launch.private_count ? pragmacc_open_copies(&run->launch, &run->copies, chunk, thread) : NULL;
  pragmacc_box box = run->box;
  int was_running = pragmacc_set_running(1), i;
  box.first[run->axis] += first;
  box.count[run->axis] = (block ? pragmacc_min(first + block, all) : all * (chunk + 1) / run->chunks) - first;
  box.windows = windows;
  for (i = 0; i < run->launch.private_count; i++)
    windows[i].has_strayed = record ? &record->has_strayed : NULL;
  if (!record && (run->call.flags & PRAGMACC_ORDERS_ERRNO))
    pragmacc_call_leaf_by_rows(&run->call, &box, run->step->offload.parts.items[box.part].trips);
  else
    pragmacc_call_leaf(&run->call, &box, record ? record + 1 : NULL);
  if (record && windows) pragmacc_save_sections(&run->launch, windows, (char *)record);
  pragmacc_set_running(was_running);
}

/* If the box is too thin for the threads, they share a longer axis of it. */
static void cut_box(box_run *run, const pragmacc_subdomain *box, int threads) {
  int has_one_axis = pragmacc_has_results(&run->launch) || run->launch.private_count, axis;
  run->box.part = box->part;
  PRAGMACC_EACH_AXIS(axis) {
    run->box.first[axis] = box->spans[axis].low;
    run->box.count[axis] = pragmacc_length(box->spans[axis]);
    if (!has_one_axis && run->box.count[run->axis] < 2L * threads &&
        run->box.count[axis] > run->box.count[run->axis])
      run->axis = axis;
  }
  run->chunks = run->step->block
                    ? pragmacc_divide_up(run->box.count[0], run->step->block)
                    : pragmacc_min(run->box.count[run->axis],
                                   (pragmacc_int)threads *
                                       (run->launch.site->flags & PRAGMACC_UNEVEN ? UNEVEN_CHUNKS : 1));
}

static double share_of_work(const pragmacc_rank_step *step, const pragmacc_subdomain *box) {
  const pragmacc_int *trips = step->offload.parts.items[box->part].trips;
  double work = step->offload.launch.work;
  int axis;
  PRAGMACC_EACH_AXIS(axis)
    if (trips[axis] > 0) work *= (double)pragmacc_length(box->spans[axis]) / (double)trips[axis];
  return work;
}

/* Only the last iteration works on the original of scratch memory. */
static void choose_scratch(const pragmacc_step_run *run, const pragmacc_subdomain *box) {
  pragmacc_private *privates = (pragmacc_private *)run->launch.privates;
  int i;
  for (i = 0; i < run->launch.private_count; i++)
    privates[i].flags =
        (int)run->step->originals[i].flags | (box->is_last && !privates[i].merge ? 0 : PRAGMACC_DISCARD);
}

static pragmacc_records new_records(const pragmacc_step_run *run, const pragmacc_subdomain *box,
                                    pragmacc_int count) {
  pragmacc_int bytes = pragmacc_record_bytes(&run->launch), block = run->step->block, i;
  pragmacc_records records = {NULL, 0};
  if (!pragmacc_has_results(&run->launch)) return records;
  records = (pragmacc_records){pragmacc_must_allocate(count, bytes), count};
  for (i = 0; i < count; i++)
    *(pragmacc_record_head *)(records.items + i * bytes) =
        (pragmacc_record_head){(block ? box->spans[0].low / block : box->spans[0].low) + i, 1, 0};
  return records;
}

/* The rank's GPU may have newer bytes than its memory. */
static void fetch_from_own_gpu(const pragmacc_rank_step *step, const pragmacc_subdomain *box) {
  pragmacc_needs needs = pragmacc_needs_of(&step->offload, box, NULL, NULL);
  pragmacc_tell_gpu(&needs.needed, PRAGMACC_FETCHES);
  pragmacc_tell_gpu(&needs.owned, PRAGMACC_TAKES);
  pragmacc_free_needs(&needs);
}

static pragmacc_records run_on_threads(pragmacc_step_run *whole, const pragmacc_subdomain *box) {
  box_run run = {whole->step, whole->launch};
  pragmacc_site *site = run.launch.site;
  pragmacc_records records;
  pragmacc_context context;
  int threads;
  if (pragmacc_own_gpu()) fetch_from_own_gpu(run.step, box);
  run.launch.work = share_of_work(run.step, box);
  pragmacc_prepare_call(&run.call, &whole->log, site, run.launch.environment);
  cut_box(&run, box, threads = pragmacc_launch_threads(site, &run.launch));
  threads = (int)pragmacc_min(threads, run.chunks);
  records = new_records(whole, box, run.chunks);
  run.records = records.items;
  run.record_bytes = pragmacc_record_bytes(&run.launch);
  if (run.launch.private_count && !pragmacc_make_copies(&run.launch, run.chunks, threads, &run.copies))
    pragmacc_give_up("a rank cannot get memory for private copies", "out of memory");
  pragmacc_get_context(&context);
  pragmacc_size_stacks(&context, site, run.launch.stack_bytes);
  if (!pragmacc_run_chunks(threads, &context, run.chunks, site->flags & PRAGMACC_UNEVEN, run_box_chunk, &run))
    pragmacc_give_up("a rank cannot get a stack for a loop's arrays", "out of memory");
  free(run.copies.windows);
  return records;
}

/* To the GPU, this rank's memory is a program's. Temporaries end only when rank 0 says so. */
static void localise(const pragmacc_step_run *run, const pragmacc_subdomain *box, pragmacc_offload *local) {
  pragmacc_offload_region *region;
  size_t bytes = (size_t)run->step->offload.regions.count * sizeof *region;
  *local = run->step->offload;
  local->launch = run->launch;
  local->target = PRAGMACC_ON_CUDA;
  local->share = *box;
  local->regions.items = memcpy(pragmacc_must_have(malloc(bytes + 1)), local->regions.items, bytes);
  PRAGMACC_EACH(region, local->regions) {
    pragmacc_int shift = run->shifts[region->view];
    region->footprint.base += shift;
    region->hull = pragmacc_between(region->hull.low + shift, region->hull.high + shift);
    region->flags &= ~PRAGMACC_TEMPORARY;
  }
}

static int run_on_own_gpu(pragmacc_step_run *run, const pragmacc_subdomain *box, pragmacc_records *records) {
  pragmacc_int size = run->launch.site->partial_size, block = run->step->block, i;
  pragmacc_int count = block ? pragmacc_divide_up(pragmacc_length(box->spans[0]), block) : 1;
  pragmacc_position position = {{0, box->spans[0].low, box->spans[1].low, box->spans[2].low}};
  char *partials = pragmacc_must_allocate(count, size + 1);
  pragmacc_offload local;
  int has_run;
  localise(run, box, &local);
  local.launch.result = partials;
  local.block_results = block ? partials : NULL;
  if ((has_run = pragmacc_own_gpu()->run(&local))) *records = new_records(run, box, count);
  for (i = 0; i < records->count; i++)
    memcpy(records->items + i * pragmacc_record_bytes(&run->launch) + sizeof(pragmacc_record_head),
           partials + i * size, (size_t)size);
  if (local.error) pragmacc_log_status(&run->log, (pragmacc_status){local.error, 0}, &position);
  free(local.regions.items);
  free(partials);
  return has_run;
}

static void run_box(pragmacc_step_run *run, int number, pragmacc_records *records) {
  const pragmacc_subdomain *box = &run->step->boxes[number];
  choose_scratch(run, box);
  if (!run->step->uses_gpu || !run_on_own_gpu(run, box, &records[number]))
    records[number] = run_on_threads(run, box);
}

static void run_block(pragmacc_step_run *run, pragmacc_exchange *exchange, pragmacc_records *records) {
  const pragmacc_rank_step *step = run->step;
  int number;
  pragmacc_start_exchange(exchange);
  if (!step->has_interior) pragmacc_finish_exchange(exchange);
  pragmacc_translate_tables(run);
  for (number = 0; number < step->box_count; number++) {
    run_box(run, number, records);
    if (number == 0 && step->has_interior) pragmacc_finish_exchange(exchange);
  }
}

int pragmacc_run_step(pragmacc_plan *plan, const pragmacc_event *event, const pragmacc_launch *original) {
  const pragmacc_rank_step *step = plan->step;
  int views = step->offload.views, is_whole;
  pragmacc_step_run run = {step, step->offload.launch, PRAGMACC_ROOM_FOR(pragmacc_int, views),
                           memset(PRAGMACC_ROOM_FOR(char *, views), 0, (size_t)views * sizeof(char *))};
  pragmacc_records records[PRAGMACC_MOST_BOXES] = {{NULL, 0}};
  pragmacc_floating_mode own_mode;
  if (pragmacc_holdings_now()->current.count == 0 && step->box_count > 0) pragmacc_unmap_unused();
  pragmacc_get_floating_mode(&own_mode);
  pragmacc_set_floating_mode(&event->mode);
  pragmacc_open_log(&run.log, run.launch.site->flags);
  run.log.first = event->first_status;
  pragmacc_relocate(&run, event + 1);
  run_block(&run, &plan->exchange, records);
  pragmacc_end_plan(plan);
  is_whole = pragmacc_reduce_results(&run, records, original);
  pragmacc_end_relocation(&run);
  pragmacc_set_floating_mode(&own_mode);
  return is_whole;
}
