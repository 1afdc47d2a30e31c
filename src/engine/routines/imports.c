/* Follows the calls that loops make, and reads another file when one of them leads there. */
#include "base/files.h"
#include "driver/text_scan.h"
#include "engine/routines/routines.h"
#include "ir/foreign.h"
#include "ir/openmp.h"
#include "ir/walk.h"
#include "pragmas/pragmas.h"

/* So that the time for a project stays in proportion to its size. */
enum { MOST_IMPORTED_FILES = 16 };

/* The unit itself, or a file that was read for it. */
typedef struct {
  const char *path;
  Unit *unit; /* NULL if it cannot be read */
  Table summaries;
  Table named;    /* by a function's name: the `amt routine` above it */
  Table routines; /* by function */
} Source;

typedef struct {
  Source *source;
  Routine *routine; /* that the code belongs to, or NULL in the unit itself */
  Node *code;
  bool has_pragma; /* the loop that leads here has one, or holds one, that needs bodies */
} Visit;

typedef struct {
  Unit *unit;
  Arena *arena;
  Linker linker;
  VEC(Source *) sources;
  VEC(Visit) visits;
  Table visited[2]; /* functions, by has_pragma */
  Table annotated;  /* by path: a bool */
} Importer;

typedef struct {
  const Pragma *pragma;
  const char *path;
} NamedFile;

static void read_routine_pragmas(Source *source) {
  Unit *unit = source->unit;
  FOR_EACH(pragma, unit->pragmas) {
    const char *path = pragma_is_routine(pragma) ? pragmas_routine_path(unit, pragma) : NULL;
    if (path) pragma->declared->is_named = true;
    if (path)
      table_put_name(unit->arena, &source->named, pragma->declared->name,
                     NEW(unit->arena, NamedFile, pragma, path));
  }
}

static void note_files(Importer *importer, const Unit *other) {
  Strings *files = &importer->unit->imported_files;
  strings_push_unique(importer->arena, files, other->main->path);
  FOR_EACH(include, other->includes) strings_push_unique(importer->arena, files, include.included->path);
}

/* A group here may run its loops, but nothing that needs text in its own file. */
static bool can_be_imported(const Unit *unit, const Pragma *pragma) {
  if (!pragma_is_ours(pragma)) return !unit->has_openmp || !openmp_involves_team(pragma);
  return pragma_is(pragma, "amt sir") && !pragma->problem &&
         !ANY(token, pragma->tokens, word_in(token.text, "extend recursion move resident"));
}

static void mark_problems(const Unit *other) {
  FOR_EACH(pragma, other->pragmas) {
    Function *holder = pragma->prototype  ? pragma->prototype->function
                       : pragma->function ? pragma->function
                                          : pragma->above_function;
    if (holder && !holder->problem && !pragma_is_routine(pragma) && !can_be_imported(other, pragma))
      holder->problem =
          format(other->arena, "'%s' has '#pragma %s', which works only in its own file", holder->name,
                 tokens_text(other->arena, pragma->tokens.items, pragma->tokens.count));
  }
}

/* NULL if too many have been read. */
static Source *source_at(Importer *importer, const char *path) {
  Arena *arena = importer->arena;
  Source *source = FIND(each, importer->sources, same_file(each->path, path));
  if (source || importer->sources.count > MOST_IMPORTED_FILES) return source;
  Unit *other = NEW(arena, Unit, .arena = arena, .diagnostics = {arena}, .wants_all_loops = true);
  PUSH(arena, importer->sources, source = NEW(arena, Source, path));
  if (!importer->unit->others->read(importer->unit->others, other, path) || !other->main) return source;
  source->unit = other;
  source->summaries = summarise_bodies(other);
  read_routine_pragmas(source);
  mark_problems(other);
  note_files(importer, other);
  return source;
}

static Function *definition_in(const Unit *unit, const char *name) {
  return FIND(function, unit->functions,
              function->is_external && function->body && same(function->name, name));
}

static void report_missing(Importer *importer, const NamedFile *named) {
  Diagnostics *diagnostics = &importer->unit->diagnostics;
  Location at = named->pragma->directive->file->at;
  if (!ANY(each, diagnostics->all, each->at.file == at.file && each->at.offset == at.offset))
    report(diagnostics, SEVERITY_ERROR, at, "'%s' does not define '%s', or makes it static", named->path,
           named->pragma->declared->name);
}

static void add_pragmas(Importer *importer, const Unit *other, const Routine *routine) {
  FOR_EACH(pragma, other->pragmas)
    if (CONTAINS(routine->bodies, pragma->function) && !pragma->function->problem)
      PUSH_UNIQUE(importer->arena, importer->unit->pragmas, pragma);
}

/* A `const` or `pure` attribute says more than a body that cannot be analysed. */
static bool is_better_unseen(const Function *declaration, const Routine *routine) {
  return declaration->ruled_out &&
         ANY(body, routine->bodies, node_contains_kind(body->body, NODE_UNSUPPORTED));
}

/* NULL if the function stays unseen. Its declaration then says why. */
static Routine *import(Importer *importer, Function *declaration, const char *path, const NamedFile *named) {
  Arena *arena = importer->arena;
  Source *source = source_at(importer, path);
  Function *function = source && source->unit ? definition_in(source->unit, declaration->name) : NULL;
  if (source && source->unit && !function && named) report_missing(importer, named);
  if (!source || !source->unit)
    declaration->why_unseen = format(arena,
                                     source ? "'%s' does not compile with this file's flags"
                                            : "'%s' is one file too many to read for this one",
                                     path);
  if (!function) return NULL;
  Routine *routine = table_find_pointer(&source->routines, function);
  if (!routine) {
    routine = routine_of(source->unit, &source->summaries, function);
    table_put_pointer(arena, &source->routines, function, routine);
    routine->path = source->path;
    if (is_better_unseen(declaration, routine)) routine->problem = "its body cannot be analysed";
    routine->problem = link_routine(&importer->linker, source->unit, routine);
    if (!routine->problem) PUSH(arena, importer->unit->imports, routine);
    if (!routine->problem) add_pragmas(importer, source->unit, routine);
  }
  declaration->why_unseen = routine->problem;
  return routine->problem ? NULL : routine;
}

static bool is_annotated(Importer *importer, const char *path) {
  bool *known = table_find_name(&importer->annotated, path);
  Text text = {.arena = importer->arena};
  if (!known) {
    known = NEW(importer->arena, bool, read_file(path, &text) && text_scan(&text).annotation_line > 0);
    table_put_name(importer->arena, &importer->annotated, path, known);
  }
  return *known;
}

/* A loop with no pragma gains from another source only if sweeps lie there. */
static Routine *routine_for(Importer *importer, Visit visit, Function *declaration) {
  const NamedFile *named = table_find_name(&visit.source->named, declaration->name);
  if (named) return import(importer, declaration, named->path, visit.routine ? NULL : named);
  const char *path = source_defining(importer->arena, importer->unit->others, declaration->name);
  bool is_wanted = path && !same_file(path, importer->unit->main->path) &&
                   (visit.has_pragma || visit.routine || is_annotated(importer, path));
  return is_wanted ? import(importer, declaration, path, NULL) : NULL;
}

static void visit_function(Importer *importer, Visit visit, const Function *function) {
  Table *visited = &importer->visited[visit.has_pragma];
  if (!function->body || table_find_pointer(visited, function)) return;
  table_put_pointer(importer->arena, visited, function, function);
  visit.code = function->body;
  visit.routine = function_is_imported(function) ? function->routines.items[0] : NULL;
  visit.source = visit.routine ? FIND(source, importer->sources, same(source->path, visit.routine->path))
                               : importer->sources.items[0];
  PUSH(importer->arena, importer->visits, visit);
}

static void resolve(Importer *importer, Visit visit, Node *call) {
  Function *declaration = node_callee(call);
  if (declaration->is_system || declaration->library || declaration->is_noreturn || !declaration->is_external)
    return;
  Function *function = table_find_name(&importer->linker.defined, declaration->name);
  Routine *routine = function ? NULL : routine_for(importer, visit, declaration);
  if (routine) function = routine->function;
  if (function && !redirect_call(importer->arena, call, function)) {
    declaration->why_unseen = "its definition has other parameters or another result";
  } else if (routine && visit.routine) {
    PUSH(importer->arena, declaration->routines.items[0]->calls, (RoutineCall){declaration, routine});
    PUSH_UNIQUE(importer->arena, function->routines, declaration->routines.items[0]);
  } else if (routine) {
    routine->declaration = declaration;
  }
  if (function) visit_function(importer, visit, function);
}

static void follow_calls(Importer *importer, Visit visit) {
  FOR_EACH_OF(node, nodes_under(importer->arena, visit.code)) {
    const Function *callee = node->kind == NODE_CALL ? node_callee(node) : NULL;
    if (callee && callee->body) visit_function(importer, visit, callee);
    if (callee && !callee->body) resolve(importer, visit, node);
  }
}

static bool has_our_pragma(const Node *node) {
  return ANY(pragma, node->pragmas, pragma_is(pragma, "amt sir"));
}

static bool is_vouched_for(const Node *node) {
  return ANY(pragma, node->pragmas,
             pragma_is_ours(pragma) && ANY(token, pragma->tokens, token_is(token, "independent")));
}

/* A loop under assume(independent) needs no body that its user has not named. */
static bool wants_bodies(Importer *importer, Node *loop) {
  Nodes all = nodes_under(importer->arena, loop);
  return !ANY(inner, all, is_vouched_for(inner)) &&
         (importer->unit->wants_all_loops || ANY(inner, all, has_our_pragma(inner)));
}

static void find_loops(Importer *importer, Node *node) {
  if (!node || (node->type && node->kind != NODE_VALUE_BLOCK)) return;
  if (node->kind != NODE_LOOP && !has_our_pragma(node)) {
    FOR_EACH(kid, node->kids) find_loops(importer, kid);
    return;
  }
  bool has_pragma = wants_bodies(importer, node);
  PUSH(importer->arena, importer->visits, (Visit){importer->sources.items[0], NULL, node, has_pragma});
  FOR_EACH(kid, node->kids)
    if (!has_pragma && !is_vouched_for(node)) find_loops(importer, kid);
}

/* A file that no loop needs is parsed only if its text seems to lack the function. */
static void check_named_files(Importer *importer) {
  Table indices = {0};
  FOR_EACH(pragma, importer->unit->pragmas) {
    const Function *function = pragma->declared;
    const NamedFile *named =
        function ? table_find_name(&importer->sources.items[0]->named, function->name) : NULL;
    if (!named || function->body) continue;
    const char *path = named->path;
    Table *index = table_find_name(&indices, path);
    if (!index)
      table_put_name(importer->arena, &indices, path,
                     index = index_definitions(importer->arena, (Strings){&path, 1, 1}));
    const Source *source = table_find_name(index, function->name) ? NULL : source_at(importer, path);
    if (source && source->unit && !definition_in(source->unit, function->name))
      report_missing(importer, named);
  }
}

static Construct *export_of(Unit *unit, const Table *summaries, Function *function) {
  const Routine *routine = routine_of(unit, summaries, function);
  Directive *directive =
      NEW(unit->arena, Directive, DIRECTIVE_ROUTINE, "amt routine", function->begin, function->begin);
  Construct *construct = construct_new(unit, directive, function->name);
  construct->exported = routine->problem ? NULL : routine;
  construct->remark = routine->problem ? format(unit->arena, "of no use to other files: %s", routine->problem)
                                       : "loops in other files may use its body";
  return construct;
}

static Constructs find_exports(Unit *unit) {
  Constructs exports = {0};
  Table summaries = {0};
  FOR_EACH(function, unit->functions) {
    if (!function->body || !function->is_external ||
        !(function->is_named || strings_contain(unit->exports, function->name)))
      continue;
    if (summaries.count == 0) summaries = summarise_bodies(unit);
    PUSH(unit->arena, exports, export_of(unit, &summaries, function));
  }
  return exports;
}

Constructs link_routines(Unit *unit) {
  if (!unit->main || !unit->others) return (Constructs){0};
  Importer importer = {unit, unit->arena};
  Source *own = NEW(unit->arena, Source, unit->main->path, unit);
  PUSH(unit->arena, importer.sources, own);
  read_routine_pragmas(own);
  Constructs exports = find_exports(unit);
  if (own->named.count == 0 && unit->others->paths.count == 0) return exports;
  importer.linker = linker_new(unit);
  FOR_EACH(function, unit->functions) find_loops(&importer, function->body);
  FOR_EACH(pragma, unit->pragmas)
    if (pragma->above_function && pragma_is(pragma, "amt"))
      visit_function(&importer, (Visit){.has_pragma = true}, pragma->above_function);
  FOR_EACH(visit, importer.visits) follow_calls(&importer, visit);
  check_named_files(&importer);
  return exports;
}
