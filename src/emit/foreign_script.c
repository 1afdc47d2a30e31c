/* One shell script builds a file's kernels, for the wrapper and for rewritten files alike. It holds the
 * sources of the binding, so it needs nothing of pragmacc. */
#include "emit/foreign.h"

#include "base/files.h"

#include <limits.h>

static const char *const files_by_language[] = {"halide.c", "python.c embed.py caller.py",
                                                "ufl.c compile_form.py"};

static const char *shell_word(Arena *arena, const char *text) {
  Text out = {.arena = arena};
  for (; *text; text++) text_add(&out, *text == '\'' ? "'\\''" : "%c", *text);
  return format(arena, "'%s'", text_string(&out));
}

static const char *resolved(Arena *arena, const char *folder) {
  char buffer[PATH_MAX];
  const char *path = realpath(folder[0] ? folder : ".", buffer) ? buffer : folder;
  return format(arena, "%s%s", path, ends_with(path, "/") ? "" : "/");
}

static const char *path_from(Arena *arena, const char *folder, const char *file) {
  const char *to = format(arena, "%s%s", resolved(arena, path_folder(arena, file)), path_base(file));
  if (!folder) return to;
  const char *from = resolved(arena, folder);
  size_t common = 0;
  for (size_t i = 0; from[i] && from[i] == to[i]; i++)
    if (from[i] == '/') common = i + 1;
  Text path = {.arena = arena};
  for (const char *rest = from + common; (rest = strchr(rest, '/')); rest++) text_add(&path, "../");
  return format(arena, "%s%s", text_string(&path), to + common);
}

static void emit_parameters(const ForeignKernel *kernel, Text *out) {
  static const char *const ways[] = {"BY_VALUE", "BOXED", "ARRAY", "TEXT"};
  text_add(out, "#include \"binding.h\"\nconst parameter parameters[] = {\n");
  FOR_EACH(parameter, kernel->prototype->parameters)
    text_add(out, "  {\"%s\", %s, '%c', %d, %d, %d, %lld},\n", parameter->name, ways[parameter->passing],
             type_code(parameter->element), parameter->ranges.count, parameter->is_const,
             parameter->is_extent, (long long)parameter->elements);
  text_add(out, "  {0}\n};\n");
}

static bool has_foreign_variant(const ForeignKernel *kernel) {
  return ANY(variant, kernel->variants, !variant.is_body);
}

/* A rewritten file's lines move, so its messages name only the file; and --strict does not change its text.
 */
static void emit_kernel_line(const ForeignKernel *kernel, const char *folder, Text *out) {
  Arena *arena = out->arena;
  const Construct *construct = kernel->construct;
  Position at = position_of(construct->directive->at);
  const char *place =
      folder ? path_from(arena, folder, at.name) : format(arena, "%s:%d:%d", at.name, at.line, at.column);
  bool is_optional = kernel->prototype->function->body && (folder || !construct->unit->options.strict);
  text_add(out, "\nkernel %s %s %s %s %s %s %s", shell_word(arena, place), shell_word(arena, kernel->title),
           is_optional ? "warning" : "error", language_keyword(kernel->language),
           shell_word(arena, path_from(arena, folder, kernel->path)),
           shell_word(arena, construct->directive->kernel_entry->text), shell_word(arena, kernel->symbol));
  FOR_EACH(variant, kernel->variants)
    if (kernel->language == LANGUAGE_HALIDE && !variant.is_body)
      text_add(out, " %s",
               shell_word(arena, format(arena, "%s%s%s", variant.target, variant.settings.count ? "\n" : "",
                                        join(arena, variant.settings, "\n"))));
  if (kernel->language == LANGUAGE_UFL)
    text_add(out, " '%c'",
             kernel->prototype->parameters.count ? type_code(kernel->prototype->parameters.items[0]->element)
                                                 : 'v');
  text_add(out, " <<'END_OF_FILE'\n");
  emit_parameters(kernel, out);
  text_add(out, "END_OF_FILE\n");
}

const char *kernel_script(Arena *arena, Constructs constructs, const char *folder) {
  Text out = {.arena = arena}, kernels = {.arena = arena}, needed = {.arena = arena};
  FOR_EACH(construct, constructs) {
    if (!construct->kernel) continue;
    text_add(&needed, "%s ", files_by_language[construct->kernel->language]);
    if (has_foreign_variant(construct->kernel)) emit_kernel_line(construct->kernel, folder, &kernels);
  }
  if (needed.length == 0) return NULL;
  text_add(&needed, "binding.h binding.c check.c");
  text_add(&out, "%s", binding_files[0].text);
  for (const BindingFile *file = binding_files; file->name; file++)
    if (word_in(file->name, needed.data))
      text_add(&out, "\nadd %s <<'END_OF_FILE'\n%sEND_OF_FILE\n", file->name, file->text);
  return format(arena, "%s%s\nfinish\n", text_string(&out), text_string(&kernels));
}
