#include "rewrite/dialect.h"

#include "base/text.h"
#include "runtime/standalone/standalone.h"

#include <stdlib.h>
#include <string.h>

static bool is_defined(const Unit *unit, const char *name) { return table_find_name(&unit->macros, name); }

static long value_of(const Unit *unit, const char *name) {
  const char *body = table_find_name(&unit->macros, name);
  return body ? strtol(body, NULL, 10) : 0;
}

static bool is_on(Strings command, const char *on, const char *off) {
  bool result = false;
  FOR_EACH(flag, command) result = same(flag, on) || (result && !same(flag, off));
  return result;
}

static int packing(Strings command) {
  long limit = 0;
  FOR_EACH(flag, command)
    if (starts_with(flag, "-fpack-struct=")) limit = strtol(strchr(flag, '=') + 1, NULL, 10);
  return is_on(command, "-fpack-struct", "-fno-pack-struct") ? 1 : (int)(limit % 16);
}

int dialect_of(const Unit *unit, Strings command) {
  bool is_unsafe = is_defined(unit, "__FAST_MATH__") || is_defined(unit, "__ASSOCIATIVE_MATH__") ||
                   is_defined(unit, "__RECIPROCAL_MATH__") || is_defined(unit, "__NO_SIGNED_ZEROS__");
  return unit->signed_overflow_wraps * PRAGMACC_OVERFLOW_WRAPS |
         is_defined(unit, "__NO_MATH_ERRNO__") * PRAGMACC_MATH_LEAVES_ERRNO |
         (value_of(unit, "__FINITE_MATH_ONLY__") != 0) * PRAGMACC_MATH_IS_FINITE |
         is_unsafe * PRAGMACC_MATH_IS_UNSAFE |
         is_defined(unit, "__ROUNDING_MATH__") * PRAGMACC_ROUNDING_VARIES |
         is_on(command, "-fshort-enums", "-fno-short-enums") * PRAGMACC_ENUMS_ARE_SHORT |
         (value_of(unit, "__SIZEOF_WCHAR_T__") == 2) * PRAGMACC_WCHAR_IS_SHORT |
         is_on(command, "-mms-bitfields", "-mno-ms-bitfields") * PRAGMACC_BITFIELDS_ARE_MS |
         packing(command) * PRAGMACC_PACKING_UNIT;
}
