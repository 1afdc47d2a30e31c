/* Where a run spends its time: call stacks as places in the sources, each with a weight. As text, a line has
 * the weight and then the places, innermost first: `0.25 eos.c:14 main.c:80`. */
#pragma once

#include "base/text.h"

typedef struct {
  const char *path; /* absolute, or the end of one that is */
  int line;
} SamplePlace;

typedef VEC(SamplePlace) SamplePlaces;

typedef struct {
  double weight;
  SamplePlaces places; /* none if it lies in no code that has line tables */
} Sample;

typedef VEC(Sample) Samples;

/* FILE:LINE. Returns false for anything else. */
bool sample_place_parse(Arena *arena, const char *word, SamplePlace *place);
bool place_lies_in(SamplePlace place, const char *path, int first_line, int last_line);

/* Lines that start with no weight are left out. */
Samples samples_parse(Arena *arena, const char *text);
const char *samples_print(Arena *arena, Samples samples);
double samples_weight(Samples samples);
/* Of those that pass through these lines. */
double samples_weight_in(Samples samples, const char *path, int first_line, int last_line);
