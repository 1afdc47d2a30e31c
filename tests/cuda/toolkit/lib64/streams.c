/* Streams and events. All work is done by the time its call returns, so these are only checked handles. */
#include <stdlib.h>
#include <time.h>

#include "standin.h"

typedef struct Handle {
  struct Handle *next;
  bool timed, recorded;
  struct timespec time;
} Handle;

static Handle *streams, *events;

static Handle **find(Handle **list, const void *handle) {
  while (*list && *list != handle) list = &(*list)->next;
  return *list ? list : NULL;
}

static cudaError_t create(Handle **list, void **result, bool timed) {
  Handle *handle = malloc(sizeof *handle);
  if (!handle) return cudaErrorMemoryAllocation;
  *handle = (Handle){.next = *list, .timed = timed};
  *result = *list = handle;
  return cudaSuccess;
}

static cudaError_t destroy(Handle **list, const void *handle) {
  Handle **link = find(list, handle);
  if (!link) return cudaErrorInvalidResourceHandle;
  Handle *found = *link;
  *link = found->next;
  free(found);
  return cudaSuccess;
}

static cudaError_t valid_if(bool valid) { return valid ? cudaSuccess : cudaErrorInvalidResourceHandle; }

bool standin_is_stream(cudaStream_t stream) {
  return !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread || find(&streams, stream);
}

static cudaError_t record(cudaEvent_t event, cudaStream_t stream) {
  Handle **link = find(&events, event);
  if (!link || !standin_is_stream(stream)) return cudaErrorInvalidResourceHandle;
  (*link)->recorded = (*link)->timed;
  clock_gettime(CLOCK_MONOTONIC, &(*link)->time);
  return cudaSuccess;
}

static cudaError_t elapsed(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
  Handle **first = find(&events, start), **last = find(&events, end);
  if (!first || !last || !(*first)->recorded || !(*last)->recorded) return cudaErrorInvalidResourceHandle;
  struct timespec from = (*first)->time, to = (*last)->time;
  *milliseconds =
      (float)((double)(to.tv_sec - from.tv_sec) * 1e3 + (double)(to.tv_nsec - from.tv_nsec) / 1e6);
  return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
  API_CALL(__func__, create(&streams, (void **)stream, false));
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  API_CALL(__func__,
           flags > cudaStreamNonBlocking ? cudaErrorInvalidValue : create(&streams, (void **)stream, false));
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) { API_CALL(__func__, destroy(&streams, stream)); }

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  API_CALL(__func__, valid_if(standin_is_stream(stream)));
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  API_CALL(__func__,
           flags ? cudaErrorInvalidValue : valid_if(standin_is_stream(stream) && find(&events, event)));
}

cudaError_t cudaEventCreate(cudaEvent_t *event) { API_CALL(__func__, create(&events, (void **)event, true)); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  API_CALL(__func__, create(&events, (void **)event, !(flags & cudaEventDisableTiming)));
}

cudaError_t cudaEventDestroy(cudaEvent_t event) { API_CALL(__func__, destroy(&events, event)); }

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  API_CALL(__func__, record(event, stream));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) { API_CALL(__func__, valid_if(find(&events, event))); }

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
  API_CALL(__func__, elapsed(milliseconds, start, end));
}
