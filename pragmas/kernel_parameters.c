/* How a kernel's parameters are passed. An array's extents come from its declarator or from a section. */
#include "pragmas/lower.h"

static bool refuse(const ForeignKernel *kernel, const KernelParameter *parameter, const char *why) {
  report(&kernel->construct->unit->diagnostics, SEVERITY_ERROR, parameter->at, "the parameter '%s' of %s %s",
         parameter->name, kernel->title, why);
  return false;
}

static bool take_section(const ForeignKernel *kernel, Section section, bool is_input) {
  Diagnostics *diagnostics = &kernel->construct->unit->diagnostics;
  FOR_EACH(parameter, kernel->prototype->parameters) {
    if (!same(parameter->name, section.path)) continue;
    if (parameter->ranges.count > 0 || (section.ranges.count > 0 && parameter->type->kind != TYPE_POINTER)) {
      report(diagnostics, SEVERITY_ERROR, section.at,
             parameter->ranges.count > 0 ? "'%s' has two sections"
                                         : "'%s' is no pointer, so it has no sections",
             section.path);
      return false;
    }
    PUSH_ALL(diagnostics->arena, parameter->ranges, section.ranges);
    parameter->is_const |= is_input && parameter->type->kind == TYPE_POINTER && !type_code(parameter->type);
    return true;
  }
  report(diagnostics, SEVERITY_ERROR, section.at, "'%s' is not a parameter of %s", section.path,
         kernel->title);
  return false;
}

static int64_t constant_of(const char *text) {
  char *rest;
  int64_t value = strtoll(text, &rest, 0);
  return *rest || value < 0 || value > INT32_MAX ? 0 : value;
}

static int64_t constant_elements(const KernelParameter *parameter) {
  int64_t count = 1;
  const Type *level = parameter->type;
  FOR_EACH(range, parameter->ranges) {
    bool is_fixed = !range.count && level->kind == TYPE_ARRAY && level->length <= INT32_MAX;
    count *= range.count ? constant_of(range.count) : is_fixed ? level->length : 0;
    if (count > INT32_MAX || !same(range.first, "0")) return 0;
    if (level->base) level = level->base;
  }
  return count;
}

/* Several ranges over a flat pointer give the shape of a dense array. */
static bool shape_array(const ForeignKernel *kernel, KernelParameter *parameter) {
  Arena *arena = kernel->construct->unit->arena;
  if (parameter->element->kind == TYPE_POINTER)
    return refuse(kernel, parameter, "holds pointers, whose rows cannot be described without a copy");
  if (parameter->ranges.count > parameter->depth && parameter->depth > 1)
    return refuse(kernel, parameter, format(arena, "has only %d dimensions", parameter->depth));
  FOR_EACH(range, parameter->ranges)
    if (range_index > 0 && parameter->depth == 1 && !same(range.first, "0"))
      return refuse(kernel, parameter,
                    "is flat, so its section gives its shape, and only the first range may skip elements");
  for (int d = parameter->ranges.count; d < parameter->depth; d++) {
    const char *count = deferred_count(arena, parameter, d);
    PUSH(arena, parameter->ranges, (SectionRange){"0", count || d > 0 ? count : parameter->extents.items[0]});
  }
  parameter->passing = PASS_ARRAY;
  parameter->elements = constant_elements(parameter);
  return true;
}

/* A form knows how much it reads, so there a bare pointer is any array. */
static bool pass_bare_pointer(const ForeignKernel *kernel, KernelParameter *parameter) {
  bool is_text = parameter->is_const && parameter->depth == 1 && parameter->element->name &&
                 same(parameter->element->name, "char");
  parameter->passing = is_text && kernel->language == LANGUAGE_PYTHON ? PASS_TEXT : PASS_BOXED;
  if (kernel->language == LANGUAGE_UFL || parameter->passing == PASS_TEXT ||
      (parameter->depth == 1 && !parameter->is_const))
    return true;
  return refuse(kernel, parameter,
                format(kernel->construct->unit->arena,
                       "needs an extent: declare it as '%s[n]', or add '%s(%s[0:n])' to the pragma",
                       parameter->name, parameter->is_const ? "in" : "inout", parameter->name));
}

static bool classify(const ForeignKernel *kernel, KernelParameter *parameter) {
  const Type *type = parameter->type;
  if (!parameter->name[0]) {
    report(&kernel->construct->unit->diagnostics, SEVERITY_ERROR, parameter->at,
           "each parameter of %s needs a name", kernel->title);
    return false;
  }
  bool is_value = type->kind != TYPE_POINTER || (type_code(type) && parameter->ranges.count == 0);
  for (; !is_value && (parameter->depth == 0 || type_is_array(type)); type = type->base) parameter->depth++;
  parameter->element = type;
  parameter->is_const &= !is_value;
  if (type->kind == TYPE_POINTER && !type_code(type) && !is_value)
    return refuse(kernel, parameter, "holds pointers, whose rows cannot be described without a copy");
  if (!type_code(type) || type->kind == TYPE_VOID)
    return refuse(kernel, parameter, "is no number, array of numbers or handle");
  if (is_value) return true;
  bool has_extent = parameter->ranges.count > 0 ||
                    deferred_count(kernel->construct->unit->arena, parameter, 0) ||
                    (parameter->extents.count > 0 && parameter->extents.items[0][0]);
  return has_extent ? shape_array(kernel, parameter) : pass_bare_pointer(kernel, parameter);
}

static void mark_extents(const ForeignKernel *kernel, const char *text) {
  FOR_EACH_OF(token, tokens_at(kernel->construct->unit->arena, text ? text : "", kernel->prototype->begin))
    FOR_EACH(parameter, kernel->prototype->parameters)
      parameter->is_extent |= parameter->passing == PASS_BY_VALUE && token_is(token, parameter->name);
}

static void mark_size_array(const ForeignKernel *kernel, const KernelParameter *array) {
  const char *name = format(kernel->construct->unit->arena, "%s_size", array->name);
  FOR_EACH(parameter, kernel->prototype->parameters) parameter->is_extent |= same(parameter->name, name);
}

bool classify_parameters(const ForeignKernel *kernel) {
  const Directive *directive = kernel->construct->directive;
  bool is_good = true;
  FOR_EACH(section, directive->inputs) is_good = is_good && take_section(kernel, section, true);
  FOR_EACH(section, directive->outputs) is_good = is_good && take_section(kernel, section, false);
  FOR_EACH(parameter, kernel->prototype->parameters) is_good = is_good && classify(kernel, parameter);
  FOR_EACH(parameter, kernel->prototype->parameters) {
    FOR_EACH(extent, parameter->extents) mark_extents(kernel, extent);
    FOR_EACH(range, parameter->ranges) mark_extents(kernel, range.count);
    if (parameter->deferred) mark_size_array(kernel, parameter);
  }
  return is_good;
}
