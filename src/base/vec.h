/* Growable arrays in an arena. A zeroed one is empty. */
#pragma once

#include "base/arena.h"

#define VEC(Type)                                                                                            \
  struct {                                                                                                   \
    Type *items;                                                                                             \
    int count, capacity;                                                                                     \
  }

typedef VEC(const char *) Strings;

/* Returns storage with room for one more item. */
void *vec_grown(Arena *arena, void *items, int count, int *capacity, size_t item_size)
    __attribute__((returns_nonnull));
int vec_index_of_pointer(const void *items, int count, const void *pointer);
/* Of rising numbers: the index of the last that is at most `limit`, or 0 if there is none. */
int index_of_last_at_most(const int *rising, int count, int limit);
bool strings_contain(Strings strings, const char *string);
void strings_push_unique(Arena *arena, Strings *strings, const char *string);

#define PUSH(arena, vec, ...)                                                                                \
  do {                                                                                                       \
    __typeof__(*(vec).items) pushed_ = __VA_ARGS__;                                                          \
    (vec).items = (__typeof__((vec).items))vec_grown(arena, (void *)(vec).items, (vec).count,                \
                                                     &(vec).capacity, sizeof pushed_);                       \
    (vec).items[(vec).count++] = pushed_;                                                                    \
  } while (0)

/* For vectors of pointers. */
#define INDEX_OF(vec, pointer) vec_index_of_pointer((const void *)(vec).items, (vec).count, pointer)
#define CONTAINS(vec, pointer) (INDEX_OF(vec, pointer) >= 0)
#define PUSH_UNIQUE(arena, vec, pointer)                                                                     \
  do {                                                                                                       \
    if (!CONTAINS(vec, pointer)) PUSH(arena, vec, pointer);                                                  \
  } while (0)

#define LAST(vec) ((vec).items[(vec).count - 1])

/* Binds `item` to a copy of each element, also of those pushed meanwhile. `break` and `continue` work. */
#define FOR_EACH(item, vec)                                                                                  \
  for (int item##_index = 0, item##_more = 1; item##_more && item##_index < (vec).count; item##_index++)     \
    for (__typeof__(*(vec).items) item = (item##_more = 0, (vec).items[item##_index]); !item##_more;         \
         item##_more = 1)

/* The same for the vector that a call returns. */
#define FOR_EACH_OF(item, call)                                                                              \
  for (__typeof__(call) item##_all = (call), *item##_once = &item##_all; item##_once; item##_once = NULL)    \
    FOR_EACH(item, item##_all)

/* Whether `test` holds for some element of a vector that it leaves unchanged, or for all. */
#define ANY(item, vec, test)                                                                                 \
  ({                                                                                                         \
    bool item##_is_found = false;                                                                            \
    FOR_EACH_OF(item, vec)                                                                                   \
      if ((item##_is_found = (test))) break;                                                                 \
    item##_is_found;                                                                                         \
  })
#define ALL(item, vec, test) (!ANY(item, vec, !(test)))

/* In a vector of pointers, the first for which it holds, or NULL. */
#define FIND(item, vec, test)                                                                                \
  ({                                                                                                         \
    __typeof__(*(vec).items) item##_found = NULL;                                                            \
    (void)ANY(item, vec, (test) && (item##_found = item));                                                   \
    item##_found;                                                                                            \
  })

#define PUSH_ALL(arena, vec, others)                                                                         \
  FOR_EACH_OF(other_, others) PUSH(arena, vec, other_)
