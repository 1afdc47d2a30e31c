/* Runs a batch's jobs on a team. A thread with no job is lent to the patterns inside the others' jobs, which
 * OpenMP's own tasks cannot do for a team whose members wait for each other. One lock guards all that is
 * shared. */
#include "tasks.h"

#include <stdlib.h>

enum { FEW_MEMBERS = 16 };

/* A team inside a job. Its members from `claimed` on are left to whichever thread comes free. */
typedef struct {
  pragmacc_team *team;
  pragmacc_site *task;
  int size, claimed, workers, unfinished;
  int number; /* among those of its graph */
} nested_team;

typedef struct {
  pragmacc_team_slot slot;
  struct company *company;
  int is_busy, has_run_job, last_nested_team;
  int job;                     /* that it is to run next, or -1 */
  nested_team *lent_to, *open; /* the team that it is to work for next, and the one that it has started */
  int place;                   /* its thread number in `lent_to` */
} member;

typedef struct company {
  pragmacc_batch *batch;
  member *members;
  unsigned long first_jobs, started, done, all;
  int is_locked, has_slots, nested_teams;
  int news; /* changes whenever an idle thread may have something to do */
} company;

static void unlock(company *all, int has_news) {
  if (has_news) __atomic_store_n(&all->news, all->news + 1, __ATOMIC_RELAXED);
  __atomic_store_n(&all->is_locked, 0, __ATOMIC_RELEASE);
}

/* The jobs that have not started, and wait for no other. */
static unsigned long unclaimed_jobs(const company *all) {
  const pragmacc_batch *batch = all->batch;
  unsigned long ready = 0;
  int i;
  for (i = batch->finished; i < batch->count; i++)
    if (!(batch->jobs[i].after & ~all->done)) ready |= PRAGMACC_JOB_BIT(i);
  return ready & ~all->started;
}

static void claim_job(member *self, unsigned long jobs) {
  self->job = __builtin_ctzl(jobs);
  self->is_busy = self->has_run_job = 1;
  self->company->started |= PRAGMACC_JOB_BIT(self->job);
}

static void claim_place(member *self, nested_team *team) {
  self->lent_to = team;
  self->place = team->claimed++;
  self->is_busy = 1;
  team->workers += self->last_nested_team != team->number;
  self->last_nested_team = team->number;
}

static void work_for(nested_team *team, int place) {
  pragmacc_thread_context outer = pragmacc_this_thread;
  pragmacc_this_thread.task = team->task;
  pragmacc_this_thread.limit = 1;
  pragmacc_join_team(team->team, place, team->size);
  pragmacc_this_thread = outer;
}

/* Jobs that are ready come first, so as many idle threads are left to them. */
static void recruit(member *self, nested_team *team, int threads) {
  company *all = self->company;
  int i, reserved = __builtin_popcountl(unclaimed_jobs(all));
  for (i = 0; i < self->slot.team && team->claimed < threads; i++)
    if (!all->members[i].is_busy && --reserved < 0) claim_place(&all->members[i], team);
}

static int next_own_place(member *self, nested_team *team) {
  int place;
  pragmacc_spin_lock(&self->company->is_locked);
  place = team->claimed < team->size ? team->claimed++ : -1;
  if (place < 0) self->open = NULL;
  unlock(self->company, 0);
  return place;
}

static int borrow(pragmacc_team *work, int threads) {
  member *self = (member *)pragmacc_this_thread.slot;
  nested_team team = {.team = work, .task = pragmacc_this_thread.task, .claimed = 1, .workers = 1};
  int place, attempts = 0;
  pragmacc_spin_lock(&self->company->is_locked);
  team.number = ++self->company->nested_teams;
  recruit(self, &team, threads);
  team.size = team.unfinished = work->is_loose ? threads : team.claimed;
  self->open = &team;
  unlock(self->company, 1);
  for (place = 0; place >= 0; place = next_own_place(self, &team)) {
    work_for(&team, place);
    __atomic_sub_fetch(&team.unfinished, 1, __ATOMIC_RELAXED);
  }
  while (__atomic_load_n(&team.unfinished, __ATOMIC_ACQUIRE)) pragmacc_back_off(&attempts);
  return team.workers;
}

static void find_work(member *self) {
  const company *all = self->company;
  unsigned long jobs = unclaimed_jobs(all);
  int i;
  if (jobs) claim_job(self, jobs);
  for (i = 0; i < self->slot.team && !self->is_busy; i++) {
    nested_team *team = all->members[i].open;
    if (team && team->claimed < team->size) claim_place(self, team);
  }
}

/* The thread is free again before the nested team ends, so that the job's next pattern finds it. */
static void do_work(member *self) {
  company *all = self->company;
  nested_team *team = self->lent_to;
  int job = self->job;
  if (team)
    work_for(team, self->place);
  else
    pragmacc_run_job(all->batch, job);
  pragmacc_spin_lock(&all->is_locked);
  self->lent_to = NULL;
  self->is_busy = 0;
  if (team)
    __atomic_sub_fetch(&team->unfinished, 1, __ATOMIC_RELEASE);
  else
    all->done |= PRAGMACC_JOB_BIT(job);
  unlock(all, !team);
}

static void serve(member *self) {
  company *all = self->company;
  for (;;) {
    int news, is_busy, is_over, attempts = 0;
    pragmacc_spin_lock(&all->is_locked);
    if (!self->is_busy) find_work(self);
    is_busy = self->is_busy;
    is_over = all->done == all->all;
    news = all->news;
    unlock(all, 0);
    if (is_over) return;
    if (is_busy) do_work(self);
    while (!is_busy && __atomic_load_n(&all->news, __ATOMIC_RELAXED) == news) pragmacc_back_off(&attempts);
  }
}

/* Only here is it known how many threads there are. Each starts on a job of its own. */
static void give_slots(company *all, int team) {
  int i;
  for (i = 0; i < team; i++) {
    member *each = &all->members[i];
    each->slot = (pragmacc_team_slot){borrow, team};
    each->company = all;
    if (all->first_jobs & ~all->started) claim_job(each, all->first_jobs & ~all->started);
  }
  all->has_slots = 1;
}

static void join_company(void *state, int thread, int team) {
  company *all = state;
  pragmacc_thread_context outer = pragmacc_this_thread;
  pragmacc_spin_lock(&all->is_locked);
  if (!all->has_slots) give_slots(all, team);
  unlock(all, 0);
  pragmacc_this_thread = (pragmacc_thread_context){.slot = &all->members[thread].slot};
  serve(&all->members[thread]);
  pragmacc_this_thread = outer;
}

/* No team is started while only one job can run, so that its patterns start their own. */
int pragmacc_run_graph(pragmacc_batch *batch) {
  member few[FEW_MEMBERS];
  pragmacc_context context;
  company all = {.batch = batch, .all = ~0UL >> (PRAGMACC_MOST_JOBS - batch->count)};
  int i, workers = 0;
  all.started = all.done = PRAGMACC_JOB_BIT(batch->finished) - 1;
  all.first_jobs = unclaimed_jobs(&all);
  if (__builtin_popcountl(all.first_jobs) < 2) return 0;
  all.members = batch->threads > FEW_MEMBERS ? calloc((size_t)batch->threads, sizeof *few)
                                             : __builtin_memset(few, 0, (size_t)batch->threads * sizeof *few);
  if (!all.members) return 0;
  pragmacc_get_context(&context);
  context.is_deep = 1;
  pragmacc_run_team(batch->threads, &context, join_company, &all);
  for (i = 0; i < batch->threads; i++) workers += all.members[i].has_run_job;
  if (all.members != few) free(all.members);
  return workers;
}
