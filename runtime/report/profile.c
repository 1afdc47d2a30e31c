/* PRAGMACC_PROFILE: a row for each name, variant and target, written at exit. */
#include "report.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { LONG_NAME = 60 };

/* Rows own their names, because a library may be unloaded before the program ends. */
typedef struct profile_row {
  struct profile_row *next;
  char *name;
  struct profile_row *parts; /* of a group: its loops, with their seconds */
  double seconds, guard_seconds, fallback_seconds;
  long calls, fallbacks, originals, bytes;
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

static profile_row *row_in(profile_row **link, const pragmacc_site *site, int target) {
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

/* Takes the lock. NULL if there is no memory. */
static profile_row *lock_row(pragmacc_site *site) {
  int is_serial = (site->flags & PRAGMACC_SERIAL) || pragmacc_get_settings()->is_serial;
  pragmacc_lock();
  if (!site->profile_row && site->name)
    site->profile_row = row_in(&rows, site, is_serial ? PRAGMACC_ON_SERIAL : PRAGMACC_ON_CPU);
  return site->profile_row;
}

void pragmacc_record(pragmacc_site *site, double seconds, int threads, long calls, int fell_back) {
  profile_row *row;
  if (!site->name) return;
  pragmacc_trace_site(fell_back ? "fallback" : kind_of(site), site,
                      seconds > 0 ? latest - seconds : pragmacc_now());
  if ((row = lock_row(site))) {
    add_to_row(row, seconds, threads, calls);
    row->fallbacks += fell_back;
  }
  pragmacc_unlock();
}

double pragmacc_arrival_time(void) {
  PRAGMACC_PARK(ticket, 1);
  volatile double now = pragmacc_now();
  return now;
}

void pragmacc_record_team(pragmacc_site *site, int threads) {
  pragmacc_lock();
  if (site->profile_row) add_to_row(site->profile_row, 0, threads, 0);
  pragmacc_unlock();
}

void pragmacc_record_guards(pragmacc_site *site, double seconds) {
  profile_row *row = lock_row(site);
  if (row) row->guard_seconds += seconds;
  pragmacc_unlock();
}

void pragmacc_record_original(pragmacc_site *site, double start, int is_chosen, int is_fallback) {
  PRAGMACC_PARK(ticket, 1);
  double seconds = pragmacc_now() - start;
  profile_row *row;
  if (site->name) pragmacc_trace_site("original", site, start);
  if ((row = lock_row(site))) {
    add_to_row(row, seconds, 1, is_chosen);
    row->fallbacks += is_chosen && is_fallback;
    row->originals += !is_fallback;
    if (is_fallback) row->fallback_seconds += seconds;
  }
  pragmacc_unlock();
}

void pragmacc_record_part(pragmacc_site *group, const char *name, double seconds) {
  pragmacc_site loop = {0};
  profile_row *row = lock_row(group);
  loop.name = name ? name : "(no pragma)";
  if (row && (row = row_in(&row->parts, &loop, 0))) row->seconds += seconds;
  pragmacc_unlock();
}

const char *pragmacc_short_name(const char *name, char *room) {
  const char *first_end = strchr(name, '+'), *last = first_end, *next;
  int between = 0;
  for (; last && (next = strchr(last + 1, '+')); last = next) between++;
  if (between < 2 || strlen(name) <= LONG_NAME ||
      (size_t)(first_end - name) + strlen(last) + 32 > PRAGMACC_SHORT_NAME)
    return name;
  snprintf(room, PRAGMACC_SHORT_NAME, "%.*s+(%d more)%s", (int)(first_end - name), name, between, last);
  return room;
}

void pragmacc_record_remote(const pragmacc_site *site, int target, double seconds, int threads, long calls,
                            pragmacc_int bytes) {
  profile_row *row;
  if (!site->name) return;
  if (threads > 0) pragmacc_trace_site(kind_of(site), site, latest - seconds);
  pragmacc_lock();
  if ((row = row_in(&rows, site, target))) {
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

static void write_escaped(FILE *file, const char *text) {
  for (; *text; text++) fprintf(file, *text == '"' ? "\"%c" : "%c", *text);
}

/* Printed as integers, which no locale changes. */
static void write_seconds(FILE *file, double seconds) {
  long nanoseconds = (long)(seconds * 1e9);
  fprintf(file, ",%ld.%09ld", nanoseconds / 1000000000, nanoseconds % 1000000000);
}

static void write_shares(FILE *file, const profile_row *row) {
  const profile_row *part;
  double all = 0;
  for (part = row->parts; part; part = part->next) all += part->seconds;
  for (part = row->parts; all > 0 && row->parts->next && part; part = part->next) {
    fputs(part == row->parts ? "\"" : "; ", file);
    write_escaped(file, part->name);
    fprintf(file, " %d%%%s", (int)(100 * part->seconds / all + 0.5), part->next ? "" : "\"");
  }
}

/* The tuner needs whole names, for the files that it writes. */
static void write_row(FILE *file, const profile_row *row, int is_for_tuner) {
  char room[PRAGMACC_SHORT_NAME];
  const char *name = is_for_tuner ? row->name : pragmacc_short_name(row->name, room);
  const char *quote = strpbrk(name, ",\"\r\n") ? "\"" : "";
  fputs(quote, file);
  write_escaped(file, name);
  fprintf(file, "%s,%d", quote, row->variant);
  write_seconds(file, row->seconds);
  fprintf(file, ",%ld,%ld,%s,%d,%ld", row->calls, row->fallbacks, pragmacc_target_name(row->target),
          row->threads, row->bytes);
  if (is_for_tuner) {
    fprintf(file, ",%s\n", row->kind);
    return;
  }
  write_seconds(file, row->guard_seconds);
  write_seconds(file, row->fallback_seconds);
  fprintf(file, ",%ld,", row->originals);
  write_shares(file, row);
  fputs("\n", file);
}

/* The tuner wants the rows of every process that its command starts, and their kinds. */
static void write_profile(void) {
  const char *path = pragmacc_get_settings()->profile_path;
  int is_for_tuner = getenv("PRAGMACC_TUNING") != NULL;
  int is_first = path && !is_for_tuner && pragmacc_is_first_writer("PRAGMACC_PROFILE_WRITER");
  FILE *file = path ? fopen(path, is_first ? "w" : "a") : NULL;
  const profile_row *row;
  if (file && is_first)
    fputs("task,variant,elapsed_s,calls,fallbacks,target,threads,bytes_moved,"
          "guard_s,fallback_s,originals,shares\n",
          file);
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
