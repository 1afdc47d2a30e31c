/* The bytes that each job of a batch uses, and the edges that follow from them. */
#include "tasks.h"

#include <errno.h>
#include <stdlib.h>

static int make_room(pragmacc_batch *batch) {
  int saved = errno, is_own = batch->spans != batch->few_spans;
  pragmacc_span *spans = batch->span_room < 1 << 28 ? realloc(is_own ? batch->spans : NULL,
                                                              2 * (size_t)batch->span_room * sizeof *spans)
                                                    : NULL;
  errno = saved;
  if (!spans) return 0;
  if (!is_own) __builtin_memcpy(spans, batch->few_spans, sizeof batch->few_spans);
  batch->spans = spans;
  batch->span_room *= 2;
  return 1;
}

/* Whole rows of one array join up. */
void pragmacc_add_span(pragmacc_batch *batch, pragmacc_int low, pragmacc_int high, int use) {
  pragmacc_span *span =
      batch->span_count > batch->described_spans ? &batch->spans[batch->span_count - 1] : NULL;
  if (span && span->use == use && span->high == low) {
    span->high = high;
  } else if (batch->span_count < batch->span_room || make_room(batch)) {
    batch->spans[batch->span_count++] = (pragmacc_span){low, high, use};
  } else {
    batch->lacks_memory = 1;
  }
}

int pragmacc_is_pending(const pragmacc_batch *batch, pragmacc_int low, pragmacc_int high) {
  int i;
  if (batch->finished == batch->count) return 0;
  for (i = batch->finished; i < batch->count; i++)
    if (batch->jobs[i].flags & PRAGMACC_UNDESCRIBED) return 1;
  for (i = batch->jobs[batch->finished].spans[0]; i < batch->described_spans; i++)
    if (batch->spans[i].use == PRAGMACC_WRITES && batch->spans[i].low < high && low < batch->spans[i].high)
      return 1;
  return 0;
}

static int by_use_and_address(const void *left, const void *right) {
  const pragmacc_span *a = left, *b = right;
  return a->use != b->use ? a->use - b->use : (a->low > b->low) - (a->low < b->low);
}

static void sort_spans(pragmacc_span *spans, pragmacc_job *job) {
  int use, at = job->spans[0], end = job->spans[PRAGMACC_USES];
  qsort(spans + at, (size_t)(end - at), sizeof *spans, by_use_and_address);
  for (use = 1; use < PRAGMACC_USES; use++) {
    while (at < end && spans[at].use < use) at++;
    job->spans[use] = at;
  }
}

/* A span that ends before the other list's next one starts can meet none that come later. */
static int writes_meet(const pragmacc_span *spans, const pragmacc_job *writer, const pragmacc_job *other,
                       int use) {
  int a = writer->spans[PRAGMACC_WRITES], b = other->spans[use];
  while (a < writer->spans[PRAGMACC_WRITES + 1] && b < other->spans[use + 1]) {
    if (spans[a].high <= spans[b].low)
      a++;
    else if (spans[b].high <= spans[a].low)
      b++;
    else
      return 1;
  }
  return 0;
}

static int writes_what_is_read(const pragmacc_span *spans, const pragmacc_job *writer,
                               const pragmacc_job *reader) {
  return writes_meet(spans, writer, reader, PRAGMACC_READS) ||
         writes_meet(spans, writer, reader, PRAGMACC_NEEDS);
}

static int conflict(const pragmacc_span *spans, const pragmacc_job *a, const pragmacc_job *b) {
  return ((a->flags | b->flags) & PRAGMACC_UNDESCRIBED) || writes_meet(spans, a, b, PRAGMACC_WRITES) ||
         writes_what_is_read(spans, a, b) || writes_what_is_read(spans, b, a);
}

void pragmacc_link_jobs(pragmacc_batch *batch) {
  int later, earlier;
  for (later = batch->finished; later < batch->count; later++) {
    pragmacc_job *job = &batch->jobs[later];
    sort_spans(batch->spans, job);
    for (earlier = later - 1; earlier >= batch->finished; earlier--)
      if ((job->after & PRAGMACC_JOB_BIT(earlier)) || conflict(batch->spans, &batch->jobs[earlier], job))
        job->after |= PRAGMACC_JOB_BIT(earlier) | batch->jobs[earlier].after;
  }
}

int pragmacc_writes_own_needs(pragmacc_batch *batch, pragmacc_job *job) {
  int i, needs = 0;
  for (i = job->spans[0]; i < job->spans[PRAGMACC_USES]; i++) needs |= batch->spans[i].use == PRAGMACC_NEEDS;
  if (needs) sort_spans(batch->spans, job);
  return needs && writes_meet(batch->spans, job, job, PRAGMACC_NEEDS);
}
