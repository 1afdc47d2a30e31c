/* Compilers name these files by rules of their own, so candidates are found by their stems. The temporary
 * folder's name is unique: a file that holds it is this compile's. */
#include "wrapper/side_files.h"

#include "base/files.h"
#include "driver/words.h"
#include "wrapper/hidden_paths.h"

#include <dirent.h>
#include <string.h>

#define TEXT_SUFFIXES ".i .s .ci .su .json .yaml"

typedef struct {
  const Job *job;
  Strings stems, added_flags;
} Cleaner;

/* An entry of a compilation database lists the line as `"word", "word"`. */
static Text without_flags(const Cleaner *cleaner, Text text) {
  Arena *arena = cleaner->job->arena;
  FOR_EACH(flag, cleaner->added_flags) {
    Strings words = words_parse(arena, flag);
    FOR_EACH(word, words) words.items[word_index] = quoted(arena, word);
    text = replace_all(text, format(arena, ", %s", join(arena, words, ", ")), "");
  }
  return text;
}

static void clean_file(const Cleaner *cleaner, const char *path) {
  const Job *job = cleaner->job;
  Text text = {.arena = job->arena};
  if (!file_is_regular(path) || !read_file(path, &text) || strlen(text_string(&text)) != text.length ||
      !strstr(text_string(&text), job->workspace.folder))
    return;
  text = hide_paths_in_messages(job, without_flags(cleaner, text));
  write_file(path, text_string(&text), text.length);
}

static bool may_be_side_file(const Cleaner *cleaner, const char *name) {
  FOR_EACH(stem, cleaner->stems)
    if (strstr(name, stem) && word_in(path_suffix(name), TEXT_SUFFIXES)) return true;
  return false;
}

/* `folder` is empty or ends with a slash. Assembly that was asked for is the output, and stays as it is. */
static void clean_folder(const Cleaner *cleaner, const char *folder) {
  DIR *listing = opendir(*folder ? folder : ".");
  if (!listing) return;
  for (const struct dirent *entry; (entry = readdir(listing));)
    if (may_be_side_file(cleaner, entry->d_name) &&
        !(cleaner->job->line.stop == STOP_ASSEMBLY && ends_with(entry->d_name, ".s")))
      clean_file(cleaner, format(cleaner->job->arena, "%s%s", folder, entry->d_name));
  closedir(listing);
}

static void add_stem(Cleaner *cleaner, const char *path) {
  const char *base = path_base(path);
  PUSH(cleaner->job->arena, cleaner->stems,
       format(cleaner->job->arena, "%.*s.", (int)(strlen(base) - strlen(path_suffix(base))), base));
}

static bool asks_for_side_file(const CcArgument *argument) {
  const char *option = argument->words.items[0];
  return argument->role == CC_REPORT && !starts_with(option, "-W") && !starts_with(option, "-fdiagnostics") &&
         (!starts_with(option, "-g") || starts_with(option, "-gen-"));
}

void hide_paths_in_side_files(const Job *job, Strings added_flags) {
  Arena *arena = job->arena;
  Cleaner cleaner = {job, .added_flags = added_flags};
  const CcArgument *output = cc_line_find(&job->line, CC_OUTPUT);
  if (output) add_stem(&cleaner, output->value);
  FOR_EACH(source, job->sources) add_stem(&cleaner, source->argument->value);
  bool has_side_files = false;
  FOR_EACH(argument, job->line.arguments) {
    if (!asks_for_side_file(argument)) continue;
    const char *equals = argument->words.count == 1 ? strchr(argument->value, '=') : NULL;
    const char *named = equals ? equals + 1 : argument->value;
    clean_file(&cleaner, named);
    clean_folder(&cleaner, format(arena, "%s/", *named ? named : "."));
    has_side_files = true;
  }
  if (has_side_files) clean_folder(&cleaner, "");
  if (has_side_files && output) clean_folder(&cleaner, path_folder(arena, output->value));
}
