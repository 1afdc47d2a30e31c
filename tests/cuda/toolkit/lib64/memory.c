/* The calls that allocate, copy and fill. A wrong pointer ends the program: an error code could be swallowed.
 */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "standin.h"

typedef struct {
  char *start;
  size_t pitch;
} Rows;

static size_t bytes_left(void) { return standin_capacity() - standin_bytes_in_use(); }

static cudaError_t allocate(void **pointer, size_t bytes) {
  standin_detail("bytes=%zu", bytes);
  *pointer = bytes && bytes <= bytes_left() ? standin_allocate(bytes) : NULL;
  return *pointer || !bytes ? cudaSuccess : cudaErrorMemoryAllocation;
}

static cudaError_t release(void *pointer) {
  if (!pointer) return cudaSuccess;
  Allocation *allocation = standin_allocation_near(pointer);
  if (!allocation || allocation->start != pointer || allocation->freed)
    standin_fault("cudaFree is given %p, which is not a live device allocation", pointer);
  standin_detail("bytes=%zu", allocation->bytes);
  standin_release(allocation);
  return cudaSuccess;
}

static void require_side(const void *start, size_t bytes, bool on_device, const char *action) {
  const Allocation *allocation = standin_allocation_near(start);
  if (on_device != (allocation != NULL))
    standin_fault("%s %s memory where %s memory is expected", action, on_device ? "host" : "device",
                  on_device ? "device" : "host");
  if (allocation) standin_require_inside(allocation, start, bytes, action);
}

static cudaError_t copy(Rows to, Rows from, size_t width, size_t height, enum cudaMemcpyKind kind,
                        cudaStream_t stream) {
  if (!standin_is_stream(stream)) return cudaErrorInvalidResourceHandle;
  if (width == 0 || height == 0) return cudaSuccess;
  bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  if (kind == cudaMemcpyDefault) {
    to_device = standin_allocation_near(to.start);
    from_device = standin_allocation_near(from.start);
  }
  standin_detail("from=%s to=%s bytes=%zu", from_device ? "device" : "host", to_device ? "device" : "host",
                 width * height);
  size_t to_span = (height - 1) * to.pitch + width, from_span = (height - 1) * from.pitch + width;
  require_side(to.start, to_span, to_device, "a copy writes");
  require_side(from.start, from_span, from_device, "a copy reads");
  if (height == 1 && to.start < from.start + width && from.start < to.start + width)
    standin_fault("the two sides of a copy overlap");
  if (to_device) standin_open_pages(to.start, to_span, true);
  if (from_device) standin_open_pages(from.start, from_span, true);
  for (size_t row = 0; row < height; row++)
    memcpy(to.start + row * to.pitch, from.start + row * from.pitch, width);
  if (to_device) standin_open_pages(to.start, to_span, false);
  if (from_device) standin_open_pages(from.start, from_span, false);
  return cudaSuccess;
}

static cudaError_t copy_pitched(Rows to, Rows from, size_t width, size_t height, enum cudaMemcpyKind kind,
                                cudaStream_t stream) {
  if (width > to.pitch || width > from.pitch || to.pitch > INT_MAX || from.pitch > INT_MAX)
    return cudaErrorInvalidPitchValue;
  return copy(to, from, width, height, kind, stream);
}

static cudaError_t fill(void *to, int value, size_t bytes, cudaStream_t stream) {
  if (!standin_is_stream(stream)) return cudaErrorInvalidResourceHandle;
  if (bytes == 0) return cudaSuccess;
  standin_detail("bytes=%zu", bytes);
  require_side(to, bytes, true, "a memset writes");
  standin_open_pages(to, bytes, true);
  memset(to, value, bytes);
  standin_open_pages(to, bytes, false);
  return cudaSuccess;
}

static cudaError_t get_info(size_t *available, size_t *total) {
  *available = bytes_left();
  *total = standin_capacity();
  return cudaSuccess;
}

cudaError_t cudaMalloc(void **pointer, size_t bytes) { API_CALL(__func__, allocate(pointer, bytes)); }

cudaError_t cudaFree(void *pointer) { API_CALL(__func__, release(pointer)); }

cudaError_t cudaMallocHost(void **pointer, size_t bytes) {
  API_CALL(__func__, (*pointer = malloc(bytes)) ? cudaSuccess : cudaErrorMemoryAllocation);
}

cudaError_t cudaFreeHost(void *pointer) { API_CALL(__func__, (free(pointer), cudaSuccess)); }

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
  API_CALL(__func__, get_info(available, total));
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind) {
  API_CALL(__func__, copy((Rows){to}, (Rows){(char *)from}, bytes, 1, kind, NULL));
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
  API_CALL(__func__, copy((Rows){to}, (Rows){(char *)from}, bytes, 1, kind, stream));
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                         size_t height, enum cudaMemcpyKind kind) {
  API_CALL(__func__,
           copy_pitched((Rows){to, to_pitch}, (Rows){(char *)from, from_pitch}, width, height, kind, NULL));
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                              size_t height, enum cudaMemcpyKind kind, cudaStream_t stream) {
  API_CALL(__func__,
           copy_pitched((Rows){to, to_pitch}, (Rows){(char *)from, from_pitch}, width, height, kind, stream));
}

cudaError_t cudaMemset(void *to, int value, size_t bytes) {
  API_CALL(__func__, fill(to, value, bytes, NULL));
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream) {
  API_CALL(__func__, fill(to, value, bytes, stream));
}
