/* Covers of bytes, against arrays of flags. */
#include "runtime/inspect/inspect.h"
#include "tests/unit/fixture.h"

enum { BYTES = 2000, ROUNDS = 500 };

static bool covers_byte(const pragmacc_cover *cover, int byte) {
  return pragmacc_lists_meet(cover->ranges, cover->count, &(pragmacc_range){byte, byte + 1}, 1);
}

Test(ranges, a_cover_holds_every_byte_and_no_other_while_there_is_room) {
  for (int round = 0; round < ROUNDS; round++) {
    pragmacc_cover cover = {0};
    bool has[BYTES] = {0};
    int count = random_below(4 * PRAGMACC_MOST_RANGES);
    for (int i = 0; i < count; i++) {
      int length = random_below(random_below(9) ? 8 : 200), low = random_below(BYTES - length);
      pragmacc_add_to_cover(&cover, low, low + length);
      while (length > 0) has[low + --length] = true;
    }
    bool is_right = cover.count <= PRAGMACC_MOST_RANGES;
    for (int byte = 0; byte < BYTES; byte++)
      is_right &= covers_byte(&cover, byte) == has[byte] || (!has[byte] && count > PRAGMACC_MOST_RANGES);
    cr_assert(is_right, "round %d", round);
  }
}
