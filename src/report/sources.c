/* The sources, with each loop's outcome in the margin. A browser lays out only the blocks of lines that are
 * in view, so long files stay quick. */
#include "base/source.h"
#include "report/report.h"

enum { BLOCK_LINES = 100 };

typedef struct {
  const ReportLoop *starting; /* the outermost that starts here */
  const ReportLoop *around;   /* the innermost */
} Margin;

static int length_of(const ReportLoop *loop) { return loop->last_line - loop->first_line; }

static Margin *margins_of(const Report *report, const char *path, int lines) {
  Margin *margins = NEW_ARRAY(report->arena, Margin, lines + 1);
  FOR_EACH(loop, report->loops) {
    if (!same(loop->path, path) || loop->first_line > lines) continue;
    if (!margins[loop->first_line].starting) margins[loop->first_line].starting = loop;
    for (int line = loop->first_line; line <= loop->last_line && line <= lines; line++)
      if (!margins[line].around || length_of(loop) < length_of(margins[line].around))
        margins[line].around = loop;
  }
  return margins;
}

static void print_loop_start(const Report *report, const ReportLoop *loop, Text *out) {
  Arena *arena = report->arena;
  text_add(out, "<div class=\"note %s\" id=%s>", mark_class(loop->mark), anchor_of(report, loop));
  text_add(out, "<details><summary><span class=\"tag %s\">%s</span>", mark_class(loop->mark),
           html_escaped(arena, loop->outcome));
  if (loop->pragma) text_add(out, "<ins>#pragma %s</ins>", html_escaped(arena, loop->pragma));
  text_add(out, "</summary><pre>%s</pre></details></div>\n",
           html_escaped(arena, loop->details ? loop->details : ""));
}

static void print_line(const Report *report, Location at, int number, Margin margin, Text *out) {
  if (margin.starting) print_loop_start(report, margin.starting, out);
  text_add(out, "<p%s%s><b>%d</b>%s\n", margin.around ? " class=" : "",
           margin.around ? mark_class(margin.around->mark) : "", number,
           html_escaped(report->arena, line_text(report->arena, at)));
}

static void print_file(const Report *report, ReportFile file, Text *out) {
  SourceFile *source = source_new(report->arena, file.path, text_string(&file.text), (int)file.text.length);
  int lines = source->line_starts.count - (LAST(source->line_starts) >= source->length);
  const Margin *margins = margins_of(report, file.path, lines);
  for (int first = 1; first <= lines; first += BLOCK_LINES) {
    int end = first + BLOCK_LINES <= lines ? first + BLOCK_LINES : lines + 1;
    text_add(out, "<div class=block style=\"--lines:%d\">\n", end - first);
    for (int line = first; line < end; line++)
      print_line(report, (Location){source, source->line_starts.items[line - 1]}, line, margins[line], out);
    text_add(out, "</div>\n");
  }
}

void print_sources(const Report *report, Text *out) {
  text_add(out, "<h2 id=sources>Sources</h2>\n<p class=files>");
  FOR_EACH(file, report->files)
    text_add(out, "<a href=#f%d>%s</a> ", file_index, html_escaped(report->arena, file.name));
  FOR_EACH(file, report->files) {
    text_add(out, "\n<section class=source id=f%d><h3>%s</h3>\n", file_index,
             html_escaped(report->arena, file.name));
    print_file(report, file, out);
    text_add(out, "</section>");
  }
}
