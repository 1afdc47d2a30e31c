/* A compiler applies one map to a path: gcc the last that matches, clang the longest or, in newer debug
 * information, the last. So the maps here go from general to specific, and since they displace the user's
 * maps they have those composed into them. */
#include "wrapper/hidden_paths.h"

#include "driver/request.h"
#include "driver/words.h"

#include <string.h>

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
