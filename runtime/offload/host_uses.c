/* Plain code inside a resident scope says which bytes it is about to use. */
#include "offload.h"

#include <malloc.h>

/* Past this many runs, a strided access takes the bytes between them too. */
enum { MOST_RUNS = 1 << 16 };
/* A transfer takes as long to start as to move this many bytes. */
enum { BYTES_A_START = 1 << 16, FEWEST_STARTS = 64 };

static pragmacc_int small_fetches;

void pragmacc_forget_small_fetches(void) { small_fetches = 0; }

static void fetch_resident(const pragmacc_set *wanted, int is_write) {
  pragmacc_set bytes = pragmacc_intersection(wanted, pragmacc_resident_set());
  pragmacc_fetch_set(&bytes, is_write);
  pragmacc_free_set(&bytes);
}

/* Once single elements have cost as much as their whole section would, that returns to the host too. */
static void fetch_more_if_due(pragmacc_range hull) {
  pragmacc_range section = pragmacc_hull_of_overlapping(pragmacc_resident_set(), hull);
  if (pragmacc_length(hull) >= BYTES_A_START || pragmacc_bytes_not_on_host(hull) == 0) return;
  small_fetches++;
  if (small_fetches > FEWEST_STARTS && small_fetches * BYTES_A_START > pragmacc_length(section))
    pragmacc_fetch(section, 0);
}

static void use_bytes(int use, const pragmacc_footprint *footprint, pragmacc_range hull) {
  pragmacc_set bytes = {0, 0, 0};
  if (pragmacc_is_running()) return;
  pragmacc_lock_placement();
  if (pragmacc_set_meets(pragmacc_resident_set(), hull)) {
    if (use & PRAGMACC_USE_PINS) pragmacc_pin(hull);
    if (pragmacc_host_fetcher) fetch_more_if_due(hull);
    if (footprint && footprint->rank > 0 && pragmacc_count_runs(footprint, 0) <= MOST_RUNS)
      pragmacc_add_footprint(&bytes, footprint, 0);
    else
      pragmacc_add_range(&bytes, hull);
    if (pragmacc_host_fetcher) fetch_resident(&bytes, use & PRAGMACC_USE_WRITES);
    pragmacc_free_set(&bytes);
  }
  pragmacc_unlock_placement();
}

void pragmacc_host_uses_all(int use) { use_bytes(use, 0, PRAGMACC_EVERYTHING); }

/* The numbers may be nonsense where the statement does not make the access. */
void pragmacc_host_uses(int use, pragmacc_int address, pragmacc_int size, int rank, ...) {
  pragmacc_footprint footprint = {0};
  int is_empty = size == 0, is_endless = size < 0 || pragmacc_is_too_large(size);
  __builtin_va_list loops;
  __builtin_va_start(loops, rank);
  for (; rank > 0; rank--) {
    pragmacc_int step = __builtin_va_arg(loops, pragmacc_int), count = __builtin_va_arg(loops, pragmacc_int);
    is_empty |= count == 0;
    is_endless |= step != 0 && (count < 0 || pragmacc_is_too_large(pragmacc_product(step, count)));
    footprint.terms[footprint.rank].stride = step;
    footprint.terms[footprint.rank].high = count - 1;
    footprint.rank += step != 0;
  }
  __builtin_va_end(loops);
  footprint.base = address;
  footprint.size = size;
  if (is_empty || pragmacc_is_too_large(address / 1024)) return;
  use_bytes(use, is_endless ? 0 : &footprint, is_endless ? PRAGMACC_EVERYTHING : pragmacc_hull(&footprint));
}

/* Each byte is fetched before it is looked at. The text may lack an end, where a precision limits it. */
pragmacc_int pragmacc_string_bytes(pragmacc_int address) {
  pragmacc_int end = address;
  for (;; end++) {
    if ((end == address || end % PRAGMACC_SMALLEST_PAGE == 0) && !pragmacc_is_readable(end, end + 1)) break;
    pragmacc_host_uses(PRAGMACC_USE_READS, end, 1, 0);
    if (*PRAGMACC_POINTER(end) == 0) return end + 1 - address;
  }
  return end - address;
}

pragmacc_int pragmacc_block_bytes(pragmacc_int address) {
  return (pragmacc_int)malloc_usable_size(PRAGMACC_POINTER(address));
}

pragmacc_int pragmacc_host_integer(pragmacc_int address, pragmacc_int size, int is_signed, int is_readable) {
  union {
    unsigned char byte;
    unsigned short half;
    unsigned word;
    pragmacc_int whole;
  } value = {0};
  pragmacc_load(&value, address, size, is_readable);
  switch (size) {
  case sizeof value.byte: return is_signed ? (signed char)value.byte : (pragmacc_int)value.byte;
  case sizeof value.half: return is_signed ? (short)value.half : (pragmacc_int)value.half;
  case sizeof value.word: return is_signed ? (int)value.word : (pragmacc_int)value.word;
  default: return value.whole;
  }
}
