/* The profile and the trace that a program writes at exit. */
#ifndef PRAGMACC_REPORT_H
#define PRAGMACC_REPORT_H

#include "../core/core.h"

/* ---- Generated code needs nothing below this line. ---- */

/* profile.c */
double pragmacc_now(void);
void pragmacc_record(pragmacc_site *site, double seconds, int threads, long calls, int fell_back);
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
