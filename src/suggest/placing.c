#include "suggest/placing.h"

#include "base/text.h"

typedef VEC(int) Ends;

static const Ends *token_ends(Placer *placer, SourceFile *file) {
  Ends *ends = table_find_pointer(&placer->token_ends, file);
  if (ends) return ends;
  table_put_pointer(placer->arena, &placer->token_ends, file, ends = NEW(placer->arena, Ends, 0));
  Lexer lexer = {placer->arena, file, 0};
  PUSH(placer->arena, *ends, source_start(file));
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) PUSH(placer->arena, *ends, token.end);
  return ends;
}

static int end_of_token_before(Placer *placer, Location at) {
  const Ends *ends = token_ends(placer, at.file);
  int low = 0, high = ends->count - 1;
  while (low < high) {
    int middle = (low + high + 1) / 2;
    if (ends->items[middle] <= at.offset)
      low = middle;
    else
      high = middle - 1;
  }
  return ends->items[low];
}

/* The lexer knows whether a `#` after this white space would start a directive. */
static bool leads_to_new_line(Arena *arena, const char *gap, int length) {
  Text text = {.arena = arena};
  text_add(&text, ";%.*s#", length, gap);
  Lexer lexer = {arena, source_new(arena, "", text.data, (int)text.length), 0};
  lexer_next(&lexer);
  return token_starts_directive(lexer_next(&lexer));
}

int own_line_of(Placer *placer, const Node *statement) {
  Location begin = statement->begin;
  int start = begin.file->line_starts.items[physical_line(begin) - 1],
      gap = end_of_token_before(placer, begin);
  if (gap > start) return -1;
  return start == source_start(begin.file) ||
                 leads_to_new_line(placer->arena, begin.file->text + gap, start - gap)
             ? start
             : -1;
}
