/* Runs an offload launch on the GPU. One that comes again, with its data in place, follows its plan. */
#include "gpu.h"

#include <stdlib.h>
#include <string.h>

#define OPENING_SECONDS 0.3

enum { MEASURED_BYTES = 32 << 20, MEASUREMENTS = 3 };

static pragmacc_int plans;

static const char *open_gpu(const pragmacc_remote *remote) {
  return pragmacc_open_device(remote->kernels->driver, -1);
}

static int is_planned(const pragmacc_offload *offload) {
  const pragmacc_gpu_plan *plan = offload->plan;
  return plan && plan->placement == pragmacc_gpu_placement && pragmacc_device_works() &&
         pragmacc_is_nearly_on_gpu(&plan->needs.needed);
}

static void free_plan(pragmacc_offload *offload) {
  pragmacc_gpu_plan *plan = offload->plan;
  pragmacc_submit_launches();
  pragmacc_free_needs(&plan->needs);
  free(plan);
  offload->plan = NULL;
}

static pragmacc_int count_shifts(const pragmacc_gpu_run *run) {
  return run->offload->views + run->kernels->views;
}

static void keep_plan(const pragmacc_gpu_run *run, pragmacc_needs needs) {
  size_t bytes = (size_t)count_shifts(run) * sizeof *run->shifts;
  pragmacc_gpu_plan *plan = pragmacc_must_allocate(1, (pragmacc_int)(sizeof *plan + bytes));
  *plan = (pragmacc_gpu_plan){*run, needs, ++plans, pragmacc_gpu_placement, pragmacc_gpu_writes()->version};
  plan->run.shifts = memcpy(plan + 1, run->shifts, bytes);
  run->offload->plan = plan;
}

/* An inner loop with no iterations leaves no points to fold. */
static int suits(const pragmacc_offload *offload) {
  const pragmacc_kernels *kernels = offload->remote->kernels;
  const pragmacc_int *trips = offload->grids.items[0].trips;
  int kind = kernels->parts[0].kind;
  return pragmacc_device_works() && pragmacc_rounds_to_nearest() && pragmacc_keeps_subnormals() &&
         pragmacc_rounds_apart(kernels->driver) &&
         kernels->environment_size == offload->remote->environment_size &&
         kernels->partial_size == offload->site->partial_size &&
         ((kind != PRAGMACC_FOLDING && kind != PRAGMACC_SUMMING) || (trips[1] > 0 && trips[2] > 0));
}

/* A write takes its final form, with its gaps, when it comes for the second time. */
static int plan_and_run(pragmacc_gpu_run *run) {
  pragmacc_offload *offload = run->offload;
  pragmacc_needs steady = {0};
  int has_run;
  if (offload->plan) free_plan(offload);
  do has_run = pragmacc_run_slabs(run, offload->runs > 0 ? &steady : NULL);
  while (!has_run && pragmacc_device_works() && pragmacc_review_budget());
  if (steady.needed.count > 0)
    keep_plan(run, steady);
  else
    pragmacc_free_needs(&steady);
  return has_run;
}

/* A scope with temporaries forgets that it has written them. */
static int renew_writes(pragmacc_gpu_plan *plan) {
  pragmacc_writes *writes = pragmacc_gpu_writes();
  pragmacc_offload *offload = plan->run.offload;
  if (plan->writes != writes->version &&
      !pragmacc_note_writes(writes, offload, &offload->share, pragmacc_take_from_gpu))
    return 0;
  plan->writes = writes->version;
  return 1;
}

/* A trace times each launch by itself. */
static int can_wait(const pragmacc_gpu_run *run) {
  const pragmacc_launch *launch = &run->offload->launch;
  return launch->group && !run->domain.report && !launch->wave && !pragmacc_get_settings()->trace_path;
}

static int follow_plan(pragmacc_gpu_plan *plan) {
  pragmacc_gpu_run *run = &plan->run;
  if (!can_wait(run)) {
    pragmacc_submit_launches();
    run->environment = run->offload->launch.environment;
    run->launches = 0;
    return pragmacc_open_workspace(run) && plan->placement == pragmacc_gpu_placement &&
           pragmacc_launch_slab(run, run->offload->share.spans[0], &plan->needs);
  }
  pragmacc_send_to_gpu(&plan->needs.needed);
  if (!pragmacc_device_works()) return 0;
  pragmacc_put_launch_off(plan, run->offload->launch.environment);
  pragmacc_give_to_gpu(&plan->needs.owned);
  return 1;
}

static void start_run(pragmacc_gpu_run *run, pragmacc_offload *offload) {
  const pragmacc_gpu_plan *earlier = offload->plan;
  int i;
  memset(run, 0, sizeof *run);
  run->offload = offload;
  run->kernels = offload->remote->kernels;
  run->environment = offload->launch.environment;
  pragmacc_divide_domain(run);
  for (i = 0; i < run->kernels->log_count; i++) {
    int terms = run->kernels->logs[i].terms;
    run->domain.logs[i].capacity = earlier ? earlier->run.domain.logs[i].capacity
                                   : terms ? (unsigned)terms
                                           : PRAGMACC_GUESSED_TERMS;
  }
}

/* A loop whose number of terms is not known can be run again. */
static int run_with_larger_logs(pragmacc_gpu_run *run, unsigned terms) {
  int i;
  for (i = 0; i < run->kernels->log_count; i++)
    if (!run->kernels->logs[i].terms && run->domain.logs[i].capacity < terms)
      run->domain.logs[i].capacity = terms + terms / 8;
  run->launches = 0;
  return plan_and_run(run);
}

/* Returns 0, and delivers nothing, if an update has left its section or the logs do not fit. */
static int finish_run(pragmacc_gpu_run *run) {
  pragmacc_device_report report;
  if (!run->domain.report) return 1;
  do {
    if (!run->offload->block_results)
      pragmacc_device_must("cannot launch a kernel", pragmacc_launch_fold(run));
    report = pragmacc_read_report(run);
    if (report.has_strayed) return 0;
  } while (report.most_terms && run_with_larger_logs(run, report.most_terms));
  if (report.most_terms) return 0;
  pragmacc_deliver_results(run);
  return 1;
}

/* The plan may be replaced meanwhile, so this works on a copy. Without one, it starts from the beginning. */
static int complete_run(pragmacc_offload *offload, const pragmacc_gpu_run *launched) {
  pragmacc_int *shifts = PRAGMACC_ROOM_FOR(pragmacc_int, offload->views + offload->remote->kernels->views);
  pragmacc_gpu_run run;
  pragmacc_int i;
  if (launched)
    run = *launched;
  else
    start_run(&run, offload);
  for (i = 0; i < count_shifts(&run); i++) shifts[i] = launched ? launched->shifts[i] : 0;
  run.shifts = shifts;
  return (launched || (pragmacc_device_works() && plan_and_run(&run))) && finish_run(&run);
}

static int run_on_gpu(pragmacc_offload *offload) {
  pragmacc_gpu_plan *plan = offload->plan;
  double threads = pragmacc_count_gpu_threads(offload);
  if (!suits(offload)) return 0;
  if (!is_planned(offload) || !renew_writes(plan) || !follow_plan(plan)) plan = NULL;
  if ((!plan || plan->run.domain.report) && !complete_run(offload, plan ? &plan->run : NULL)) return 0;
  if (pragmacc_get_settings()->trace_path) pragmacc_finish_stream();
  return (int)(threads < 1e9 ? threads + 0.5 : 1e9);
}

static void submit(int waits) {
  if (waits && pragmacc_device_works())
    pragmacc_finish_stream();
  else
    pragmacc_submit_launches();
}

static int is_on_host(const pragmacc_set *bytes) {
  return pragmacc_is_subset(bytes, pragmacc_current_on_host());
}

static pragmacc_int bytes_not_on_host(pragmacc_range range) {
  return pragmacc_length(range) - pragmacc_bytes_within(pragmacc_current_on_host(), range);
}

static void close_temporaries(int is_over) { pragmacc_close_temporaries(pragmacc_gpu_writes(), is_over); }

static double open_for_rank(const pragmacc_remote *remote, int device) {
  pragmacc_int bytes, memory;
  double best = 0;
  int round;
  if (pragmacc_open_device(remote->kernels->driver, device)) return 0;
  bytes = pragmacc_min(MEASURED_BYTES, pragmacc_device_budget() / 4);
  if (!(memory = (pragmacc_int)pragmacc_device_allocate(2 * bytes))) return 0;
  for (round = 0; round < MEASUREMENTS && pragmacc_device_works(); round++) {
    double start = pragmacc_now(), speed;
    const char *error = pragmacc_device()->copy(memory, 0, memory + bytes, 0, bytes, 1, PRAGMACC_ON_DEVICE,
                                                pragmacc_stream());
    pragmacc_device_did("cannot copy on the GPU",
                        error ? error : pragmacc_device()->finish(pragmacc_stream()));
    if ((speed = (double)bytes / (pragmacc_now() - start + 1e-9)) > best) best = speed;
  }
  pragmacc_device_free(PRAGMACC_POINTER(memory));
  return pragmacc_device_works() ? best : 0;
}

const pragmacc_backend *pragmacc_cuda_backend(void) {
  static const pragmacc_gpu_of_rank for_ranks = {pragmacc_list_devices, open_for_rank};
  static const pragmacc_backend backend = {.opening_seconds = OPENING_SECONDS,
                                           .estimate = pragmacc_estimate_on_gpu,
                                           .open = open_gpu,
                                           .is_planned = is_planned,
                                           .free_plan = free_plan,
                                           .run = run_on_gpu,
                                           .submit = submit,
                                           .is_on_host = is_on_host,
                                           .bytes_not_on_host = bytes_not_on_host,
                                           .elsewhere = pragmacc_current_on_gpu,
                                           .fetch = pragmacc_fetch_from_gpu,
                                           .take = pragmacc_take_from_gpu,
                                           .forget_writes = pragmacc_forget_gpu_writes,
                                           .close_temporaries = close_temporaries,
                                           .room = pragmacc_device_room,
                                           .resize = pragmacc_resize_on_device,
                                           .for_ranks = &for_ranks};
  return &backend;
}
