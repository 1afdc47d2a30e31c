/* A copy lies in another folder, so its includes are spelled out: other copies by their paths, and the files
 * beside the original through a link to the working folder. Generated text goes in system headers, where the
 * user's warning flags do not apply. */
#include "base/files.h"
#include "driver/request.h"
#include "emit/deferred.h"
#include "engine/engine.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

typedef struct {
  Unit *unit;
  Arena *arena;
  const char *folder;
  VEC(SourceFile *) files; /* the main one first */
  Edits edits;
  int headers;
  bool failed;
} Shadow;

static void write_text(Shadow *shadow, const char *path, const char *text, size_t length) {
  if (shadow->failed ||
      (make_directory(shadow->arena, path_folder(shadow->arena, path)) && write_file(path, text, length)))
    return;
  report(&shadow->unit->diagnostics, SEVERITY_ERROR, (Location){0}, "cannot write '%s': %s", path,
         strerror(errno));
  shadow->failed = true;
}

static const char *include_line(Arena *arena, const char *path) {
  return strchr(path, '"') ? format(arena, "#include <%s>", path) : format(arena, "#include \"%s\"", path);
}

static const char *as_system_header(Shadow *shadow, const char *text) {
  const char *path = format(shadow->arena, "%s/generated/pragmacc_%d.h", shadow->folder, ++shadow->headers);
  text = format(shadow->arena, "#pragma GCC system_header\n#line 1 \"<pragmacc>\"\n%s", text);
  write_text(shadow, path, text, strlen(text));
  return include_line(shadow->arena, path);
}

static const char *copy_path(const Shadow *shadow, const SourceFile *file) {
  int index = INDEX_OF(shadow->files, file);
  return format(shadow->arena, "%s/%s/%s", shadow->folder,
                index == 0 ? SHADOW_SOURCE_FOLDER : format(shadow->arena, "header%d", index),
                path_base(file->path));
}

static const char *from_copy(const Shadow *shadow, const char *path) {
  return path[0] == '/' ? path : format(shadow->arena, "%s/" SHADOW_CWD_LINK "/%s", shadow->folder, path);
}

static bool is_forced(Include include) { return include.end == include.at.offset; }

static void redirect_include(Shadow *shadow, Include include) {
  Arena *arena = shadow->arena;
  if (is_forced(include)) return;
  const char *path = NULL;
  const char *beside = include.quoted_name ? format(arena, "%s%s", path_folder(arena, include.at.file->path),
                                                    include.quoted_name)
                                           : NULL;
  if (CONTAINS(shadow->files, include.included))
    path = copy_path(shadow, include.included);
  else if (beside && same_file(beside, include.included->path))
    path = from_copy(shadow, beside);
  FOR_EACH(edit, shadow->edits)
    if (edit.at.file == include.at.file && edit.at.offset == include.at.offset && edit.end == include.end)
      return;
  if (path) PUSH(arena, shadow->edits, (Edit){include.at, include.end, include_line(arena, path)});
}

/* `#embed` and the tests for a file look beside the original too. */
static void redirect_other_files(Shadow *shadow, SourceFile *file) {
  Arena *arena = shadow->arena;
  if (!strstr(file->text, "embed") && !strstr(file->text, "__has_include")) return;
  Lexer lexer = {arena, file, 0};
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
    Tokens line = token_starts_directive(token) ? lexer_rest_of_line(&lexer) : (Tokens){0};
    FOR_EACH(name, line) {
      bool names_file =
          (name_index == 1 && token_is(line.items[0], "embed")) ||
          (name_index > 2 && word_in(line.items[name_index - 2].text, "__has_embed __has_include"));
      if (!names_file || name.text[0] != '"' || name.text[1] == '/') continue;
      const char *beside =
          format(arena, "%s%.*s", path_folder(arena, file->path), (int)strlen(name.text) - 2, name.text + 1);
      if (file_exists(beside))
        PUSH(arena, shadow->edits,
             (Edit){name.at, name.end, format(arena, "\"%s\"", from_copy(shadow, beside))});
    }
  }
}

static void append_edit(Shadow *shadow, Text *out, Edit edit) {
  SourceFile *file = edit.at.file;
  Location after = {file, edit.end};
  if (!edit.text[0]) {
    for (int i = edit.at.offset; i < edit.end; i++)
      text_append(out, strchr("\r\n", file->text[i]) ? &file->text[i] : " ", 1);
  } else if (edit.end > edit.at.offset && physical_line(after) == physical_line(edit.at)) {
    text_add(out, "%s", edit.text);
  } else {
    text_add(out, "\n%s\n%s\n%*s", edit.is_generated ? as_system_header(shadow, edit.text) : edit.text,
             line_directive(shadow->arena, after), position_of(after).column - 1, "");
  }
}

static int by_place(const void *left, const void *right) {
  const Edit *a = *(Edit *const *)left, *b = *(Edit *const *)right;
  if (a->at.offset != b->at.offset) return a->at.offset - b->at.offset;
  return a->end != b->end ? a->end - b->end : (a > b) - (a < b);
}

static void write_copy(Shadow *shadow, SourceFile *file, const char *before, const char *after) {
  VEC(Edit *) own = {0};
  for (int i = 0; i < shadow->edits.count; i++)
    if (shadow->edits.items[i].at.file == file) PUSH(shadow->arena, own, &shadow->edits.items[i]);
  if (own.count > 1) qsort((void *)own.items, (size_t)own.count, sizeof *own.items, by_place);
  Text out = {.arena = shadow->arena};
  const char *first_line = format(shadow->arena, "#line 1 %s\n", quoted(shadow->arena, file->path));
  text_add(&out, "%s%s%s", first_line, before, before[0] ? first_line : "");
  int copied = source_start(file);
  FOR_EACH(edit, own) {
    text_append(&out, file->text + copied, (size_t)(edit->at.offset - copied));
    append_edit(shadow, &out, *edit);
    copied = edit->end;
  }
  text_append(&out, file->text + copied, (size_t)(file->length - copied));
  text_add(&out, "%s", after);
  write_text(shadow, copy_path(shadow, file), out.data, out.length);
  copy_times(file->path, copy_path(shadow, file));
}

/* A `_Pragma` may be built by macros, so it cannot be taken out of the text. */
static const char *opening(Shadow *shadow, const Generated *generated) {
  Text text = {.arena = shadow->arena};
  FOR_EACH(pragma, shadow->unit->pragmas)
    if (pragma->is_operator && pragma_is_ours(pragma) && !text.length)
      text_line(&text, "#pragma GCC diagnostic ignored \"-Wunknown-pragmas\"");
  if (generated->count > 0 || shadow->unit->deferrals.is_used)
    text_line(&text, "%s",
              as_system_header(shadow, without_users_macros(shadow->unit,
                                                            format(shadow->arena, "%s%s", runtime_interface(),
                                                                   text_string(&generated->declarations)))));
  if (shadow->unit->deferrals.is_used)
    text_line(&text, "%s", as_system_header(shadow, deferred_opening(shadow->unit)));
  return text_string(&text);
}

/* Even in a system header, clang warns of a loop that it could not vectorise as hinted. */
static const char *definitions(Shadow *shadow, const Generated *generated) {
  const char *text = format(
      shadow->arena, "#ifdef __clang__\n#pragma clang diagnostic ignored \"-Wpass-failed\"\n#endif\n%s",
      without_users_macros(shadow->unit, generated->definitions.data));
  return format(shadow->arena, "\n\n%s\n", as_system_header(shadow, text));
}

static void write_auxiliary_unit(Shadow *shadow, const char *name, const char *text) {
  write_text(shadow, format(shadow->arena, "%s/%s", shadow->folder, name), text, strlen(text));
}

/* If a file that comes in by -include is edited, the main one includes them all, after the declarations. */
static const char *forced_includes(Shadow *shadow) {
  Text lines = {.arena = shadow->arena};
  bool has_copy = false;
  FOR_EACH(include, shadow->unit->includes) {
    if (!is_forced(include)) continue;
    bool is_copied = CONTAINS(shadow->files, include.included);
    text_line(&lines, "%s",
              include_line(shadow->arena, is_copied ? copy_path(shadow, include.included)
                                                    : from_copy(shadow, include.included->path)));
    has_copy |= is_copied;
  }
  if (has_copy) write_auxiliary_unit(shadow, SHADOW_HAS_INCLUDES, "");
  return has_copy ? text_string(&lines) : "";
}

/* clang gives a remapped file no time. */
static bool can_be_remapped(const Unit *unit) {
  bool reads_time = strstr(unit->main->text, "__TIMESTAMP__");
  FOR_EACH(include, unit->includes) reads_time |= strstr(include.included->text, "__TIMESTAMP__") != NULL;
  return table_find_name(&unit->macros, "__clang__") && !reads_time;
}

static void write_auxiliary_units(Shadow *shadow, const Text *kernels) {
  if (kernels->length > 0) {
    write_auxiliary_unit(shadow, CUDA_HEADER, cuda_header(shadow->arena));
    write_auxiliary_unit(shadow, SHADOW_KERNELS, cuda_file(shadow->arena, SHADOW_KERNELS, kernels));
  }
  if (shadow->unit->targets >> TARGET_MPI & 1)
    write_auxiliary_unit(shadow, MPI_FILE, mpi_binding(shadow->arena));
}

bool shadow_write(Unit *unit, Edits edits, const Generated *generated, const char *folder) {
  Shadow shadow = {unit, unit->arena, folder, .edits = edits};
  PUSH(unit->arena, shadow.files, unit->main);
  FOR_EACH(edit, edits) PUSH_UNIQUE(unit->arena, shadow.files, edit.at.file);
  FOR_EACH(file, shadow.files)
    FOR_EACH(include, unit->includes)
      if (include.included == file) PUSH_UNIQUE(unit->arena, shadow.files, include.at.file);
  FOR_EACH(include, unit->includes)
    if (CONTAINS(shadow.files, include.at.file)) redirect_include(&shadow, include);
  FOR_EACH(file, shadow.files) redirect_other_files(&shadow, file);
  const char *closing = generated->count ? definitions(&shadow, generated) : "";
  FOR_EACH(file, shadow.files)
    write_copy(&shadow, file,
               file == unit->main
                   ? format(unit->arena, "%s%s", opening(&shadow, generated), forced_includes(&shadow))
                   : "",
               file == unit->main ? closing : "");
  write_auxiliary_units(&shadow, &generated->kernels);
  if (can_be_remapped(unit)) write_auxiliary_unit(&shadow, SHADOW_FOR_CLANG, "");
  char buffer[PATH_MAX], *here = getcwd(buffer, sizeof buffer);
  if (!shadow.failed && (!here || symlink(here, format(unit->arena, "%s/" SHADOW_CWD_LINK, folder)) != 0))
    report(&unit->diagnostics, SEVERITY_ERROR, (Location){0},
           "cannot link to the working folder from '%s': %s", folder, strerror(errno));
  return !diagnostics_have_errors(&unit->diagnostics);
}
