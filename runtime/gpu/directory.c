/* Which bytes are current on the host, and which on the GPU. */
#include "gpu.h"

enum { FEW_BYTES = 1 << 16 };

pragmacc_int pragmacc_gpu_placement;
static pragmacc_set on_host, on_gpu;
static pragmacc_writes writes;

const pragmacc_set *pragmacc_current_on_host(void) {
  if (!on_host.items) pragmacc_add_range(&on_host, PRAGMACC_EVERYTHING);
  return &on_host;
}

const pragmacc_set *pragmacc_current_on_gpu(void) { return &on_gpu; }

pragmacc_writes *pragmacc_gpu_writes(void) { return &writes; }

int pragmacc_is_nearly_on_gpu(const pragmacc_set *bytes) {
  pragmacc_int all = 0, there = 0;
  const pragmacc_range *range;
  PRAGMACC_EACH(range, *bytes) {
    all += pragmacc_length(*range);
    there += pragmacc_bytes_within(&on_gpu, *range);
  }
  return all - there <= pragmacc_min(FEW_BYTES, all / 8);
}

void pragmacc_send_to_gpu(const pragmacc_set *bytes) {
  pragmacc_set missing;
  if (pragmacc_is_subset(bytes, &on_gpu)) return;
  missing = pragmacc_difference(bytes, &on_gpu);
  pragmacc_copy_mirrored(&missing, PRAGMACC_TO_DEVICE);
  if (pragmacc_device_works()) pragmacc_add_set(&on_gpu, bytes);
  pragmacc_free_set(&missing);
}

/* The host still has the bytes that no loop has written. */
void pragmacc_fetch_from_gpu(const pragmacc_set *bytes) {
  pragmacc_set missing = pragmacc_difference(bytes, pragmacc_current_on_host());
  pragmacc_set written = pragmacc_written_part(&writes, &missing);
  pragmacc_copy_mirrored(&written, PRAGMACC_TO_HOST);
  pragmacc_add_set(&on_host, &missing);
  pragmacc_free_set(&written);
  pragmacc_free_set(&missing);
}

void pragmacc_give_to_gpu(const pragmacc_set *bytes) {
  if (pragmacc_sets_meet(bytes, pragmacc_current_on_host())) pragmacc_remove_set(&on_host, bytes);
  pragmacc_add_set(&on_gpu, bytes);
}

void pragmacc_take_from_gpu(const pragmacc_set *bytes) {
  pragmacc_current_on_host();
  pragmacc_add_set(&on_host, bytes);
  pragmacc_remove_set(&on_gpu, bytes);
}

void pragmacc_forget_gpu_writes(const pragmacc_set *bytes) {
  pragmacc_gpu_placement += pragmacc_forget_writes(&writes, bytes);
}

void pragmacc_retire(pragmacc_range range) {
  pragmacc_set bytes = pragmacc_set_of(&range);
  pragmacc_fetch_from_gpu(&bytes);
  pragmacc_take_from_gpu(&bytes);
  pragmacc_forget_gpu_writes(&bytes);
}
