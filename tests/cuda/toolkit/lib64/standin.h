/* What the files of the stand-in's library share. One lock, held through each call, guards all of it. */
#ifndef STANDIN_H
#define STANDIN_H

#include <stdbool.h>
#include <stdint.h>

#include "../include/standin_kernel.h"

enum { WARP = 32, MAX_THREADS = 1024, MAX_BLOCK_Z = 64, MAX_GRID_YZ = 65535, MAX_SHARED = 48 << 10 };
/* Doubles and floats made of this byte are huge, and spoil any result that they enter. */
enum { GARBAGE = 0x7e };

#define PER_HOST_THREAD __thread __attribute__((tls_model("initial-exec")))

/* calls.c */

/* The body of an API function: `work` runs under the lock, unless the call is to fail. */
#define API_CALL(name, work)                                                                                 \
  cudaError_t early = standin_enter(name);                                                                   \
  return standin_leave(name, early ? early : (work))
cudaError_t standin_enter(const char *name);
cudaError_t standin_leave(const char *name, cudaError_t error);
/* Adds to the call's line in the log. */
__attribute__((format(printf, 1, 2))) void standin_detail(const char *format, ...);
__attribute__((format(printf, 1, 2), noreturn)) void standin_fault(const char *format, ...);
/* The number in an environment variable, with an optional K, M or G. */
size_t standin_setting(const char *variable, size_t otherwise);

/* devices.c */

extern PER_HOST_THREAD int standin_device;
int standin_device_count(void);
size_t standin_capacity(void);
int standin_driver_version(void);

/* lists.c */

typedef struct Handle {
  struct Handle *next;
  int device;
} Handle;

typedef void Job(void *data);

typedef struct Work {
  struct Work *next;
  Job *job;
  int device;
  size_t bytes;
  _Alignas(max_align_t) char data[];
} Work;

typedef struct {
  Work *first, *last;
} WorkList;

void *standin_zeroed(size_t bytes);
/* Returns a zeroed struct of that size, which starts with a Handle. */
void *standin_new_handle(Handle **list, size_t bytes);
bool standin_is_live(const Handle *list, const void *handle);
/* Returns whether it was in the list. */
bool standin_unlink(Handle **list, const void *handle);
void standin_append_work(WorkList *list, Job *job, const void *data, size_t bytes);
void standin_run_first(WorkList *list);

/* streams.c */

bool standin_is_stream(cudaStream_t stream);
/* The job gets a copy of the data. In the default stream it runs at once. */
void standin_enqueue(cudaStream_t stream, Job *job, const void *data, size_t bytes);
void standin_finish_stream(cudaStream_t stream);
void standin_finish_device(void);
/* Where the stream's work goes instead; null for a stream that cannot be captured. */
WorkList **standin_capture_of(cudaStream_t stream);

/* graphs.c */

/* `action` is like "allocates". */
void standin_forbid_in_capture(const char *action);

/* pinned.c */

typedef struct {
  uintptr_t start;
  size_t bytes;
} Span;

static inline bool standin_holds(Span span, const void *address, size_t bytes) {
  size_t offset = (uintptr_t)address - span.start;
  return offset < span.bytes && bytes <= span.bytes - offset;
}

const Span *standin_pinned_holding(const void *address, size_t bytes);

/* heap.c */

typedef struct Allocation {
  char *start;
  size_t bytes;
  int device;
  bool freed;
  struct Allocation *next;
} Allocation;

void *standin_allocate(size_t bytes);
void standin_release(Allocation *allocation);
size_t standin_bytes_in_use(void);
/* The allocation, live or lately freed, in or next to which the address lies; else null. */
Allocation *standin_allocation_near(const void *address);
/* Device pages can be touched only between an opening and a closing. */
void standin_open_pages(const void *start, size_t bytes, bool open);
void standin_open_heap(bool open);
/* Ends the program unless the bytes lie in the live allocation. `action` is like "a kernel reads". */
void standin_require_inside(const Allocation *allocation, const void *start, size_t bytes,
                            const char *action);

/* fibers.c */

typedef struct Fiber {
  void *registers[5];
  char *stack;
  bool started;
  struct Fiber *next_idle;
} Fiber;

enum { STACK_BYTES = 576 << 10 }; /* a GPU thread has at most 512 KB */
extern Fiber *standin_fiber;      /* the one that runs */
/* An idle fiber, or a new one, which will start in standin_run_threads. */
Fiber *standin_take_fiber(void);
void standin_retire_fiber(Fiber *fiber);
void standin_switch(Fiber *from, Fiber *to);

/* threads.c */

extern uint3 threadIdx, blockIdx;
extern dim3 blockDim, gridDim;
extern int standin_thread; /* the number, in its block, of the one that runs */
void standin_run_grid(const struct standin_kernel *launched);
__attribute__((noreturn)) void standin_run_threads(void);

/* access.c */

typedef enum { READ, WRITE, ATOMIC } Access;
extern PER_HOST_THREAD bool standin_in_kernel;
/* Drops what was remembered about addresses during the last launch. */
void standin_forget_addresses(void);

/* shared.c */

/* Looks for the __shared__ variables that the address is among, and makes them the current ones. */
bool standin_find_shared(const void *address);
void standin_forget_shared(void);
/* Checks an access to the current __shared__ variables; false if it is to something else. */
bool standin_shared_access(char *address, size_t bytes, Access access);
void standin_block_started(void);
void standin_block_synced(void);
void standin_warp_synced(int warp);

#endif
