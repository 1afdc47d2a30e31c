/* The hooks that compiled .cu files call before each load and store. A kernel may use its own stack, live
   allocations of its device, pinned and shared memory and the static data of .cu files; anything else ends
   the program.
 */
#include <string.h>

#include "standin.h"

enum { CACHE_SLOTS = 251, CACHE_GRAIN = 20, MAX_STATICS = 96 };

PER_HOST_THREAD bool standin_in_kernel;
static Span allowed[CACHE_SLOTS]; /* by address: spans that this launch has already used */
static Span statics[MAX_STATICS];
static int static_count;

static Span *cache_slot(const void *address) {
  return &allowed[(uint32_t)((uintptr_t)address >> CACHE_GRAIN) % CACHE_SLOTS];
}

static const Span *statics_holding(const void *address, size_t bytes) {
  for (int i = 0; i < static_count; i++)
    if (standin_holds(statics[i], address, bytes)) return &statics[i];
  return NULL;
}

void standin_add_statics(const char *start, const char *end) {
  if (start == end || statics_holding(start, 1)) return;
  if (static_count == MAX_STATICS) standin_fault("too many libraries hold CUDA code");
  statics[static_count++] = (Span){(uintptr_t)start, end - start};
}

void standin_forget_addresses(void) {
  memset(allowed, 0, sizeof allowed);
  standin_forget_shared();
}

__attribute__((noinline)) static void check_slowly(void *address, size_t bytes, Access access) {
  if (standin_shared_access(address, bytes, access)) return;
  const char *action = access == READ ? "a kernel reads" : "a kernel writes";
  const Allocation *allocation = standin_allocation_near(address);
  const Span *data = statics_holding(address, bytes);
  if (!data) data = standin_pinned_holding(address, bytes);
  if (allocation) {
    standin_require_inside(allocation, address, bytes, action);
    if (allocation->device != standin_device) standin_fault("%s the memory of another device", action);
    *cache_slot(address) = (Span){(uintptr_t)allocation->start, allocation->bytes};
  } else if (data) {
    *cache_slot(address) = *data;
  } else if (!standin_find_shared(address) || !standin_shared_access(address, bytes, access)) {
    standin_fault("%s host memory, or memory far outside any allocation, at %p", action, address);
  }
}

static inline void check(void *address, size_t bytes, size_t alignment, Access access) {
  if (!standin_in_kernel) return;
  if ((uintptr_t)address % alignment)
    standin_fault("a kernel uses %zu bytes at the misaligned address %p", bytes, address);
  if ((uintptr_t)address - (uintptr_t)standin_fiber->stack < STACK_BYTES) return;
  if (!standin_holds(*cache_slot(address), address, bytes)) check_slowly(address, bytes, access);
}

void standin_atomic_access(void *address, size_t bytes) { check(address, bytes, bytes, ATOMIC); }

/* Only the compiler calls these, so no header declares them. */
#define HOOK(type, name, ...)                                                                                \
  type standin_##name(__VA_ARGS__);                                                                          \
  type standin_##name(__VA_ARGS__)

#define SIZED_HOOKS(bytes, alignment)                                                                        \
  HOOK(void, read##bytes, void *address) { check(address, bytes, alignment, READ); }                         \
  HOOK(void, write##bytes, void *address) { check(address, bytes, alignment, WRITE); }
SIZED_HOOKS(1, 1)
SIZED_HOOKS(2, 2)
SIZED_HOOKS(4, 4)
SIZED_HOOKS(8, 8)
SIZED_HOOKS(16, 8)
HOOK(void, read_range, void *address, size_t bytes) { check(address, bytes, 1, READ); }
HOOK(void, write_range, void *address, size_t bytes) { check(address, bytes, 1, WRITE); }
HOOK(void, init, void) {}

/* The instrumentation also turns the __atomic builtins of host code into calls. */
#define ATOMIC_HOOK(bits, name, builtin)                                                                     \
  HOOK(uint##bits##_t, atomic##bits##_##name, uint##bits##_t *place, uint##bits##_t value) {                 \
    return builtin(place, value, __ATOMIC_SEQ_CST);                                                          \
  }
#define ATOMIC_HOOKS(bits)                                                                                   \
  ATOMIC_HOOK(bits, exchange, __atomic_exchange_n)                                                           \
  ATOMIC_HOOK(bits, fetch_add, __atomic_fetch_add)                                                           \
  ATOMIC_HOOK(bits, fetch_sub, __atomic_fetch_sub)                                                           \
  HOOK(uint##bits##_t, atomic##bits##_load, const uint##bits##_t *place) {                                   \
    return __atomic_load_n(place, __ATOMIC_SEQ_CST);                                                         \
  }                                                                                                          \
  HOOK(void, atomic##bits##_store, uint##bits##_t *place, uint##bits##_t value) {                            \
    __atomic_store_n(place, value, __ATOMIC_SEQ_CST);                                                        \
  }                                                                                                          \
  HOOK(bool, atomic##bits##_compare_exchange_strong, uint##bits##_t *place, uint##bits##_t *expected,        \
       uint##bits##_t value) {                                                                               \
    return __atomic_compare_exchange_n(place, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);   \
  }
/* NOLINTBEGIN(readability-non-const-parameter): the builtins write through them */
ATOMIC_HOOKS(8)
ATOMIC_HOOKS(32)
ATOMIC_HOOKS(64)
/* NOLINTEND(readability-non-const-parameter) */
