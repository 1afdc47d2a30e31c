/* Stacks for work that may need as much as the caller has. Pages cost nothing until they are touched. */
#include "threads.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { GUARD_BYTES = 1 << 20, HEADER_BYTES = 64 };
/* A kernel may hold several copies of its loop's body. */
enum { ARRAY_COPIES = 4 };
/* Of a limited address space, stacks may take the first fraction while a loop runs, and keep the second. */
enum { BUSY_FRACTION = 4, IDLE_FRACTION = 32 };

/* Counts for a stack without a limit. */
#define LARGEST_STACK (1L << 35)

/* It lies at the top of its stack. */
typedef struct spare_stack {
  struct spare_stack *next;
  pragmacc_int bytes;
} spare_stack;

static spare_stack *spares;
static pragmacc_int mapped_bytes, kept_bytes;
/* The size of this thread's stack, or of the one that it stands in for. 0 until it is known. */
static PRAGMACC_THREAD_LOCAL pragmacc_int own_bytes;

enum { AS_LIMITED = -1 };

static pragmacc_int limit_of(int resource) {
  struct rlimit limit;
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur > (unsigned long)PRAGMACC_SATURATED)
    return PRAGMACC_SATURATED;
  return (pragmacc_int)limit.rlim_cur;
}

static pragmacc_int address_space(void) { return pragmacc_min(limit_of(RLIMIT_AS), limit_of(RLIMIT_DATA)); }
pragmacc_int pragmacc_spare_address_space(void) { return address_space() / IDLE_FRACTION; }

static pragmacc_int size_of_own_stack(void) {
  pthread_attr_t attributes;
  size_t bytes = LARGEST_STACK;
  if (syscall(SYS_gettid) == getpid() || pthread_getattr_np(pthread_self(), &attributes) != 0)
    return AS_LIMITED;
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
  return (pragmacc_int)bytes;
}

/* The first thread's stack grows up to a limit that the program may change. None outgrows the memory. */
pragmacc_int pragmacc_callers_stack(void) {
  pragmacc_int bytes;
  if (!own_bytes) own_bytes = size_of_own_stack();
  bytes = own_bytes == AS_LIMITED ? limit_of(RLIMIT_STACK) : own_bytes;
  if (bytes < PRAGMACC_SATURATED) return pragmacc_min(bytes, PRAGMACC_LARGEST);
  return pragmacc_min(pragmacc_get_settings()->memory_bytes, LARGEST_STACK);
}

/* The caller's frame holds the original loop's arrays already, so with large ones it moves too. */
void pragmacc_size_stacks(pragmacc_context *context, const pragmacc_site *site, pragmacc_int array_bytes) {
  pragmacc_int arrays = pragmacc_min(pragmacc_max(array_bytes, 0), PRAGMACC_LARGEST);
  context->moves_caller = arrays > PRAGMACC_SMALL_ARRAYS;
  context->is_deep = context->moves_caller || (site->flags & PRAGMACC_DEEP);
  context->more_stack = context->moves_caller ? ARRAY_COPIES * arrays : 0;
  context->is_alone = pragmacc_is_bound_to_caller(site);
}

static char *low_end(spare_stack *stack) { return (char *)stack + HEADER_BYTES - stack->bytes - GUARD_BYTES; }

static void unmap_spares(pragmacc_int most_bytes) {
  while (spares && mapped_bytes > most_bytes) {
    spare_stack *stack = spares;
    spares = stack->next;
    mapped_bytes -= stack->bytes;
    munmap(low_end(stack), (size_t)(GUARD_BYTES + stack->bytes));
  }
}

/* At exit, or when the library is unloaded. */
static void unmap_all(void) {
  pragmacc_lock();
  unmap_spares(kept_bytes = 0);
  pragmacc_unlock();
}

static spare_stack *new_stack(pragmacc_int bytes) {
  pragmacc_int space = address_space();
  spare_stack *stack;
  char *low;
  if (!kept_bytes && atexit(unmap_all) != 0) return NULL;
  kept_bytes = space / IDLE_FRACTION + 1;
  if (mapped_bytes + bytes > space / BUSY_FRACTION) return NULL;
  low = mmap(NULL, (size_t)(GUARD_BYTES + bytes), PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (low == MAP_FAILED) return NULL;
  mprotect(low, GUARD_BYTES, PROT_NONE);
  stack = (spare_stack *)(low + GUARD_BYTES + bytes - HEADER_BYTES);
  stack->bytes = bytes;
  mapped_bytes += bytes;
  return stack;
}

/* Spares that are too small would only pile up. */
static void *take_stack(pragmacc_int bytes) {
  spare_stack **link = &spares, *stack;
#if !defined(__x86_64__) && !defined(__aarch64__)
  return NULL;
#endif
  while (*link && (*link)->bytes < bytes) link = &(*link)->next;
  if (!(stack = *link)) {
    unmap_spares(0);
    return new_stack(bytes);
  }
  *link = stack->next;
  return stack;
}

int pragmacc_take_stacks(pragmacc_deep_work *deep, const pragmacc_context *context, int threads) {
  pragmacc_int bytes;
  int count = !context->moves_caller;
  deep->stacks[0] = NULL;
  deep->callers_bytes = pragmacc_callers_stack();
  bytes = ((deep->callers_bytes + context->more_stack) | (GUARD_BYTES - 1)) + 1;
  if (threads > 1) pragmacc_swap_signal_mask(NULL, &deep->signal_mask);
  pragmacc_lock();
  while (count < threads && (deep->stacks[count] = take_stack(bytes))) count++;
  pragmacc_unlock();
  return count;
}

/* In reverse, so that each member gets the same one next time. */
void pragmacc_return_stacks(const pragmacc_deep_work *deep, int threads) {
  pragmacc_lock();
  while (threads-- > 0) {
    spare_stack *stack = deep->stacks[threads];
    if (!stack) continue;
    stack->next = spares;
    spares = stack;
  }
  unmap_spares(kept_bytes);
  pragmacc_unlock();
}

/* Not by <ucontext.h>, which musl lacks and sanitizers warn about. Out of line, so that the registers which a
 * call may change hold nothing. Its frame pointer lets a debugger find the way back. */
__attribute__((__noinline__)) void pragmacc_call_on_stack(void *top, void (*function)(void *),
                                                          void *argument) {
  __asm__ volatile("" : : "r"(__builtin_frame_address(0)));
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

typedef struct {
  const pragmacc_deep_work *deep;
  int thread, team;
} deep_call;

static void make_call(void *argument) {
  const deep_call *call = argument;
  call->deep->work(call->deep->state, call->thread, call->team);
}

/* Such work may raise signals or start processes, so it has the caller's signal mask too. */
void pragmacc_work_on_stack(void *state, int thread, int team) {
  pragmacc_int outer_bytes = own_bytes;
  unsigned long outer_mask;
  deep_call call;
  call.deep = state;
  call.thread = thread;
  call.team = team;
  own_bytes = call.deep->callers_bytes;
  if (thread > 0) pragmacc_swap_signal_mask(&call.deep->signal_mask, &outer_mask);
  if (call.deep->stacks[thread])
    pragmacc_call_on_stack(call.deep->stacks[thread], make_call, &call);
  else
    make_call(&call);
  if (thread > 0) pragmacc_swap_signal_mask(&outer_mask, NULL);
  own_bytes = outer_bytes;
}
