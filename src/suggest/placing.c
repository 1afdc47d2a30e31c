/* Where a pragma's line can go without a change to any other. */
#include "suggest/suggester.h"

typedef VEC(int) Ends;

static const Ends *token_ends(Advisor *advisor, SourceFile *file) {
  Arena *arena = advisor->unit->arena;
  Ends *ends = table_find_pointer(&advisor->token_ends, file);
  if (ends) return ends;
  table_put_pointer(arena, &advisor->token_ends, file, ends = NEW(arena, Ends, 0));
  Lexer lexer = {arena, file, 0};
  PUSH(arena, *ends, source_start(file));
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) PUSH(arena, *ends, token.end);
  return ends;
}

/* The lexer knows whether a `#` after this white space would start a directive. */
static bool leads_to_new_line(Arena *arena, const char *gap, int length) {
  const char *text = format(arena, ";%.*s#", length, gap);
  Lexer lexer = {arena, source_new(arena, "", text, (int)strlen(text)), 0};
  lexer_next(&lexer);
  return token_starts_directive(lexer_next(&lexer));
}

int own_line_of(Advisor *advisor, Location begin) {
  const Ends *ends = token_ends(advisor, begin.file);
  int start = begin.file->line_starts.items[physical_line(begin) - 1];
  int gap = ends->items[index_of_last_at_most(ends->items, ends->count, begin.offset)];
  if (gap > start) return -1;
  if (start == source_start(begin.file)) return start;
  return leads_to_new_line(advisor->unit->arena, begin.file->text + gap, start - gap) ? start : -1;
}
