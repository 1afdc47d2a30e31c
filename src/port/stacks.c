/* Turns the sampler's addresses into places in the sources, inlined calls included, with addr2line. */
#include "base/files.h"
#include "base/process.h"
#include "driver/words.h"
#include "port/porter.h"
#include "probes/probes.h"

typedef struct {
  const char *path;
  Strings offsets;
  VEC(SamplePlaces *) places; /* of each offset */
  Table by_offset;
} Module;

typedef VEC(Module *) Modules;

typedef struct {
  double weight;
  VEC(const SamplePlaces *) frames;
} Stack;

/* They are filled in later. */
static const SamplePlaces *places_at(Arena *arena, Modules *modules, const char *path, const char *offset) {
  Module *module = FIND(each, *modules, same(each->path, path));
  if (!module) PUSH(arena, *modules, module = NEW(arena, Module, path));
  SamplePlaces *places = table_find_name(&module->by_offset, offset);
  if (places) return places;
  table_put_name(arena, &module->by_offset, offset, places = NEW(arena, SamplePlaces, 0));
  PUSH(arena, module->offsets, offset);
  PUSH(arena, module->places, places);
  return places;
}

/* addr2line prints each address, and then its places. */
static void look_up(Arena *arena, const Module *module) {
  Text output = {.arena = arena};
  if (starts_with(module->path, "/usr/lib") || starts_with(module->path, "/lib")) return;
  process_capture(words_concat(arena, WORDS("addr2line", "-a", "-i", "-e", module->path),
                               words_fit_for_exec(arena, module->offsets)),
                  &output);
  int address = -1;
  SamplePlace place;
  FOR_EACH_OF(line, words_split_at(arena, text_string(&output), '\n')) {
    address += starts_with(line, "0x");
    if (address < 0 || address >= module->places.count || !sample_place_parse(arena, line, &place)) continue;
    const char *resolved = *place.path == '/' ? path_resolved(arena, place.path) : NULL;
    PUSH(arena, *module->places.items[address], (SamplePlace){resolved ? resolved : place.path, place.line});
  }
}

static void add_sample(Arena *arena, Stack stack, Table *known, Samples *samples) {
  Sample sample = {1};
  FOR_EACH(frame, stack.frames) PUSH_ALL(arena, sample.places, *frame);
  const char *key = samples_print(arena, (Samples){&sample, 1, 1});
  const int *index = table_find_name(known, key);
  if (!index) {
    table_put_name(arena, known, key, index = NEW(arena, int, samples->count));
    PUSH(arena, *samples, (Sample){0, sample.places});
  }
  samples->items[*index].weight += stack.weight;
}

Samples samples_of_stacks(Arena *arena, const char *text) {
  Modules modules = {0};
  VEC(Stack) stacks = {0};
  FOR_EACH_OF(line, words_split_at(arena, text, '\n')) {
    Strings fields = words_split_at(arena, line, '\t');
    Stack stack = {strtod(line, NULL) / SAMPLES_PER_SECOND};
    for (int i = 1; i + 1 < fields.count; i += 2)
      PUSH(arena, stack.frames, places_at(arena, &modules, fields.items[i], fields.items[i + 1]));
    if (stack.weight > 0) PUSH(arena, stacks, stack);
  }
  FOR_EACH(module, modules) look_up(arena, module);
  Samples samples = {0};
  Table known = {0};
  FOR_EACH(stack, stacks) add_sample(arena, stack, &known, &samples);
  return samples;
}
