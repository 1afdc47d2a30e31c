/* Transfers go through a ring of pinned buffers, so that threads fill or empty one while the GPU copies
 * another. A long run of bytes is one copy. All short runs of a buffer share one kernel, which reads or
 * writes the pinned memory directly. */
#include "gpu.h"

#include <string.h>

enum {
  BUFFERS = 4,
  BUFFER_BYTES = 4 << 20,
  TESTED_BYTES = 40 << 10, /* so that small programs go round the ring too */
  MOST_RUNS = 1 << 14,
  LONG_RUN = 16 << 10,
  BYTES_A_THREAD = 256 << 10,
  GAP_SHARE = 8 /* a download takes gaps along while they are no more than this part of it */
};

typedef struct {
  char *memory;
  pragmacc_staged_run *runs; /* all of them, and then the short ones again */
  pragmacc_int count, used;
  void *event;
  int is_busy; /* the direction of its copies, until they have been waited for */
} staging_buffer;

typedef struct {
  const pragmacc_set *bytes;
  pragmacc_int shift;
  const pragmacc_writes *writes;
  int direction;
  staging_buffer *buffer; /* that is being filled or emptied */
  int threads;
} transfer;

static staging_buffer ring[BUFFERS];
static int next_buffer;
static pragmacc_int buffer_bytes;

const char *pragmacc_open_staging(const pragmacc_device_driver *driver) {
  pragmacc_int pitch;
  void *memory = NULL;
  const char *error;
  int i;
  buffer_bytes = pragmacc_get_settings()->is_forced ? TESTED_BYTES : BUFFER_BYTES;
  pitch = buffer_bytes + 2L * MOST_RUNS * (pragmacc_int)sizeof(pragmacc_staged_run);
  error = driver->allocate_pinned(&memory, BUFFERS * pitch);
  for (i = 0; i < BUFFERS && !error; i++) {
    ring[i].memory = (char *)memory + i * pitch;
    ring[i].runs = (pragmacc_staged_run *)(ring[i].memory + buffer_bytes);
    error = driver->open_event(&ring[i].event);
  }
  return error;
}

static void move_range(const transfer *work, pragmacc_range range, char *staged) {
  if (work->direction == PRAGMACC_TO_DEVICE && work->writes)
    pragmacc_pack(work->writes, range, staged);
  else if (work->direction == PRAGMACC_TO_DEVICE)
    memcpy(staged, PRAGMACC_POINTER(range.low), (size_t)pragmacc_length(range));
  else if (work->writes)
    pragmacc_unpack(work->writes, range, staged);
  else
    memcpy(PRAGMACC_POINTER(range.low), staged, (size_t)pragmacc_length(range));
}

/* Between the host's memory and one thread's share of the buffer. */
static void move_share(void *state, pragmacc_int share, int thread) {
  const transfer *work = state;
  const staging_buffer *buffer = work->buffer;
  pragmacc_range own =
      pragmacc_between(buffer->used * share / work->threads, buffer->used * (share + 1) / work->threads);
  const pragmacc_staged_run *run;
  const pragmacc_range *range;
  (void)thread;
  for (run = buffer->runs; run < buffer->runs + buffer->count; run++) {
    pragmacc_int to_host = run->address - work->shift - run->offset;
    pragmacc_range part =
        pragmacc_common(own, pragmacc_between(run->offset, (pragmacc_int)run->offset + run->bytes));
    pragmacc_set wanted =
        pragmacc_window_on(work->bytes, part = pragmacc_between(part.low + to_host, part.high + to_host));
    PRAGMACC_EACH(range, wanted) {
      pragmacc_range both = pragmacc_common(*range, part);
      move_range(work, both, buffer->memory + (both.low - to_host));
    }
  }
}

static void move_buffer(transfer *work, staging_buffer *buffer) {
  pragmacc_context context;
  work->buffer = buffer;
  work->threads = (int)pragmacc_min(buffer->used / BYTES_A_THREAD, pragmacc_available_threads());
  if (work->threads > 1 && pragmacc_get_context(&context)) {
    pragmacc_run_chunks(work->threads, &context, work->threads, 0, move_share, work);
    return;
  }
  work->threads = 1;
  move_share(work, 0, 0);
}

/* Only the present download can have a buffer on its way to the host. */
static const char *complete_buffer(transfer *work, staging_buffer *buffer) {
  int direction = buffer->is_busy;
  const char *error = direction ? pragmacc_device()->await(buffer->event) : NULL;
  if (!error && direction == PRAGMACC_TO_HOST) move_buffer(work, buffer);
  buffer->is_busy = 0;
  buffer->count = buffer->used = 0;
  return error;
}

static const char *start_copies(const transfer *work, staging_buffer *buffer) {
  const pragmacc_device_driver *cuda = pragmacc_device();
  pragmacc_staged_run *run, *short_runs = buffer->runs + MOST_RUNS, *next = short_runs;
  const char *error = NULL;
  for (run = buffer->runs; run < buffer->runs + buffer->count && !error; run++) {
    pragmacc_int staged = (pragmacc_int)buffer->memory + run->offset;
    int is_upload = work->direction == PRAGMACC_TO_DEVICE;
    pragmacc_count_traffic(run->bytes);
    if (run->bytes < LONG_RUN && buffer->count > 1)
      *next++ = *run;
    else
      error = cuda->copy(is_upload ? run->address : staged, 0, is_upload ? staged : run->address, 0,
                         run->bytes, 1, work->direction, pragmacc_stream());
  }
  if (!error && next > short_runs)
    error =
        cuda->copy_runs(short_runs, next - short_runs, buffer->memory, work->direction, pragmacc_stream());
  return error ? error : cuda->record(buffer->event, pragmacc_stream());
}

/* Sends the present buffer off, and frees the next. */
static const char *turn_ring(transfer *work) {
  staging_buffer *buffer = &ring[next_buffer];
  const char *error;
  if (work->direction == PRAGMACC_TO_DEVICE) move_buffer(work, buffer);
  error = start_copies(work, buffer);
  buffer->is_busy = error ? 0 : work->direction;
  next_buffer = (next_buffer + 1) % BUFFERS;
  return error ? error : complete_buffer(work, &ring[next_buffer]);
}

/* A run has the same alignment on both sides. */
static const char *add_span(transfer *work, pragmacc_range span) {
  const char *error = NULL;
  while (span.low < span.high && !error) {
    staging_buffer *buffer = &ring[next_buffer];
    pragmacc_int address = span.low + work->shift;
    pragmacc_int offset = buffer->used + ((address - buffer->used) & (PRAGMACC_WIDEST_SCALAR - 1));
    pragmacc_int bytes = pragmacc_min(pragmacc_length(span), buffer_bytes - offset);
    if (bytes <= 0 || buffer->count == MOST_RUNS) {
      error = turn_ring(work);
      continue;
    }
    buffer->runs[buffer->count++] = (pragmacc_staged_run){address, (unsigned)offset, (unsigned)bytes};
    buffer->used = offset + bytes;
    span.low += bytes;
  }
  return error;
}

static const char *start_transfer(transfer *work) {
  const pragmacc_range *range = work->bytes->items, *end = range + work->bytes->count;
  const char *error = complete_buffer(work, &ring[next_buffer]);
  while (range < end && !error) {
    pragmacc_range span = *range++;
    pragmacc_int gaps = 0;
    while (work->direction == PRAGMACC_TO_HOST && range < end &&
           (gaps += range->low - span.high) * GAP_SHARE <= range->high - span.low)
      span.high = range++->high;
    error = add_span(work, span);
  }
  return error || ring[next_buffer].count == 0 ? error : turn_ring(work);
}

const char *pragmacc_upload(const pragmacc_set *bytes, pragmacc_int shift, const pragmacc_writes *writes) {
  transfer work = {bytes, shift, writes, PRAGMACC_TO_DEVICE};
  return start_transfer(&work);
}

/* Oldest first. Returns the first error, after which no buffer is emptied. */
static const char *complete_all(transfer *work, const char *error) {
  int i;
  for (i = 0; i < BUFFERS; i++) {
    staging_buffer *buffer = &ring[(next_buffer + i) % BUFFERS];
    if (buffer->is_busy != work->direction) continue;
    if (error)
      buffer->is_busy = PRAGMACC_TO_DEVICE;
    else
      error = complete_buffer(work, buffer);
  }
  return error;
}

const char *pragmacc_download(const pragmacc_set *bytes, pragmacc_int shift, const pragmacc_writes *writes) {
  transfer work = {bytes, shift, writes, PRAGMACC_TO_HOST};
  return complete_all(&work, start_transfer(&work));
}

const char *pragmacc_finish_uploads(void) {
  transfer work = {.direction = PRAGMACC_TO_DEVICE};
  return complete_all(&work, NULL);
}

void pragmacc_download_to(void *to, const void *from, pragmacc_int bytes) {
  pragmacc_range range = pragmacc_bytes_at(to, bytes);
  pragmacc_set set = pragmacc_set_of(&range);
  pragmacc_device_must("cannot fetch results from the GPU",
                       pragmacc_download(&set, (pragmacc_int)from - range.low, NULL));
}
