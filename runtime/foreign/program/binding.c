#include "binding.h"

#include <stdarg.h>
#include <stdio.h>

/* Each with its code. */
#define REAL_TYPES(X)                                                                                        \
  X('?', _Bool)                                                                                              \
  X('b', signed char)                                                                                        \
  X('B', unsigned char)                                                                                      \
  X('h', short)                                                                                              \
  X('H', unsigned short)                                                                                     \
  X('i', int)                                                                                                \
  X('I', unsigned) X('l', long) X('L', unsigned long) X('f', float) X('d', double) X('g', long double)

const char *failure(const char *format, ...) {
  static __thread char text[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  return text;
}

const char *type_name(int type) {
#define NAME(code, name)                                                                                     \
  if (type == (code)) return #name;
  REAL_TYPES(NAME)
  return type == 'F' ? "float _Complex" : type == 'D' ? "double _Complex" : "a pointer";
}

long double value_at(const void *address, int type) {
#define LOAD(code, name)                                                                                     \
  if (type == (code)) return *(const name *)address;
  REAL_TYPES(LOAD)
  return 0;
}

int parameter_count(void) {
  int count = 0;
  while (parameters[count].name) count++;
  return count;
}

const axis *axes_of(int index, const axis *axes) {
  for (int i = 0; i < index; i++) axes += parameters[i].rank;
  return axes;
}

void *start_of(int index, void *const *data, const axis *axes) {
  char *start = data[index];
  axes = axes_of(index, axes);
  for (int d = 0; d < parameters[index].rank; d++) start += axes[d].first * axes[d].stride;
  return start;
}

long elements_of(int index, const axis *axes) {
  long count = 1;
  axes = axes_of(index, axes);
  for (int d = 0; d < parameters[index].rank; d++) count *= axes[d].count > 0 ? axes[d].count : 0;
  return count;
}
