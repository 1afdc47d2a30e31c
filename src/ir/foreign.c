#include "ir/foreign.h"

char type_code(const Type *type) {
  int width = type->size == 1 ? 0 : type->size == 2 ? 1 : type->size == 4 ? 2 : type->size == 8 ? 3 : 4;
  switch (type->kind) {
  case TYPE_VOID: return 'v';
  case TYPE_BOOL: return '?';
  case TYPE_INTEGER: return (type->is_unsigned ? "BHIL" : "bhil")[width];
  case TYPE_FLOATING: return same(type->name, "long double") ? 'g' : "\0\0fd"[width];
  case TYPE_COMPLEX: return type->size == 8 ? 'F' : type->size == 16 ? 'D' : 0;
  case TYPE_POINTER:
    return type->base->kind == TYPE_VOID || (type->base->kind == TYPE_RECORD && type->base->size < 0) ? 'P'
                                                                                                      : 0;
  default: return 0;
  }
}

const char *language_keyword(Language language) {
  static const char *const keywords[] = {"halide", "python", "ufl"};
  return keywords[language];
}

bool is_contained_kernel(const Function *function) {
  return function && function->kernel && function->kernel->language != LANGUAGE_PYTHON;
}

const char *deferred_count(Arena *arena, const KernelParameter *parameter, int dimension) {
  const DeferredArray *array = parameter->deferred;
  if (!array || dimension >= array->levels || !formula_is_deferred(array->extents.items[dimension]))
    return NULL;
  const char *value = format(arena, "(long)%s_size[%d]", array->name, dimension);
  return format(arena, "pragmacc_max(%s, 0)",
                formula_text(arena, array->extents.items[dimension], value, "(long)"));
}
