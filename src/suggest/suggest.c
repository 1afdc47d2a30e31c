#include "suggest/suggest.h"
#include "base/files.h"
#include "base/process.h"
#include "driver/driver.h"
#include "driver/words.h"
#include "engine/engine.h"
#include "engine/routines/routines.h"
#include "suggest/suggester.h"

#include <sys/stat.h>

/* Each share parses the whole source, which pays only if there is much to analyse. */
enum { BYTES_FOR_A_SHARE = 100000 };
enum { MAX_JOBS = 256 };

static int parse_jobs(Strings words, SuggestLine *line) {
  const char *value;
  int taken = words_take_value(words, SUGGEST_USAGE, &value);
  if (!taken) return 0;
  char *end;
  long jobs = strtol(value, &end, 10);
  line->jobs = jobs > MAX_JOBS ? MAX_JOBS : (int)jobs;
  return jobs > 0 && !*end ? taken : CLI_FAIL("'-j' takes a positive number, not '%s'", value);
}

/* The options of a build are taken too, though no verdict depends on them. */
static bool parse_option(Arena *arena, const char *word, SuggestLine *line) {
  if (same(word, "--apply")) return line->applies = true;
  if (same(word, "--diff")) return line->shows_diff = true;
  if (same(word, "--reductions")) return line->allows_rounding = true;
  const char *guess = cli_suggestion(arena, word, WORDS("--apply", "--diff", "--reductions"));
  if (!*guess && starts_with(word, "--")) return own_option_parse(arena, word, &(Options){0});
  return CLI_FAIL("unknown option '%s'%s", word, *guess ? guess : "; compiler flags go after '--'");
}

/* Returns how many words it took, or 0. */
static int parse_next(Arena *arena, Strings words, SuggestLine *line) {
  const char *word = words.items[0];
  if (same(word, "-p")) return words_take_value(words, SUGGEST_USAGE, &line->build_folder);
  if (starts_with(word, "-j")) return parse_jobs(words, line);
  if (word[0] == '-') return parse_option(arena, word, line);
  PUSH(arena, line->sources, word);
  return 1;
}

static bool parse_line(Arena *arena, Strings words, SuggestLine *line) {
  line->jobs = processor_count();
  for (int taken; words.count > 0 && !same(words.items[0], "--"); words = words_after(words, taken))
    if (!(taken = parse_next(arena, words, line))) return false;
  line->flags = words_expand_response_files(arena, words_after(words, 1));
  return line->sources.count > 0 || line->build_folder || CLI_FAIL("no file given; usage: " SUGGEST_USAGE);
}

/* What a build generates would lose its pragmas again. If all sources lie there, it is the source folder. */
static CompileCommands without_generated(Arena *arena, CompileCommands commands, const char *build_folder) {
  const char *folder = path_resolved(arena, build_folder);
  CompileCommands written = {0};
  FOR_EACH(command, commands) {
    const char *path = path_resolved(arena, command.source);
    if (!folder || !path || !path_below(path, folder)) PUSH(arena, written, command);
  }
  return written.count > 0 ? written : commands;
}

/* A source that is built in several ways is read in each. */
static CompileCommands find_commands(Arena *arena, const SuggestLine *line, int *failures) {
  CompileCommands all = {0}, chosen = {0};
  if (!line->build_folder) {
    FOR_EACH(source, line->sources) PUSH(arena, chosen, (CompileCommand){".", source});
    return chosen;
  }
  if (!read_build_commands(arena, line->build_folder, &all)) {
    ++*failures;
    return chosen;
  }
  FOR_EACH(source, line->sources) {
    CompileCommands own = commands_for_source(arena, all, line->build_folder, source);
    *failures += own.count == 0;
    PUSH_ALL(arena, chosen, own);
  }
  if (line->sources.count > 0) return chosen;
  FOR_EACH(command, all)
    if (ends_with(command.source, ".c")) PUSH(arena, chosen, command);
  return without_generated(arena, chosen, line->build_folder);
}

static const char *common_folder(Arena *arena, CompileCommands commands) {
  char *common = NULL;
  FOR_EACH(command, commands) {
    const char *path = path_resolved(arena, command.source);
    if (path && !common) common = arena_strdup(arena, path);
    while (path && !path_below(path, common)) *strrchr(common, '/') = '\0';
  }
  return common;
}

static Surveys share_out(Arena *arena, CompileCommands commands, int jobs) {
  Surveys surveys = {0};
  FOR_EACH(command, commands) {
    struct stat status;
    off_t wanted = stat(command.source, &status) == 0 ? 1 + status.st_size / BYTES_FOR_A_SHARE : 1;
    int shares = wanted < jobs ? (int)wanted : jobs;
    for (int share = 0; share < shares; share++) PUSH(arena, surveys, (Survey){command, share, shares});
  }
  return surveys;
}

static const char *counted(Arena *arena, int count, const char *noun) {
  return format(arena, "%d %s%s", count, noun, count == 1 ? "" : "s");
}

static void print_summary(Arena *arena, const SuggestLine *line, Entries entries, int inserted,
                          FILE *stream) {
  int counts[ADVICE_RACE + 1] = {0};
  FOR_EACH(entry, entries) counts[entry.kind] += *entry.report != '\0';
  if (line->applies && !line->shows_diff)
    fprintf(stream, "%s inserted", counted(arena, inserted, "pragma"));
  else
    fprintf(stream, "%s to insert with --apply", counted(arena, counts[ADVICE_INSERT], "pragma"));
  if (counts[ADVICE_ROUNDS]) fprintf(stream, ", %d more with --reductions", counts[ADVICE_ROUNDS]);
  int others = 0;
  for (int kind = ADVICE_ROUNDS + 1; kind <= ADVICE_SERIAL; kind++) others += counts[kind];
  fprintf(stream, "; %s left as written", counted(arena, others, "other loop"));
  if (counts[ADVICE_RACE])
    fprintf(stream, "; a race in %s", counted(arena, counts[ADVICE_RACE], "OpenMP loop"));
  fputc('\n', stream);
}

int suggest_run(Arena *arena, Strings words) {
  SuggestLine line = {0};
  if (!parse_line(arena, words, &line)) return 1;
  int failures = 0, inserted = 0;
  CompileCommands commands = find_commands(arena, &line, &failures);
  if (commands.count == 0 && failures > 0) return 1;
  Project project = {&line, path_resolved(arena, "."), common_folder(arena, commands)};
  FOR_EACH(command, commands) {
    const char *path = commands.count > 1 ? path_resolved(arena, command.source) : NULL;
    if (path) PUSH(arena, project.sources, path);
  }
  project.definitions = index_definitions(arena, project.sources);
  Entries entries = {0};
  failures += run_surveys(arena, &project, share_out(arena, commands, line.jobs), &entries);
  entries = entries_merged(arena, entries);
  if (!line.shows_diff)
    FOR_EACH(entry, entries) fputs(entry.report, stdout);
  fflush(stdout);
  if (line.applies || line.shows_diff) inserted = insert_pragmas(entries, line.shows_diff, &failures);
  print_summary(arena, &line, entries, inserted, line.shows_diff ? stderr : stdout);
  if (fflush(stdout) != 0 || ferror(stdout)) CLI_ERROR("cannot write to standard output");
  if (failures > 0) CLI_ERROR("%s left out; see above", counted(arena, failures, "file"));
  return failures > 0 || ferror(stdout);
}
