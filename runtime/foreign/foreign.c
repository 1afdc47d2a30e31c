/* Calls a foreign kernel through its binding, in the variant that is picked, and gives it its row in the
 * profile. */
#include "foreign.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void share(pragmacc_worker *work, void *state, long most) {
  const pragmacc_variant *settings = pragmacc_inherited_variant();
  int threads = pragmacc_thread_count((double)PRAGMACC_LARGEST, settings ? settings->threads : 0);
  pragmacc_context context;
  if (!pragmacc_get_context(&context)) threads = 1;
  context.is_deep = 1;
  pragmacc_run_loose_team((int)pragmacc_min(threads, most), &context, work, state);
}

/* The first failure ends the program; another thread's waits for that. */
static void call_binding(const pragmacc_foreign_kernel *kernel, int variant, const pragmacc_site *task,
                         void *const *data, const pragmacc_int *axes, const char *types) {
  static int has_failed;
  const char *problem = kernel->binding(variant, data, axes, types, share);
  if (!problem) return;
  pragmacc_spin_lock(&has_failed);
  fprintf(stderr, "pragmacc: %s%s%s%s failed: %s\n", task ? "task '" : "", task ? task->name : "",
          task ? "': " : "", kernel->title, problem);
  exit(1);
}

/* With no binding linked in, its variants give way to the C body. */
static void turn_to_body(pragmacc_foreign_kernel *kernel, pragmacc_turn *turn) {
  pragmacc_end_pick(&turn->pick, 0);
  turn->site = pragmacc_site_with(&kernel->site, &kernel->site.variants->all[kernel->body]);
  pragmacc_this_thread.task = turn->site;
}

int pragmacc_call_kernel(pragmacc_foreign_kernel *kernel, pragmacc_turn *turn, pragmacc_int threads,
                         void *const *data, const pragmacc_int *axes, const char *types) {
  pragmacc_site *task = pragmacc_this_thread.task;
  int variant = 0;
  if (threads > 0 || kernel->site.variants || kernel->site.flags || pragmacc_get_settings()->profile) {
    PRAGMACC_PARK(ticket, 1);
    pragmacc_start_turn(turn, &kernel->site, threads);
    variant = kernel->in_binding[turn->pick.variant ? turn->pick.index : 0];
    if (variant >= 0 && !kernel->binding) turn_to_body(kernel, turn);
    /* A task of the same name has one row with it, which shows the variant. */
    if (task && strcmp(task->name, kernel->site.name) == 0) {
      turn->outer_task = turn->site;
      turn->is_silent = 1;
    }
  }
  if (variant < 0 || !kernel->binding) return 0;
  call_binding(kernel, variant, task, data, axes, types);
  return 1;
}
