/* Keeps the temporary folder's name out of objects, diagnostics and side files.
 *
 * A compiler applies one map to
 * a path: gcc the last that matches, clang the longest or, in newer debug information, the last. So the maps
 * here go from general to specific, and since they displace the user's maps they have those composed into
 * them. */
#include "wrapper/job.h"

#include "base/files.h"
#include "driver/request.h"
#include "driver/words.h"

#include <dirent.h>

#define GENERATED_FOLDER_NAME "pragmacc-generated"

typedef struct {
  const char *from, *to;
} PrefixMap;

typedef VEC(PrefixMap) PrefixMaps;

static PrefixMaps user_maps(const Job *job, CcRole role) {
  PrefixMaps maps = {0};
  FOR_EACH(argument, job->line.arguments) {
    const char *value = argument->value, *equals = strrchr(value, '=');
    if ((argument->role == role || argument->role == CC_FILE_MAP) && equals)
      PUSH(job->arena, maps, {arena_strndup(job->arena, value, (size_t)(equals - value)), equals + 1});
  }
  return maps;
}

static const char *mapped(Arena *arena, PrefixMaps maps, const char *path) {
  for (int i = maps.count - 1; i >= 0; i--)
    if (starts_with(path, maps.items[i].from))
      return format(arena, "%s%s", maps.items[i].to, path + strlen(maps.items[i].from));
  return path;
}

static const char *working_folder_link(Arena *arena, const JobSource *source) {
  return format(arena, "%s/" SHADOW_CWD_LINK "/", source->out_dir);
}

static void add_maps(const Job *job, const JobSource *source, CcRole role, const char *option,
                     Strings *flags) {
  Arena *arena = job->arena;
  PrefixMaps users = user_maps(job, role), maps = {0};
  const char *link = working_folder_link(arena, source);
  PUSH(arena, maps, {job->workspace.folder, GENERATED_FOLDER_NAME});
  PUSH(arena, maps, {source->out_dir, GENERATED_FOLDER_NAME});
  PUSH(arena, maps, {link, ""});
  FOR_EACH(map, users)
    if (map.from[0] != '/') PUSH(arena, maps, {format(arena, "%s%s", link, map.from), map.to});
  PUSH(arena, maps, {source->edited, mapped(arena, users, source->name)});
  FOR_EACH(map, maps)
    if (!strchr(map.from, '=') && !strchr(map.to, '='))
      PUSH(arena, *flags, format(arena, "%s=%s=%s", option, map.from, map.to));
}

Strings hiding_flags(const Job *job, const JobSource *source) {
  Strings flags = {0};
  /* In gcc any file map beats any macro map, so the kinds cannot be mixed. */
  if (cc_line_find(&job->line, CC_DEBUG_MAP) || cc_line_find(&job->line, CC_MACRO_MAP)) {
    add_maps(job, source, CC_DEBUG_MAP, "-fdebug-prefix-map", &flags);
    add_maps(job, source, CC_MACRO_MAP, "-fmacro-prefix-map", &flags);
  } else {
    add_maps(job, source, CC_FILE_MAP, "-ffile-prefix-map", &flags);
  }
  return flags;
}

Text hide_paths_in_messages(const Job *job, Text messages) {
  FOR_EACH(source, job->sources) {
    if (!source->edited) continue;
    messages = replace_all(messages, working_folder_link(job->arena, source), "");
    messages = replace_all(messages, source->edited, source->name);
    messages = replace_all(messages, source->out_dir, GENERATED_FOLDER_NAME);
  }
  return messages;
}

/* Side files are the reports and intermediate files that a compiler writes beside its output. Compilers name
 * them by rules of their own, so candidates are found by their stems. The temporary folder's name is unique:
 * a file that holds it is this compile's. */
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
  return ANY(stem, cleaner->stems, strstr(name, stem) && word_in(path_suffix(name), TEXT_SUFFIXES));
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

static const char *stem_of(Arena *arena, const char *path) {
  return format(arena, "%s.", path_without_suffix(arena, path_base(path)));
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
  if (output) PUSH(arena, cleaner.stems, stem_of(arena, output->value));
  FOR_EACH(source, job->sources) PUSH(arena, cleaner.stems, stem_of(arena, source->argument->value));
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
