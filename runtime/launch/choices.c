/* Times a site's launches, and says for each which way it runs. Each thread learns for itself, so nothing
 * here is shared, and a loop inside another's iteration is not confused with the same loop outside. */
#include "launch.h"

#include <string.h>

enum { LEAST_EXPONENT = 8, EXPONENT_BIAS = 1023, MANTISSA_BITS = 52, LONGEST_BITS = 42 };
enum { CHEAP_PREPARATION = 200000 };

static int numbered_sites;

static unsigned long bits_of(double work) {
  unsigned long bits;
  memcpy(&bits, &work, sizeof bits);
  return bits;
}

/* Sizes go up by factors of four. */
static int size_of(double work) {
  int exponent = (int)(bits_of(work) >> MANTISSA_BITS) - EXPONENT_BIAS;
  return (int)pragmacc_min(pragmacc_max(exponent - LEAST_EXPONENT, 0) / 2, PRAGMACC_SIZES - 1);
}

int pragmacc_size_class(double work) { return size_of(work); }

pragmacc_int pragmacc_whole_work(double work) {
  int exponent = (int)(bits_of(work) >> MANTISSA_BITS) - EXPONENT_BIAS;
  unsigned long mantissa = bits_of(work) % (1UL << MANTISSA_BITS) + (1UL << MANTISSA_BITS);
  return (pragmacc_int)(mantissa >> (MANTISSA_BITS - pragmacc_min(pragmacc_max(exponent, 0), LONGEST_BITS)));
}

static pragmacc_int weight_of(double work, int size) { return (pragmacc_whole_work(work) >> 2 * size) + 1; }

static pragmacc_memo *add_memo(pragmacc_site *site) {
  pragmacc_kept_memory *kept = &pragmacc_kept;
  int number = 0, unused = __atomic_load_n(&site->number, __ATOMIC_RELAXED)
                               ? 0
                               : __atomic_add_fetch(&numbered_sites, 1, __ATOMIC_RELAXED);
  if (__atomic_compare_exchange_n(&site->number, &number, unused, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    number = unused;
  if (number >= kept->memo_count) {
    pragmacc_memo **memos = (pragmacc_memo **)pragmacc_keep(2L * number * (pragmacc_int)sizeof *memos);
    if (!memos) return NULL;
    if (kept->memos) memcpy((void *)memos, (void *)kept->memos, (size_t)kept->memo_count * sizeof *memos);
    pragmacc_free_kept((void *)kept->memos);
    kept->memos = memos;
    kept->memo_count = 2 * number;
  }
  return kept->memos[number] = pragmacc_keep(sizeof(pragmacc_memo));
}

pragmacc_memo *pragmacc_memo_of(pragmacc_site *site) {
  pragmacc_memo *memo = pragmacc_known_memo(site);
  return memo ? memo : add_memo(site);
}

pragmacc_choice *pragmacc_choice_for(pragmacc_site *site, double work) {
  pragmacc_memo *memo = pragmacc_memo_of(site);
  return memo ? &memo->sizes[size_of(work)] : NULL;
}

/* A launch's aftermath lasts until the second launch after it starts: it holds the serial code that follows,
 * and the next loop. */
static void follow_launches(void) {
  pragmacc_memo *memo = pragmacc_kept.followed[0];
  if (memo)
    pragmacc_add_aftermath(memo->followed[0].timing, pragmacc_ticks() - memo->followed[0].end,
                           memo->followed[0].weight);
  if ((memo = pragmacc_kept.followed[1])) memo->followed[0] = memo->followed[1];
  pragmacc_kept.followed[0] = memo;
  pragmacc_kept.followed[1] = NULL;
}

static void start_clock(pragmacc_site *site, pragmacc_memo *memo, pragmacc_choice *choice, int way) {
  if (!memo->is_running) __atomic_add_fetch(&site->clocks, 1, __ATOMIC_RELAXED);
  memo->is_running = 1;
  memo->timed = choice;
  memo->workers = 1;
  memo->has_failed = memo->is_cold = 0;
  memo->is_original = way == 0;
  if (pragmacc_get_settings()->profile) memo->arrival = pragmacc_arrival_time();
  memo->start = memo->work_start = choice ? pragmacc_ticks() : 0;
}

int pragmacc_follow_estimate(pragmacc_site *site) {
  pragmacc_memo *memo = pragmacc_get_settings()->profile && !site->kind ? pragmacc_memo_of(site) : NULL;
  if (memo) start_clock(site, memo, NULL, PRAGMACC_AS_ESTIMATED);
  return PRAGMACC_AS_ESTIMATED;
}

static int may_choose(const pragmacc_site *site, const pragmacc_memo *memo, double work) {
  return !pragmacc_get_settings()->is_forced && !(site->flags & PRAGMACC_UNTIMED) && !site->variants &&
         (!(site->flags & PRAGMACC_OFFLOADS) || memo->has_no_device ||
          (memo->host_sizes >> size_of(work) & 1));
}

/* Only a launch fetches data from a device. */
static int may_run_original(const pragmacc_site *site) {
  return (site->flags & PRAGMACC_EXACT) && !__atomic_load_n(&pragmacc_host_fetcher, __ATOMIC_ACQUIRE);
}

/* A group has two ways: its loops run one by one, or through its queue. */
static int threads_for(const pragmacc_site *site, double work) {
  return site->kind || (site->flags & PRAGMACC_SERIAL) ? 1 : pragmacc_thread_count(work, 0);
}

static int random_way(pragmacc_ways ways) {
  unsigned long seed = pragmacc_get_settings()->choice_seed, *draws = &pragmacc_kept.draws;
  *draws = *draws * 6364136223846793005UL + 2 * seed + 1;
  return ways.least + (int)((*draws >> 40) % (unsigned)(ways.most - ways.least + 1));
}

/* It follows the estimate of the work, or takes all threads if that is only a guess. */
static int first_way(const pragmacc_site *site, pragmacc_ways ways, double work) {
  int threads = site->flags & PRAGMACC_GUESSED ? ways.most : threads_for(site, work);
  return threads == 1 && (site->flags & PRAGMACC_LOGS) ? ways.least : threads;
}

/* A launch that could have more threads than any before starts afresh. */
static int choose_and_time(pragmacc_site *site, pragmacc_memo *memo, double work) {
  pragmacc_choice *choice = &memo->sizes[size_of(work)];
  pragmacc_ways ways;
  int way;
  ways.least = !may_run_original(site);
  ways.most = threads_for(site, (double)PRAGMACC_LARGEST);
  ways.scalar_ticks = site->kind ? 0 : pragmacc_whole_work(work) / 2;
  if (ways.most > choice->most && !choice->is_costly) {
    memset(choice, 0, sizeof *choice);
    pragmacc_take_way(choice, choice->best = first_way(site, ways, work));
    choice->most = ways.most;
  }
  pragmacc_review_choice(choice, ways);
  way = pragmacc_get_settings()->choice_seed ? random_way(ways) : (int)pragmacc_max(choice->way, ways.least);
  memo->weight = weight_of(work, size_of(work));
  start_clock(site, memo, way == choice->way && way <= ways.most ? choice : NULL, way);
  return way;
}

static __attribute__((__noinline__)) int choose_slowly(pragmacc_site *site, double work) {
  pragmacc_memo *memo = pragmacc_memo_of(site);
  pragmacc_choice *choice = memo ? &memo->sizes[size_of(work)] : NULL;
  if (!site->kind) follow_launches();
  if (memo && (site->flags & PRAGMACC_UNTIMED)) {
    choice->way = PRAGMACC_AS_ESTIMATED;
    choice->skips = __INT_MAX__;
  }
  if (!memo || !may_choose(site, memo, work)) return pragmacc_follow_estimate(site);
  if (choice->skips == 0 || !pragmacc_skips_small_loops || (choice->way == 0 && !may_run_original(site)))
    return choose_and_time(site, memo, work);
  choice->skips--;
  return choice->way;
}

int pragmacc_choose(pragmacc_site *site, double work) {
  pragmacc_memo *memo = pragmacc_known_memo(site);
  pragmacc_choice *choice = memo ? &memo->sizes[size_of(work)] : NULL;
  if (!choice || choice->skips == 0 || pragmacc_kept.followed[0] || pragmacc_kept.followed[1] ||
      !pragmacc_is_ordinary_run())
    return choose_slowly(site, work);
  choice->skips--;
  return choice->way;
}

/* A group's stretch holds its aftermath already. */
static void add_timing(const pragmacc_site *site, pragmacc_memo *memo, pragmacc_choice *choice) {
  pragmacc_int end = pragmacc_ticks();
  pragmacc_int ticks = pragmacc_min(pragmacc_max(end - memo->start, 1), 1L << LONGEST_BITS);
  pragmacc_followed_launch *followed = &memo->followed[1];
  if (choice->way == choice->best) {
    choice->workers = memo->workers;
    choice->preparation = memo->is_cold ? 0 : memo->work_start - memo->start;
  }
  if (choice->way > 0) choice->has_failed = memo->has_failed;
  followed->timing = pragmacc_add_sample(choice, ticks, memo->weight, memo->is_cold);
  followed->end = end;
  followed->weight = memo->weight;
  if (!site->kind) pragmacc_kept.followed[1] = followed->timing ? memo : NULL;
}

void pragmacc_stop_clock(pragmacc_site *site) {
  pragmacc_memo *memo = pragmacc_known_memo(site);
  if (!memo || !memo->is_running) return;
  memo->is_running = 0;
  if (memo->timed) add_timing(site, memo, memo->timed);
  __atomic_sub_fetch(&site->clocks, 1, __ATOMIC_RELAXED);
  if (pragmacc_get_settings()->profile && memo->is_original && !site->kind &&
      !(site->flags & PRAGMACC_OPTIONAL))
    pragmacc_record_original(site, memo->arrival, !memo->has_failed,
                             memo->has_failed || (memo->timed && memo->timed->has_failed));
}

void pragmacc_reweigh(pragmacc_memo *memo, double work) {
  if (memo->timed) memo->weight = weight_of(work, (int)(memo->timed - memo->sizes));
}

void pragmacc_prefer_original(pragmacc_choice *choice, pragmacc_int price) {
  int rival;
  memset(choice, 0, sizeof *choice);
  for (rival = 0; rival < PRAGMACC_RIVALS; rival++) choice->prices[rival] = price;
  choice->most = 1;
  pragmacc_take_way(choice, 0);
}

int pragmacc_put_off(const pragmacc_site *site, pragmacc_memo *memo, double work) {
  if (!may_choose(site, memo, work) || !may_run_original(site) || pragmacc_get_settings()->is_tested)
    return 0;
  memo->is_original = 1;
  memo->timed = NULL;
  return 1;
}

int pragmacc_is_worth_preparing(const pragmacc_launch *launch, pragmacc_int operations) {
  pragmacc_site *site = &launch->loop->site;
  pragmacc_memo *memo = 2 * operations > pragmacc_max(pragmacc_whole_work(launch->work), CHEAP_PREPARATION)
                            ? pragmacc_memo_of(site)
                            : NULL;
  pragmacc_choice *choice = memo ? &memo->sizes[size_of(launch->work)] : NULL;
  if (!choice || choice->is_costly || !pragmacc_put_off(site, memo, launch->work)) return 1;
  pragmacc_prefer_original(choice, operations);
  choice->is_costly = 1;
  return 0;
}

pragmacc_int pragmacc_expected_ticks(const pragmacc_launch *launch) {
  const pragmacc_memo *memo = launch->way > 0 ? pragmacc_known_memo(&launch->loop->site) : NULL;
  int size = size_of(launch->work);
  const pragmacc_choice *choice = memo ? &memo->sizes[size] : NULL;
  if (!choice || !choice->of_best.weight)
    return launch->site->flags & PRAGMACC_GUESSED ? PRAGMACC_LARGEST : pragmacc_whole_work(launch->work) / 4;
  return pragmacc_product(choice->of_best.ticks, weight_of(launch->work, size)) / choice->of_best.weight *
         pragmacc_max(choice->workers, 1);
}
