#include "base/vec.h"

void *vec_grown(Arena *arena, void *items, int count, int *capacity, size_t item_size) {
  if (count < *capacity) return items;
  *capacity = count ? 2 * count : 4;
  void *larger = arena_alloc(arena, (size_t)*capacity * item_size);
  return count ? memcpy(larger, items, (size_t)count * item_size) : larger;
}

int vec_index_of_pointer(const void *items, int count, const void *pointer) {
  const char *bytes = items;
  for (int i = 0; i < count; i++)
    if (memcmp(bytes + (size_t)i * sizeof pointer, (const void *)&pointer, sizeof pointer) == 0) return i;
  return -1;
}

int index_of_last_at_most(const int *rising, int count, int limit) {
  int low = 0, high = count - 1;
  while (low < high) {
    int middle = (low + high + 1) / 2;
    if (rising[middle] <= limit)
      low = middle;
    else
      high = middle - 1;
  }
  return low;
}

bool strings_contain(Strings strings, const char *string) {
  return ANY(member, strings, strcmp(member, string) == 0);
}

void strings_push_unique(Arena *arena, Strings *strings, const char *string) {
  if (!strings_contain(*strings, string)) PUSH(arena, *strings, string);
}
