#include "harness.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BLOCKS = 256 };

typedef struct {
  const char *name, *fields;
  long count;
  char *memory;
} Block;

struct Watched watched;

static Block blocks[MAX_BLOCKS];
static char **arguments;
static bool with_nans, zero_has_sign = true;
static uint64_t hash;

static long draw_below(uint64_t *state, long limit) {
  *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (long)(*state >> 33) % limit;
}

static long random_below(long limit) {
  static uint64_t state = 1;
  return draw_below(&state, limit);
}

static void *new_memory(size_t bytes) {
  void *memory = calloc(1, bytes ? bytes : 1);
  if (!memory) abort();
  return memory;
}

int argument(int index) { return (int)strtol(arguments[index], NULL, 10); }

long chosen_seed(int argc, char **argv) {
  if (argc < 2) abort();
  return strtol(argv[1], NULL, 10);
}

void start(int argc, char **argv) {
  if (argc < 2) abort();
  with_nans = argv[1][0] == '1';
  arguments = argv + 2;
}

static size_t field_size(char field) {
  switch (field) {
  case 'b': return 1;
  case 'h': return 2;
  case 'f':
  case 'i': return 4;
  case 'e': return sizeof(long double);
  default: return 8;
  }
}

static size_t round_up(size_t offset, size_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

static size_t element_size(const char *fields) {
  size_t size = 0, widest = 1;
  for (; *fields; fields++) {
    size_t width = field_size(*fields);
    size = round_up(size, width) + width;
    if (width > widest) widest = width;
  }
  return round_up(size, widest);
}

/* Member by member, because padding bytes need not survive a copy. */
static void visit_fields(const Block *block, void (*visit)(char field, void *at)) {
  size_t size = element_size(block->fields);
  for (long index = 0; index < block->count; index++) {
    size_t offset = 0;
    for (const char *field = block->fields; *field; field++) {
      offset = round_up(offset, field_size(*field));
      visit(*field, block->memory + index * size + offset);
      offset += field_size(*field);
    }
  }
}

/* Few distinct values, so that extremes tie; thirtieths, so that arithmetic rounds. */
static void fill_field(char field, void *at) {
  long whole = random_below(61) - 30;
  double real = with_nans && random_below(24) == 0 ? NAN : (double)whole / 30;
  switch (field) {
  case 'b': *(signed char *)at = (signed char)whole; break;
  case 'h': *(short *)at = (short)whole; break;
  case 'i': *(int *)at = (int)whole; break;
  case 'l': *(long *)at = whole; break;
  case 'f': *(float *)at = (float)real; break;
  case 'e': *(long double *)at = real; break;
  case 'q': *(double *)at = (double)whole / 4; break;
  default: *(double *)at = real;
  }
}

void adopt(int block, const char *name, const char *fields, long count, void *memory) {
  if (block >= MAX_BLOCKS) abort();
  blocks[block] = (Block){name, fields, count, memory};
  visit_fields(&blocks[block], fill_field);
}

void allocate(int block, const char *name, const char *fields, long count) {
  adopt(block, name, fields, count, new_memory(count * element_size(fields)));
}

void *element(int block, long index) {
  return blocks[block].memory + index * element_size(blocks[block].fields);
}

void forget(int block) { blocks[block].name = NULL; }

void watch(int block) {
  const Block *chosen = &blocks[block];
  watched = (struct Watched){chosen->memory, chosen->count, (int)element_size(chosen->fields)};
}

void make_indices(int block, int limit) {
  int *indices = element(block, 0);
  for (long i = 0; i < blocks[block].count; i++) indices[i] = limit > 0 ? (int)random_below(limit) : 0;
}

void make_permutation(int block, int count) {
  int *indices = element(block, 0);
  for (int i = 0; i < count; i++) {
    long other = random_below(i + 1);
    indices[i] = indices[other];
    indices[other] = i;
  }
}

void make_row_starts(int block, int limit) {
  int *starts = element(block, 0), next = 0;
  for (long i = 0; i < blocks[block].count; i++) {
    starts[i] = next;
    next += (int)random_below(4);
    if (next > limit) next = limit;
  }
}

static void shuffle(uint64_t *state, void **table, long count) {
  for (long i = 1; i < count; i++) {
    long other = draw_below(state, i + 1);
    void *row = table[i];
    table[i] = table[other];
    table[other] = row;
  }
}

void *rows(void *first, long count, long step, int order) {
  /* Not the shared sequence: calls stand in argument lists, whose order is up to the compiler. */
  uint64_t state = count + step;
  void **table = new_memory(count * sizeof *table);
  for (long i = 0; i < count; i++)
    table[i] = (char *)first + step * (order == ROWS_DESCENDING ? count - 1 - i : i);
  if (order == ROWS_SHUFFLED) shuffle(&state, table, count);
  if (order == ROWS_ONE_SHARED) table[draw_below(&state, count)] = table[count / 2];
  return table;
}

double opaque(double x) { return 0.5 * x + 0.1; }

double opaque_const(double x) { return 0.3 - x; }

void ignore_sign_of_zero(void) { zero_has_sign = false; }

static long double canonical(long double value) {
  if (isnan(value)) return NAN;
  return value == 0 && !zero_has_sign ? 0 : value;
}

void show_integer(const char *name, long long value) { printf("%s %lld\n", name, value); }

void show_real(const char *name, long double value) { printf("%s %La\n", name, canonical(value)); }

static void hash_bytes(const void *bytes, size_t size) {
  uint64_t word = 0;
  memcpy(&word, bytes, size);
  hash = (hash ^ word ^ hash >> 29) * 1099511628211ULL;
}

static void hash_real(long double value) {
  double high = (double)canonical(value), low = isfinite(high) ? (double)canonical(value - high) : 0;
  hash_bytes(&high, sizeof high);
  hash_bytes(&low, sizeof low);
}

static void hash_field(char field, void *at) {
  switch (field) {
  case 'f': hash_real(*(float *)at); break;
  case 'd':
  case 'q': hash_real(*(double *)at); break;
  case 'e': hash_real(*(long double *)at); break;
  default: hash_bytes(at, field_size(field));
  }
}

void show_blocks(void) {
  for (const Block *block = blocks; block < blocks + MAX_BLOCKS; block++) {
    if (!block->name) continue;
    hash = 14695981039346656037ULL;
    visit_fields(block, hash_field);
    printf("%s %016llx\n", block->name, (unsigned long long)hash);
  }
}
