/* A kernel's sections in --tuned-params. Its C body is always a variant: the last, if no section asks for it.
 */
#include "pragmas/kernels.h"

#include <string.h>
#include <strings.h>

#define DEVICE_FEATURES "cuda opencl metal openglcompute d3d12compute vulkan webgpu hvx"

enum { MOST_THREADS = 4096 };

static void reject(const ForeignKernel *kernel, Location at, const char *why) {
  report(&kernel->construct->unit->diagnostics, SEVERITY_ERROR, at, "%s %s", kernel->title, why);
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
    reject(kernel, setting.value_at, "has no C body");
  else if (variant->is_body || strcasecmp(setting.value, own) == 0 || strcasecmp(setting.value, "cpu") == 0)
    return;
  else if (strcasecmp(setting.value, "serial") == 0)
    variant->threads = 1;
  else if (kernel->language != LANGUAGE_HALIDE)
    reject(kernel, setting.value_at, format(arena, "has only the targets '%s' and 'c'", own));
  else if (needs_device(arena, setting.value) || strchr(setting.value, ','))
    reject(kernel, setting.value_at, "takes one target, which works on the processor's own memory");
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
    reject(kernel, setting.value_at, format(arena, "takes from 1 to %d threads", MOST_THREADS));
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
      reject(kernel, setting.at,
             format(kernel->construct->unit->arena, "has no key '%s'%s; expected target or threads",
                    setting.key, variant.is_body ? " for its C body" : ""));
  return variant;
}

/* With no `name` clause, sections may name its function. */
void find_kernel_variants(ForeignKernel *kernel) {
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
