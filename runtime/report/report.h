/* The profile and the trace that a program writes at exit. */
#ifndef PRAGMACC_REPORT_H
#define PRAGMACC_REPORT_H

#include "../core/core.h"

/* ---- Generated code needs nothing below this line. ---- */

/* profile.c */
double pragmacc_now(void);
void pragmacc_record(pragmacc_site *site, double seconds, int threads, long calls, int fell_back);
/* The time, read so that the program's errno and flags stay as they are. */
double pragmacc_arrival_time(void);
/* Time that went before the work: on guards, and on describing launches to a queue. */
void pragmacc_record_guards(pragmacc_site *site, double seconds);
/* The threads of the program's own team have each run a part of the loop. */
void pragmacc_record_team(pragmacc_site *site, int threads);
/* The original loop has just ended. Unless timings chose it, its call has been counted already. */
void pragmacc_record_original(pragmacc_site *site, double start, int is_chosen, int is_fallback);
/* One loop's part of its group's time. */
void pragmacc_record_part(pragmacc_site *group, const char *name, double seconds);
/* A long group's first and last names, and the number of those between. `room` has PRAGMACC_SHORT_NAME bytes.
 */
enum { PRAGMACC_SHORT_NAME = 160 };
const char *pragmacc_short_name(const char *name, char *room);
void pragmacc_record_remote(const pragmacc_site *site, int target, double seconds, int threads, long calls,
                            pragmacc_int bytes);
/* Libraries that were loaded apart each have a runtime. The first to finish starts a file, and tells the
 * others through this variable. */
int pragmacc_is_first_writer(const char *variable);
/* `file` is NULL if it could not be opened. */
void pragmacc_close_report(void *file, const char *variable, const char *path);

/* trace.c */
/* Adds a span on this thread from `start` until now, if there is a trace. `category` is a word such
 * as "transfer"; `bytes` may be 0. */
void pragmacc_trace(const char *category, const char *name, double start, pragmacc_int bytes);
void pragmacc_trace_site(const char *category, const pragmacc_site *site, double start);
/* One thread's part in a team that `starter` started. It takes the name of the site's span around it. */
void pragmacc_trace_member(int starter, double start);
int pragmacc_thread_id(void);
void pragmacc_write_trace(void);

#endif
