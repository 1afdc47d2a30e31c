/* Each rank works out its own halos. All publish a short outline of what they hold. Each then asks the ranks
 * whose outlines meet its block for what it lacks, and tells them what it will write. The owners answer with
 * what they are going to send. */
#include "mpi.h"

#include <stdlib.h>
#include <string.h>

enum { OUTLINE_RANGES = 32, RANGE_WORDS = 2 };

/* Sets of bytes for each rank, one after another. */
typedef struct {
  pragmacc_words words;
  int *counts;
} letters;

/* Closes ever wider gaps until few ranges are left. The unused ones are empty, and come last. */
static void draw_outline(const pragmacc_set *bytes, pragmacc_range *outline) {
  pragmacc_set rest = pragmacc_copy_of_set(bytes);
  pragmacc_int gap, i, count;
  for (gap = PRAGMACC_SMALLEST_PAGE; rest.count > OUTLINE_RANGES; gap *= 2)
    for (count = rest.count, rest.count = i = 1; i < count; i++)
      if (rest.items[i].low - rest.items[rest.count - 1].high <= gap)
        rest.items[rest.count - 1].high = rest.items[i].high;
      else
        rest.items[rest.count++] = rest.items[i];
  memset(outline, 0, OUTLINE_RANGES * sizeof *outline);
  for (i = 0; i < rest.count; i++) outline[i] = rest.items[i];
  pragmacc_free_set(&rest);
}

static pragmacc_range *gather_outlines(const pragmacc_set *current, const pragmacc_set *wanted) {
  pragmacc_range own[OUTLINE_RANGES], *all = pragmacc_must_allocate(pragmacc_rank_count(), sizeof own);
  pragmacc_set both = pragmacc_copy_of_set(current);
  pragmacc_add_set(&both, wanted);
  draw_outline(&both, own);
  pragmacc_free_set(&both);
  pragmacc_the_network()->all_gather(own, sizeof own, all);
  return all;
}

/* Adds the bytes that both sets have: their number of ranges, and then those. */
static void write_common(letters *out, int rank, const pragmacc_set *a, const pragmacc_set *b) {
  pragmacc_set both = pragmacc_intersection(a, b);
  pragmacc_int words = 1 + both.count * RANGE_WORDS;
  pragmacc_must_have(PRAGMACC_RESERVE(out->words, words) ? out : NULL);
  out->words.items[out->words.count] = both.count;
  if (both.count)
    memcpy(out->words.items + out->words.count + 1, both.items, (size_t)both.count * sizeof *both.items);
  out->words.count += words;
  out->counts[rank] += (int)words;
  pragmacc_free_set(&both);
}

/* It borrows the words. */
static pragmacc_set read_set(pragmacc_int **cursor) {
  pragmacc_set set = {(pragmacc_range *)(*cursor + 1), **cursor, 0};
  *cursor += 1 + set.count * RANGE_WORDS;
  return set;
}

static letters new_letters(void) {
  return (letters){{0, 0, 0}, pragmacc_must_allocate(2L * pragmacc_rank_count(), sizeof(int))};
}

/* Frees them, and returns the words that have come. */
static pragmacc_int *send_letters(letters *out) {
  pragmacc_int *in =
      pragmacc_the_network()->trade(out->words.items, out->counts, out->counts + pragmacc_rank_count());
  free(out->words.items);
  free(out->counts);
  return in;
}

static pragmacc_int *send_requests(const pragmacc_holdings *held, const pragmacc_needs *needs) {
  pragmacc_set wanted = pragmacc_difference(&needs->needed, &held->current);
  pragmacc_range *outlines = gather_outlines(&held->current, &wanted);
  letters out = new_letters();
  int rank;
  for (rank = 0; rank < pragmacc_rank_count(); rank++) {
    pragmacc_set outline = {outlines + (pragmacc_int)rank * OUTLINE_RANGES, OUTLINE_RANGES, 0};
    while (outline.count > 0 && pragmacc_length(outline.items[outline.count - 1]) == 0) outline.count--;
    write_common(&out, rank, &wanted, &outline);
    write_common(&out, rank, &needs->owned, &outline);
  }
  pragmacc_free_set(&wanted);
  free(outlines);
  return send_letters(&out);
}

static void gather_set(pragmacc_set *all, const pragmacc_set *more) {
  const pragmacc_range *range;
  PRAGMACC_EACH(range, *more) pragmacc_gather(all, *range);
}

/* Takes the bytes. */
static void add_parcel(pragmacc_exchange *exchange, int peer, int sends, pragmacc_set bytes) {
  if (bytes.count == 0) return;
  gather_set(sends ? &exchange->outgoing : &exchange->incoming, &bytes);
  *PRAGMACC_APPEND(exchange->parcels) = (pragmacc_parcel){peer, sends, bytes};
}

/* Returns 0 if the bytes that the ranks write overlap. */
static int answer_requests(const pragmacc_holdings *held, pragmacc_int *requests, pragmacc_exchange *exchange,
                           letters *answers) {
  pragmacc_set written = {0, 0, 0};
  pragmacc_int bytes = 0;
  int rank;
  for (rank = 0; rank < pragmacc_rank_count(); rank++) {
    pragmacc_set wanted = read_set(&requests), claimed = read_set(&requests);
    write_common(answers, rank, &wanted, &held->owned);
    add_parcel(exchange, rank, 1, pragmacc_intersection(&wanted, &held->owned));
    if (rank != pragmacc_rank()) gather_set(&exchange->lost, &claimed);
    gather_set(&written, &claimed);
    bytes += pragmacc_set_bytes(&claimed);
  }
  pragmacc_sort_set(&written);
  bytes -= pragmacc_set_bytes(&written);
  pragmacc_free_set(&written);
  return bytes == 0;
}

/* Of what others write, only that matters which this rank has or gets. */
static void narrow_losses(const pragmacc_holdings *held, pragmacc_exchange *exchange) {
  pragmacc_set lost = pragmacc_intersection(&exchange->lost, &held->current);
  pragmacc_set passing = pragmacc_intersection(&exchange->lost, &exchange->incoming);
  pragmacc_add_set(&lost, &passing);
  pragmacc_free_set(&passing);
  pragmacc_free_set(&exchange->lost);
  exchange->lost = lost;
}

int pragmacc_find_halos(const pragmacc_holdings *held, const pragmacc_needs *needs,
                        pragmacc_exchange *exchange) {
  pragmacc_int *words = send_requests(held, needs), *cursor;
  letters answers = new_letters();
  int are_apart = answer_requests(held, words, exchange, &answers), rank;
  free(words);
  cursor = words = send_letters(&answers);
  for (rank = 0; rank < pragmacc_rank_count(); rank++) {
    pragmacc_set coming = read_set(&cursor);
    add_parcel(exchange, rank, 0, pragmacc_copy_of_set(&coming));
  }
  free(words);
  pragmacc_sort_set(&exchange->incoming);
  pragmacc_sort_set(&exchange->outgoing);
  pragmacc_sort_set(&exchange->lost);
  narrow_losses(held, exchange);
  return are_apart;
}
