#include "base/table.h"
#include "tests/unit/fixture.h"

SUITE_WITH_ARENA(table);

static int values[16];

Test(table, a_zeroed_table_is_empty) {
  Table table = {0};
  cr_assert_null(table_find_name(&table, "absent"));
}

Test(table, agrees_with_an_array_under_random_puts_and_finds) {
  enum { KEYS = 3000 };
  static const int *expected[KEYS];
  Table table = {0};
  size_t distinct = 0;
  for (int i = 0; i < 4 * KEYS; i++) {
    int key = random_below(KEYS);
    cr_assert_eq(table_find(&table, &key, sizeof key), expected[key]);
    distinct += !expected[key];
    expected[key] = &values[random_below(COUNT_OF(values))];
    table_put(arena, &table, &key, sizeof key, expected[key]);
  }
  cr_assert_eq(table.count, distinct);
}

Test(table, keys_that_differ_only_in_length_are_distinct) {
  static const char zeros[COUNT_OF(values)];
  Table table = {0};
  for (int length = 0; length < COUNT_OF(values); length++)
    table_put(arena, &table, zeros, length, &values[length]);
  for (int length = 0; length < COUNT_OF(values); length++)
    cr_assert_eq(table_find(&table, zeros, length), &values[length]);
}

Test(table, keys_are_copied) {
  char name[] = "north";
  Table table = {0};
  table_put_name(arena, &table, name, values);
  name[0] = 'w';
  cr_assert_eq(table_find_name(&table, "north"), values);
  cr_assert_null(table_find_name(&table, name));
}

Test(table, pointer_keys_are_addresses_not_contents) {
  char first[] = "same", second[] = "same";
  Table table = {0};
  table_put_pointer(arena, &table, first, values);
  cr_assert_eq(table_find_pointer(&table, first), values);
  cr_assert_null(table_find_pointer(&table, second));
}
