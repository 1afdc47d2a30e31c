/* The command to run a slab of iterations: how it is written, and how a rank's threads follow it. */
#include "mpi.h"

#include <stdlib.h>
#include <string.h>

enum { UNEVEN_CHUNKS = 8 };

typedef struct {
  const pragmacc_run_command *command;
  pragmacc_launch launch;
  pragmacc_kernel_call call;
  pragmacc_copies copies;
  pragmacc_box box;
  int axis; /* that threads cut */
  pragmacc_int chunks, record_bytes;
  char *results;
} slab_run;

pragmacc_int pragmacc_record_bytes(const pragmacc_launch *launch) {
  pragmacc_int bytes = PRAGMACC_RECORD_ALIGNMENT + pragmacc_record_room(launch->site->partial_size);
  int i;
  for (i = 0; i < launch->private_count; i++)
    if (launch->privates[i].fill)
      bytes += pragmacc_record_room(pragmacc_original_of(&launch->privates[i]).bytes);
  return bytes;
}

static pragmacc_int environment_offset(pragmacc_int private_count) {
  return (pragmacc_int)sizeof(pragmacc_run_command) +
         private_count * (pragmacc_int)sizeof(pragmacc_private_command);
}

static void describe_privates(const pragmacc_launch *launch, pragmacc_private_command *commands) {
  int i;
  for (i = 0; i < launch->private_count; i++) {
    const pragmacc_private *item = &launch->privates[i];
    commands[i].low = pragmacc_original_of(item).low;
    commands[i].bytes = pragmacc_original_of(item).bytes;
    commands[i].flags = item->flags;
    if ((commands[i].is_section = item->fill != NULL))
      pragmacc_the_network()->name_of((pragmacc_int)item->fill, &commands[i].fill);
  }
}

static void command_results(const pragmacc_offload_step *step, int rank, pragmacc_run_command *command) {
  pragmacc_int pitch = pragmacc_record_bytes(&step->offload->launch);
  pragmacc_int bytes = pragmacc_divide_up(pragmacc_length(command->span), step->block) * pitch;
  command->results = (pragmacc_int)step->results + command->span.low / step->block * pitch;
  if (rank == PRAGMACC_HOST) return;
  pragmacc_count_traffic(bytes);
  pragmacc_expect_results(rank, pragmacc_between(command->results, command->results + bytes));
}

void pragmacc_command_run(const pragmacc_offload_step *step, int rank, pragmacc_range span) {
  const pragmacc_offload *offload = step->offload;
  const pragmacc_launch *launch = &offload->launch;
  pragmacc_int offset = environment_offset(launch->private_count), size = offload->remote->environment_size;
  pragmacc_run_command *command;
  if (pragmacc_length(span) == 0) return;
  command = pragmacc_add_command(rank, PRAGMACC_RUN, offset + size);
  pragmacc_the_network()->name_of((pragmacc_int)offload->remote, &command->remote);
  memcpy(command->trips, offload->parts.items[step->part].trips, sizeof command->trips);
  command->part = step->part;
  command->axis = step->axis;
  command->span = span;
  command->is_last = span.high == step->trips;
  command->block = step->block;
  command->threads = launch->threads;
  command->stack_bytes = launch->stack_bytes;
  command->private_count = launch->private_count;
  command->work =
      launch->work / (double)offload->parts.count * (double)pragmacc_length(span) / (double)step->trips;
  command->mode = offload->mode;
  command->first_status = pragmacc_get_status(PRAGMACC_ALL_STATUS);
  command->first_status.error = pragmacc_neutral_errno(command->first_status.error);
  describe_privates(launch, (pragmacc_private_command *)(command + 1));
  memcpy((char *)command + offset, launch->environment, (size_t)size);
  if (step->block) command_results(step, rank, command);
}

/* A stand-in for each of rank 0's privates, which has only its hull. */
static pragmacc_private *make_privates(const pragmacc_run_command *command, int rank) {
  const pragmacc_private_command *given = (const pragmacc_private_command *)(command + 1);
  pragmacc_private *privates =
      pragmacc_must_allocate(command->private_count + 1, sizeof *privates + sizeof(pragmacc_array));
  pragmacc_array *arrays = (pragmacc_array *)(privates + command->private_count);
  int i;
  for (i = 0; i < command->private_count; i++) {
    pragmacc_describe_bytes(&arrays[i], rank ? pragmacc_local_address(given[i].low) : given[i].low,
                            given[i].bytes, 0);
    pragmacc_measure(&arrays[i]);
    privates[i].arrays = &arrays[i];
    privates[i].count = 1;
    privates[i].flags =
        (int)given[i].flags | (command->is_last && !given[i].is_section ? 0 : PRAGMACC_DISCARD);
    if (given[i].is_section)
      privates[i].fill =
          (pragmacc_filler *)PRAGMACC_POINTER(pragmacc_the_network()->address_of(given[i].fill));
  }
  return privates;
}

static void save_sections(const slab_run *run, const pragmacc_window *windows, char *record) {
  int i;
  record += PRAGMACC_RECORD_ALIGNMENT + pragmacc_record_room(run->launch.site->partial_size);
  for (i = 0; i < run->launch.private_count; i++) {
    if (!run->launch.privates[i].fill) continue;
    memcpy(record, PRAGMACC_POINTER(windows[i].low + windows[i].shift), (size_t)windows[i].bytes);
    record += pragmacc_record_room(windows[i].bytes);
  }
}

static void run_chunk(const slab_run *run, pragmacc_int chunk, int thread) {
  char *record = run->results ? run->results + chunk * run->record_bytes : NULL;
  pragmacc_int all = run->box.count[run->axis], block = run->command->block;
  pragmacc_int first = block ? chunk * block : all * chunk / run->chunks;
  pragmacc_window *windows =
      run->launch.private_count ? pragmacc_open_copies(&run->launch, &run->copies, chunk, thread) : NULL;
  pragmacc_box box = run->box;
  int i;
  box.first[run->axis] += first;
  box.count[run->axis] = (block ? pragmacc_min(first + block, all) : all * (chunk + 1) / run->chunks) - first;
  box.windows = windows;
  for (i = 0; i < run->launch.private_count; i++) windows[i].has_strayed = (int *)record;
  if (!record && (run->call.flags & PRAGMACC_ORDERS_ERRNO))
    pragmacc_call_leaf_by_rows(&run->call, &box, run->command->trips);
  else
    pragmacc_call_leaf(&run->call, &box, record ? record + PRAGMACC_RECORD_ALIGNMENT : NULL);
  if (record && windows) save_sections(run, windows, record);
}

static void run_own_chunk(void *run, pragmacc_int chunk, int thread) {
  int was_running = pragmacc_set_running(1);
  run_chunk(run, chunk, thread);
  pragmacc_set_running(was_running);
}

/* If the slab is too thin for the threads, they share a longer axis of it. */
static void cut_box(slab_run *run, int threads) {
  const pragmacc_run_command *command = run->command;
  int axis;
  PRAGMACC_EACH_AXIS(axis) run->box.count[axis] = command->trips[axis];
  run->box.part = (int)command->part;
  run->box.first[command->axis] = command->span.low;
  run->box.count[run->axis = (int)command->axis] = pragmacc_length(command->span);
  for (axis = 0; axis < PRAGMACC_AXES && !command->block && !command->private_count; axis++)
    if (run->box.count[run->axis] < 2L * threads && run->box.count[axis] > run->box.count[run->axis])
      run->axis = axis;
  run->chunks = command->block
                    ? pragmacc_divide_up(run->box.count[run->axis], command->block)
                    : pragmacc_min(run->box.count[run->axis],
                                   (pragmacc_int)threads *
                                       (run->launch.site->flags & PRAGMACC_UNEVEN ? UNEVEN_CHUNKS : 1));
}

static void run_with_threads(slab_run *run, int threads) {
  pragmacc_floating_mode own;
  pragmacc_context context;
  threads = (int)pragmacc_min(threads, run->chunks);
  if (run->launch.private_count && !pragmacc_make_copies(&run->launch, run->chunks, threads, &run->copies))
    pragmacc_give_up("a rank cannot get memory for private copies", "out of memory");
  pragmacc_get_floating_mode(&own);
  pragmacc_set_floating_mode(&run->command->mode);
  pragmacc_get_context(&context);
  pragmacc_size_stacks(&context, run->launch.site, run->launch.stack_bytes);
  if (!pragmacc_run_chunks(threads, &context, run->chunks, run->launch.site->flags & PRAGMACC_UNEVEN,
                           run_own_chunk, run))
    pragmacc_give_up("a rank cannot get a stack for a loop's arrays", "out of memory");
  pragmacc_set_floating_mode(&own);
  free(run->copies.windows);
}

static void *own_environment(const pragmacc_run_command *command, const pragmacc_remote *remote, int rank) {
  void *environment = pragmacc_must_have(malloc((size_t)remote->environment_size));
  memcpy(environment, (const char *)command + environment_offset(command->private_count),
         (size_t)remote->environment_size);
  if (rank != PRAGMACC_HOST) remote->relocate(environment);
  return environment;
}

void pragmacc_follow_run_command(pragmacc_run_command *command, int rank) {
  const pragmacc_remote *remote =
      (void *)PRAGMACC_POINTER(pragmacc_the_network()->address_of(command->remote));
  pragmacc_site *site = remote->site;
  slab_run run = {.command = command};
  int threads;
  run.launch.site = site;
  run.launch.environment = own_environment(command, remote, rank);
  pragmacc_prepare_call(&run.call, pragmacc_log_of_rank(command, site), site, run.launch.environment);
  run.launch.work = command->work;
  run.launch.threads = command->threads;
  run.launch.stack_bytes = command->stack_bytes;
  run.launch.privates = make_privates(command, rank);
  run.launch.private_count = (int)command->private_count;
  run.record_bytes = pragmacc_record_bytes(&run.launch);
  cut_box(&run, threads = pragmacc_launch_threads(site, &run.launch));
  if (command->block)
    run.results =
        rank ? pragmacc_must_allocate(run.chunks, run.record_bytes) : PRAGMACC_POINTER(command->results);
  run_with_threads(&run, threads);
  free(run.launch.environment);
  free((void *)run.launch.privates);
  if (rank != PRAGMACC_HOST && command->block)
    pragmacc_send_results(run.results, run.chunks * run.record_bytes);
}
