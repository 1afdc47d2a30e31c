/* Pinned memory, which the host, copies and kernels may all use. */
#include <stdlib.h>
#include <string.h>

#include "standin.h"

typedef struct {
  Handle handle;
  Span span;
} Pinned;

static Handle *all_pinned;

const Span *standin_pinned_holding(const void *address, size_t bytes) {
  for (const Handle *each = all_pinned; each; each = each->next)
    if (standin_holds(((const Pinned *)each)->span, address, bytes)) return &((const Pinned *)each)->span;
  return NULL;
}

static cudaError_t allocate(void **pointer, size_t bytes) {
  standin_forbid_in_capture("allocates");
  standin_detail("bytes=%zu", bytes);
  Pinned *pinned = standin_new_handle(&all_pinned, sizeof *pinned + bytes);
  *pointer = memset(pinned + 1, GARBAGE, bytes);
  pinned->span = (Span){(uintptr_t)*pointer, bytes};
  return cudaSuccess;
}

static cudaError_t release(void *pointer) {
  if (!pointer) return cudaSuccess;
  standin_finish_device();
  if (!standin_unlink(&all_pinned, (Pinned *)pointer - 1)) return cudaErrorInvalidValue;
  free((Pinned *)pointer - 1);
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void **pointer, size_t bytes) { API_CALL(__func__, allocate(pointer, bytes)); }

cudaError_t cudaFreeHost(void *pointer) { API_CALL(__func__, release(pointer)); }
