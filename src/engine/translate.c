/* The one way through: source, front, pragmas, analysis, poly, plan, emit, edited text. */
#include "base/files.h"
#include "base/process.h"
#include "driver/request.h"
#include "driver/words.h"
#include "emit/deferred.h"
#include "emit/foreign.h"
#include "engine/engine.h"
#include "engine/routines/routines.h"
#include "explain/explanation.h"
#include "front/front.h"

#include <errno.h>
#include <unistd.h>

static bool wants_colour(const Request *request) {
  const char *terminal = getenv("TERM"), *never = getenv("NO_COLOR");
  bool colour = isatty(STDERR_FILENO) && terminal && !same(terminal, "dumb") && !(never && *never);
  FOR_EACH(flag, request->flags) {
    if (word_in(flag, "-fdiagnostics-color -fdiagnostics-color=always -fcolor-diagnostics")) colour = true;
    if (word_in(flag, "-fno-diagnostics-color -fdiagnostics-color=never -fno-color-diagnostics"))
      colour = false;
  }
  return colour;
}

static Unit *read_unit(Arena *arena, const Request *request) {
  Unit *unit = NEW(arena, Unit, .arena = arena, .options = request->options, .diagnostics = {arena},
                   .edits_forced_includes = request->edits_forced_includes, .exports = request->exports);
  Strings command = {0};
  PUSH_ALL(arena, command, request->compiler);
  PUSH_ALL(arena, command, request->flags);
  unit->others = other_sources_new(arena, command, request->siblings);
  return front_read(unit, request->source, command) ? unit : NULL;
}

/* If the compiler cannot parse it either, its own messages say all there is to say. */
static bool is_invalid_c(const Unit *unit, const Request *request) {
  bool has_problem = unit->deferrals.problem;
  FOR_EACH(pragma, unit->pragmas) has_problem |= pragma->problem != NULL;
  if (!has_problem) return false;
  Strings command = {0};
  words_add(unit->arena, &command, request->compiler);
  words_add(unit->arena, &command, request->flags);
  words_add(unit->arena, &command, WORDS("-fsyntax-only", "-w", "-x", "c", request->source));
  return !process_capture(command, &(Text){.arena = unit->arena});
}

static EngineStatus finish(const Unit *unit, const Request *request, EngineStatus status) {
  diagnostics_print(&unit->diagnostics, stderr, wants_colour(request));
  return diagnostics_have_errors(&unit->diagnostics) ? ENGINE_REFUSED : status;
}

/* Edits at one place keep their order. A replacement comes after those inside it, so it opens first. */
static void add_in_nesting_order(Arena *arena, Replacements replacements, Edits *edits) {
  FOR_EACH(replacement, replacements)
    FOR_EACH(edit, replacement->edits)
      if (edit_index > 0) PUSH(arena, *edits, edit);
  for (int i = replacements.count - 1; i >= 0; i--)
    if (replacements.items[i]->edits.count > 0) PUSH(arena, *edits, replacements.items[i]->edits.items[0]);
}

static void write_note(Unit *unit, const char *folder, const char *name, const char *text) {
  if (text && text[0] && !write_file(format(unit->arena, "%s/%s", folder, name), text, strlen(text)))
    report(&unit->diagnostics, SEVERITY_ERROR, (Location){0}, "cannot write in '%s': %s", folder,
           strerror(errno));
}

/* What the wrapper must know beside the edited text. */
static void write_notes(Unit *unit, Constructs constructs, Replacements replacements, const char *folder) {
  Arena *arena = unit->arena;
  Strings inputs = unit->imported_files, imports = {0};
  FOR_EACH(construct, constructs)
    if (construct->kernel) strings_push_unique(arena, &inputs, construct->kernel->path);
  FOR_EACH(replacement, replacements)
    FOR_EACH(routine, replacement->routines)
      words_add(arena, &imports, WORDS(routine->path, routine->function->name));
  write_note(unit, folder, SHADOW_FOREIGN_SCRIPT, kernel_script(arena, constructs, NULL));
  write_note(unit, folder, SHADOW_INPUTS, words_print(arena, inputs));
  write_note(unit, folder, SHADOW_IMPORTS, words_print(arena, imports));
}

/* The first reading has checked every pragma, and its messages stand. */
static Unit *replan_for_coverage(Unit *checked, const Request *request, Compilation *compilation) {
  Unit *unit = may_run_as_written(checked) && !diagnostics_have_errors(&checked->diagnostics)
                   ? read_unit(checked->arena, request)
                   : NULL;
  if (!unit) return checked;
  drop_optional_pragmas(unit);
  unit->options.tuned_params = NULL;
  *compilation = run_passes(unit);
  if (!diagnostics_have_errors(&unit->diagnostics)) unit->diagnostics = checked->diagnostics;
  return unit;
}

EngineStatus engine_translate(Arena *arena, const Request *request) {
  Unit *unit = read_unit(arena, request);
  if (!unit || is_invalid_c(unit, request)) return ENGINE_UNREAD;
  Compilation compilation = run_passes(unit);
  fputs(text_string(&compilation.dump), stderr);
  if (request->measures_coverage) unit = replan_for_coverage(unit, request, &compilation);
  Constructs constructs = compilation.constructs;
  Edits edits = compilation.edits;
  bool has_routines = ANY(pragma, unit->pragmas, pragma_is_routine(pragma));
  if ((constructs.count == 0 && !has_routines && !unit->deferrals.is_used) ||
      diagnostics_have_errors(&unit->diagnostics))
    return finish(unit, request, ENGINE_UNCHANGED);
  Generated generated = {{.arena = arena}, {.arena = arena}};
  Replacements replacements = emit_replacements(unit, constructs, 0);
  if (request->measures_coverage && may_run_as_written(unit)) disable_replaced_regions(arena, replacements);
  FOR_EACH(replacement, replacements) {
    text_add(&generated.declarations, "%s", text_string(&replacement->generated.declarations));
    text_add(&generated.definitions, "%s", text_string(&replacement->generated.definitions));
  }
  FOR_EACH_OF(each, deferred_insertions(unit, false))
    PUSH(arena, edits, (Edit){each.at, each.at.offset, each.lines});
  add_in_nesting_order(arena, replacements, &edits);
  generated.count = replacements.count;
  generated.kernels = kernels_of(arena, replacements);
  if (shadow_write(unit, edits, &generated, request->out_dir))
    write_notes(unit, constructs, replacements, request->out_dir);
  return finish(unit, request, ENGINE_DONE);
}

EngineStatus engine_explain(Arena *arena, const Request *request) {
  Unit *unit = read_unit(arena, request);
  if (!unit) {
    fprintf(stderr,
            "pragmacc: error: the compiler cannot preprocess '%s'; give its -I and -D flags after '--'\n",
            request->source);
    return ENGINE_REFUSED;
  }
  Compilation compilation = run_passes(unit);
  Explanations tree = explanations_of(arena, with_deferred_arrays(unit, compilation.constructs));
  Text out = {.arena = arena};
  if (request->options.dump)
    out = compilation.dump;
  else if (request->format == EXPLAIN_JSON)
    explanations_print_json(tree, unit, request->source, &out);
  else if (request->format == EXPLAIN_DOT)
    explanations_print_dot(tree, request->source, &out);
  else if (tree.count == 0 && unit->diagnostics.all.count == 0)
    text_line(&out, "%s: no annotated loops", request->source);
  else
    explanations_print_text(tree, &out);
  fputs(text_string(&out), stdout);
  fflush(stdout);
  bool is_reported =
      !request->report || explanations_write_page(arena, tree, request->source, request->report);
  return finish(unit, request, is_reported ? ENGINE_DONE : ENGINE_REFUSED);
}
