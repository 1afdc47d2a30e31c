/* Addresses for deferred arrays, chosen so that an array can grow without moving.
 *
 * Linux fills the address space from its ends, so the middle stays empty. Arrays are spread over slots there,
 * each as far from the others as can be, and map only the pages that they need: the gaps count against
 * neither `ulimit -v` nor the commit limit. Where those addresses cannot be had, as under valgrind or
 * ThreadSanitizer, an array reserves inaccessible pages wherever the kernel puts them. */
#include "deferred.h"

#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  SLOT_BITS = 14,
  SLOTS = 1 << SLOT_BITS,
  MOST_REFUSED_SLOTS = 256,
  CACHED_SLOTS = 512,
  QUARANTINED_SLOTS = 8,
  FREQUENT_MOVES = 4096,
  SMALL_MAPPING = 1 << 18,
  SLOT_SKEW = 33 << 12,
  MOST_SKEW = 1 << 26,
  CACHE_LINE = 64
};

typedef struct {
  long start;
  int size_bits, reserve_bits;
} slot_zone;

/* For static arrays, and for automatic ones. Neither zone meets a sanitizer's memory or a program's. */
static const slot_zone slot_zones[2] = {{0x18L << 40, 43, 32}, {0x24L << 40, 42, 28}};

static unsigned long taken_slots[2][SLOTS / 64];
static int refused_slots, slotless_arrays;
/* The bytes that a free slot still has mapped, so that its next array costs no system call. */
static long cached_bytes[2][CACHED_SLOTS];
/* The static arrays' slots that were given up last, plus 1. They stay empty for a while. */
static int quarantine[QUARANTINED_SLOTS];
static unsigned quarantine_turn;

/* LeakSanitizer, if the program has it, looks for pointers in a mapping only when it is told to. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
extern void __lsan_register_root_region(const void *, size_t) __attribute__((__weak__));
extern void __lsan_unregister_root_region(const void *, size_t) __attribute__((__weak__));
/* NOLINTEND(bugprone-reserved-identifier) */

long pragmacc_whole_pages(long bytes) {
  long page = sysconf(_SC_PAGESIZE);
  return pragmacc_divide_up(bytes, page) * page;
}

static void set_mapped(pragmacc_reservation *memory, long bytes) {
  if (__lsan_register_root_region && memory->mapped)
    __lsan_unregister_root_region(memory->start, (size_t)memory->mapped);
  if (__lsan_register_root_region && bytes) __lsan_register_root_region(memory->start, (size_t)bytes);
  memory->mapped = bytes;
}

static char *map_pages(char *hint, long bytes, int protection) {
  void *pages = mmap(hint, (size_t)bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return pages == MAP_FAILED ? NULL : (char *)pages;
}

static pragmacc_growth map_exactly_at(char *address, long bytes) {
  char *pages = map_pages(address, bytes, PROT_READ | PROT_WRITE);
  if (pages == address) return PRAGMACC_GROWN;
  if (pages) munmap(pages, (size_t)bytes);
  return pages ? PRAGMACC_ADDRESSES_TAKEN : PRAGMACC_OUT_OF_MEMORY;
}

pragmacc_growth pragmacc_commit(pragmacc_reservation *memory, long bytes) {
  long own = pragmacc_max(memory->mapped, memory->reserved), end = pragmacc_whole_pages(bytes);
  long within = pragmacc_min(end, own);
  pragmacc_growth growth;
  if (within > memory->mapped) {
    if (mprotect(memory->start + memory->mapped, (size_t)(within - memory->mapped), PROT_READ | PROT_WRITE))
      return PRAGMACC_OUT_OF_MEMORY;
    set_mapped(memory, within);
  }
  if (end <= own) return PRAGMACC_GROWN;
  growth = map_exactly_at(memory->start + own, end - own);
  if (growth == PRAGMACC_GROWN) set_mapped(memory, end);
  return growth;
}

/* Without a slot, addresses that were given back might soon be another's. */
void pragmacc_decommit(pragmacc_reservation *memory, long bytes) {
  long end = pragmacc_whole_pages(pragmacc_max(bytes, SMALL_MAPPING));
  if (!memory->reserved && end < memory->mapped &&
      munmap(memory->start + end, (size_t)(memory->mapped - end)) == 0)
    set_mapped(memory, end);
}

/* The lowest that is free, or -1. */
static int claim_slot(int zone) {
  unsigned long *taken = taken_slots[zone];
  int word;
  for (word = 0; word < SLOTS / 64; word++) {
    unsigned long seen = __atomic_load_n(&taken[word], __ATOMIC_RELAXED);
    while (~seen) {
      int bit = __builtin_ctzl(~seen);
      seen = __atomic_fetch_or(&taken[word], 1UL << bit, __ATOMIC_ACQUIRE);
      if (!(seen >> bit & 1)) return 64 * word + bit;
    }
  }
  return -1;
}

static void free_slot(const pragmacc_reservation *memory) {
  int slot = memory->slot;
  if (!memory->is_automatic) {
    unsigned turn = __atomic_fetch_add(&quarantine_turn, 1, __ATOMIC_RELAXED);
    slot = __atomic_exchange_n(&quarantine[turn % QUARANTINED_SLOTS], slot + 1, __ATOMIC_ACQ_REL) - 1;
  }
  if (slot >= 0)
    __atomic_fetch_and(&taken_slots[memory->is_automatic][slot / 64], ~(1UL << slot % 64), __ATOMIC_RELEASE);
}

/* The bits of its number are reversed, so each new slot halves one of the largest gaps. Each also
 * starts some pages later: addresses that differ only in their highest bits collide in the TLB and in the way
 * predictor of AMD's first-level cache, which costs a stencil a quarter of its speed. */
static char *slot_address(const slot_zone *zone, int slot) {
  long offset = slot * pragmacc_whole_pages(SLOT_SKEW) % MOST_SKEW, half = 1L << (zone->size_bits - 1);
  for (; slot; slot >>= 1, half >>= 1) offset += slot & 1 ? half : 0;
  return PRAGMACC_POINTER(zone->start + offset);
}

/* The pages that a static array leaves are unmapped, so that a pointer which the resize has ended faults. But
 * a program that keeps changing pitches would spend its time on that. */
static int is_worth_caching(const pragmacc_reservation *memory) {
  return memory->slot < CACHED_SLOTS &&
         (memory->is_automatic || __atomic_load_n(&quarantine_turn, __ATOMIC_RELAXED) > FREQUENT_MOVES);
}

/* A slot that the kernel refuses stays claimed: a large array or another copy of the runtime has it. */
static int take_slot(pragmacc_reservation *memory) {
  while (__atomic_load_n(&refused_slots, __ATOMIC_RELAXED) < MOST_REFUSED_SLOTS &&
         (memory->slot = claim_slot(memory->is_automatic)) >= 0) {
    pragmacc_growth growth;
    memory->start = slot_address(&slot_zones[memory->is_automatic], memory->slot);
    memory->is_cached = is_worth_caching(memory);
    memory->mapped = memory->slot < CACHED_SLOTS ? cached_bytes[memory->is_automatic][memory->slot] : 0;
    growth = memory->mapped ? PRAGMACC_GROWN : pragmacc_commit(memory, 1);
    if (growth == PRAGMACC_GROWN) return 1;
    if (growth == PRAGMACC_OUT_OF_MEMORY) {
      free_slot(memory);
      return 0;
    }
    __atomic_fetch_add(&refused_slots, 1, __ATOMIC_RELAXED);
  }
  return 0;
}

/* Slots lie a power of two apart, which would put all first elements into one set of the cache. */
static char *reserve_in_slot(pragmacc_reservation *memory, long bytes, long alignment) {
  long stagger;
  if (!take_slot(memory)) return NULL;
  stagger = memory->slot * 11L % (PRAGMACC_SMALLEST_PAGE / CACHE_LINE) * CACHE_LINE;
  stagger += -((long)memory->start + stagger) & (alignment - 1);
  if (stagger + bytes <= memory->mapped || pragmacc_commit(memory, stagger + bytes) == PRAGMACC_GROWN)
    return memory->start + stagger;
  pragmacc_unreserve(memory);
  return NULL;
}

/* The more such arrays there are, the less each takes beyond what is asked. Small ones are mapped whole, so
 * that the kernel can join neighbours: it limits the number of mappings. */
static char *reserve_anywhere(pragmacc_reservation *memory, long bytes, long room, long alignment) {
  long share = (1L << slot_zones[memory->is_automatic].reserve_bits) /
               __atomic_add_fetch(&slotless_arrays, 1, __ATOMIC_RELAXED);
  long padding = alignment > PRAGMACC_SMALLEST_PAGE ? alignment : 0, least = pragmacc_max(bytes + padding, 1);
  long wanted = pragmacc_max(pragmacc_max(room + padding, share), 2 * least);
  memory->mapped = 0;
  for (;; wanted = pragmacc_max(wanted / 2, least)) {
    memory->reserved = pragmacc_whole_pages(wanted);
    memory->start = map_pages(NULL, memory->reserved, PROT_NONE);
    if (memory->start || wanted == least) break;
  }
  if (memory->start && pragmacc_commit(memory, wanted <= SMALL_MAPPING ? wanted : least) == PRAGMACC_GROWN)
    return memory->start + (-(long)memory->start & (alignment - 1));
  pragmacc_unreserve(memory);
  return NULL;
}

char *pragmacc_reserve(pragmacc_reservation *memory, long bytes, long room, long alignment) {
  char *base;
  memory->reserved = 0;
  base = reserve_in_slot(memory, bytes, alignment);
  return base ? base : reserve_anywhere(memory, bytes, room, alignment);
}

int pragmacc_is_reused(const pragmacc_reservation *memory) {
  return memory->is_cached && !memory->reserved && memory->mapped <= SMALL_MAPPING;
}

void pragmacc_unreserve(pragmacc_reservation *memory) {
  long bytes = pragmacc_max(memory->mapped, memory->reserved);
  if (!pragmacc_is_reused(memory)) {
    set_mapped(memory, 0);
    if (memory->start) munmap(memory->start, (size_t)bytes);
  }
  if (!memory->reserved && memory->slot < CACHED_SLOTS)
    cached_bytes[memory->is_automatic][memory->slot] = memory->mapped;
  if (memory->reserved)
    __atomic_fetch_sub(&slotless_arrays, 1, __ATOMIC_RELAXED);
  else
    free_slot(memory);
}
