/* The result of a port as the HTML report. */
#include "base/files.h"
#include "driver/driver.h"
#include "driver/words.h"
#include "engine/engine.h"
#include "port/porter.h"

#include <limits.h>

static const char *explain_command(Arena *arena, CompileCommand command) {
  Strings words = words_after(command.words, 1);
  CcLine line = cc_line_parse(arena, words, false);
  const char *inside = path_below(command.source, command.folder);
  Strings explain =
      words_concat(arena, WORDS(getenv(DRIVER_VARIABLE), "explain", inside ? inside : command.source, "--"),
                   cc_line_parse_flags(arena, &line));
  return format(arena, "cd %s && PRAGMACC_CC=%s %s", words_for_shell(arena, WORDS(command.folder)),
                words_for_shell(arena, words_slice(command.words, 0, 1)), words_for_shell(arena, explain));
}

/* An entry's first line is not indented. */
static void add_groups(Arena *arena, const char *explanation, Strings *groups) {
  bool is_group = false;
  FOR_EACH_OF(line, words_split_at(arena, explanation, '\n')) {
    if (*line != ' ' && (is_group = strstr(line, ": group"))) PUSH(arena, *groups, "");
    if (is_group) LAST(*groups) = format(arena, "%s%s\n", LAST(*groups), line);
  }
}

Strings explain_groups(Porter *porter) {
  Session *session = &porter->session;
  Strings groups = {0}, done = {0};
  FOR_EACH(command, porter->commands) {
    double left = seconds_left(session) - porter->plain_build_seconds;
    if (left <= 0 || is_cut_short(session) || strings_contain(done, command.source) ||
        samples_weight_in(porter->samples, command.source, 1, INT_MAX) == 0)
      continue;
    PUSH(porter->arena, done, command.source);
    ShellResult result = shell_run(session, porter->arena, explain_command(porter->arena, command), left);
    add_groups(porter->arena, text_string(&result.output), &groups);
  }
  FOR_EACH(row, porter->best->profile)
    if (row.bytes_moved > 0)
      PUSH(porter->arena, groups,
           format(porter->arena, "%s moves %.3g MB\n  target    %s\n", row.name, row.bytes_moved / 1e6,
                  row.target));
  return groups;
}

static void add_loop(Report *report, const HotLoop *loop) {
  ReportLoop *shown = report_entry(report, &loop->entry);
  shown->before = loop->before;
  shown->after = loop->after;
  if (loop->is_kept) return;
  shown->pragma = NULL;
  if (*loop->entry.pragma)
    shown->mark = MARK_IDLE, shown->outcome = loop->own > 0 ? "no gain" : "inside another";
  if (shown->mark == MARK_SERIAL && loop->serial < loop->before / 2)
    shown->mark = MARK_IDLE, shown->outcome = loop->after < loop->before ? "runs in order" : "serial";
  if (!loop->dropped) return;
  shown->mark = MARK_LEFT_OUT, shown->outcome = "left out";
  shown->details = format(report->arena, "%sThe pragma is left out: %s.\n", shown->details, loop->dropped);
}

bool write_port_page(Porter *porter, Strings summary, Strings groups) {
  Report report = {porter->arena,
                   format(porter->arena, "pragmacc port: %s", porter->line.trial.run),
                   summary,
                   .before = porter->plain_seconds,
                   .after = porter->best ? porter->best->seconds : 0,
                   .groups = groups,
                   .remark_on_groups =
                       "Loops that run together, and what stops that. These line numbers count the pragmas."};
  FOR_EACH(loop, porter->loops) add_loop(&report, loop);
  return report_write(&report, porter->line.report);
}
