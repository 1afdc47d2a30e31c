/* Memory that a thread keeps from one loop to the next, and that is freed when the thread ends. */
#include "threads.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct pragmacc_kept_block {
  struct pragmacc_kept_block *next, **link;
} kept_block;

typedef struct {
  pthread_key_t key;
  int is_open, was_opened;
} ending_hook;

PRAGMACC_THREAD_LOCAL pragmacc_kept_memory pragmacc_kept;
/* Each library has its own, because the key's destructor is its code. */
__attribute__((__visibility__("hidden"))) ending_hook pragmacc_keeping;

void pragmacc_free_kept(void *memory) {
  kept_block *block = memory;
  if (!block--) return;
  if ((*block->link = block->next)) block->next->link = block->link;
  free(block);
}

void pragmacc_free_all_kept(void *unused) {
  kept_block *block, *next;
  (void)unused;
  for (block = pragmacc_kept.blocks; block; block = next) {
    next = block->next;
    free(block);
  }
  memset(&pragmacc_kept, 0, sizeof pragmacc_kept);
}

/* At exit, or when the library is unloaded. A team that is still running may use the memory. */
static void close_hook(void) {
  pragmacc_lock();
  pragmacc_keeping.is_open = 0;
  pthread_key_delete(pragmacc_keeping.key);
  pragmacc_unlock();
  if (!pragmacc_this_thread.team) pragmacc_free_all_kept(NULL);
}

static int hook_thread(void) {
  ending_hook *hook = &pragmacc_keeping;
  int is_hooked;
  pragmacc_lock();
  if (!hook->was_opened)
    hook->is_open = pthread_key_create(&hook->key, pragmacc_free_all_kept) == 0 && atexit(close_hook) == 0;
  hook->was_opened = 1;
  is_hooked = hook->is_open && pthread_setspecific(hook->key, hook) == 0;
  pragmacc_unlock();
  return is_hooked;
}

void *pragmacc_keep(pragmacc_int bytes) {
  int saved = errno;
  kept_block *block = hook_thread() ? calloc(1, sizeof *block + (size_t)bytes) : NULL;
  errno = saved;
  if (!block) return NULL;
  if ((block->next = pragmacc_kept.blocks)) block->next->link = &block->next;
  *(block->link = &pragmacc_kept.blocks) = block;
  return block + 1;
}
