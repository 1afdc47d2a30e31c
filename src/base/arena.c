#include "base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 16 };

typedef struct Chunk {
  struct Chunk *previous;
  size_t used, size;
  alignas(max_align_t) char data[];
} Chunk;

struct Arena {
  Chunk *last;
};

static void *allocate_or_exit(size_t bytes) {
  void *memory = calloc(1, bytes);
  if (!memory) {
    fputs("pragmacc: error: out of memory\n", stderr);
    exit(1);
  }
  return memory;
}

Arena *arena_new(void) { return allocate_or_exit(sizeof(Arena)); }

void arena_free(Arena *arena) {
  while (arena->last) {
    Chunk *previous = arena->last->previous;
    free(arena->last);
    arena->last = previous;
  }
  free(arena);
}

void *arena_alloc(Arena *arena, size_t bytes) {
  bytes = (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
  Chunk *chunk = arena->last;
  if (!chunk || chunk->size - chunk->used < bytes) {
    size_t size = bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES;
    chunk = allocate_or_exit(sizeof(Chunk) + size);
    chunk->previous = arena->last;
    chunk->size = size;
    arena->last = chunk;
  }
  chunk->used += bytes;
  return chunk->data + chunk->used - bytes;
}

void *arena_copy(Arena *arena, const void *data, size_t bytes) {
  void *copy = arena_alloc(arena, bytes);
  return bytes ? memcpy(copy, data, bytes) : copy;
}

char *arena_strndup(Arena *arena, const char *text, size_t length) {
  char *copy = arena_alloc(arena, length + 1);
  return length ? memcpy(copy, text, length) : copy;
}

char *arena_strdup(Arena *arena, const char *text) { return arena_strndup(arena, text, strlen(text)); }
