/* The device's memory. CUDA takes long to allocate, and waits for all kernels when it frees, so blocks that
 * are given back serve the next request of about their size. Work in one stream keeps its order, so the next
 * user need not wait for the last. */
#include "gpu.h"

#include <stddef.h>

enum { MOST_IDLE_BLOCKS = 512 };

typedef struct {
  void *memory;
  pragmacc_int bytes;
  int is_idle;
} pool_block;

typedef PRAGMACC_LIST(pool_block) list_of_blocks;
static list_of_blocks blocks;
static pragmacc_int budget, allocated;
static int idle_blocks;

/* CUDA rounds allocations up, and needs some memory of its own to run kernels. */
static const char *measure_budget(const pragmacc_device_driver *driver, pragmacc_int *bytes) {
  const char *error = driver->free_bytes(bytes);
  *bytes += allocated - *bytes / 16;
  if (pragmacc_users_memory()) *bytes = pragmacc_min(*bytes, pragmacc_users_memory());
  return error;
}

const char *pragmacc_open_pool(const pragmacc_device_driver *driver) {
  return measure_budget(driver, &budget);
}

pragmacc_int pragmacc_device_budget(void) { return budget; }

pragmacc_int pragmacc_device_room(void) {
  pragmacc_int bytes = 0;
  return pragmacc_device_did("cannot measure the GPU's memory", pragmacc_device()->free_bytes(&bytes))
             ? bytes + allocated
             : PRAGMACC_SATURATED;
}

int pragmacc_release_idle_blocks(void) {
  int had_any = idle_blocks > 0;
  pragmacc_int i;
  for (i = blocks.count - 1; i >= 0; i--) {
    if (!blocks.items[i].is_idle) continue;
    pragmacc_device_did("cannot free memory on the GPU", pragmacc_device()->release(blocks.items[i].memory));
    allocated -= blocks.items[i].bytes;
    blocks.items[i] = blocks.items[--blocks.count];
  }
  idle_blocks = 0;
  return had_any;
}

static pool_block *best_idle_block(pragmacc_int bytes) {
  pool_block *each, *best = NULL;
  PRAGMACC_EACH(each, blocks)
    if (each->is_idle && each->bytes >= bytes &&
        each->bytes - bytes <= bytes / 16 + PRAGMACC_DEVICE_ALIGNMENT && (!best || each->bytes < best->bytes))
      best = each;
  return best;
}

void *pragmacc_device_allocate(pragmacc_int bytes) {
  pool_block *block = best_idle_block(bytes);
  void *memory = NULL;
  if (block) {
    idle_blocks--;
    block->is_idle = 0;
    return block->memory;
  }
  while (allocated + bytes > budget || pragmacc_device()->allocate(&memory, bytes))
    if (!pragmacc_release_idle_blocks()) return NULL;
  allocated += bytes;
  *PRAGMACC_APPEND(blocks) = (pool_block){memory, bytes, 0};
  return memory;
}

void pragmacc_device_free(void *memory) {
  pool_block *each;
  if (idle_blocks == MOST_IDLE_BLOCKS) pragmacc_release_idle_blocks();
  PRAGMACC_EACH(each, blocks)
    if (each->memory == memory) idle_blocks += each->is_idle = 1;
}

int pragmacc_review_budget(void) {
  pragmacc_int now;
  if (!pragmacc_device_did("cannot measure the GPU's memory", measure_budget(pragmacc_device(), &now)) ||
      now >= budget)
    return 0;
  budget = now;
  return 1;
}
