/* A hash table from byte strings to pointers. A zeroed one is empty. */
#pragma once

#include "base/arena.h"

typedef struct {
  struct TableEntry *entries;
  size_t count, capacity;
} Table;

void *table_find(const Table *table, const void *key, size_t length);
/* Copies the key, and replaces an earlier value. */
void table_put(Arena *arena, Table *table, const void *key, size_t length, const void *value);

void *table_find_name(const Table *table, const char *name);
void table_put_name(Arena *arena, Table *table, const char *name, const void *value);

/* Keyed by the address itself. */
void *table_find_pointer(const Table *table, const void *pointer);
void table_put_pointer(Arena *arena, Table *table, const void *pointer, const void *value);
