#include "suggest/samples.h"

#include "driver/words.h"

#include <limits.h>
#include <math.h>

bool sample_place_parse(Arena *arena, const char *word, SamplePlace *place) {
  const char *colon = strrchr(word, ':');
  char *end = NULL;
  long line = colon && colon > word ? strtol(colon + 1, &end, 10) : 0;
  if (line <= 0 || line > INT_MAX || (*end && *end != ' ')) return false;
  while (starts_with(word, "./") || starts_with(word, "../")) word = strchr(word, '/') + 1;
  *place = (SamplePlace){arena_strndup(arena, word, (size_t)(colon - word)), (int)line};
  return true;
}

bool place_lies_in(SamplePlace place, const char *path, int first_line, int last_line) {
  if (place.line < first_line || place.line > last_line || !ends_with(path, place.path)) return false;
  size_t start = strlen(path) - strlen(place.path);
  return start == 0 || (*place.path != '/' && path[start - 1] == '/');
}

Samples samples_parse(Arena *arena, const char *text) {
  Samples samples = {0};
  FOR_EACH_OF(line, words_split_at(arena, text + (starts_with(text, "\xEF\xBB\xBF") ? 3 : 0), '\n')) {
    Strings words = words_parse(arena, line);
    Sample sample = {words.count > 0 ? strtod(words.items[0], NULL) : 0};
    SamplePlace place;
    FOR_EACH_OF(word, words_after(words, 1))
      if (sample_place_parse(arena, word, &place)) PUSH(arena, sample.places, place);
    if (sample.weight > 0 && isfinite(sample.weight)) PUSH(arena, samples, sample);
  }
  return samples;
}

const char *samples_print(Arena *arena, Samples samples) {
  Text text = {.arena = arena};
  FOR_EACH(sample, samples) {
    text_add(&text, "%g", sample.weight);
    FOR_EACH(place, sample.places) {
      const char *word = format(arena, "%s:%d", place.path, place.line);
      text_add(&text, " %s", words_for_shell(arena, WORDS(word)));
    }
    text_add(&text, "\n");
  }
  return text_string(&text);
}

double samples_weight(Samples samples) {
  double weight = 0;
  FOR_EACH(sample, samples) weight += sample.weight;
  return weight;
}

double samples_weight_in(Samples samples, const char *path, int first_line, int last_line) {
  double weight = 0;
  FOR_EACH(sample, samples)
    if (ANY(place, sample.places, place_lies_in(place, path, first_line, last_line))) weight += sample.weight;
  return weight;
}
