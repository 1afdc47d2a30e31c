/* Enters what a launch will store in its group's log of writes. */
#include "tiling.h"

static void log_array(const pragmacc_launch *launch, int row) {
  pragmacc_array array;
  pragmacc_describe(&array, &launch->loop->pcc_arrays.items[row], launch->values);
  array.flags = 0; /* only its extent matters */
  if (pragmacc_measure(&array))
    pragmacc_add_to_cover(&launch->group->writes->written, array.low, array.high);
  else
    pragmacc_lose_track(launch->group);
}

int pragmacc_log_stores(pragmacc_launch *launch) {
  const pragmacc_write_log *writes = launch->group ? launch->group->writes : 0;
  const pragmacc_footprint_row *footprint;
  const pragmacc_store_row *store;
  if (!writes || !writes->epoch) return pragmacc_next_phase(launch);
  PRAGMACC_EACH(store, launch->loop->pcc_stores) log_array(launch, *store);
  PRAGMACC_EACH(footprint, launch->loop->pcc_footprints)
    if (footprint->flags & (PRAGMACC_WRITTEN | PRAGMACC_RESULT)) log_array(launch, footprint->array);
  return pragmacc_next_phase(launch);
}
