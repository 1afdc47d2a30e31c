#include "ir/variants.h"

#include <ctype.h>

enum { MOST_THREADS = 4096, MOST_LANES = 64, MOST_UNROLL = 64, LARGEST_SIZE = 1 << 30 };

/* All but `target` are lists of up to `length` numbers. */
static const struct {
  const char *name;
  size_t offset;
  int length, most;
} keys[] = {
    {"target"},
    {"tile", offsetof(Variant, tile), VARIANT_SIDES, LARGEST_SIZE},
    {"time_tile", offsetof(Variant, time_tile), 1, LARGEST_SIZE},
    {"vectorsize", offsetof(Variant, form.vector_size), 1, MOST_LANES},
    {"unroll", offsetof(Variant, form.unroll), 1, MOST_UNROLL},
    {"threads", offsetof(Variant, threads), 1, MOST_THREADS},
    {"block", offsetof(Variant, block), VARIANT_SIDES, LARGEST_SIZE},
};

#define UNIT_ERROR(unit, at, ...) report(&(unit)->diagnostics, SEVERITY_ERROR, at, __VA_ARGS__)

static const char *lower_case(Arena *arena, const char *text) {
  char *lower = arena_strdup(arena, text);
  for (char *c = lower; *c; c++) *c = (char)tolower((unsigned char)*c);
  return lower;
}

static void read_target(Unit *unit, IniSetting setting, Variant *variant) {
  variant->has_target = target_from_name(lower_case(unit->arena, setting.value), &variant->target);
  if (!variant->has_target)
    UNIT_ERROR(unit, setting.value_at, "unknown target '%s'; the targets are " TARGET_NAMES, setting.value);
}

static bool parse_numbers(Arena *arena, const char *text, int *numbers, int length, int most) {
  for (int i = 0; i < length; i++) {
    text += strspn(text, " \t");
    size_t digits = strcspn(text, ", \t");
    long number;
    if (!parse_whole_number(arena_strndup(arena, text, digits), most, &number) || number == 0) return false;
    numbers[i] = (int)number;
    text += digits + strspn(text + digits, " \t");
    if (*text != ',') return !*text;
    text++;
  }
  return false;
}

static void read_numbers(Unit *unit, IniSetting setting, int key, Variant *variant) {
  int *numbers = (int *)((char *)variant + keys[key].offset);
  if (!parse_numbers(unit->arena, setting.value, numbers, keys[key].length, keys[key].most))
    UNIT_ERROR(unit, setting.value_at, "'%s' takes %s from 1 to %d, not '%s'", keys[key].name,
               keys[key].length > 1 ? "up to three comma-separated whole numbers" : "a whole number",
               keys[key].most, setting.value);
  else if (numbers == &variant->form.vector_size && (*numbers & (*numbers - 1)))
    UNIT_ERROR(unit, setting.value_at, "'vectorsize' takes a power of two, not '%s'", setting.value);
}

static void read_setting(Unit *unit, IniSetting setting, Variant *variant) {
  const char *name = lower_case(unit->arena, setting.key);
  Strings known = {0};
  for (int key = 0; key < COUNT_OF(keys); key++) {
    PUSH(unit->arena, known, keys[key].name);
    if (!same(name, keys[key].name)) continue;
    if (keys[key].length == 0)
      read_target(unit, setting, variant);
    else
      read_numbers(unit, setting, key, variant);
    return;
  }
  UNIT_ERROR(unit, setting.at, "unknown key '%s'; the keys are %s", setting.key,
             join(unit->arena, known, ", "))
      ->fix = closest_word(name, known);
}

const Variants *variants_named(Unit *unit, const char *name) {
  Variants *variants = table_find_name(&unit->variants, name);
  if (variants || table_find_name(&unit->kernel_names, name)) return variants;
  TunedSections sections = tuned_sections_named(unit->arena, unit->tuned_sections, name);
  if (sections.count == 0) return NULL;
  variants = NEW(unit->arena, Variants, name);
  FOR_EACH(section, sections) {
    PUSH(unit->arena, variants->all, (Variant){section->id});
    FOR_EACH(setting, section->settings) read_setting(unit, setting, &LAST(variants->all));
  }
  table_put_name(unit->arena, &unit->variants, name, variants);
  return variants;
}

void add_leaf_form(Arena *arena, LeafForms *forms, LeafForm form) {
  if (ANY(earlier, *forms, earlier.vector_size == form.vector_size && earlier.unroll == form.unroll)) return;
  if (form.vector_size || form.unroll) PUSH(arena, *forms, form);
}
