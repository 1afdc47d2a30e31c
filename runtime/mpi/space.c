/* A worker's memory. Linux leaves the half of the address space that lies opposite a program's data empty, so
 * turning over one bit gives every byte of rank 0 a place, and keeps the distances between pointers. Only the
 * pages that a worker touches take memory. */
#include "mpi.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CHUNK = 1 << 21, WORTH_RETURNING = 1 << 26 };

static pragmacc_set mapped, used; /* the latter since the last fresh start */

pragmacc_int pragmacc_local_address(pragmacc_int address) {
  return (pragmacc_int)pragmacc_turned(PRAGMACC_POINTER(address));
}

/* The words that relocation changes are the pointers. */
int pragmacc_keeps_distances(const pragmacc_remote *remote, const void *environment) {
  size_t size = (size_t)remote->environment_size, at;
  char *moved = memcpy(pragmacc_must_have(malloc(size)), environment, size);
  int rises = 0, falls = 0;
  remote->relocate(moved);
  for (at = 0; at + sizeof(pragmacc_int) <= size; at += sizeof(pragmacc_int)) {
    pragmacc_int before, after;
    memcpy(&before, (const char *)environment + at, sizeof before);
    memcpy(&after, moved + at, sizeof after);
    rises |= after > before;
    falls |= after < before;
  }
  free(moved);
  return !(rises && falls);
}

static void map_chunks(pragmacc_range range) {
  char *wanted = PRAGMACC_POINTER(pragmacc_local_address(range.low));
  void *memory = mmap(wanted, (size_t)(range.high - range.low), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory != wanted)
    pragmacc_give_up("a rank cannot get memory for its slab",
                     memory == MAP_FAILED ? strerror(errno) : "the addresses are taken");
}

void pragmacc_map_range(pragmacc_range range) {
  pragmacc_set missing = {0, 0, 0};
  const pragmacc_range *each;
  range = pragmacc_between(range.low & -(pragmacc_int)CHUNK, ((range.high - 1) | (CHUNK - 1)) + 1);
  if (pragmacc_set_holds(&used, range)) return;
  pragmacc_add_range(&missing, range);
  pragmacc_remove_set(&missing, &mapped);
  PRAGMACC_EACH(each, missing) map_chunks(*each);
  pragmacc_add_range(&mapped, range);
  pragmacc_add_range(&used, range);
  pragmacc_free_set(&missing);
}

/* What the last group used is kept for the next, which is often the same. */
void pragmacc_start_afresh(void) {
  const pragmacc_range *each;
  if (pragmacc_set_bytes(&mapped) - pragmacc_set_bytes(&used) > WORTH_RETURNING) {
    pragmacc_remove_set(&mapped, &used);
    PRAGMACC_EACH(each, mapped)
      munmap(PRAGMACC_POINTER(pragmacc_local_address(each->low)), (size_t)pragmacc_length(*each));
    mapped.count = 0;
    pragmacc_add_set(&mapped, &used);
  }
  used.count = 0;
}
