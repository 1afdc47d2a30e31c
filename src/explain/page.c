/* The mapping tree as the HTML report. */
#include "base/files.h"
#include "explain/explanation.h"
#include "report/report.h"

static const char *text_of(Explanation *explanation) {
  Text text = {.arena = explanation->arena};
  explanations_print_text((Explanations){&explanation, 1, 1}, &text);
  for (int i = 0; explanation->problem && i < explanation->problem->notes.count; i++)
    text_add(&text, "  note      %s\n", explanation->problem->notes.items[i]->message);
  return text_string(&text);
}

static void add_loop(Report *report, Explanation *explanation) {
  const Node *site = explanation->construct->site;
  const Function *function = explanation_function(explanation);
  const char *path = path_resolved(report->arena, explanation->at.file->path);
  bool has_span = site && site->begin.file == explanation->at.file && site->end.file == explanation->at.file;
  if (!path) return;
  report_add_file(report, path);
  PUSH(report->arena, report->loops,
       NEW(report->arena, ReportLoop, path, function ? function->name : "", physical_line(explanation->at),
           physical_line(has_span ? site->end : explanation->at),
           explanation->problem ? MARK_SERIAL : MARK_PARALLEL, explanation->state,
           .details = text_of(explanation)));
}

bool explanations_write_page(Arena *arena, Explanations explanations, const char *source, const char *path) {
  Report report = {arena, format(arena, "pragmacc explain %s", source)};
  int kept = 0;
  FOR_EACH(each, explanations) {
    kept += each->problem != NULL;
    if (same(each->kind, "group") || ANY(fact, each->facts, word_in(fact->label, "moves offload")))
      PUSH(arena, report.groups, text_of(each));
    if (!same(each->kind, "group") && each->at.file) add_loop(&report, each);
  }
  PUSH(arena, report.summary,
       format(arena, "%s, of which %d without effect.", counted(arena, report.loops.count, "pragma"), kept));
  return report_write(&report, path);
}
