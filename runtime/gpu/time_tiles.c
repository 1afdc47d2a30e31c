/* Tiles a batch of launches in time, so that its data stay in the GPU's second-level cache from one sweep to
 * the next. Neighbouring launches form a *band*. Each is skewed along its outer loop until every dependence
 * points forwards, as in tiling/tiling.h, and the band then runs one range of skewed iterations after
 * another. */
#include "gpu.h"

enum {
  CACHE_SHARE = 3, /* a tile may fill this part of the cache */
  MOST_THREAD_BYTES = 512,
  TESTED_HEIGHT = 3,
  TESTED_SKEW = 8,
  LONGEST_BAND = 32,
  MOST_TILES = 256
};

typedef struct {
  const pragmacc_waiting_launch *launches;
  int count;
  pragmacc_int skews[LONGEST_BAND];
  pragmacc_int trips, height;
  pragmacc_set hulls; /* of all that it touches */
} band;

static const pragmacc_offload *offload_of(const band *own, int i) {
  return own->launches[i].plan->run.offload;
}

/* How far ahead the earlier launch must be, in outer iterations. It is far below 0 if the two are
 * independent. */
static pragmacc_int lead_needed(const pragmacc_offload *earlier, const pragmacc_offload *later) {
  const pragmacc_offload_region *first, *second;
  pragmacc_distance distance;
  pragmacc_int lead = -PRAGMACC_SATURATED;
  PRAGMACC_EACH(first, earlier->regions)
    PRAGMACC_EACH(second, later->regions) {
      if (!((first->flags | second->flags) & PRAGMACC_WRITTEN) ||
          !pragmacc_ranges_meet(first->hull, second->hull))
        continue;
      if (first->rows.count || second->rows.count || first->part < 0 || second->part < 0)
        return PRAGMACC_SATURATED;
      if (pragmacc_find_distance(&first->footprint, &second->footprint, &distance))
        lead = pragmacc_max(lead, distance.most[0]);
    }
  return lead;
}

/* Adds the next launch, unless the skew would then be as high as a tile. */
static int try_widening(band *own) {
  const pragmacc_offload *next = offload_of(own, own->count);
  const pragmacc_offload_region *region;
  int is_forced = pragmacc_get_settings()->is_forced, i;
  pragmacc_int skew = own->count ? own->skews[own->count - 1] : 0, height;
  pragmacc_int trips = pragmacc_max(own->trips, next->launch.trips[0]), row_bytes;
  for (i = 0; i < own->count; i++)
    skew = pragmacc_max(skew, own->skews[i] + lead_needed(offload_of(own, i), next));
  PRAGMACC_EACH(region, next->regions) pragmacc_add_range(&own->hulls, region->hull);
  row_bytes = pragmacc_max(pragmacc_set_bytes(&own->hulls) / pragmacc_max(trips, 1), 1);
  height = pragmacc_device_cache() / CACHE_SHARE / row_bytes - skew;
  if (is_forced) height = pragmacc_max(TESTED_HEIGHT, trips / TESTED_SKEW);
  if (own->count > 0 && skew > (is_forced ? TESTED_SKEW : height)) return 0;
  own->skews[own->count++] = skew;
  own->trips = trips;
  own->height = height;
  return 1;
}

/* A thread for a whole column has so much data that a tile of them would leave most of the GPU idle. */
static int has_light_threads(const band *own) {
  double threads = 0;
  int i;
  for (i = 0; i < own->count; i++) threads += pragmacc_count_gpu_threads(offload_of(own, i)) / own->count;
  return pragmacc_get_settings()->is_forced ||
         (double)pragmacc_set_bytes(&own->hulls) <= threads * MOST_THREAD_BYTES;
}

static void run_band(const band *own, pragmacc_int height, char *environments) {
  pragmacc_int position;
  int i;
  for (position = 0; position < own->trips + own->skews[own->count - 1]; position += height)
    for (i = 0; i < own->count; i++) {
      pragmacc_range span = pragmacc_between(position - own->skews[i], position + height - own->skews[i]);
      span = pragmacc_common(span, offload_of(own, i)->share.spans[0]);
      if (pragmacc_length(span) > 0) pragmacc_launch_waiting(&own->launches[i], environments, span);
    }
}

pragmacc_int pragmacc_launch_in_tiles(const pragmacc_waiting_launch *launches, pragmacc_int count,
                                      char *environments, int only_counts) {
  pragmacc_int tiled = 0, first;
  band own;
  for (first = 0; first < count; first += own.count) {
    int gains;
    own = (band){launches + first};
    while (first + own.count < count && own.count < LONGEST_BAND && try_widening(&own)) continue;
    gains = own.count > 1 && own.height > 0 && 2 * own.height < own.trips &&
            own.trips / own.height <= MOST_TILES && has_light_threads(&own);
    pragmacc_free_set(&own.hulls);
    tiled += gains ? own.count : 0;
    if (!only_counts) run_band(&own, gains ? own.height : PRAGMACC_SATURATED, environments);
  }
  return tiled;
}
