/* Notes which iteration has touched each element. Time and memory follow the accesses, however far apart
 * those lie. */
#include "inspect.h"

#include <stdlib.h>

enum { WORD_BITS = 6, UNITS = 1 << WORD_BITS, FIRST_SLOT_BITS = 8, MOST_SLOT_BITS = 31 };

/* Fibonacci hashing, with linear probing. */
static unsigned *slot_for(const pragmacc_shadow *shadow, pragmacc_int number) {
  unsigned long last = (1UL << shadow->slot_bits) - 1;
  unsigned long at = (unsigned long)number * 0x9e3779b97f4a7c15UL >> (64 - shadow->slot_bits);
  while (shadow->slots[at] && shadow->words.items[shadow->slots[at] - 1].number != number)
    at = (at + 1) & last;
  return &shadow->slots[at];
}

static int grow_slots(pragmacc_shadow *shadow) {
  int bits = shadow->slots ? shadow->slot_bits + 1 : FIRST_SLOT_BITS;
  pragmacc_int position;
  unsigned *slots = bits <= MOST_SLOT_BITS ? calloc(1UL << bits, sizeof *slots) : NULL;
  if (!slots) return 0;
  free(shadow->slots);
  shadow->slots = slots;
  shadow->slot_bits = bits;
  for (position = 0; position < shadow->words.count; position++)
    *slot_for(shadow, shadow->words.items[position].number) = (unsigned)position + 1;
  return 1;
}

/* Returns one more than its position, or 0 if there is no memory. */
static __attribute__((__noinline__)) unsigned find_word(pragmacc_shadow *shadow, pragmacc_int number) {
  pragmacc_shadow_word fresh = {0};
  unsigned *slot;
  if ((!shadow->slots || 2 * shadow->words.count >= 1L << shadow->slot_bits) && !grow_slots(shadow)) return 0;
  slot = slot_for(shadow, number);
  if (*slot || !PRAGMACC_RESERVE(shadow->words, 1)) return *slot;
  fresh.number = number;
  shadow->words.items[shadow->words.count++] = fresh;
  return *slot = (unsigned)shadow->words.count;
}

/* One access of a slice mostly stays in the word that it had last. */
PRAGMACC_INLINE pragmacc_shadow_word *word_at(pragmacc_shadow *shadow, int site, pragmacc_int number) {
  unsigned *recent = &shadow->recent[(unsigned)site % PRAGMACC_RECENT_WORDS];
  if ((!*recent || shadow->words.items[*recent - 1].number != number) &&
      !(*recent = find_word(shadow, number)))
    return NULL;
  return &shadow->words.items[*recent - 1];
}

/* The bits of the units from `first` to `last` that lie in the first's word. */
PRAGMACC_INLINE unsigned long units_in_word(pragmacc_int first, pragmacc_int last) {
  return ~0UL >> (UNITS - 1 - pragmacc_min(last - first, UNITS - 1)) << (first & (UNITS - 1));
}

PRAGMACC_INLINE int keeps_claim(pragmacc_shadow_word *word, pragmacc_int iteration, unsigned long units,
                                int claim, int use) {
  if (word->iteration != iteration) {
    word->iteration = iteration;
    word->read |= word->own_read;
    word->written |= word->own_written;
    word->own_read = word->own_written = 0;
  }
  if (claim == PRAGMACC_SCRATCH ? (use & PRAGMACC_LOADS) && (units & ~word->own_written)
                                : units & (word->written | (use & PRAGMACC_STORES ? word->read : 0)))
    return 0;
  *(use & PRAGMACC_STORES ? &word->own_written : &word->own_read) |= units;
  return 1;
}

/* Nothing lies at such an address, so the loop cannot mean it. */
PRAGMACC_INLINE int is_wild(pragmacc_int address, pragmacc_int bytes) {
  return (unsigned long)(address | bytes) >= (unsigned long)PRAGMACC_LARGEST;
}

int pragmacc_note_access(pragmacc_tracer *tracer, int array, int site, pragmacc_int address,
                         pragmacc_int bytes, int use) {
  pragmacc_inspected inspected = tracer->inspector->arrays[array];
  pragmacc_int unit = address >> inspected.unit_bits, last;
  if (is_wild(address, bytes) || ((address | bytes) & ((1 << inspected.unit_bits) - 1))) return 0;
  for (last = unit + (bytes >> inspected.unit_bits) - 1; unit <= last; unit = (unit | (UNITS - 1)) + 1) {
    pragmacc_shadow_word *word = word_at(&tracer->shadows[array], site, unit >> WORD_BITS);
    if (!word || !keeps_claim(word, tracer->iteration, units_in_word(unit, last), inspected.claim, use))
      return 0;
  }
  return 1;
}

int pragmacc_may_load(pragmacc_tracer *tracer, pragmacc_int address, pragmacc_int bytes) {
  pragmacc_range *known;
  for (known = tracer->mappings; known < tracer->mappings + PRAGMACC_KNOWN_MAPPINGS; known++)
    if (address >= known->low && address <= known->high - bytes) return 1;
  known = &tracer->mappings[tracer->known_mappings++ % PRAGMACC_KNOWN_MAPPINGS];
  return !is_wild(address, bytes) &&
         pragmacc_find_readable(address, address + bytes, &known->low, &known->high);
}

/* A word that stays empty stands for a line that could not be read. */
int pragmacc_note_load(pragmacc_tracer *tracer, int site, pragmacc_int address, pragmacc_int bytes) {
  pragmacc_int last;
  if (is_wild(address, bytes)) return 0;
  for (last = address + bytes - 1; address <= last; address = (address | (UNITS - 1)) + 1) {
    pragmacc_shadow_word *word =
        word_at(&tracer->shadows[tracer->inspector->count], site, address >> WORD_BITS);
    if (!word || (!word->read && !pragmacc_may_load(tracer, address, 1))) return 0;
    word->read |= units_in_word(address, last);
  }
  return 1;
}

int pragmacc_merge_shadows(pragmacc_shadow *earlier, const pragmacc_shadow *later) {
  const pragmacc_shadow_word *other;
  PRAGMACC_EACH(other, later->words) {
    pragmacc_shadow_word *word = word_at(earlier, 0, other->number);
    if (!word || !keeps_claim(word, -1, other->read | other->own_read, PRAGMACC_DISJOINT, PRAGMACC_LOADS) ||
        !keeps_claim(word, -1, other->written | other->own_written, PRAGMACC_DISJOINT, PRAGMACC_STORES))
      return 0;
    word->iteration = 0;
  }
  return 1;
}

void pragmacc_free_shadow(pragmacc_shadow *shadow) {
  free(shadow->words.items);
  free(shadow->slots);
}
