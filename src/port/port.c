/* Measures the program as it is, finds the pragmas that pay, and leaves the tree in order however that ends.
 */
#include "port/port.h"
#include "base/files.h"
#include "base/process.h"
#include "driver/driver.h"
#include "port/porter.h"

#include <errno.h>
#include <unistd.h>

enum { USUAL_BUDGET = 600 };

static bool apply(Arena *arena, const char *option, const char *value, void *own) {
  PortLine *line = own;
  line->applies |= same(option, "--apply");
  line->allows_rounding |= same(option, "--reductions");
  if (same(option, "--check")) line->check = value;
  if (!word_in(option, "--report --save-profile")) return true;
  *(same(option, "--report") ? &line->report : &line->profile) = value;
  const char *folder = resolved_folder(arena, value);
  return (folder && access(folder, W_OK) == 0) || CLI_FAIL("cannot write '%s': %s", value, strerror(errno));
}

static bool save_profile(const Porter *porter) {
  const char *path = porter->line.profile, *text = samples_print(porter->arena, porter->samples);
  return !path || write_file(path, text, strlen(text)) ||
         CLI_FAIL("cannot write '%s': %s", path, strerror(errno));
}

static bool is_built(const Porter *porter, HotLoops loops) {
  return porter->built.count == loops.count && ALL(loop, loops, CONTAINS(porter->built, loop));
}

/* The report shows the sources as they were, with the pragmas beside them. */
static bool write_report(Porter *porter, Strings summary) {
  if (!porter->line.report) return true;
  show_progress(&porter->session, "writing '%s'", porter->line.report);
  Strings groups =
      porter->best && write_pragmas(porter, porter->best->loops) ? explain_groups(porter) : (Strings){0};
  return write_pragmas(porter, (HotLoops){0}) && write_port_page(porter, summary, groups);
}

/* Whatever becomes of this last build, these pragmas have been checked. */
static bool keep_pragmas(Porter *porter) {
  if (!write_pragmas(porter, porter->best->loops)) return false;
  if (is_built(porter, porter->best->loops)) return true;
  show_progress(&porter->session, "building the result");
  if (build_through_pragmacc(porter).status != 0)
    show_progress(&porter->session, "that build did not finish; build again");
  return !is_cut_short(&porter->session);
}

static bool finish(Porter *porter, bool has_tried) {
  settle_loops(porter);
  Strings summary = summary_lines(porter);
  if (!write_report(porter, summary) || is_cut_short(&porter->session)) return false;
  if (porter->best && porter->line.applies) {
    if (!keep_pragmas(porter)) return false;
  } else if (has_tried && write_pragmas(porter, (HotLoops){0})) {
    build_as_found(porter);
  }
  const char *text = format(porter->arena, "%s\n", join(porter->arena, summary, "\n"));
  return !is_cut_short(&porter->session) && cli_print(text, strlen(text));
}

static bool port(Porter *porter) {
  if (!build_first(porter) || !measure_plain(porter) || !save_profile(porter)) return false;
  HotLoops candidates = find_candidates(porter);
  if (!open_sources(porter, candidates)) return false;
  if (candidates.count > 0) find_best_pragmas(porter, candidates);
  return !is_cut_short(&porter->session) && finish(porter, candidates.count > 0);
}

int port_run(Arena *arena, Strings words) {
  Porter porter = {arena, {{.budget = USUAL_BUDGET}}, {arena, .start = monotonic_seconds()}};
  VerbOptions verb = {PORT_USAGE, "--check --report --save-profile", "--apply --reductions", apply,
                      &porter.line};
  bool is_done = trial_line_parse(arena, words, verb, &porter.line.trial) && session_open(&porter.session);
  if (is_done) {
    porter.session.budget = porter.line.trial.budget;
    porter.results = (Results){arena, &porter.line.trial, porter.line.check != NULL};
    start_guardian(&porter);
    if (!(is_done = port(&porter)) && porter.sources.count > 0) {
      if (write_pragmas(&porter, (HotLoops){0}))
        show_progress(&porter.session, "the sources are as they were; build again");
      touch_sources(&porter);
    }
    dismiss_guardian(&porter);
    session_close(&porter.session);
  }
  trial_line_free(&porter.line.trial);
  return !is_done;
}
