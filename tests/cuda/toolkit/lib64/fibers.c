/* Stacks for the threads that wait. A context only starts a fiber: the builtin jumps make no system call. */
#include <sys/mman.h>
#include <ucontext.h>

#include "standin.h"

enum { GUARD_BYTES = 64 << 10, CACHE_LINE = 64 };

Fiber *standin_fiber;
static Fiber fibers[MAX_THREADS], *idle;
static int fiber_count;

Fiber *standin_take_fiber(void) {
  Fiber *fiber = idle;
  if (fiber) {
    idle = fiber->next_idle;
    return fiber;
  }
  char *mapping = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) standin_fault("the host has no memory left for a thread's stack");
  mprotect(mapping, GUARD_BYTES, PROT_NONE);
  fiber = &fibers[fiber_count++];
  fiber->stack = mapping + GUARD_BYTES;
  return fiber;
}

void standin_retire_fiber(Fiber *fiber) {
  fiber->next_idle = idle;
  idle = fiber;
}

__attribute__((noinline)) static void start(Fiber *fiber) {
  static ucontext_t context;
  fiber->started = true;
  getcontext(&context);
  /* Stacks that all ended at a page boundary would compete for the same few cache sets. */
  size_t stagger = (size_t)(fiber - fibers) % 128 * 5 * CACHE_LINE;
  context.uc_stack = (stack_t){.ss_sp = fiber->stack, .ss_size = STACK_BYTES - stagger};
  makecontext(&context, standin_run_threads, 0);
  setcontext(&context);
}

__attribute__((noinline)) static void resume(Fiber *fiber) {
  standin_fiber = fiber;
  if (!fiber->started) start(fiber);
  __builtin_longjmp(fiber->registers, 1);
}

void standin_switch(Fiber *from, Fiber *to) {
  if (!__builtin_setjmp(from->registers)) resume(to);
}
