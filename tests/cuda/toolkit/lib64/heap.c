/* Device memory: one mapping an allocation, between wide margins, closed except during kernels and copies. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "standin.h"

enum { MARGIN = 1 << 20, REMEMBERED_FREES = 64 };

static Allocation *allocations; /* newest first */
static struct sigaction earlier_handler;

Allocation *standin_allocation_near(const void *address) {
  for (Allocation *each = allocations; each; each = each->next)
    if ((uintptr_t)address - ((uintptr_t)each->start - MARGIN) < each->bytes + 2 * (size_t)MARGIN)
      return each;
  return NULL;
}

void standin_require_inside(const Allocation *allocation, const void *start, size_t bytes,
                            const char *action) {
  size_t offset = (uintptr_t)start - (uintptr_t)allocation->start;
  if (allocation->freed) standin_fault("%s device memory that was freed", action);
  if (offset > allocation->bytes || bytes > allocation->bytes - offset)
    standin_fault("%s outside a device allocation: %zu bytes at offset %td of %zu", action, bytes,
                  (ptrdiff_t)offset, allocation->bytes);
}

/* Any other fault happens again on return, and then meets the earlier handler. */
static void on_fault(int signal, siginfo_t *info, void *context) {
  (void)context;
  const Allocation *allocation = standin_allocation_near(info->si_addr);
  if (allocation && standin_in_kernel)
    standin_require_inside(allocation, info->si_addr, 1, "a kernel reaches");
  if (allocation)
    standin_fault("host code touches device memory: offset %td of an allocation of %zu bytes",
                  (char *)info->si_addr - allocation->start, allocation->bytes);
  sigaction(signal, &earlier_handler, NULL);
}

static void watch_faults(void) {
  static bool watching;
  struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  if (!watching) sigaction(SIGSEGV, &action, &earlier_handler);
  watching = true;
}

void standin_open_pages(const void *start, size_t bytes, bool open) {
  size_t before = (uintptr_t)start % (size_t)getpagesize();
  if (mprotect((char *)start - before, before + bytes, open ? PROT_READ | PROT_WRITE : PROT_NONE) != 0)
    standin_fault("the host has no memory left for the device heap");
}

void standin_open_heap(bool open) {
  for (const Allocation *each = allocations; each; each = each->next)
    if (!each->freed) standin_open_pages(each->start, each->bytes, open);
}

size_t standin_bytes_in_use(void) {
  size_t bytes = 0;
  for (const Allocation *each = allocations; each; each = each->next)
    if (!each->freed && each->device == standin_device) bytes += each->bytes;
  return bytes;
}

void *standin_allocate(size_t bytes) {
  Allocation *allocation = malloc(sizeof *allocation);
  if (!allocation) return NULL;
  char *mapping =
      mmap(NULL, bytes + 2 * (size_t)MARGIN, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) {
    free(allocation);
    return NULL;
  }
  *allocation = (Allocation){mapping + MARGIN, bytes, standin_device, .next = allocations};
  allocations = allocation;
  standin_open_pages(allocation->start, bytes, true);
  memset(allocation->start, GARBAGE, bytes);
  standin_open_pages(allocation->start, bytes, false);
  watch_faults();
  return allocation->start;
}

/* The addresses stay reserved for a while, so that a use after the free is recognised. */
void standin_release(Allocation *allocation) {
  allocation->freed = true;
  madvise(allocation->start, allocation->bytes, MADV_DONTNEED);
  int remembered = 0;
  for (Allocation **link = &allocations; *link; link = &(*link)->next) {
    Allocation *each = *link;
    if (!each->freed || ++remembered <= REMEMBERED_FREES) continue;
    *link = each->next;
    munmap(each->start - MARGIN, each->bytes + 2 * (size_t)MARGIN);
    free(each);
    return;
  }
}
