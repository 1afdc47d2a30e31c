#include "analysis/effects/effects.h"
#include "base/files.h"
#include "driver/driver.h"
#include "driver/words.h"
#include "engine/engine.h"
#include "engine/routines/routines.h"
#include "front/front.h"
#include "ir/walk.h"
#include "rewrite/markers.h"
#include "suggest/suggester.h"

#include <errno.h>
#include <unistd.h>

typedef struct {
  const char *path; /* NULL if it is not the project's */
  const char *stamp;
} Owned;

typedef struct {
  Arena *arena;
  const Project *project;
  Advisor advisor;
  Table files;    /* Owned, by SourceFile */
  Table repeated; /* the places of the loops that are compiled more than once */
} Surveyor;

static const Owned *owned(Surveyor *surveyor, const SourceFile *file) {
  Owned *known = table_find_pointer(&surveyor->files, file);
  if (known) return known;
  const Project *project = surveyor->project;
  const char *path = path_resolved(surveyor->arena, file->path);
  bool is_ours = path && (file == surveyor->advisor.unit->main || path_below(path, project->home) ||
                          path_below(path, project->root));
  known = NEW(surveyor->arena, Owned, is_ours ? path : NULL,
              file_stamp(surveyor->arena, file->text, (size_t)file->length));
  table_put_pointer(surveyor->arena, &surveyor->files, file, known);
  return known;
}

static Nodes loops_of(Arena *arena, const Function *function) {
  Nodes all = nodes_under(arena, function->body), loops = {0};
  FOR_EACH(node, all)
    if (node->kind == NODE_LOOP && node->begin.file) PUSH(arena, loops, node);
  return loops;
}

static const char *place_key(const Node *loop) { return loop->begin.file->text + loop->begin.offset; }

static int inclusions_of(const Unit *unit, const SourceFile *file) {
  int count = 0;
  FOR_EACH(include, unit->includes) count += include.included == file;
  return count;
}

/* The loops that one macro gives share a place too. */
static bool is_repeat(const Unit *unit, const Node *first, const Node *loop) {
  return first->owner != loop->owner ||
         (!node_contains(first, loop) && inclusions_of(unit, loop->begin.file) > 1);
}

static void find_repeats(Surveyor *surveyor) {
  const Unit *unit = surveyor->advisor.unit;
  Table firsts = {0};
  FOR_EACH(function, unit->functions) {
    FOR_EACH_OF(loop, loops_of(surveyor->arena, function)) {
      const Node *first = table_find_pointer(&firsts, place_key(loop));
      if (!first || is_repeat(unit, first, loop))
        table_put_pointer(surveyor->arena, first ? &surveyor->repeated : &firsts, place_key(loop), loop);
    }
  }
}

/* NULL if it is there already. */
static const Function *lacking(RoutineLine line) {
  return line.declaration->is_named ? NULL : line.declaration;
}

static bool has_place(Surveyor *surveyor, RoutineLine line) {
  Location at = line.declaration->prototype;
  const char *path = at.file ? owned(surveyor, at.file)->path : NULL;
  const char *name = path ? path_from_folder_of(surveyor->arena, path, line.routine->path) : NULL;
  return !lacking(line) || (name && !strpbrk(name, "\"\\\n") && own_line_of(&surveyor->advisor, at) >= 0);
}

/* NULL if each of them can be written. */
static const Function *without_place(Surveyor *surveyor, RoutineLines lines) {
  FOR_EACH(line, lines)
    if (!has_place(surveyor, line)) return line.declaration;
  return NULL;
}

static void enter_lines(Surveyor *surveyor, const Node *loop, RoutineLines lines, Entries *entries) {
  Arena *arena = surveyor->arena;
  if (without_place(surveyor, lines)) return;
  FOR_EACH(line, lines) {
    if (!lacking(line)) continue;
    Location at = line.declaration->prototype;
    const Owned *file = owned(surveyor, at.file);
    const char *place = place_text(arena, surveyor->project->home, at),
               *pragma = format(arena, "amt routine(\"%s\")",
                                path_from_folder_of(arena, file->path, line.routine->path));
    PUSH(arena, *entries,
         (Entry){file->path, file->stamp, at.offset, own_line_of(&surveyor->advisor, at), ADVICE_INSERT,
                 pragma, place,
                 format(arena, "%s: for loops that call '%s': #pragma %s\n", place, line.declaration->name,
                        pragma),
                 place_text(arena, surveyor->project->home, loop->begin), ""});
  }
}

static void enter_races(Surveyor *surveyor, const Function *function, Entries *entries) {
  Arena *arena = surveyor->arena;
  const char *home = surveyor->project->home;
  FOR_EACH(pragma, surveyor->advisor.unit->pragmas) {
    const Owned *file = pragma->function == function ? owned(surveyor, pragma->at.file) : NULL;
    Races races = file && file->path ? find_races(surveyor->advisor.unit, pragma) : (Races){0};
    Text text = {.arena = arena};
    FOR_EACH(race, races) text_add(&text, "%s", race_report(arena, home, pragma, race));
    if (races.count > 0)
      PUSH(arena, *entries,
           (Entry){file->path, file->stamp, pragma->at.offset + 1, 0, ADVICE_RACE, "",
                   place_text(arena, home, pragma->at), text.data, "", function->name});
  }
}

/* What no trial of one loop can see. */
static void check_together(Surveyor *surveyor, Advices advices) {
  FOR_EACH(advice, advices) {
    if (advice->kind == ADVICE_INSERT) try_sharing(advice->trial);
    if (advice->kind == ADVICE_SERIAL) continue;
    const Function *unnamed = without_place(surveyor, lines_for_loop(&surveyor->advisor, advice->loop));
    if (unnamed) {
      advice->trial->verdict->outcome = OUTCOME_PROVEN;
      verdict_keep(advice->trial->verdict, advice->loop->begin,
                   "'%s' lies in another file, and 'amt routine' needs its prototype and its "
                   "definition each on a line of its own",
                   unnamed->name);
    } else if (table_find_pointer(&surveyor->repeated, place_key(advice->loop))) {
      advice->trial->verdict->outcome = OUTCOME_PROVEN;
      verdict_keep(advice->trial->verdict, advice->loop->begin,
                   "its file is included more than once, and one text cannot serve each meaning");
    } else if (construct_outcome(advice->trial) < OUTCOME_KEPT) {
      continue;
    }
    advice->kind = ADVICE_SERIAL;
  }
}

static bool takes_time(Surveyor *surveyor, Location begin, Location end) {
  const Project *project = surveyor->project;
  const char *path = owned(surveyor, begin.file)->path;
  return project->samples.count == 0 || !path || end.file != begin.file ||
         samples_weight_in(project->samples, path, physical_line(begin), physical_line(end)) >=
             project->least_weight;
}

/* A light loop beside heavy ones still counts, since the pragma on a time loop depends on all its sweeps. */
static void skip_light_nests(Surveyor *surveyor, Node *node) {
  if (node && node->kind == NODE_LOOP && node->begin.file && !takes_time(surveyor, node->begin, node->end))
    table_put_pointer(surveyor->arena, &surveyor->advisor.skipped, node, node);
  else if (node && node->kind != NODE_LOOP)
    FOR_EACH(kid, node->kids) skip_light_nests(surveyor, kid);
}

/* Loops with no advice get an entry too, against another source that would put a pragma on them. */
static void survey_function(Surveyor *surveyor, Function *function, Entries *entries) {
  Arena *arena = surveyor->arena;
  const char *home = surveyor->project->home;
  skip_light_nests(surveyor, function->body);
  Advices advices = advise_function(&surveyor->advisor, function);
  check_together(surveyor, advices);
  Table by_loop = {0}, entered = {0};
  FOR_EACH(advice, advices) table_put_pointer(arena, &by_loop, advice->loop, advice);
  FOR_EACH_OF(loop, loops_of(arena, function)) {
    const Owned *file = owned(surveyor, loop->begin.file);
    if (!file->path || table_find_pointer(&entered, place_key(loop)))
      continue; /* one macro may give a whole nest */
    table_put_pointer(arena, &entered, place_key(loop), loop);
    const Advice *advice = table_find_pointer(&by_loop, loop);
    bool inserts = advice && advice->kind == ADVICE_INSERT;
    if (inserts) enter_lines(surveyor, loop, lines_for_loop(&surveyor->advisor, loop), entries);
    bool holds_pragmas =
        ANY(inner, advices, inner->kind == ADVICE_INSERT && node_contains(loop, inner->loop));
    if (!inserts && !ANY(outer, advices, outer->kind == ADVICE_INSERT && node_contains(outer->loop, loop)))
      enter_lines(surveyor, loop, lines_for_time_loop(&surveyor->advisor, loop, holds_pragmas), entries);
    PUSH(arena, *entries,
         (Entry){file->path, file->stamp, loop->begin.offset,
                 inserts ? own_line_of(&surveyor->advisor, loop->begin) : 0,
                 advice ? advice->kind : ADVICE_SERIAL, inserts ? advice->pragma : "",
                 place_text(arena, home, loop->begin), advice ? advice_report(arena, home, advice) : "", "",
                 function->name, physical_line(loop->begin),
                 physical_line(loop->end.file == loop->begin.file ? loop->end : loop->begin)});
  }
  enter_races(surveyor, function, entries);
}

/* Until those are there, the file's loops cannot be read. */
static void enter_sizes(Surveyor *surveyor, Entries *entries) {
  FOR_EACH(missing, surveyor->advisor.unit->deferrals.missing_sizes) {
    const Owned *file = owned(surveyor, missing.array->at.file);
    Entry entry = entry_for_sizes(&surveyor->advisor, surveyor->project->home, missing);
    entry.path = file->path;
    entry.stamp = file->stamp;
    if (file->path) PUSH(surveyor->arena, *entries, entry);
  }
}

static bool is_in_doubt(const Unit *unit) {
  return ANY(function, unit->functions, function->problem) || unit->functions.count == 0;
}

/* As the wrapper would: code from an earlier `rewrite` is set aside. */
static Unit *read_source(Arena *arena, const Project *project, Survey survey) {
  const char *source = survey.command.source;
  Strings command = parsing_command(arena, survey.command.words, project->line->flags);
  if (command.count == 0) return NULL;
  words_add(arena, &command, header_search_flags(arena));
  Strings transformed = words_concat(
      arena, command, WORDS("-D" TRANSFORMED_MACRO, "-D" DISABLING_MACRO, "-D" REGENERATING_MACRO));
  Unit *unit = NEW(arena, Unit, .arena = arena, .diagnostics = {arena}, .wants_all_loops = true);
  unit->wants_all_obstacles = project->samples.count > 0 || project->line->report;
  unit->others = other_sources_new(arena, transformed, project->sources);
  unit->others->index = project->definitions;
  bool is_read = front_read(unit, source, transformed) && unit->main;
  if ((is_read && !is_in_doubt(unit)) || unit->deferrals.missing_sizes.count > 0) return unit;
  if (!source_compiles(arena, source, command)) return NULL;
  if (!is_read && unit->functions.count > 0) CLI_ERROR("libclang cannot parse '%s'", source);
  return is_read || unit->functions.count == 0 ? unit : NULL;
}

bool survey_source(Arena *arena, const Project *project, Survey survey, volatile double *done,
                   Entries *entries) {
  if (!enter_build_folder(survey.command)) return false;
  if (access(survey.command.source, R_OK) != 0 || !file_is_regular(survey.command.source))
    return CLI_FAIL("cannot read '%s': %s", survey.command.source,
                    access(survey.command.source, R_OK) ? strerror(errno) : "it is not a regular file");
  Unit *unit = read_source(arena, project, survey);
  if (!unit) return false;
  if (unit->deferrals.missing_sizes.count > 0) {
    enter_sizes(&(Surveyor){arena, project, {unit}}, entries);
    return true;
  }
  link_routines(unit);
  summarise_effects(unit);
  Surveyor surveyor = {arena, project, advisor_new(unit, project->line->allows_rounding)};
  find_repeats(&surveyor);
  FOR_EACH(function, unit->functions) {
    if (function_index % survey.shares == survey.share && function->begin.file &&
        owned(&surveyor, function->begin.file)->path && takes_time(&surveyor, function->begin, function->end))
      survey_function(&surveyor, function, entries);
    *done = (function_index + 1.0) / unit->functions.count;
  }
  return true;
}
