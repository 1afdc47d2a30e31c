/* Tells a gain from noise, by ranks, which a stray slow run hardly moves. */
#include "trial/trial.h"

#define LEAST_GAIN 0.03
#define PLAIN_GAIN 0.15
#define LEAST_LOSS 0.01

/* The time that `rank` others are below. */
static double ranked(Times times, int rank) {
  FOR_EACH(time, times) {
    int below = 0, not_above = 0;
    FOR_EACH(other, times) {
      below += other < time;
      not_above += other <= time;
    }
    if (below <= rank && rank < not_above) return time;
  }
  return 0;
}

double median_of(Times times) {
  return (ranked(times, (times.count - 1) / 2) + ranked(times, times.count / 2)) / 2;
}

bool is_gain(double seconds, double before) { return seconds < (1 - LEAST_GAIN) * before; }

/* All but one of the challenger's runs must beat every run of the holder. With five runs each, a variant that
 * is no better does so once in 42 duels. */
Comparison compare_times(Times challenger, Times holder) {
  int misses = 0;
  FOR_EACH(time, challenger) misses += time >= ranked(holder, 0);
  if (misses > 1) return COMPARISON_LOST;
  if (challenger.count >= MOST_PAIRS)
    return is_gain(median_of(challenger), median_of(holder)) ? COMPARISON_WON : COMPARISON_LOST;
  bool is_plain = ranked(challenger, challenger.count - 1) < (1 - PLAIN_GAIN) * ranked(holder, 0);
  return challenger.count >= FEWEST_PAIRS && is_plain ? COMPARISON_WON : COMPARISON_OPEN;
}

bool seems_slower(Times times, Times before) {
  return median_of(times) > (1 + LEAST_LOSS) * median_of(before) &&
         ranked(times, 0) > (1 + LEAST_LOSS) * ranked(before, 0);
}
