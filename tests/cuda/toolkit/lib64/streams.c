/* Streams and events. Work in a stream is done as late as CUDA allows, which is when something waits for it.
   So code that forgets a wait reads what is not there yet, or changes what has not been read yet. */
#include <stdlib.h>
#include <time.h>

#include "standin.h"

enum { LONGEST_QUEUE = 1024 };

typedef struct CUstream_st {
  Handle handle;
  WorkList queue;
  uint64_t queued, done;
  bool is_blocking; /* the default stream waits for it */
  WorkList *capture;
} Stream;

typedef struct {
  Stream *stream;
  uint64_t position;
} Mark;

typedef struct CUevent_st {
  Handle handle;
  Mark mark;
  bool timed, recorded;
  struct timespec time;
} Event;

static Handle *streams, *events;

static bool is_default(cudaStream_t stream) {
  return !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
}

bool standin_is_stream(cudaStream_t stream) { return is_default(stream) || standin_is_live(streams, stream); }

WorkList **standin_capture_of(cudaStream_t stream) {
  return standin_is_live(streams, stream) ? &stream->capture : NULL;
}

static void run_up_to(Mark mark) {
  while (mark.stream && mark.stream->done < mark.position) {
    mark.stream->done++;
    standin_run_first(&mark.stream->queue);
  }
}

static Mark end_of(Stream *stream) { return (Mark){stream, stream->queued}; }

static void finish_streams(bool only_blocking) {
  for (Handle *each = streams; each; each = each->next)
    if (!only_blocking || ((Stream *)each)->is_blocking) run_up_to(end_of((Stream *)each));
}

void standin_finish_device(void) {
  standin_forbid_in_capture("waits for the device");
  finish_streams(false);
}

void standin_finish_stream(cudaStream_t stream) {
  standin_forbid_in_capture("waits for a stream");
  if (is_default(stream))
    finish_streams(true);
  else
    run_up_to(end_of(stream));
}

void standin_enqueue(cudaStream_t stream, Job *job, const void *data, size_t bytes) {
  WorkList at_once = {0};
  if (is_default(stream)) {
    standin_finish_stream(stream);
    standin_append_work(&at_once, job, data, bytes);
    standin_run_first(&at_once);
    return;
  }
  if (stream->handle.device != standin_device) standin_fault("work goes into a stream of another device");
  standin_append_work(stream->capture ? stream->capture : &stream->queue, job, data, bytes);
  if (!stream->capture && ++stream->queued > LONGEST_QUEUE)
    run_up_to((Mark){stream, stream->queued - LONGEST_QUEUE});
}

static cudaError_t create_stream(cudaStream_t *stream, unsigned flags) {
  if (flags > cudaStreamNonBlocking) return cudaErrorInvalidValue;
  *stream = standin_new_handle(&streams, sizeof **stream);
  (*stream)->is_blocking = flags != cudaStreamNonBlocking;
  return cudaSuccess;
}

/* Events may still point into it, so it only leaves the list. */
static cudaError_t destroy_stream(cudaStream_t stream) {
  static Handle *destroyed;
  if (!standin_unlink(&streams, stream)) return cudaErrorInvalidResourceHandle;
  run_up_to(end_of(stream));
  stream->handle.next = destroyed;
  destroyed = &stream->handle;
  return cudaSuccess;
}

static cudaError_t synchronize(cudaStream_t stream) {
  if (!standin_is_stream(stream)) return cudaErrorInvalidResourceHandle;
  standin_finish_stream(stream);
  return cudaSuccess;
}

static cudaError_t create_event(cudaEvent_t *event, unsigned flags) {
  *event = standin_new_handle(&events, sizeof **event);
  (*event)->timed = !(flags & cudaEventDisableTiming);
  return cudaSuccess;
}

static void take_time(void *data) {
  Event *event = *(Event **)data;
  if (standin_is_live(events, event)) clock_gettime(CLOCK_MONOTONIC, &event->time);
}

static cudaError_t record(cudaEvent_t event, cudaStream_t stream) {
  if (!standin_is_live(events, event) || !standin_is_stream(stream)) return cudaErrorInvalidResourceHandle;
  standin_forbid_in_capture("records an event");
  standin_enqueue(stream, take_time, (const void *)&event, sizeof(Event *));
  event->mark = is_default(stream) ? (Mark){0} : end_of(stream);
  event->recorded = true;
  return cudaSuccess;
}

static void reach_mark(void *mark) { run_up_to(*(Mark *)mark); }

static cudaError_t wait_in_stream(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  if (flags) return cudaErrorInvalidValue;
  if (!standin_is_live(events, event) || !standin_is_stream(stream)) return cudaErrorInvalidResourceHandle;
  standin_enqueue(stream, reach_mark, &event->mark, sizeof event->mark);
  return cudaSuccess;
}

static cudaError_t wait_on_host(cudaEvent_t event) {
  if (!standin_is_live(events, event)) return cudaErrorInvalidResourceHandle;
  standin_forbid_in_capture("waits for an event");
  run_up_to(event->mark);
  return cudaSuccess;
}

static bool has_time(cudaEvent_t event) {
  return standin_is_live(events, event) && event->timed && event->recorded;
}

static bool is_reached(Mark mark) { return !mark.stream || mark.stream->done >= mark.position; }

static cudaError_t elapsed(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
  if (!has_time(start) || !has_time(end)) return cudaErrorInvalidResourceHandle;
  if (!is_reached(start->mark) || !is_reached(end->mark)) return cudaErrorNotReady;
  *milliseconds = (float)((double)(end->time.tv_sec - start->time.tv_sec) * 1e3 +
                          (double)(end->time.tv_nsec - start->time.tv_nsec) / 1e6);
  return cudaSuccess;
}

static cudaError_t destroy_event(cudaEvent_t event) {
  if (!standin_unlink(&events, event)) return cudaErrorInvalidResourceHandle;
  free(event);
  return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
  API_CALL(__func__, create_stream(stream, cudaStreamDefault));
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  API_CALL(__func__, create_stream(stream, flags));
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) { API_CALL(__func__, destroy_stream(stream)); }

cudaError_t cudaStreamSynchronize(cudaStream_t stream) { API_CALL(__func__, synchronize(stream)); }

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  API_CALL(__func__, wait_in_stream(stream, event, flags));
}

cudaError_t cudaDeviceSynchronize(void) { API_CALL(__func__, (standin_finish_device(), cudaSuccess)); }

cudaError_t cudaEventCreate(cudaEvent_t *event) { API_CALL(__func__, create_event(event, cudaEventDefault)); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  API_CALL(__func__, create_event(event, flags));
}

cudaError_t cudaEventDestroy(cudaEvent_t event) { API_CALL(__func__, destroy_event(event)); }

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  API_CALL(__func__, record(event, stream));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) { API_CALL(__func__, wait_on_host(event)); }

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
  API_CALL(__func__, elapsed(milliseconds, start, end));
}
