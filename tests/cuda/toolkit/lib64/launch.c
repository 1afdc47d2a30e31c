/* A launch: the limits that a GPU sets, and the state in which a kernel runs. */
#include <limits.h>

#include "standin.h"

enum { MAX_PARAMETER_BYTES = 4096 };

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
  gridDim = grid;
  blockDim = block;
  standin_forget_addresses();
  standin_open_heap(true);
  standin_in_kernel = true;
  standin_run_grid(kernel);
  standin_in_kernel = false;
  standin_open_heap(false);
  return cudaSuccess;
}

cudaError_t standin_launch(const struct standin_kernel *kernel, const dim3 *grid, const dim3 *block,
                           size_t shared_bytes, cudaStream_t stream) {
  API_CALL("cudaLaunchKernel", launch(kernel, *grid, *block, shared_bytes, stream));
}
