/* The backend on rank 0: it finds the plan of each launch and each move, or has the ranks make one. */
#include "mpi.h"

#include <stdlib.h>

#define MESSAGE_SECONDS 1e-5
#define NETWORK_BYTES 3e9 /* in one second */
#define GPU_SPEED_UP 10   /* over a rank's threads, until it is known */

enum { FREQUENT_STEPS = 32 };

/* What rank 0 keeps with the description of a launch. */
typedef struct {
  int is_suited, has_taught;
  pragmacc_int last_step;
} launch_record;

static pragmacc_int steps_so_far;
static int has_outdated_plans;

static pragmacc_cost_estimate estimate_on_ranks(const pragmacc_offload *offload) {
  pragmacc_cost_estimate cost = {0, MESSAGE_SECONDS, 0};
  const pragmacc_part_size *part;
  double ranks = pragmacc_rank_count(), blocks = 1, speed_up = 1;
  PRAGMACC_EACH(part, offload->parts) {
    double points =
        (double)part->trips[0] * (pragmacc_has_results(&offload->launch) ? 1 : (double)part->trips[1]);
    if (points > blocks) blocks = points < ranks ? points : ranks;
  }
  if (offload->target == PRAGMACC_ON_MPI_CUDA && offload->remote->kernels)
    speed_up = pragmacc_speed_with_gpus() > 0 ? pragmacc_speed_with_gpus() : GPU_SPEED_UP;
  cost.byte_seconds = (1 - 1 / ranks + (speed_up > 1 ? 1 / ranks : 0)) / NETWORK_BYTES;
  cost.seconds = pragmacc_seconds_on_host(offload) / blocks / speed_up +
                 (double)offload->parts.count * MESSAGE_SECONDS * (speed_up > 1 ? 3 : 1);
  if (offload->launch.reduced_bytes > 0)
    cost.seconds += (double)pragmacc_reduction_bytes(&offload->launch) / NETWORK_BYTES *
                    (64 - __builtin_clzl((unsigned long)pragmacc_rank_count()));
  return cost;
}

static const char *open_ranks(const pragmacc_remote *remote) {
  if (!pragmacc_start_ranks(remote->network)) return "the program was not started by mpirun";
  pragmacc_read_platform();
  return NULL;
}

static const pragmacc_set *current_on_rank_0(void) { return &pragmacc_holdings_now()->current; }

static const pragmacc_set *placed_on_ranks(void) { return &pragmacc_holdings_now()->placed; }

/* With no plan, the event gets the next number. */
static pragmacc_event *start_planned_event(int kind, const pragmacc_plan *plan) {
  pragmacc_event *event = pragmacc_start_event(kind);
  if ((event->forgets = !plan && (has_outdated_plans || pragmacc_has_too_many_plans()))) {
    pragmacc_forget_plans();
    has_outdated_plans = 0;
  }
  event->plan = plan ? plan->number : pragmacc_next_plan_number();
  return event;
}

/* Takes the request. */
static void move_bytes(pragmacc_needs request, int unplaces) {
  const pragmacc_set nothing = {0, 0, 0};
  pragmacc_plan *known = pragmacc_plans_from_here(), *plan;
  while (known && (known->step || known->unplaces != unplaces ||
                   !pragmacc_sets_are_equal(&known->request.needed, &request.needed) ||
                   !pragmacc_sets_are_equal(&known->request.owned, &request.owned)))
    known = known->sibling;
  start_planned_event(PRAGMACC_MOVE, known);
  plan = pragmacc_follow_move(pragmacc_announce_event(), &request, unplaces ? &request.owned : &nothing);
  pragmacc_free_needs(&plan->request);
  plan->request = request;
  plan->unplaces = unplaces;
}

/* What no loop has written is as the host has it. */
static void fetch_from_ranks(const pragmacc_set *bytes) {
  pragmacc_needs request = {{0, 0, 0}, pragmacc_difference(bytes, current_on_rank_0())};
  pragmacc_tell_gpu(bytes, PRAGMACC_FETCHES);
  if (request.owned.count == 0) {
    pragmacc_free_needs(&request);
    return;
  }
  request.needed = pragmacc_written_part(pragmacc_ranks_writes(), &request.owned);
  pragmacc_remove_set(&request.owned, &request.needed);
  move_bytes(request, 0);
}

static void take_from_ranks(const pragmacc_set *bytes) {
  pragmacc_needs request = {{0, 0, 0}, pragmacc_intersection(bytes, placed_on_ranks())};
  pragmacc_tell_gpu(bytes, PRAGMACC_TAKES);
  if (request.owned.count > 0) move_bytes(request, 1);
}

/* The bytes of a new witness are sent afresh, but rank 0's own GPU may have written them. */
static void take_back(const pragmacc_set *bytes) {
  pragmacc_tell_gpu(bytes, PRAGMACC_FETCHES);
  take_from_ranks(bytes);
}

static int holds_on_host(const pragmacc_set *bytes) {
  return pragmacc_is_subset(bytes, current_on_rank_0()) &&
         (!pragmacc_own_gpu() || pragmacc_own_gpu()->is_on_host(bytes));
}

static pragmacc_int bytes_missing_on_host(pragmacc_range range) {
  pragmacc_int elsewhere = pragmacc_length(range) - pragmacc_bytes_within(current_on_rank_0(), range);
  return pragmacc_min(elsewhere + (pragmacc_own_gpu() ? pragmacc_own_gpu()->bytes_not_on_host(range) : 0),
                      pragmacc_length(range));
}

static void forget_ranks_writes(const pragmacc_set *bytes) {
  pragmacc_forget_writes(pragmacc_ranks_writes(), bytes);
  pragmacc_tell_gpu(bytes, PRAGMACC_FORGETS);
}

static void close_ranks_temporaries(int is_over) {
  pragmacc_close_temporaries(pragmacc_ranks_writes(), is_over);
}

static void wait_for_own_gpu(int waits) {
  if (pragmacc_own_gpu()) pragmacc_own_gpu()->submit(waits);
}

static pragmacc_plan *find_plan(const pragmacc_offload *offload, int part) {
  pragmacc_plan *plan = has_outdated_plans ? NULL : pragmacc_plans_from_here();
  while (plan && (!plan->step || plan->serial != offload->serial || plan->part != part)) plan = plan->sibling;
  return plan;
}

/* The first launch of a group may have gone only because many steps came before it. */
static int is_planned_on_ranks(const pragmacc_offload *offload) {
  return placed_on_ranks()->count > 0 && find_plan(offload, 0);
}

static void free_launch_record(pragmacc_offload *offload) { free(offload->plan); }

static int suits_ranks(const pragmacc_offload *offload) {
  const pragmacc_offload_region *region;
  pragmacc_name name;
  PRAGMACC_EACH(region, offload->regions)
    if (region->rows.count || (region->leads_to && region->footprint.size != sizeof(void *))) return 0;
  return pragmacc_the_network()->name_of((pragmacc_int)offload->remote, &name) &&
         pragmacc_reduction_bytes(&offload->launch) < __INT_MAX__ &&
         pragmacc_join_views(
             offload, PRAGMACC_ROOM_FOR(int, offload->views + offload->launch.loop->pcc_pointers.count));
}

static launch_record *record_of(pragmacc_offload *offload) {
  launch_record *record = offload->plan;
  int is_frequent = record && steps_so_far - record->last_step <= FREQUENT_STEPS;
  if (!record) {
    record = offload->plan = pragmacc_must_allocate(1, sizeof *record);
    record->is_suited = suits_ranks(offload);
  }
  if (record->is_suited && (!record->has_taught || placed_on_ranks()->count == 0))
    has_outdated_plans |= pragmacc_learn_from_launch(offload, is_frequent);
  record->has_taught |= is_frequent;
  record->last_step = steps_so_far++;
  return record;
}

/* Returns its plan, or NULL if an update has left its section. */
static const pragmacc_plan *run_part(const pragmacc_offload *offload, int part) {
  pragmacc_plan *plan = find_plan(offload, part);
  pragmacc_event *head = start_planned_event(PRAGMACC_STEP, plan);
  const pragmacc_event *event;
  int workers = 0, gpus = 0;
  head->environment_bytes = (int)offload->remote->environment_size;
  head->mode = offload->mode;
  if (offload->site->flags & PRAGMACC_ALL_STATUS)
    head->first_status = pragmacc_get_status(PRAGMACC_ALL_STATUS);
  head->first_status.error = pragmacc_neutral_errno(head->first_status.error);
  pragmacc_add_to_event(offload->launch.environment, offload->remote->environment_size);
  if (!plan) pragmacc_describe_step(offload, part, &workers, &gpus);
  event = pragmacc_announce_event();
  if (!plan) {
    plan = pragmacc_plan_step(event);
    plan->serial = offload->serial;
    plan->part = part;
    plan->workers = workers;
    plan->gpus = gpus;
  }
  return pragmacc_run_step(plan, event, &offload->launch) ? plan : NULL;
}

/* The results of a step are merged into sections that must be on rank 0 by then. */
static int prepare_launch(pragmacc_offload *offload) {
  const pragmacc_offload_region *region;
  if (!record_of(offload)->is_suited) return 0;
  pragmacc_survey_ranks(offload->remote, offload->target == PRAGMACC_ON_MPI_CUDA && offload->remote->kernels);
  PRAGMACC_EACH(region, offload->regions)
    if ((region->flags & PRAGMACC_RESULT) && region->part == PRAGMACC_EVERY_PART)
      pragmacc_fetch(region->hull, 1);
  return pragmacc_note_writes(pragmacc_ranks_writes(), offload, &offload->share, take_back);
}

static int run_on_ranks(pragmacc_offload *offload) {
  int workers = 1, gpus = 0, part;
  if (!prepare_launch(offload)) return 0;
  for (part = 0; part < offload->parts.count; part++) {
    const pragmacc_plan *plan = run_part(offload, part);
    if (!plan) return 0;
    workers = (int)pragmacc_max(workers, plan->workers);
    gpus += plan->gpus;
  }
  if (gpus == 0) offload->target = PRAGMACC_ON_MPI;
  return workers * pragmacc_launch_threads(offload->site, &offload->launch);
}

const pragmacc_backend *pragmacc_mpi_backend(void) {
  static const pragmacc_backend backend = {.estimate = estimate_on_ranks,
                                           .open = open_ranks,
                                           .is_planned = is_planned_on_ranks,
                                           .free_plan = free_launch_record,
                                           .run = run_on_ranks,
                                           .submit = wait_for_own_gpu,
                                           .is_on_host = holds_on_host,
                                           .bytes_not_on_host = bytes_missing_on_host,
                                           .elsewhere = placed_on_ranks,
                                           .fetch = fetch_from_ranks,
                                           .take = take_from_ranks,
                                           .forget_writes = forget_ranks_writes,
                                           .close_temporaries = close_ranks_temporaries};
  return &backend;
}
