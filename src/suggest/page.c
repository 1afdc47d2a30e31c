/* Advice as a loop of the HTML report. */
#include "suggest/suggester.h"

ReportLoop *report_entry(Report *report, const Entry *entry) {
  Arena *arena = report->arena;
  bool is_serial =
      entry->kind == ADVICE_SERIAL || entry->kind == ADVICE_ROUNDS || entry->kind == ADVICE_SHARES_LINE;
  const char *remedy = is_serial ? remedy_for(entry->report) : NULL;
  ReportLoop *loop = NEW(arena, ReportLoop, entry->path, entry->function, entry->first_line, entry->last_line,
                         MARK_IDLE, "no gain", .details = entry->report, .before = entry->weight);
  if (remedy) loop->details = format(arena, "%sRemedy: %s.\n", entry->report, remedy);
  if (is_serial) loop->mark = MARK_SERIAL, loop->outcome = "serial";
  if (*entry->pragma) loop->mark = MARK_PARALLEL, loop->outcome = "parallel", loop->pragma = entry->pragma;
  report_add_file(report, entry->path);
  PUSH(arena, report->loops, loop);
  return loop;
}
