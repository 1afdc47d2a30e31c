/* Analysis also reads the rest of the function: which declaration a name finds, whether a variable is read
 * after the loop, whether its address is taken. Other macros may change that only through text that has the
 * loop's names in it, or that leads elsewhere. */
#include "cli/rewrite/inquiry.h"
#include "cli/rewrite/probes.h"

#define JUMP_WORDS "for while do goto break continue"

static bool is_loops_own(const Inquiry *inquiry, const Table *names, const char *name) {
  return table_find_name(names, name) && table_find_name(&inquiry->outline->unit->identifiers, name);
}

static bool bears_on_loop(const Inquiry *inquiry, const Table *names, const char *name) {
  if (is_loops_own(inquiry, names, name) || word_in(name, JUMP_WORDS)) return true;
  MacroEvents events = outline_events(inquiry->outline, name);
  FOR_EACH(event, events) {
    Strings inner = event.macro ? macro_names(inquiry->arena, event.macro) : (Strings){0};
    FOR_EACH(word, inner)
      if (is_loops_own(inquiry, names, word)) return true;
  }
  return false;
}

static bool text_bears_on_loop(const Inquiry *inquiry, const Table *names, Span span) {
  Lexer lexer = {inquiry->arena, span.begin.file, span.begin.offset};
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END && token.at.offset < span.end;)
    if (token.kind == TOKEN_NAME && bears_on_loop(inquiry, names, token.text)) return true;
  return false;
}

static void examine_macro_use(Inquiry *inquiry, const Table *names, Token name, Lexer after) {
  long order = outline_order(inquiry->outline, name.at);
  const Macro *macro = outline_macro(inquiry->outline, name.text, order);
  if (!macro || outline_is_skipped(inquiry->outline, name.at)) return;
  if (macro->takes_arguments) lexer_skip_arguments(&after);
  if (macro->body.count == 0 || text_bears_on_loop(inquiry, names, (Span){name.at, after.offset}))
    examine_name(inquiry, name.text, (Use){name.at, order, .is_beside = true});
}

void examine_surroundings(Inquiry *inquiry, const Table *names) {
  const Function *function = inquiry->subject.function;
  Span whole = {function->begin, function->end.offset};
  FOR_EACH(conditional, inquiry->outline->conditionals)
    if (span_holds(whole, conditional->text.begin) && text_bears_on_loop(inquiry, names, conditional->text))
      require_replay(inquiry, conditional->branches.items[0]);
  Lexer lexer = {inquiry->arena, whole.begin.file, whole.begin.offset};
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END && token.at.offset < whole.end;) {
    if (token_starts_directive(token)) lexer_rest_of_line(&lexer);
    if (token.kind == TOKEN_NAME && !span_holds(inquiry->subject.statements, token.at))
      examine_macro_use(inquiry, names, token, lexer);
  }
}
