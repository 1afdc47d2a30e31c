#include "suggest/suggest.h"
#include "base/files.h"
#include "base/process.h"
#include "driver/driver.h"
#include "driver/words.h"
#include "engine/engine.h"
#include "suggest/suggester.h"

#include <errno.h>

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
  const char *guess =
      cli_suggestion(arena, word, WORDS("--apply", "--diff", "--reductions", "--profile", "--report"));
  if (!*guess && starts_with(word, "--")) return own_option_parse(arena, word, &(Options){0});
  return CLI_FAIL("unknown option '%s'%s", word, *guess ? guess : "; compiler flags go after '--'");
}

/* Returns how many words it took, or 0. */
static int parse_next(Arena *arena, Strings words, SuggestLine *line) {
  const char *word = words.items[0];
  if (same(word, "-p")) return words_take_value(words, SUGGEST_USAGE, &line->build_folder);
  if (word_in(word, "--profile --report"))
    return words_take_long_value(words, SUGGEST_USAGE,
                                 same(word, "--report") ? &line->report : &line->profile);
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

static void print_summary(Arena *arena, const SuggestLine *line, Entries entries, int inserted,
                          FILE *stream) {
  int counts[ADVICE_RACE + 1] = {0};
  FOR_EACH(entry, entries) counts[entry.kind] += *entry.report != '\0';
  bool has_applied = line->applies && !line->shows_diff;
  if (counts[ADVICE_SIZES])
    fprintf(stream, "%s %s; then run suggest again for the loops\n",
            counted(arena, counts[ADVICE_SIZES], "size array"),
            has_applied ? "declared" : "to declare with --apply");
  if (has_applied)
    fprintf(stream, "%s inserted",
            counted(arena, inserted > counts[ADVICE_SIZES] ? inserted - counts[ADVICE_SIZES] : 0, "pragma"));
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

static bool read_profile(Arena *arena, const char *path, Samples *samples) {
  Text text = {.arena = arena};
  if (!read_file(path, &text)) return CLI_FAIL("cannot read '%s': %s", path, strerror(errno));
  *samples = samples_parse(arena, text_string(&text));
  return ANY(sample, *samples, sample.places.count > 0) ||
         CLI_FAIL("'%s' has no line such as '12.5 model.c:80'; 'pragmacc port --save-profile' writes them",
                  path);
}

/* With the `routine` lines that only those need. */
static Entries without_idle_loops(Arena *arena, Entries entries) {
  Entries busy = {0};
  FOR_EACH(entry, entries)
    if (entry.weight > 0 || entry.kind == ADVICE_RACE ||
        (*entry.serves && ANY(loop, entries, loop.weight > 0 && same(loop.place, entry.serves))))
      PUSH(arena, busy, entry);
  return busy;
}

static int compare_weights(const void *first, const void *second) {
  const Entry *a = first, *b = second;
  return a->weight != b->weight ? a->weight < b->weight ? 1 : -1 : strverscmp(a->place, b->place);
}

static void print_list(Arena *arena, Entries entries, double total) {
  Entries list = {0};
  PUSH_ALL(arena, list, entries);
  if (total > 0 && list.count > 0) qsort(list.items, (size_t)list.count, sizeof(Entry), compare_weights);
  FOR_EACH(entry, list) {
    if (entry.weight > 0 && *entry.report) printf("%.1f%% ", 100 * entry.weight / total);
    fputs(entry.report, stdout);
  }
}

static bool write_page(Arena *arena, const SuggestLine *line, Entries entries, double total) {
  Report report = {arena, "pragmacc suggest", .before = total, .has_only_shares = true};
  int parallel = 0;
  FOR_EACH(entry, entries)
    if (entry_is_loop(&entry)) parallel += report_entry(&report, &entry)->mark == MARK_PARALLEL;
  PUSH(arena, report.summary,
       format(arena, "%d of %s can run in parallel.", parallel, counted(arena, report.loops.count, "loop")));
  return report_write(&report, line->report);
}

int suggest_run(Arena *arena, Strings words) {
  SuggestLine line = {0};
  Samples samples = {0};
  if (!parse_line(arena, words, &line) || (line.profile && !read_profile(arena, line.profile, &samples)))
    return 1;
  int failures = 0, inserted = 0;
  CompileCommands commands = find_commands(arena, &line, &failures);
  if (commands.count == 0 && failures > 0) return 1;
  Entries entries = survey_project(arena, &line, commands, samples, &failures);
  entries = entries_merged(arena, samples.count > 0 ? without_idle_loops(arena, entries) : entries);
  if (!line.shows_diff) print_list(arena, entries, samples_weight(samples));
  bool is_reported = !line.report || write_page(arena, &line, entries, samples_weight(samples));
  fflush(stdout);
  if (line.applies || line.shows_diff) inserted = insert_pragmas(entries, line.shows_diff, &failures);
  print_summary(arena, &line, entries, inserted, line.shows_diff ? stderr : stdout);
  if (fflush(stdout) != 0 || ferror(stdout)) CLI_ERROR("cannot write to standard output");
  if (failures > 0) CLI_ERROR("%s left out; see above", counted(arena, failures, "file"));
  return failures > 0 || !is_reported || ferror(stdout);
}
