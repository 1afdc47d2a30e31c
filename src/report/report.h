/* One HTML page about a program's loops. It needs no script and no other file. */
#pragma once

#include "base/text.h"

typedef enum { MARK_PARALLEL, MARK_SERIAL, MARK_LEFT_OUT, MARK_IDLE } LoopMark;

typedef struct {
  const char *path, *function;
  int first_line, last_line;
  LoopMark mark;
  const char *outcome;  /* a word or two */
  const char *pragma;   /* to be shown above it, since the file lacks it; or NULL */
  const char *details;  /* whole lines, or NULL */
  double before, after; /* in seconds; 0 if it was not measured */
} ReportLoop;

typedef VEC(ReportLoop *) ReportLoops;

typedef struct {
  const char *path, *name;
  Text text;
} ReportFile;

typedef struct {
  Arena *arena;
  const char *title;
  Strings summary;
  ReportLoops loops;
  double before, after; /* of the whole run, or 0 */
  bool has_only_shares; /* `before` is in no known unit */
  Strings groups;       /* each as `explain` prints it */
  const char *remark_on_groups;
  VEC(ReportFile) files;
} Report;

/* Reads the file now, unless the report has it. */
void report_add_file(Report *report, const char *path);
/* Reports an error. */
bool report_write(const Report *report, const char *path);

/* Between the files of this folder. */

extern const char report_style[];
const char *html_escaped(Arena *arena, const char *text);
const char *mark_class(LoopMark mark);
const char *anchor_of(const Report *report, const ReportLoop *loop);
void print_sources(const Report *report, Text *out);
