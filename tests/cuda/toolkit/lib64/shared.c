/* __shared__ variables, which are thread-local variables of the host thread that launches. Each byte
   remembers who used it and when, so a read and a write with no barrier between them are caught in either
   order. */
#include <link.h>
#include <stdlib.h>

#include "standin.h"

typedef struct {
  uint64_t time : 54, thread : 10;
} Use;

typedef struct {
  Use write, read, other_read;
} History;

static char *start;
static size_t size, history_size;
static History *histories;
static uint64_t now, block_start, block_sync, warp_sync[MAX_THREADS / WARP];

void standin_block_started(void) {
  block_start = ++now;
  standin_block_synced();
}
void standin_block_synced(void) { block_sync = ++now; }
void standin_warp_synced(int warp) { warp_sync[warp] = ++now; }
void standin_forget_shared(void) { size = 0; }

static int try_module(struct dl_phdr_info *module, size_t info_size, void *address) {
  (void)info_size;
  for (int i = 0; i < module->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
    if (segment->p_type != PT_TLS || !module->dlpi_tls_data) continue;
    if ((uintptr_t)address - (uintptr_t)module->dlpi_tls_data >= segment->p_memsz) continue;
    start = module->dlpi_tls_data;
    size = segment->p_memsz;
    return 1;
  }
  return 0;
}

bool standin_find_shared(const void *address) {
  if (!dl_iterate_phdr(try_module, (void *)address)) return false;
  if (size <= history_size) return true;
  free(histories);
  histories = calloc(history_size = size, sizeof *histories);
  if (!histories) standin_fault("the host has no memory left to follow shared memory");
  return true;
}

static void require_ordered(Use earlier, const char *this_one, const char *other_one) {
  int other = earlier.thread;
  if (earlier.time < block_sync || other == standin_thread) return;
  if (other / WARP == standin_thread / WARP && earlier.time < warp_sync[other / WARP]) return;
  standin_fault("missing barrier: a thread %s shared memory that thread %d of its block %s", this_one, other,
                other_one);
}

bool standin_shared_access(char *address, size_t bytes, Access access) {
  size_t offset = (uintptr_t)address - (uintptr_t)start;
  if (offset >= size || bytes > size - offset) return false;
  History *history = &histories[offset];
  Use use = {now, standin_thread};
  if (access == WRITE) {
    require_ordered(history->read, "writes", "reads");
    require_ordered(history->other_read, "writes", "reads");
    for (size_t i = 0; i < bytes; i++) history[i].write = use;
    return true;
  }
  require_ordered(history->write, "reads", "writes");
  /* What an earlier block left here is not this block's to see. */
  for (size_t i = 0; i < bytes && history[i].write.time < block_start; i++) {
    address[i] = GARBAGE;
    history[i].write = (Use){block_start, 0};
  }
  if (access == ATOMIC) return true;
  if (history->read.thread != use.thread) history->other_read = history->read;
  history->read = use;
  return true;
}
