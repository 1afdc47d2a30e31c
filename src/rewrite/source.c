#include "base/files.h"
#include "driver/driver.h"
#include "driver/text_scan.h"
#include "driver/words.h"
#include "emit/foreign.h"
#include "engine/routines/routines.h"
#include "rewrite/reading.h"
#include "rewrite/rewriter.h"

#define USERS_HEADER "pragmacc.h"

typedef struct {
  Rewriter *rewriter;
  Arena *arena;
  const char *source;
  Originals originals; /* of this source, and of what it includes; its own first */
  bool needs_header, has_failed;
} SourceJob;

static Original *original_of(SourceJob *job, const char *path) {
  Rewriter *rewriter = job->rewriter;
  Change *change = change_of_source(&rewriter->changes, path);
  Original *original = change ? table_find_pointer(&rewriter->originals, change) : NULL;
  if (change && !original) {
    original = NEW(job->arena, Original, change);
    original->is_whole = change_unmark(&rewriter->changes, change, &original->unmarked);
    if (original->unmarked.is_copy) CLI_ERROR("'%s' was written by -o; rewrite its source instead", path);
    table_put_pointer(job->arena, &rewriter->originals, change, original);
  }
  job->has_failed |= !original || !original->is_whole || original->unmarked.is_copy;
  if (job->has_failed) return NULL;
  PUSH_UNIQUE(job->arena, job->originals, original);
  return original;
}

/* The number that the line after a #line directive has, or 0 for any other line. */
static int renumbering(const char *line) {
  line += strspn(line, " \t");
  if (*line++ != '#') return 0;
  line += strspn(line, " \t");
  return (int)strtol(line + (starts_with(line, "line") ? strlen("line") : 0), NULL, 10);
}

/* The compiler counts as the user's own #line directives say. */
static void map_lines(Arena *arena, const Original *original, Substitute *substitute) {
  enum { MAX_LINE = 1 << 22 };
  const Text *before = &original->change->before;
  SourceFile *file = source_new(arena, "", text_string(before), (int)before->length);
  int file_shift = 0, original_shift = 0;
  FOR_EACH(start, file->line_starts) {
    int own = original->unmarked.lines.items[start_index + 1], counted = start_index + 1 + file_shift;
    if (own == 0 || counted > MAX_LINE) continue;
    while (substitute->lines.count <= counted) PUSH(arena, substitute->lines, 0);
    if (!substitute->lines.items[counted] || strstr(line_text(arena, (Location){file, start}), "ragma"))
      substitute->lines.items[counted] = own + original_shift;
    int next = renumbering(file->text + start);
    if (next <= 0) continue;
    file_shift = next - (start_index + 2);
    original_shift = next - (own + 1);
  }
}

static bool is_users_header(SourceJob *job, const char *path) {
  if (!same(path_base(path), USERS_HEADER)) return false;
  job->needs_header |= same_file(path, support_file(job->arena, "include/" USERS_HEADER));
  return true;
}

/* Files that were rewritten before are read without their generated code. */
static void substitute_originals(SourceJob *job, Rereading *rereading) {
  FOR_EACH(path, rereading->system_files) is_users_header(job, path);
  FOR_EACH(path, rereading->project_files) {
    const Original *original = is_users_header(job, path) ? NULL : original_of(job, path);
    if (!original || original->unmarked.blocks == 0) continue;
    const Text *text = &original->unmarked.original;
    Substitute *substitute = NEW(job->arena, Substitute, path, text_string(text), text->length);
    map_lines(job->arena, original, substitute);
    front_substitute(job->arena, rereading, substitute);
  }
}

static bool print_diagnostics(const SourceJob *job, const Diagnostics *diagnostics) {
  FOR_EACH(diagnostic, diagnostics->all) {
    count_lines_as_in_file(job->arena, job->originals, diagnostic->at.file);
    FOR_EACH(note, diagnostic->notes) count_lines_as_in_file(job->arena, job->originals, note->at.file);
  }
  diagnostics_print(diagnostics, stderr, stderr_takes_colour());
  return !diagnostics_have_errors(diagnostics);
}

static void claim(const SourceJob *job, Original *original, Claim strength, Text text) {
  if (strength == CLAIM_INCLUDED && original->claim == CLAIM_INCLUDED &&
      !text_equal(&text, &original->change->after))
    cli_message(
        MESSAGE_WARNING, "pragmacc",
        "'%s' means something else in '%s' than in an earlier source; there its loops may run as written",
        original->change->name, job->source);
  if (strength <= original->claim) return;
  original->claim = strength;
  original->change->after = text;
}

/* The last defence of the user's text. */
static Text checked_insertion(Arena *arena, const Original *original, const SourceFile *file, Blocks blocks) {
  Text text = markers_insert(arena, file, blocks);
  Unmarked again;
  Diagnostics diagnostics = {arena};
  if (markers_remove(&diagnostics, source_new(arena, file->path, text.data, (int)text.length), &again) &&
      text_equal(&again.original, &original->unmarked.original))
    return text;
  CLI_ERROR("'%s' could not be restored after a rewrite: it has a merge conflict, or has changed meanwhile",
            file->path);
  return (Text){0};
}

/* A header whose annotations are not active here may serve another source. */
static bool is_left_alone(const SourceJob *job, const Unit *unit, const Original *original) {
  FOR_EACH(pragma, unit->pragmas)
    if (pragma_is_ours(pragma) && original_for(job->originals, pragma->at.file) == original) return false;
  Text text = {.arena = job->arena};
  text_append(&text, text_string(&original->unmarked.original), original->unmarked.original.length);
  return text_scan(&text).annotation_line > 0;
}

static bool change_in_place(const SourceJob *job, const Unit *unit, Insertions insertions) {
  FOR_EACH(original, job->originals)
    if (original_index == 0 || !is_left_alone(job, unit, original))
      claim(job, original, CLAIM_NO_CODE, original->unmarked.original);
  FOR_EACH(file, unit->origins.files) {
    Original *original = original_for(job->originals, file);
    Blocks blocks = blocks_of(job->arena, insertions, file);
    if (blocks.count == 0 || !original) continue;
    Text text = checked_insertion(job->arena, original, file, blocks);
    if (!text.data) return false;
    claim(job, original, file == unit->main ? CLAIM_MAIN : CLAIM_INCLUDED, text);
  }
  return true;
}

static const char *result_path(const SourceJob *job) {
  return job->rewriter->line->output ? job->rewriter->line->output : job->source;
}

/* Its first line tells it from a file of the user's that has the same name. */
static Change *add_support_file(const SourceJob *job, const char *name, const char *contents) {
  const char *beside = result_path(job), *comment = ends_with(name, ".sh") ? "#" : "/*";
  Change *change = change_of_product(&job->rewriter->changes,
                                     format(job->arena, "%s%s", path_folder(job->arena, beside), name));
  if (!change) return NULL;
  if (change->before.length > 0 &&
      !starts_with(change->before.data, format(job->arena, "%s %s: ", comment, name))) {
    CLI_ERROR("'%s' is in the way: pragmacc did not write it", change->name);
    return NULL;
  }
  change->after = text_from(job->arena, contents);
  return change;
}

static bool add_users_header(const SourceJob *job) {
  Text header = {.arena = job->arena};
  return support_file_read("include/" USERS_HEADER, &header) &&
         add_support_file(job, USERS_HEADER, text_string(&header));
}

static const char *result_name_with(const SourceJob *job, const char *suffix) {
  return format(job->arena, "%s%s", path_without_suffix(job->arena, path_base(result_path(job))), suffix);
}

static bool add_auxiliary_units(const SourceJob *job, const Reading *reading) {
  Arena *arena = job->arena;
  const char *name = result_name_with(job, ".cu");
  Text kernels = kernels_of(arena, reading->replacements);
  unsigned targets = reading->unit->targets;
  return (!(targets >> TARGET_CUDA & 1) || (add_support_file(job, CUDA_HEADER, cuda_header(arena)) &&
                                            add_support_file(job, name, cuda_file(arena, name, &kernels)))) &&
         (!(targets >> TARGET_MPI & 1) || add_support_file(job, MPI_FILE, mpi_binding(arena)));
}

static bool add_kernel_script(const SourceJob *job, Constructs constructs) {
  Arena *arena = job->arena;
  const char *script = kernel_script(arena, constructs, path_folder(arena, result_path(job)));
  const char *name = result_name_with(job, ".kernels.sh");
  const char *heading =
      format(arena, "# %s: written by `pragmacc rewrite`; do not edit. Run it with sh.", name);
  return !script || add_support_file(job, name, format(arena, "%s\n%s", heading, script));
}

/* The blocks test for the runtime's version so far. From here on they test for the parts that they need. */
static bool add_runtime(const SourceJob *job, Insertions insertions) {
  Runtime *runtime = &job->rewriter->runtime;
  Text code = {.arena = job->arena};
  Change *header = add_support_file(job, RUNTIME_FILE, "");
  if (!header) return false;
  FOR_EACH(insertion, insertions) text_add(&code, "%s", insertion.block.lines);
  const char *macro = runtime_request(runtime, header, code.data);
  FOR_EACH(insertion, insertions)
    insertions.items[insertion_index].block.lines =
        replace_in_string(job->arena, insertion.block.lines, runtime->version, macro);
  return true;
}

static bool apply(const SourceJob *job, Reading *reading, Strings command) {
  const char *output = job->rewriter->line->output;
  Unit *unit = reading->unit;
  Rewriting rewriting = {unit,
                         reading->replacements,
                         reading->edits,
                         .runtime = job->rewriter->runtime.version,
                         .result = result_path(job),
                         .command = command,
                         .is_copy = output};
  fputs(text_string(&reading->dump), stderr);
  Insertions insertions = {0};
  bool uses_runtime = false;
  if (unit->main && !diagnostics_have_errors(&reading->diagnostics))
    insertions = insertions_of(&rewriting, &reading->diagnostics, &uses_runtime);
  if (!print_diagnostics(job, &reading->diagnostics)) return false;
  const Text *own = &job->originals.items[0]->unmarked.original;
  if (!unit->main) unit->main = source_new(job->arena, job->source, text_string(own), (int)own->length);
  return (!output || change_of_product(&job->rewriter->changes, output)) &&
         (!uses_runtime || add_runtime(job, insertions)) &&
         (output ? add_copies(&job->rewriter->changes, unit, insertions, output)
                 : change_in_place(job, unit, insertions)) &&
         add_kernel_script(job, reading->constructs) && add_auxiliary_units(job, reading) &&
         (!job->needs_header || add_users_header(job));
}

typedef struct {
  OtherSources sources;
  Rewriter *rewriter;
} OtherOriginals;

/* As its own rewrite reads it, so that the result does not depend on whether that has happened yet. */
static bool read_original(const OtherSources *others, Unit *unit, const char *path) {
  SourceJob job = {((const OtherOriginals *)others)->rewriter, unit->arena, path};
  Rereading rereading = {0};
  if (!front_prepare(job.arena, path, others->command, &rereading)) return false;
  substitute_originals(&job, &rereading);
  if (!job.has_failed) front_reread(unit, path, others->command, &rereading);
  return !job.has_failed;
}

bool rewrite_source(Rewriter *rewriter, const char *source, Strings command) {
  SourceJob job = {rewriter, rewriter->arena, source};
  ReadingRequest request = {job.arena, rewriter->line->options, source};
  if (rewriter->line->output) request.numbered = &job.originals;
  request.command = words_concat(job.arena, command, WORDS("-D" DISABLING_MACRO, "-D" REGENERATING_MACRO));
  words_add(job.arena, &request.command, header_search_flags(job.arena));
  /* Else an error in the source would pass for a reason to keep its loops, and remove their code. */
  if (!original_of(&job, source) || !source_compiles(job.arena, source, request.command)) return false;
  /* The result is meant for -fopenmp, which also wakes the user's own directives. */
  PUSH(job.arena, request.command, "-fopenmp");
  if (!front_prepare(job.arena, source, request.command, &request.rereading))
    return CLI_FAIL("the compiler cannot preprocess '%s'", source);
  substitute_originals(&job, &request.rereading);
  OtherOriginals others = {{read_original, request.command}, rewriter};
  request.others = &others.sources;
  Reading reading;
  read_for_rewriting(&request, &reading);
  return !job.has_failed && apply(&job, &reading, command);
}
