/* PRAGMACC_PROFILE: a row for each name, variant and target, written at exit. */
#include "report.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Rows own their names, because a library may be unloaded before the program ends. */
typedef struct profile_row {
  struct profile_row *next;
  char *name;
  double seconds;
  long calls, fallbacks, bytes;
  int threads, target, variant;
  char kind[16];
} profile_row;

static profile_row *rows;
static int is_prepared; /* each rewritten file has the constructor below */
/* The time that this thread read last, which is where the seconds that it records have ended. */
static PRAGMACC_THREAD_LOCAL double latest;

double pragmacc_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return latest = (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static const char *kind_of(const pragmacc_site *site) { return site->kind ? site->kind : "loop"; }

static profile_row *row_for(const pragmacc_site *site, int target) {
  profile_row **link = &rows;
  while (*link && (strcmp((*link)->name, site->name) != 0 || (*link)->target != target ||
                   (*link)->variant != site->variant))
    link = &(*link)->next;
  if (!*link && (*link = calloc(1, sizeof **link + strlen(site->name) + 1))) {
    (*link)->name = memcpy(*link + 1, site->name, strlen(site->name));
    (*link)->target = target;
    (*link)->variant = site->variant;
    snprintf((*link)->kind, sizeof(*link)->kind, "%s", kind_of(site));
  }
  return *link;
}

static void add_to_row(profile_row *row, double seconds, int threads, long calls) {
  row->seconds += seconds;
  row->calls += calls;
  if (threads > row->threads) row->threads = threads;
}

void pragmacc_record(pragmacc_site *site, double seconds, int threads, long calls, int fell_back) {
  int is_serial = (site->flags & PRAGMACC_SERIAL) || pragmacc_get_settings()->is_serial;
  profile_row *row;
  if (!site->name) return;
  pragmacc_trace_site(fell_back ? "fallback" : kind_of(site), site,
                      seconds > 0 ? latest - seconds : pragmacc_now());
  pragmacc_lock();
  if (!site->profile_row) site->profile_row = row_for(site, is_serial ? PRAGMACC_ON_SERIAL : PRAGMACC_ON_CPU);
  if ((row = site->profile_row)) {
    add_to_row(row, seconds, threads, calls);
    row->fallbacks += fell_back;
  }
  pragmacc_unlock();
}

void pragmacc_record_remote(const pragmacc_site *site, int target, double seconds, int threads, long calls,
                            pragmacc_int bytes) {
  profile_row *row;
  if (!site->name) return;
  if (threads > 0) pragmacc_trace_site(kind_of(site), site, latest - seconds);
  pragmacc_lock();
  if ((row = row_for(site, target))) {
    add_to_row(row, seconds, threads, calls);
    row->bytes += bytes;
  }
  pragmacc_unlock();
}

int pragmacc_is_first_writer(const char *variable) {
  char process[32];
  const char *started = getenv(variable);
  snprintf(process, sizeof process, "%ld", (long)getpid());
  if (started && strcmp(started, process) == 0) return 0;
  setenv(variable, process, 1);
  return 1;
}

void pragmacc_close_report(void *file, const char *variable, const char *path) {
  int has_failed = !file || ferror((FILE *)file);
  if (file && fclose(file) != 0) has_failed = 1;
  if (path && has_failed)
    fprintf(stderr, "pragmacc: %s: cannot write '%s': %s\n", variable, path, strerror(errno));
}

static void write_field(FILE *file, const char *text) {
  const char *quote = strpbrk(text, ",\"\r\n") ? "\"" : "";
  fputs(quote, file);
  for (; *text; text++) fprintf(file, *text == '"' ? "\"%c" : "%c", *text);
  fputs(quote, file);
}

/* Seconds are printed as integers, which no locale changes. */
static void write_row(FILE *file, const profile_row *row, int is_for_tuner) {
  long nanoseconds = (long)(row->seconds * 1e9);
  write_field(file, row->name);
  fprintf(file, ",%d,%ld.%09ld,%ld,%ld,%s,%d,%ld", row->variant, nanoseconds / 1000000000,
          nanoseconds % 1000000000, row->calls, row->fallbacks, pragmacc_target_name(row->target),
          row->threads, row->bytes);
  fprintf(file, is_for_tuner ? ",%s\n" : "\n", row->kind);
}

/* The tuner wants the rows of every process that its command starts, and their kinds. */
static void write_profile(void) {
  const char *path = pragmacc_get_settings()->profile_path;
  int is_for_tuner = getenv("PRAGMACC_TUNING") != NULL;
  int is_first = path && !is_for_tuner && pragmacc_is_first_writer("PRAGMACC_PROFILE_WRITER");
  FILE *file = path ? fopen(path, is_first ? "w" : "a") : NULL;
  const profile_row *row;
  if (file && is_first) fputs("task,variant,elapsed_s,calls,fallbacks,target,threads,bytes_moved\n", file);
  for (row = rows; file && row; row = row->next) write_row(file, row, is_for_tuner);
  pragmacc_close_report(file, "PRAGMACC_PROFILE", path);
}

/* Early, so that a run which reaches no loop writes its reports too, and after the program's exit handlers.
 */
static __attribute__((constructor(101))) void write_at_exit(void) {
  int saved = errno;
  if (is_prepared++) return;
  if (pragmacc_get_settings()->profile_path) atexit(write_profile);
  if (pragmacc_get_settings()->trace_path) atexit(pragmacc_write_trace);
  errno = saved;
}
