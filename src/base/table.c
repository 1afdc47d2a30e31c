#include "base/table.h"

typedef struct TableEntry {
  const void *key, *value;
  size_t length;
} TableEntry;

static size_t hash_bytes(const unsigned char *bytes, size_t length) {
  uint64_t hash = 14695981039346656037ULL;
  for (size_t i = 0; i < length; i++) hash = (hash ^ bytes[i]) * 1099511628211ULL;
  return (size_t)(hash ^ hash >> 32);
}

/* The entry that holds the key, or the free one where it belongs. */
static TableEntry *entry_for(const Table *table, const void *key, size_t length) {
  for (size_t at = hash_bytes(key, length);; at++) {
    TableEntry *entry = &table->entries[at & (table->capacity - 1)];
    if (!entry->key || (entry->length == length && memcmp(entry->key, key, length) == 0)) return entry;
  }
}

static void grow(Arena *arena, Table *table) {
  Table old = *table;
  table->capacity = old.capacity ? 2 * old.capacity : 16;
  table->entries = NEW_ARRAY(arena, TableEntry, table->capacity);
  for (size_t i = 0; i < old.capacity; i++)
    if (old.entries[i].key) *entry_for(table, old.entries[i].key, old.entries[i].length) = old.entries[i];
}

void *table_find(const Table *table, const void *key, size_t length) {
  return table->count ? (void *)entry_for(table, key, length)->value : NULL;
}

void table_put(Arena *arena, Table *table, const void *key, size_t length, const void *value) {
  if (2 * table->count >= table->capacity) grow(arena, table);
  TableEntry *entry = entry_for(table, key, length);
  if (!entry->key) {
    *entry = (TableEntry){.key = arena_copy(arena, key, length), .length = length};
    table->count++;
  }
  entry->value = value;
}

void *table_find_name(const Table *table, const char *name) { return table_find(table, name, strlen(name)); }

void table_put_name(Arena *arena, Table *table, const char *name, const void *value) {
  table_put(arena, table, name, strlen(name), value);
}

void *table_find_pointer(const Table *table, const void *pointer) {
  return table_find(table, (const void *)&pointer, sizeof pointer);
}

void table_put_pointer(Arena *arena, Table *table, const void *pointer, const void *value) {
  table_put(arena, table, (const void *)&pointer, sizeof pointer, value);
}
