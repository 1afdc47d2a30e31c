/* A launch: the limits that a GPU sets, and the state in which a kernel runs. */
#include <limits.h>
#include <string.h>

#include "standin.h"

enum { MAX_PARAMETER_BYTES = 4096 };

typedef struct {
  struct standin_kernel kernel;
  dim3 grid, block;
  _Alignas(max_align_t) char parameters[MAX_PARAMETER_BYTES];
} Launch;

/* A GPU has a rounding mode of its own. <fenv.h> would need a library that programs do not link. */
#ifdef __x86_64__
enum { DEFAULT_MODE = 0x1f80 };
static unsigned swap_mode(unsigned mode) {
  unsigned before = __builtin_ia32_stmxcsr();
  __builtin_ia32_ldmxcsr(mode);
  return before;
}
#else
enum { DEFAULT_MODE };
static unsigned swap_mode(unsigned mode) { return mode; }
#endif

static void run_kernel(void *data) {
  Launch *launch = data;
  gridDim = launch->grid;
  blockDim = launch->block;
  launch->kernel.parameters = launch->parameters;
  standin_forget_addresses();
  standin_open_heap(true);
  unsigned hosts_mode = swap_mode(DEFAULT_MODE);
  standin_in_kernel = true;
  standin_run_grid(&launch->kernel);
  standin_in_kernel = false;
  swap_mode(hosts_mode);
  standin_open_heap(false);
}

static bool fits(dim3 size, unsigned most_x, unsigned most_y, unsigned most_z) {
  return size.x && size.y && size.z && size.x <= most_x && size.y <= most_y && size.z <= most_z;
}

static cudaError_t launch(const struct standin_kernel *kernel, dim3 grid, dim3 block, size_t shared_bytes,
                          cudaStream_t stream) {
  standin_detail("grid=%u,%u,%u block=%u,%u,%u", grid.x, grid.y, grid.z, block.x, block.y, block.z);
  if (!fits(grid, INT_MAX, MAX_GRID_YZ, MAX_GRID_YZ) || !fits(block, MAX_THREADS, MAX_THREADS, MAX_BLOCK_Z) ||
      block.x * block.y * block.z > MAX_THREADS)
    return cudaErrorInvalidConfiguration;
  if (kernel->parameter_bytes > MAX_PARAMETER_BYTES || shared_bytes > MAX_SHARED)
    return cudaErrorInvalidValue;
  if (!standin_is_stream(stream)) return cudaErrorInvalidResourceHandle;
  if (!kernel->is_registered) return cudaErrorInvalidDeviceFunction;
  Launch work = {*kernel, grid, block};
  memcpy(work.parameters, kernel->parameters, kernel->parameter_bytes);
  standin_enqueue(stream, run_kernel, &work, offsetof(Launch, parameters) + kernel->parameter_bytes);
  return cudaSuccess;
}

cudaError_t standin_launch(const struct standin_kernel *kernel, const dim3 *grid, const dim3 *block,
                           size_t shared_bytes, cudaStream_t stream) {
  API_CALL("cudaLaunchKernel", launch(kernel, *grid, *block, shared_bytes, stream));
}
