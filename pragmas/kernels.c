/* Foreign kernels: their declarations, their variants and their bindings. */
#include "base/auxiliary_names.h"
#include "base/files.h"
#include "ir/walk.h"
#include "pragmas/lower.h"

#include <strings.h>

#define DEVICE_FEATURES "cuda opencl metal openglcompute d3d12compute vulkan webgpu hvx"

enum { MOST_THREADS = 4096 };

static bool refuse(const ForeignKernel *kernel, Location at, const char *why) {
  report(&kernel->construct->unit->diagnostics, SEVERITY_ERROR, at, "%s %s", kernel->title, why);
  return false;
}

static bool find_file(ForeignKernel *kernel) {
  Arena *arena = kernel->construct->unit->arena;
  const Token *file = kernel->construct->directive->file;
  kernel->path = named_path(arena, file);
  return file_is_regular(kernel->path) ||
         refuse(kernel, file->at, format(arena, "has no file '%s'", kernel->path));
}

static bool check_function(const ForeignKernel *kernel) {
  const Prototype *prototype = kernel->prototype;
  const Function *function = prototype->function;
  char result = type_code(function->type->base);
  Location at = prototype->begin;
  if (function->kernel) return refuse(kernel, kernel->construct->directive->at, "is declared a kernel twice");
  if (function->type->has_prototype ? function->type->is_variadic
                                    : prototype->parameters.count > 0 || !function->body)
    return refuse(kernel, at, "needs a prototype with a fixed list of parameters");
  if (function->body ? function->body->begin.file->text[function->body->begin.offset] != '{'
                     : !prototype->head)
    return refuse(kernel, at, "needs a declaration of its own, whose parameters and body no macro hides");
  if (function->is_inline_only)
    return refuse(kernel, at, "is inline but not static, so it cannot call its binding");
  if (kernel->language != LANGUAGE_PYTHON && result != 'v')
    return refuse(kernel, at, "gives its results through parameters, so it must return void");
  return result || refuse(kernel, at, "must return a number, a handle or void");
}

static bool needs_device(Arena *arena, const char *target) {
  for (char *rest = arena_strdup(arena, target), *feature; (feature = strsep(&rest, "-"));)
    if (word_in(feature, DEVICE_FEATURES)) return true;
  return false;
}

static void read_target(const ForeignKernel *kernel, IniSetting setting, KernelVariant *variant) {
  Arena *arena = kernel->construct->unit->arena;
  const char *own = language_keyword(kernel->language);
  variant->is_body = strcasecmp(setting.value, "c") == 0;
  if (variant->is_body && !kernel->prototype->function->body)
    refuse(kernel, setting.value_at, "has no C body");
  else if (variant->is_body || strcasecmp(setting.value, own) == 0 || strcasecmp(setting.value, "cpu") == 0)
    return;
  else if (strcasecmp(setting.value, "serial") == 0)
    variant->threads = 1;
  else if (kernel->language != LANGUAGE_HALIDE)
    refuse(kernel, setting.value_at, format(arena, "has only the targets '%s' and 'c'", own));
  else if (needs_device(arena, setting.value) || strchr(setting.value, ','))
    refuse(kernel, setting.value_at, "takes one target, which works on the processor's own memory");
  else
    variant->target = setting.value;
}

static void read_setting(const ForeignKernel *kernel, IniSetting setting, KernelVariant *variant) {
  Arena *arena = kernel->construct->unit->arena;
  long threads;
  if (strcasecmp(setting.key, "target") == 0)
    read_target(kernel, setting, variant);
  else if (strcasecmp(setting.key, "threads") != 0)
    PUSH(arena, variant->settings, format(arena, "%s=%s", setting.key, setting.value));
  else if (parse_whole_number(setting.value, MOST_THREADS, &threads) && threads > 0)
    variant->threads = (int)threads;
  else
    refuse(kernel, setting.value_at, format(arena, "takes from 1 to %d threads", MOST_THREADS));
}

static KernelVariant default_variant(const ForeignKernel *kernel, int id) {
  return (KernelVariant){
      id, .target = kernel->language == LANGUAGE_HALIDE ? "host" : language_keyword(kernel->language)};
}

static KernelVariant read_section(const ForeignKernel *kernel, const TunedSection *section) {
  KernelVariant variant = default_variant(kernel, section->id);
  FOR_EACH(setting, section->settings) read_setting(kernel, setting, &variant);
  FOR_EACH(setting, section->settings)
    if ((variant.is_body || kernel->language != LANGUAGE_HALIDE) && strcasecmp(setting.key, "target") != 0 &&
        strcasecmp(setting.key, "threads") != 0)
      refuse(kernel, setting.at,
             format(kernel->construct->unit->arena, "has no key '%s'%s; expected target or threads",
                    setting.key, variant.is_body ? " for its C body" : ""));
  return variant;
}

/* From its sections in --tuned-params, which may name its function if it has no `name` clause. Its C body is
 * always a variant: the last, if no section asks for it. */
static void find_kernel_variants(ForeignKernel *kernel) {
  Construct *construct = kernel->construct;
  Unit *unit = construct->unit;
  const Function *function = kernel->prototype->function;
  if (!construct->directive->name &&
      tuned_sections_named(unit->arena, unit->tuned_sections, function->name).count > 0)
    construct->name = function->name;
  TunedSections sections = tuned_sections_named(unit->arena, unit->tuned_sections, construct->name);
  bool has_body = false;
  FOR_EACH(section, sections) {
    PUSH(unit->arena, kernel->variants, read_section(kernel, section));
    has_body |= LAST(kernel->variants).is_body;
  }
  if (sections.count == 0) PUSH(unit->arena, kernel->variants, default_variant(kernel, 0));
  if (function->body && !has_body)
    PUSH(unit->arena, kernel->variants, (KernelVariant){LAST(kernel->variants).id + 1, true});
  table_put_name(unit->arena, &unit->kernel_names, construct->name, kernel);
}

/* Files that include one pragma share its binding, and two kernels with one name do not. */
static const char *symbol_of(const ForeignKernel *kernel) {
  Arena *arena = kernel->construct->unit->arena;
  Text all = {.arena = arena};
  unsigned hash = 2166136261U;
  text_add(&all, "%s %s %d", path_base(kernel->path), kernel->construct->directive->kernel_entry->text,
           kernel->language);
  if (kernel->prototype->is_static) text_add(&all, " %s", path_base(kernel->construct->unit->main->path));
  FOR_EACH(parameter, kernel->prototype->parameters)
    text_add(&all, " %s %d %c %d", parameter->name, parameter->passing, type_code(parameter->element),
             parameter->ranges.count);
  FOR_EACH(variant, kernel->variants)
    if (!variant.is_body) text_add(&all, " %s %s", variant.target, join(arena, variant.settings, " "));
  for (size_t i = 0; i < all.length; i++) hash = (hash ^ (unsigned char)all.data[i]) * 16777619U;
  return format(arena, BINDING_SYMBOL "%s_%08x", kernel->prototype->function->name, hash);
}

static bool is_called(const Unit *unit, const Function *callee) {
  return ANY(function, unit->functions,
             ANY(node, nodes_under(unit->arena, function->body),
                 node->kind == NODE_FUNCTION && node->function == callee));
}

/* Returns why this file has no binding for it, or NULL. */
static const char *why_no_binding(const ForeignKernel *kernel) {
  const Construct *construct = kernel->construct;
  const Function *function = kernel->prototype->function;
  if (function->body)
    return construct->directive->target == TARGET_SERIAL ? "its C body, for the serial target" : NULL;
  return construct->directive->at.file == construct->unit->main || is_called(construct->unit, function)
             ? NULL
             : "declared, and not used in this file";
}

static void describe(const ForeignKernel *kernel) {
  static const char *const ways[] = {"by value", "boxed", "by descriptor", "as text"};
  Construct *construct = kernel->construct;
  Arena *arena = construct->unit->arena;
  PUSH(arena, construct->findings,
       (Finding){language_keyword(kernel->language),
                 format(arena, "%s in %s", construct->directive->kernel_entry->text, kernel->path)});
  FOR_EACH(parameter, kernel->prototype->parameters)
    PUSH(arena, construct->findings,
         (Finding){"passes", format(arena, "%s %s%s", parameter->name, ways[parameter->passing],
                                    parameter->is_const ? ", only to be read" : "")});
  FOR_EACH(variant, kernel->variants)
    PUSH(arena, construct->findings,
         (Finding){"variant",
                   format(arena, "%d: %s%s%s", variant.id, variant.is_body ? "the C body" : variant.target,
                          variant.settings.count ? ", " : "", join(arena, variant.settings, ", "))});
}

/* Like a weak function, it may not run the body that is seen, so no pass follows it. */
void lower_kernel(Construct *construct, const Pragma *pragma) {
  static const char *const languages[] = {"Halide", "Python", "UFL"};
  Unit *unit = construct->unit;
  const Directive *directive = construct->directive;
  Function *function = pragma->prototype->function;
  if (!directive->file) {
    report(&unit->diagnostics, SEVERITY_ERROR, directive->end,
           "expected halide(\"FILE\", NAME), python(\"FILE\", NAME) or ufl(\"FILE\", NAME)");
    return;
  }
  ForeignKernel *kernel =
      NEW(unit->arena, ForeignKernel, construct, pragma->prototype, (Language)directive->kernel_language,
          format(unit->arena, "the %s kernel '%s'", languages[directive->kernel_language], function->name));
  if (!check_function(kernel) || !find_file(kernel) || !classify_parameters(kernel)) return;
  find_kernel_variants(kernel);
  kernel->symbol = symbol_of(kernel);
  construct->remark = why_no_binding(kernel);
  if (construct->remark) return;
  if (!unit_can_edit(unit, (function->body ? function->body->begin : pragma->at).file)) {
    refuse(kernel, pragma->at, "stands in a file that comes in by -include or through a system header");
    return;
  }
  describe(kernel);
  function->kernel = construct->kernel = kernel;
  function->is_weak = true;
}
