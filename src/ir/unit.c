#include "ir/unit.h"

bool pragma_is(const Pragma *pragma, const char *words) {
  return pragma->tokens.count > 0 && word_in(pragma->tokens.items[0].text, words);
}

bool pragma_is_ours(const Pragma *pragma) { return pragma_is(pragma, PRAGMA_FAMILIES); }
