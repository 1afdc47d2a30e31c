/* The page's frame, its ranking of loops, and what it says of each. */
#include "base/files.h"
#include "driver/driver.h"
#include "report/report.h"

#include <errno.h>

enum { RANKED_ROWS = 25 }; /* the others are folded away */

const char *html_escaped(Arena *arena, const char *text) {
  Text out = {.arena = arena};
  for (const char *c = as_utf8(arena, text); *c; c++) {
    if (strchr("<>&\"'", *c))
      text_add(&out, "&#%d;", *c);
    else
      text_append(&out, c, 1);
  }
  return text_string(&out);
}

const char *mark_class(LoopMark mark) {
  static const char *const classes[] = {"parallel", "serial", "left-out", "idle"};
  return classes[mark];
}

static int file_number(const Report *report, const char *path) {
  FOR_EACH(file, report->files)
    if (same(file.path, path)) return file_index;
  return -1;
}

void report_add_file(Report *report, const char *path) {
  const char *inside = path_below(path, path_resolved(report->arena, "."));
  ReportFile file = {path, inside ? inside : path, {.arena = report->arena}};
  if (file_number(report, path) < 0 && read_file(path, &file.text)) PUSH(report->arena, report->files, file);
}

const char *anchor_of(const Report *report, const ReportLoop *loop) {
  return format(report->arena, "f%d-%d", file_number(report, loop->path), loop->first_line);
}

static const char *link_to(const Report *report, const ReportLoop *loop) {
  Arena *arena = report->arena;
  int file = file_number(report, loop->path);
  return format(arena, "<a href=\"#%s\">%s:%d</a>", anchor_of(report, loop),
                html_escaped(arena, file < 0 ? loop->path : report->files.items[file].name),
                loop->first_line);
}

static int compare_loops(const void *first, const void *second) {
  const ReportLoop *a = *(const ReportLoop *const *)first, *b = *(const ReportLoop *const *)second;
  if (a->before != b->before) return a->before < b->before ? 1 : -1;
  return same(a->path, b->path) ? a->first_line - b->first_line : strcmp(a->path, b->path);
}

static const char *time_text(const Report *report, double seconds) {
  if (report->has_only_shares) return format(report->arena, "%.1f%%", 100 * seconds / report->before);
  return format(report->arena, "%.3f s", seconds);
}

static void print_times(const Report *report, const ReportLoop *loop, double longest, Text *out) {
  text_add(out, "<td class=number>%s", time_text(report, loop->before));
  if (report->after > 0) text_add(out, "<td class=number>%s", time_text(report, loop->after));
  text_add(out, "<td class=bars><i style=\"width:%.1f%%\"></i>", 100 * loop->before / longest);
  if (report->after > 0)
    text_add(out, "<i class=\"%s\" style=\"width:%.1f%%\"></i>", mark_class(loop->mark),
             100 * loop->after / longest);
}

static void print_table(const Report *report, ReportLoops loops, int first, int end, Text *out) {
  double longest = 1e-9;
  FOR_EACH(loop, loops) {
    if (loop->before > longest) longest = loop->before;
    if (loop->after > longest) longest = loop->after;
  }
  text_add(out, "<div class=wide><table><tr><th>Loop<th>Function<th>Outcome%s\n",
           report->after > 0    ? "<th class=number>Before<th class=number>After<th>"
           : report->before > 0 ? "<th class=number>Time<th>"
                                : "");
  for (int i = first; i < end; i++) {
    const ReportLoop *loop = loops.items[i];
    text_add(out, "<tr><td>%s<td>%s<td><span class=\"tag %s\">%s</span>", link_to(report, loop),
             html_escaped(report->arena, loop->function), mark_class(loop->mark),
             html_escaped(report->arena, loop->outcome));
    if (report->before > 0) print_times(report, loop, longest, out);
    text_add(out, "\n");
  }
  text_add(out, "</table></div>\n");
}

static void print_ranking(const Report *report, ReportLoops loops, Text *out) {
  int shown = loops.count < RANKED_ROWS ? loops.count : RANKED_ROWS;
  text_add(out, "<h2 id=loops>%s</h2>\n", report->before > 0 ? "Loops by time" : "Loops");
  print_table(report, loops, 0, shown, out);
  if (shown == loops.count) return;
  text_add(out, "<details><summary>%d more</summary>\n", loops.count - shown);
  print_table(report, loops, shown, loops.count, out);
  text_add(out, "</details>\n");
}

static bool is_held_back(const ReportLoop *loop) {
  return loop->details && (loop->mark == MARK_SERIAL || loop->mark == MARK_LEFT_OUT);
}

static void print_obstacles(const Report *report, ReportLoops loops, Text *out) {
  Arena *arena = report->arena;
  text_add(out, "<h2 id=obstacles>What keeps loops serial</h2>\n");
  if (!ANY(loop, loops, is_held_back(loop))) text_add(out, "<p class=quiet>Nothing that takes time.\n");
  FOR_EACH(loop, loops)
    if (is_held_back(loop))
      text_add(out,
               "<section class=\"card %s\"><h3>%s <span class=quiet>in "
               "%s%s%s</span></h3><pre>%s</pre></section>\n",
               mark_class(loop->mark), link_to(report, loop), html_escaped(arena, loop->function),
               report->before > 0 ? ", " : "", report->before > 0 ? time_text(report, loop->before) : "",
               html_escaped(arena, loop->details));
}

static void print_groups(const Report *report, Text *out) {
  text_add(out, "<h2 id=groups>Groups and data movement</h2>\n");
  if (report->remark_on_groups) text_add(out, "<p class=quiet>%s\n", report->remark_on_groups);
  FOR_EACH(group, report->groups) {
    const char *rest = strchrnul(group, '\n');
    text_add(out, "<details class=card><summary>%s</summary><pre>%s</pre></details>\n",
             html_escaped(report->arena, arena_strndup(report->arena, group, (size_t)(rest - group))),
             html_escaped(report->arena, rest + (*rest != '\0')));
  }
}

static void print_head(const Report *report, Text *out) {
  const char *title = html_escaped(report->arena, report->title);
  text_add(
      out,
      "<!DOCTYPE html>\n<html lang=en><meta charset=utf-8>\n"
      "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
      "<meta name=viewport content=\"width=device-width\">\n<title>%s</title>\n<style>%s</style>\n"
      "<nav><a href=#loops>Loops</a><a href=#obstacles>Obstacles</a>%s<a href=#sources>Sources</a></nav>\n"
      "<main><h1>%s</h1>\n",
      title, report_style, report->groups.count > 0 ? "<a href=#groups>Groups</a>" : "", title);
  FOR_EACH(line, report->summary)
    text_add(out, "<p%s>%s\n", line_index == 0 ? " class=lead" : "", html_escaped(report->arena, line));
}

bool report_write(const Report *report, const char *path) {
  Text out = {.arena = report->arena};
  ReportLoops ranked = {0};
  FOR_EACH(loop, report->loops)
    if (report->before == 0 || loop->before > 0) PUSH(report->arena, ranked, loop);
  if (ranked.count > 0)
    qsort((void *)ranked.items, (size_t)ranked.count, sizeof *ranked.items, compare_loops);
  print_head(report, &out);
  print_ranking(report, ranked, &out);
  print_obstacles(report, ranked, &out);
  if (report->groups.count > 0) print_groups(report, &out);
  print_sources(report, &out);
  text_add(&out, "</main></html>\n");
  if (ANY(file, report->files, same_file(file.path, path)))
    return CLI_FAIL("the report would overwrite '%s'", path);
  return write_file(path, out.data, out.length) || CLI_FAIL("cannot write '%s': %s", path, strerror(errno));
}
