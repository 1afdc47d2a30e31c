#include "rewrite/markers.h"
#include "tests/unit/fixture.h"

#include <string.h>

SUITE_WITH_ARENA(markers);

static const char *const line_ends[] = {"\n", "\r\n", "\r"};

static SourceFile *file_of(const Text *text) {
  return source_new(arena, "a.c", text_string(text), (int)text->length);
}

static Text random_original(const char *line_end) {
  static const char *const pieces[] = {"x",  " ",   "\t",   ";",  "/* c */ ",     "\"",
                                       "\\", "#if", "\xE4", "\f", "pragmacc:end", "======="};
  Text text = {.arena = arena};
  if (random_below(8) == 0) text_add(&text, "\xEF\xBB\xBF");
  for (int left = random_below(30); left > 0; left--) {
    if (random_below(20) == 0) text_append(&text, "", 1);
    text_add(&text, "%s", random_below(4) ? pieces[random_below(COUNT_OF(pieces))] : line_end);
  }
  return text;
}

static Blocks random_blocks(const SourceFile *file) {
  Blocks blocks = {0};
  for (int offset = source_start(file); offset <= file->length; offset++) {
    bool parts_line_end = offset > 0 && file->text[offset - 1] == '\r' && file->text[offset] == '\n';
    while (!parts_line_end && random_below(offset == file->length ? 2 : 8) == 0)
      PUSH(arena, blocks,
           (Block){offset, random_below(2) ? "" : " \t", format(arena, "#if %d\n  y;\n", blocks.count),
                   random_below(8) ? NULL : "#line 3 \"a.c\""});
  }
  return blocks;
}

typedef struct {
  Text original, rewritten;
  Blocks blocks;
} Sample;

static Sample random_sample(void) {
  Sample sample = {random_original(line_ends[random_below(COUNT_OF(line_ends))])};
  SourceFile *file = file_of(&sample.original);
  sample.blocks = random_blocks(file);
  sample.rewritten = markers_insert(arena, file, sample.blocks);
  return sample;
}

static bool remove_from(const Text *text, Unmarked *result) {
  Diagnostics diagnostics = {arena};
  bool is_whole = markers_remove(&diagnostics, file_of(text), result);
  cr_assert_eq(is_whole, diagnostics.all.count == 0);
  return is_whole;
}

Test(markers, leave_no_trace) {
  for (int round = 0; round < 5000; round++) {
    Sample sample = random_sample();
    Unmarked result;
    cr_assert(remove_from(&sample.rewritten, &result));
    cr_assert(text_equal(&result.original, &sample.original), "%s", text_string(&sample.rewritten));
    cr_assert_eq(result.blocks, sample.blocks.count);
    cr_assert_null(result.edited.file);
  }
}

Test(markers, number_the_originals_lines) {
  for (int round = 0; round < 1000; round++) {
    Sample sample = random_sample();
    Unmarked result;
    cr_assert(remove_from(&sample.rewritten, &result));
    SourceFile *rewritten = file_of(&sample.rewritten), *original = file_of(&sample.original);
    FOR_EACH(start, rewritten->line_starts) {
      int line = result.lines.items[start_index + 1];
      if (line == 0 || start == rewritten->length) continue;
      int end = line < original->line_starts.count ? original->line_starts.items[line] : original->length;
      int begin = original->line_starts.items[line - 1];
      const char *part = line_text(arena, (Location){rewritten, start});
      cr_assert_not_null(memmem(original->text + begin, (size_t)(end - begin), part, strlen(part)));
    }
  }
}

static Text without(const Text *text, size_t begin, size_t end) {
  Text rest = {.arena = arena};
  text_append(&rest, text->data, begin);
  text_append(&rest, text->data + end, text->length - end);
  return rest;
}

static int count_of(const Text *text, char wanted) {
  int count = 0;
  for (size_t i = 0; i < text->length; i++) count += text->data[i] == wanted;
  return count;
}

/* Only originals hold an x. */
Test(markers, never_take_the_users_text_after_damage) {
  int refusals = 0;
  for (int round = 0; round < 20000; round++) {
    Sample sample = random_sample();
    if (sample.blocks.count == 0) continue;
    size_t begin = (size_t)random_below((int)sample.rewritten.length),
           end = begin + 1 + (size_t)random_below(150);
    Text damaged =
        without(&sample.rewritten, begin, end < sample.rewritten.length ? end : sample.rewritten.length);
    Unmarked result;
    if (!remove_from(&damaged, &result))
      refusals++;
    else if (!result.edited.file)
      cr_assert_eq(count_of(&result.original, 'x'), count_of(&damaged, 'x'), "%s", text_string(&damaged));
  }
  cr_assert_gt(refusals, 5000);
}

Test(markers, do_not_join_code_to_a_comment_that_was_added) {
  Text original = {.arena = arena}, edited = {.arena = arena};
  text_add(&original, "if (n) f();\n");
  Text text = markers_insert(arena, file_of(&original), (Blocks){&(Block){6, "", "y;\n"}, 1});
  text_add(&edited, "if (n) // why%s", text.data + 6);
  Unmarked result;
  cr_assert(remove_from(&edited, &result));
  cr_assert_str_eq(result.original.data, "if (n) // why\n f();\n");
}
