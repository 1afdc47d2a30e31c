#include "base/vec.h"
#include "tests/unit/fixture.h"

typedef VEC(int) Ints;

SUITE_WITH_ARENA(vec);

static Ints first_numbers(int count) {
  Ints numbers = {0};
  for (int i = 0; i < count; i++) PUSH(arena, numbers, i);
  return numbers;
}

Test(vec, vectors_that_grow_in_turn_keep_their_items) {
  enum { VECTORS = 5, PUSHES = 20000 };
  static int expected[VECTORS][PUSHES];
  int counts[VECTORS] = {0};
  Ints vectors[VECTORS] = {0};
  for (int i = 0; i < PUSHES; i++) {
    int which = random_below(VECTORS), value = random_below(1000000);
    expected[which][counts[which]++] = value;
    PUSH(arena, vectors[which], value);
  }
  for (int which = 0; which < VECTORS; which++) {
    cr_assert_eq(vectors[which].count, counts[which]);
    cr_assert_arr_eq(vectors[which].items, expected[which], counts[which] * sizeof(int));
  }
}

Test(vec, the_pushed_value_may_come_from_the_vector) {
  Ints numbers = first_numbers(1);
  for (int i = 0; i < 100; i++) PUSH(arena, numbers, LAST(numbers) + numbers.count);
  cr_assert_eq(LAST(numbers), 5050);
}

Test(vec, for_each_skips_an_empty_vector) {
  Ints none = {0};
  int visits = 0;
  FOR_EACH(number, none) visits += 1 + number;
  cr_assert_eq(visits, 0);
}

Test(vec, for_each_obeys_break_and_continue) {
  Ints numbers = first_numbers(10);
  int digits = 0;
  FOR_EACH(number, numbers) {
    if (number == 2) continue;
    if (number == 5) break;
    digits = 10 * digits + number;
  }
  cr_assert_eq(digits, 134);
}

Test(vec, for_each_visits_items_pushed_meanwhile) {
  Ints work = first_numbers(1);
  FOR_EACH(number, work)
    if (number < 99) PUSH(arena, work, number + 1);
  cr_assert_eq(work.count, 100);
}

Test(vec, push_unique_keeps_the_first_place_of_each_pointer) {
  int targets[30], places[30], distinct = 0;
  VEC(int *) pointers = {0};
  for (int i = 0; i < COUNT_OF(places); i++) places[i] = -1;
  for (int i = 0; i < 200; i++) {
    int which = random_below(COUNT_OF(targets));
    cr_assert_eq(INDEX_OF(pointers, &targets[which]), places[which]);
    PUSH_UNIQUE(arena, pointers, &targets[which]);
    if (places[which] < 0) places[which] = distinct++;
  }
  cr_assert_eq(pointers.count, distinct);
}

Test(vec, strings_are_compared_by_content) {
  Strings words = {0};
  PUSH(arena, words, arena_strdup(arena, "map"));
  cr_assert(strings_contain(words, "map"));
  cr_assert_not(strings_contain(words, "ma"));
}
