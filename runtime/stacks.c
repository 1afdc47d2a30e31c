/* The stacks that tasks run on. An OpenMP thread's own may be much smaller than the caller's, and a task
 * needs more than the call that it stands for. Pages cost nothing until they are touched. */
#include "tasks.h"

#include <pthread.h>
#include <sys/mman.h>

enum { GUARD_BYTES = 1 << 20, HEADER_BYTES = 64, MARGIN = 4 };

/* Counts for a stack without a limit. */
#define LARGEST_STACK (1L << 32)

/* It lies at the top of its stack. */
typedef struct spare_stack {
  struct spare_stack *next;
  pragmacc_int bytes;
} spare_stack;

static spare_stack *spares;

static pragmacc_int own_stack_bytes(void) {
  pthread_attr_t attributes;
  size_t bytes = LARGEST_STACK;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return LARGEST_STACK;
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
  return bytes < LARGEST_STACK ? (pragmacc_int)bytes : LARGEST_STACK;
}

pragmacc_int pragmacc_deep_stack_bytes(void) {
  static __thread pragmacc_int bytes;
  if (!bytes) bytes = (MARGIN * (own_stack_bytes() + PRAGMACC_TASK_STACK) | (GUARD_BYTES - 1)) + 1;
  return bytes;
}

static spare_stack *new_stack(pragmacc_int bytes) {
  spare_stack *stack;
  char *low = mmap(NULL, (size_t)(GUARD_BYTES + bytes), PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (low == MAP_FAILED) return NULL;
  mprotect(low, GUARD_BYTES, PROT_NONE);
  stack = (spare_stack *)(low + GUARD_BYTES + bytes - HEADER_BYTES);
  stack->bytes = bytes;
  return stack;
}

void *pragmacc_take_stack(pragmacc_int bytes) {
  spare_stack **link = &spares, *stack;
#if !defined(__x86_64__) && !defined(__aarch64__)
  return NULL;
#endif
  pragmacc_lock();
  while (*link && (*link)->bytes < bytes) link = &(*link)->next;
  stack = *link;
  if (stack) *link = stack->next;
  pragmacc_unlock();
  return stack ? stack : new_stack(bytes);
}

void pragmacc_return_stack(void *top) {
  spare_stack *stack = top;
  pragmacc_lock();
  stack->next = spares;
  spares = stack;
  pragmacc_unlock();
}

/* Not by <ucontext.h>, which musl lacks and sanitizers warn about. Out of line, so that the registers which a
 * call may change hold nothing. */
__attribute__((__noinline__)) void pragmacc_call_on_stack(void *top, void (*function)(void *),
                                                          void *argument) {
#if defined(__x86_64__)
  __asm__ volatile("mov %%rsp, %%rbx; mov %0, %%rsp; call *%1; mov %%rbx, %%rsp"
                   : "+d"(top), "+S"(function), "+D"(argument)
                   :
                   : "rax", "rbx", "rcx", "r8", "r9", "r10", "r11", "cc", "memory");
#elif defined(__aarch64__)
  __asm__ volatile("mov x19, sp; mov sp, %0; mov x0, %2; blr %1; mov sp, x19"
                   :
                   : "r"(top), "r"(function), "r"(argument)
                   : "x0", "x19", "x30", "cc", "memory");
#else
  (void)top;
  function(argument);
#endif
}
