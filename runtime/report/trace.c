/* PRAGMACC_TRACE: spans of time on each thread, written at exit in Chrome's JSON format. */
#include "report.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define OPENING "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
#define CLOSING "\n]}\n"

/* Viewers cannot load many more. */
enum { MOST_SPANS = 1 << 20, NAME_BUCKETS = 256, NO_VARIANT = -1 };

/* Names are copied, because a library may be unloaded before the program ends. */
typedef struct kept_name {
  struct kept_name *next;
  char text[1];
} kept_name;

typedef struct {
  const char *category, *name; /* a member's span has no name until its loop is recorded */
  double start, end;
  pragmacc_int bytes;
  int thread, starter, variant;
} trace_span;

static trace_span *spans;
static long span_count, span_room, dropped;
static kept_name *kept_names[NAME_BUCKETS];

int pragmacc_thread_id(void) {
  static PRAGMACC_THREAD_LOCAL int id;
  return id ? id : (id = (int)syscall(SYS_gettid));
}

static const char *keep_name(const char *text) {
  kept_name **link;
  unsigned hash = 0;
  size_t length;
  for (length = 0; text[length]; length++) hash = 31 * hash + (unsigned char)text[length];
  for (link = &kept_names[hash % NAME_BUCKETS]; *link; link = &(*link)->next)
    if (strcmp((*link)->text, text) == 0) return (*link)->text;
  if (!(*link = calloc(1, sizeof **link + length))) return NULL;
  return memcpy((*link)->text, text, length);
}

static int has_room(void) {
  long room = span_room ? 2 * span_room : 1024;
  trace_span *grown;
  if (span_count < span_room) return 1;
  if (room > MOST_SPANS || !(grown = realloc(spans, (size_t)room * sizeof *spans))) return 0;
  spans = grown;
  span_room = room;
  return 1;
}

/* The members' spans of the teams that this thread has started since the span began are its own. */
static void name_members(const trace_span *loop) {
  long i;
  for (i = span_count - 1; i >= 0 && spans[i].end >= loop->start; i--)
    if (!spans[i].name && spans[i].starter == loop->thread && spans[i].start >= loop->start)
      spans[i].name = loop->name;
}

/* The end is read under the lock, so that spans are in the order of their ends. */
static void add_span(trace_span span) {
  span.thread = pragmacc_thread_id();
  pragmacc_lock();
  span.end = pragmacc_now();
  if (span.name) span.name = keep_name(span.name);
  if (!(span.category = keep_name(span.category)) || !has_room()) {
    dropped++;
  } else {
    if (span.variant != NO_VARIANT) name_members(&span);
    spans[span_count++] = span;
  }
  pragmacc_unlock();
}

static trace_span new_span(const char *category, const char *name, double start) {
  trace_span span = {0, 0, 0, 0, 0, 0, 0, NO_VARIANT};
  span.category = category;
  span.name = name;
  span.start = start;
  return span;
}

void pragmacc_trace(const char *category, const char *name, double start, pragmacc_int bytes) {
  trace_span span = new_span(category, name, start);
  span.bytes = bytes;
  if (pragmacc_get_settings()->trace_path) add_span(span);
}

void pragmacc_trace_site(const char *category, const pragmacc_site *site, double start) {
  char room[PRAGMACC_SHORT_NAME];
  trace_span span;
  if (!pragmacc_get_settings()->trace_path) return;
  span = new_span(category, pragmacc_short_name(site->name, room), start);
  span.variant = site->variant;
  add_span(span);
}

void pragmacc_trace_member(int starter, double start) {
  trace_span span = new_span("thread", NULL, start);
  span.starter = starter;
  add_span(span);
}

/* The length of the well-formed UTF-8 character of several bytes that starts here, or 0. */
static int character_length(const unsigned char *at) {
  int length = at[0] < 0xC2 ? 0 : at[0] < 0xE0 ? 2 : at[0] < 0xF0 ? 3 : at[0] < 0xF5 ? 4 : 0, i;
  int least = at[0] == 0xE0 ? 0xA0 : at[0] == 0xF0 ? 0x90 : 0x80;
  int most = at[0] == 0xED ? 0x9F : at[0] == 0xF4 ? 0x8F : 0xBF;
  for (i = 1; i < length; i++, least = 0x80, most = 0xBF)
    if (at[i] < least || at[i] > most) return 0;
  return length;
}

/* Bytes that are not UTF-8 are taken as Latin-1. */
static void write_string(FILE *file, const char *text) {
  const unsigned char *at = (const unsigned char *)text;
  fputs("\"", file);
  while (*at) {
    int is_plain = *at >= ' ' && *at < 0x7F && *at != '"' && *at != '\\';
    int length = is_plain ? 1 : character_length(at);
    if (length)
      fprintf(file, "%.*s", length, (const char *)at);
    else
      fprintf(file, "\\u%04x", *at);
    at += length ? length : 1;
  }
  fputs("\"", file);
}

static long nanoseconds(double seconds) { return (long)(seconds * 1e9); }

/* Microseconds are printed as integers, which no locale changes. */
static void write_span(FILE *file, const trace_span *span, int process) {
  long start = nanoseconds(span->start), length = nanoseconds(span->end) - start;
  fputs(",\n{\"name\":", file);
  write_string(file, span->name ? span->name : "share");
  fputs(",\"cat\":", file);
  write_string(file, span->category);
  fprintf(file, ",\"ph\":\"X\",\"ts\":%ld.%03ld,\"dur\":%ld.%03ld,\"pid\":%d,\"tid\":%d", start / 1000,
          start % 1000, length / 1000, length % 1000, process, span->thread);
  if (span->variant != NO_VARIANT) fprintf(file, ",\"args\":{\"variant\":%d}", span->variant);
  if (span->bytes) fprintf(file, ",\"args\":{\"bytes\":%ld}", span->bytes);
  fputs("}", file);
}

static void write_thread_name(FILE *file, int process, int thread) {
  fprintf(file, "{\"name\":\"thread_name\",\"ph\":\"M\",\"pid\":%d,\"tid\":%d,\"args\":{\"name\":\"%s\"}}",
          process, thread, thread == process ? "main" : "worker");
}

/* A thread whose slot another has taken is named again, which does no harm. */
static void write_events(FILE *file) {
  int process = getpid(), named[NAME_BUCKETS] = {0};
  long i;
  write_thread_name(file, process, named[process % NAME_BUCKETS] = process);
  for (i = 0; i < span_count; i++) {
    int *slot = &named[spans[i].thread % NAME_BUCKETS];
    if (*slot != spans[i].thread) {
      fputs(",\n", file);
      write_thread_name(file, process, *slot = spans[i].thread);
    }
    write_span(file, &spans[i], process);
  }
}

/* A later runtime of the same process goes on from the last event. */
static FILE *open_trace(const char *path) {
  int is_first = pragmacc_is_first_writer("PRAGMACC_TRACE_WRITER");
  FILE *file = fopen(path, is_first ? "w" : "r+");
  if (file) fputs(!is_first && fseek(file, -(long)strlen(CLOSING), SEEK_END) == 0 ? ",\n" : OPENING, file);
  return file;
}

void pragmacc_write_trace(void) {
  const char *path = pragmacc_get_settings()->trace_path;
  FILE *file = path ? open_trace(path) : NULL;
  if (file) {
    pragmacc_lock();
    write_events(file);
    pragmacc_unlock();
    fputs(CLOSING, file);
  }
  pragmacc_close_report(file, "PRAGMACC_TRACE", path);
  if (file && dropped)
    fprintf(stderr, "pragmacc: PRAGMACC_TRACE: only the first %ld of %ld spans are kept\n", span_count,
            span_count + dropped);
}
