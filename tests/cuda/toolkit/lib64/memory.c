/* The calls that allocate, copy and fill. A wrong pointer ends the program: an error code could be swallowed.
 */
#include <limits.h>
#include <string.h>

#include "standin.h"

typedef struct {
  char *start;
  size_t pitch;
} Rows;

typedef struct {
  Rows to, from;
  size_t width, height;
  bool to_device, from_device;
} Copy;

typedef struct {
  void *to;
  int value;
  size_t bytes;
} Fill;

static size_t bytes_left(void) { return standin_capacity() - standin_bytes_in_use(); }

static cudaError_t allocate(void **pointer, size_t bytes) {
  standin_forbid_in_capture("allocates");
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
  standin_finish_device();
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

static size_t span_of(const Copy *copy, Rows side) { return (copy->height - 1) * side.pitch + copy->width; }

static void check_copy(const Copy *copy) {
  const char *to = copy->to.start, *from = copy->from.start;
  require_side(to, span_of(copy, copy->to), copy->to_device, "a copy writes");
  require_side(from, span_of(copy, copy->from), copy->from_device, "a copy reads");
  if (copy->height == 1 && to < from + copy->width && from < to + copy->width)
    standin_fault("the two sides of a copy overlap");
}

static void open_sides(const Copy *copy, bool open) {
  if (copy->to_device) standin_open_pages(copy->to.start, span_of(copy, copy->to), open);
  if (copy->from_device) standin_open_pages(copy->from.start, span_of(copy, copy->from), open);
}

static void run_copy(void *data) {
  const Copy *copy = data;
  check_copy(copy);
  open_sides(copy, true);
  for (size_t row = 0; row < copy->height; row++)
    memcpy(copy->to.start + row * copy->to.pitch, copy->from.start + row * copy->from.pitch, copy->width);
  open_sides(copy, false);
}

static const char *side_name(const Copy *copy, Rows side, bool on_device) {
  return on_device ? "device" : standin_pinned_holding(side.start, span_of(copy, side)) ? "pinned" : "host";
}

/* As in CUDA, a copy of memory that is not pinned is done before its call returns. */
static cudaError_t copy(Rows to, Rows from, size_t width, size_t height, enum cudaMemcpyKind kind,
                        cudaStream_t stream) {
  if (!standin_is_stream(stream)) return cudaErrorInvalidResourceHandle;
  if (width == 0 || height == 0) return cudaSuccess;
  Copy work = {to,
               from,
               width,
               height,
               kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice,
               kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice};
  if (kind == cudaMemcpyDefault) {
    work.to_device = standin_allocation_near(to.start);
    work.from_device = standin_allocation_near(from.start);
  }
  const char *source = side_name(&work, from, work.from_device),
             *target = side_name(&work, to, work.to_device);
  standin_detail("from=%s to=%s bytes=%zu", source, target, width * height);
  check_copy(&work);
  standin_enqueue(stream, run_copy, &work, sizeof work);
  if (strcmp(source, "host") == 0 || strcmp(target, "host") == 0) standin_finish_stream(stream);
  return cudaSuccess;
}

static cudaError_t copy_pitched(Rows to, Rows from, size_t width, size_t height, enum cudaMemcpyKind kind,
                                cudaStream_t stream) {
  if (width > to.pitch || width > from.pitch || to.pitch > INT_MAX || from.pitch > INT_MAX)
    return cudaErrorInvalidPitchValue;
  return copy(to, from, width, height, kind, stream);
}

static void run_fill(void *data) {
  const Fill *fill = data;
  require_side(fill->to, fill->bytes, true, "a memset writes");
  standin_open_pages(fill->to, fill->bytes, true);
  memset(fill->to, fill->value, fill->bytes);
  standin_open_pages(fill->to, fill->bytes, false);
}

static cudaError_t fill(void *to, int value, size_t bytes, cudaStream_t stream) {
  if (!standin_is_stream(stream)) return cudaErrorInvalidResourceHandle;
  if (bytes == 0) return cudaSuccess;
  standin_detail("bytes=%zu", bytes);
  standin_enqueue(stream, run_fill, &(Fill){to, value, bytes}, sizeof(Fill));
  return cudaSuccess;
}

static cudaError_t get_info(size_t *available, size_t *total) {
  *available = bytes_left();
  *total = standin_capacity();
  return cudaSuccess;
}

cudaError_t cudaMalloc(void **pointer, size_t bytes) { API_CALL(__func__, allocate(pointer, bytes)); }

cudaError_t cudaFree(void *pointer) { API_CALL(__func__, release(pointer)); }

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
