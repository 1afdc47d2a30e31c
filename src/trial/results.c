#include "base/files.h"
#include "base/table.h"
#include "trial/trial.h"

#include <errno.h>

enum { SHOWN_COLUMNS = 100 };

/* With its end. A file may hold any bytes. */
typedef struct {
  const char *bytes;
  size_t length;
  bool varies;
} OutputLine;

typedef VEC(OutputLine) OutputLines;

typedef struct Expected {
  const char *name;
  OutputLines lines;
  bool count_varies; /* so a line is not known by its number */
} Expected;

/* Ignored lines become empty, so that the others keep their numbers. */
static OutputLines lines_of(const Results *results, Arena *arena, const Text *text) {
  const char *bytes = arena_copy(arena, text_string(text), text->length + 1);
  OutputLines lines = {0};
  for (size_t at = 0, length; at < text->length; at += length) {
    const char *end = memchr(bytes + at, '\n', text->length - at);
    length = end ? (size_t)(end - bytes) + 1 - at : text->length - at;
    bool is_ignored = ANY(
        pattern, results->line->ignored,
        regexec(pattern, arena_strndup(text->arena, bytes + at, length - (end != NULL)), 0, NULL, 0) == 0);
    PUSH(arena, lines, (OutputLine){bytes + at, is_ignored ? 0 : length});
  }
  return lines;
}

static OutputLine line_at(OutputLines lines, int index) {
  return index < lines.count ? lines.items[index] : (OutputLine){""};
}

static bool are_equal(OutputLine a, OutputLine b) {
  return a.length == b.length && memcmp(a.bytes, b.bytes, a.length) == 0;
}

static const char *shown(Arena *arena, OutputLine line) {
  size_t length = line.length - (line.length > 0 && line.bytes[line.length - 1] == '\n');
  return quoted(arena, arena_strndup(arena, line.bytes, length < SHOWN_COLUMNS ? length : SHOWN_COLUMNS));
}

static const char *difference_in_place(Arena *arena, const Expected *expected, OutputLines got) {
  for (int i = 0; i < got.count || i < expected->lines.count; i++) {
    OutputLine wanted = line_at(expected->lines, i);
    if (i < got.count && i < expected->lines.count && (wanted.varies || are_equal(got.items[i], wanted)))
      continue;
    return format(arena, "line %d of %s is %s, not %s", i + 1, expected->name, shown(arena, line_at(got, i)),
                  shown(arena, wanted));
  }
  return NULL;
}

static const char *difference_in_order(Arena *arena, const Expected *expected, OutputLines got) {
  int next = 0;
  FOR_EACH(wanted, expected->lines) {
    if (wanted.varies) continue;
    while (next < got.count && !are_equal(got.items[next], wanted)) next++;
    if (next++ >= got.count)
      return format(arena, "%s lacks the line %s", expected->name, shown(arena, wanted));
  }
  return NULL;
}

static const char *difference(Arena *arena, Expected *expected, OutputLines got) {
  return (expected->count_varies ? difference_in_order : difference_in_place)(arena, expected, got);
}

/* The lines that stay are a subsequence of both runs. */
static void allow_in_order(Expected *expected, OutputLines got) {
  Arena *arena = arena_new();
  Table last_places = {0};
  FOR_EACH(line, got) table_put(arena, &last_places, line.bytes, line.length, &got.items[line_index]);
  const OutputLine *next = got.items;
  FOR_EACH(wanted, expected->lines) {
    const OutputLine *last = table_find(&last_places, wanted.bytes, wanted.length);
    if ((expected->lines.items[wanted_index].varies |= !last || last < next)) continue;
    while (!are_equal(*next++, wanted)) continue;
  }
  arena_free(arena);
}

static const char *allow(Arena *arena, Expected *expected, OutputLines got) {
  (void)arena;
  if ((expected->count_varies |= got.count != expected->lines.count))
    allow_in_order(expected, got);
  else
    FOR_EACH(line, got)
      expected->lines.items[line_index].varies |= !are_equal(line, expected->lines.items[line_index]);
  return NULL;
}

typedef const char *Judge(Arena *arena, Expected *expected, OutputLines got);

static const char *judge_all(Results *results, Text output, Judge *judge) {
  Arena *arena = results->arena;
  const char *problem = NULL;
  for (int i = 0; i <= results->line->outputs.count && !problem; i++) {
    const char *file = i > 0 ? results->line->outputs.items[i - 1] : NULL;
    Text got = file || results->skips_output ? (Text){.arena = output.arena} : output;
    if (file && !read_file(file, &got))
      return format(arena, "'%s' cannot be read: %s", file, strerror(errno));
    if (i == results->expected.count)
      PUSH(arena, results->expected,
           NEW(arena, Expected, file ? format(arena, "'%s'", file) : "the output",
               lines_of(results, arena, &got)));
    else
      problem = judge(arena, results->expected.items[i], lines_of(results, output.arena, &got));
  }
  return problem;
}

const char *results_compare(Results *results, Text output) { return judge_all(results, output, difference); }

const char *results_allow(Results *results, Text output) { return judge_all(results, output, allow); }

void results_count(const Results *results, int *compared, int *varying) {
  *compared = *varying = 0;
  FOR_EACH(expected, results->expected)
    FOR_EACH(line, expected->lines) *(line.varies ? varying : compared) += line.length > 1;
}
