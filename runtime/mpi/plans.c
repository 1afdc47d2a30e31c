/* The plans of events, and the holdings that they lead from and to. Each rank numbers its different holdings,
 * and a *state* is such a number for every rank. A time loop soon comes back to a state that it has been in,
 * and from then on each event only moves to the state that its plan names. */
#include "mpi.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PLANS = 2048, FEW_RANGES = 1 << 21, MOST_COPIES = 64 };

typedef struct {
  int *holdings;
  pragmacc_plan *plans;
} state_of_ranks;

/* What each rank tells all others of a new plan. */
typedef struct {
  pragmacc_int traffic;
  int holdings, has_conflict, is_full;
} verdict_on_plan;

typedef PRAGMACC_LIST(pragmacc_holdings) list_of_holdings;
typedef PRAGMACC_LIST(state_of_ranks) list_of_states;
typedef PRAGMACC_LIST(pragmacc_plan *) list_of_plans;
static list_of_holdings all_holdings;
static list_of_states states;
static list_of_plans plans;
static int present_holdings, present_state, is_full;
static pragmacc_int ranges_kept;

static void start_from(pragmacc_holdings held) {
  *PRAGMACC_APPEND(all_holdings) = held;
  *PRAGMACC_APPEND(states) =
      (state_of_ranks){pragmacc_must_allocate(pragmacc_rank_count(), sizeof(int)), NULL};
  present_holdings = present_state = is_full = 0;
  ranges_kept = 0;
}

const pragmacc_holdings *pragmacc_holdings_now(void) {
  if (all_holdings.count == 0) {
    pragmacc_holdings first = {0};
    if (pragmacc_rank() == 0) pragmacc_add_range(&first.current, PRAGMACC_EVERYTHING);
    first.owned = pragmacc_copy_of_set(&first.current);
    start_from(first);
  }
  return &all_holdings.items[present_holdings];
}

pragmacc_plan *pragmacc_plans_from_here(void) {
  return states.count ? states.items[present_state].plans : NULL;
}

int pragmacc_has_too_many_plans(void) { return is_full || plans.count >= MOST_PLANS; }

int pragmacc_next_plan_number(void) { return (int)plans.count; }

pragmacc_plan *pragmacc_plan_of(const pragmacc_event *event) {
  return event->plan < plans.count ? plans.items[event->plan] : NULL;
}

static void free_holdings(pragmacc_holdings *held) {
  pragmacc_free_set(&held->current);
  pragmacc_free_set(&held->owned);
  pragmacc_free_set(&held->placed);
}

static void free_plan(pragmacc_plan *plan) {
  pragmacc_free_exchange(&plan->exchange);
  pragmacc_free_needs(&plan->request);
  if (plan->step) pragmacc_free_step(plan->step);
  free(plan);
}

void pragmacc_forget_plans(void) {
  pragmacc_holdings held = *pragmacc_holdings_now();
  while (plans.count > 0) free_plan(plans.items[--plans.count]);
  while (states.count > 0) free(states.items[--states.count].holdings);
  while (all_holdings.count > 0)
    if (--all_holdings.count != present_holdings) free_holdings(&all_holdings.items[all_holdings.count]);
  start_from(held);
}

static pragmacc_holdings holdings_after(const pragmacc_needs *needs, const pragmacc_exchange *exchange) {
  const pragmacc_holdings *before = pragmacc_holdings_now();
  pragmacc_holdings after = {pragmacc_copy_of_set(&before->current),
                             pragmacc_difference(&before->owned, &exchange->lost),
                             pragmacc_copy_of_set(&before->placed)};
  pragmacc_add_set(&after.current, &exchange->incoming);
  pragmacc_remove_set(&after.current, &exchange->lost);
  pragmacc_add_set(&after.current, &needs->owned);
  pragmacc_add_set(&after.owned, &needs->owned);
  return after;
}

/* Takes them. */
static int number_holdings(pragmacc_holdings *held) {
  const pragmacc_holdings *known;
  PRAGMACC_EACH(known, all_holdings)
    if (pragmacc_sets_are_equal(&known->current, &held->current) &&
        pragmacc_sets_are_equal(&known->owned, &held->owned) &&
        pragmacc_sets_are_equal(&known->placed, &held->placed)) {
      free_holdings(held);
      return (int)(known - all_holdings.items);
    }
  *PRAGMACC_APPEND(all_holdings) = *held;
  return (int)all_holdings.count - 1;
}

static int number_state(const verdict_on_plan *verdicts) {
  int ranks = pragmacc_rank_count(), *numbers = pragmacc_must_allocate(ranks, sizeof *numbers), rank;
  const state_of_ranks *known;
  for (rank = 0; rank < ranks; rank++) numbers[rank] = verdicts[rank].holdings;
  PRAGMACC_EACH(known, states)
    if (memcmp(known->holdings, numbers, (size_t)ranks * sizeof *numbers) == 0) {
      free(numbers);
      return (int)(known - states.items);
    }
  *PRAGMACC_APPEND(states) = (state_of_ranks){numbers, NULL};
  return (int)states.count - 1;
}

/* Returns 0 if any rank has seen a conflict. */
static int agree_on_plan(pragmacc_plan *plan, verdict_on_plan own) {
  int ranks = pragmacc_rank_count(), has_conflict = 0, rank;
  verdict_on_plan *all = pragmacc_must_allocate(ranks, sizeof *all);
  pragmacc_the_network()->all_gather(&own, sizeof own, all);
  for (rank = 0; rank < ranks; rank++) {
    plan->traffic += all[rank].traffic;
    has_conflict |= all[rank].has_conflict;
    is_full |= all[rank].is_full;
  }
  if (pragmacc_rank() == 0) plan->state = number_state(all);
  free(all);
  return !has_conflict;
}

pragmacc_plan *pragmacc_make_plan(const pragmacc_needs *needs, const pragmacc_set *placed,
                                  const pragmacc_set *unplaced) {
  pragmacc_plan *plan = pragmacc_must_allocate(1, sizeof *plan);
  verdict_on_plan own = {0};
  pragmacc_holdings after;
  pragmacc_int ranges;
  own.has_conflict = !pragmacc_find_halos(pragmacc_holdings_now(), needs, &plan->exchange);
  after = holdings_after(needs, &plan->exchange);
  pragmacc_add_set(&after.placed, placed);
  pragmacc_remove_set(&after.placed, unplaced);
  ranges =
      after.current.count + after.owned.count + plan->exchange.incoming.count + plan->exchange.outgoing.count;
  own.is_full = (ranges_kept += ranges) > FEW_RANGES && ranges_kept > MOST_COPIES * ranges;
  own.traffic = pragmacc_set_bytes(&plan->exchange.incoming);
  own.holdings = plan->holdings = number_holdings(&after);
  if (!agree_on_plan(plan, own)) {
    free_plan(plan);
    return NULL;
  }
  plan->number = (int)plans.count;
  plan->sibling = states.items[present_state].plans;
  return states.items[present_state].plans = *PRAGMACC_APPEND(plans) = plan;
}

void pragmacc_end_plan(const pragmacc_plan *plan) {
  present_holdings = plan->holdings;
  present_state = plan->state;
  if (pragmacc_rank() == 0) pragmacc_count_traffic(plan->traffic);
}
