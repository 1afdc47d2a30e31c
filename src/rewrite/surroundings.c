/* Analysis also reads the rest of the function: which declaration a name finds, whether a variable is read
 * after the loop, whether its address is taken. Only the conditionals and macros that could change one of
 * these are checked, so that -DVERBOSE does not cost the fast path. */
#include "ir/walk.h"
#include "rewrite/inquiry.h"

typedef struct {
  Inquiry *inquiry;
  const Table *names; /* in the statements */
  Strings watched;    /* locals of which any mention matters */
} Surroundings;

static Strings watched_locals(const Inquiry *inquiry) {
  Strings names = {0};
  FOR_EACH_OF(node, nodes_under(inquiry->arena, inquiry->subject.function->body)) {
    const Var *var = node_target(node) ? node_storage(node_target(node)) : node->var;
    if (!var || var->storage == STORAGE_FILE || !span_holds(inquiry->subject.statements, node->at)) continue;
    if (node_target(node) || !type_is_scalar(var->type) || var->address_taken)
      PUSH(inquiry->arena, names, var->name);
  }
  return names;
}

static bool is_loops_own(const Surroundings *around, const char *name) {
  return table_find_name(around->names, name) &&
         table_find_name(&around->inquiry->outline->unit->identifiers, name);
}

static bool macro_names_loops_own(const Surroundings *around, const char *name) {
  FOR_EACH_OF(event, outline_events(around->inquiry->outline, name)) {
    Strings inner = event.macro ? macro_names(around->inquiry->arena, event.macro) : (Strings){0};
    if (ANY(word, inner, is_loops_own(around, word))) return true;
  }
  return false;
}

static bool may_be_declared_after(Token before) {
  return before.kind == TOKEN_NAME || word_in(before.text, "* , { }");
}

static bool token_matters(const Surroundings *around, Token before, Token token) {
  if (token.kind != TOKEN_NAME) return false;
  if (word_in(token.text, "goto break continue return") || macro_names_loops_own(around, token.text))
    return true;
  if (!is_loops_own(around, token.text)) return false;
  bool comes_first = outline_order(around->inquiry->outline, token.at) < around->inquiry->site;
  return strings_contain(around->watched, token.text) || token_is(before, "&") ||
         (comes_first && may_be_declared_after(before));
}

/* A part of a statement may put a loop around others. */
static bool branch_matters(const Surroundings *around, const Branch *branch) {
  Lexer lexer = {around->inquiry->arena, branch->text.begin.file, branch->text.begin.offset};
  Token before = {TOKEN_PUNCTUATOR, ";"};
  int braces = 0;
  bool has_loop = false;
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END && token.at.offset < branch->text.end;) {
    if (word_in(token.text, "# %:")) {
      lexer_rest_of_line(&lexer);
      continue;
    }
    if (token_matters(around, before, token)) return true;
    has_loop |= word_in(token.text, "for while do");
    braces += token_is(token, "{") - token_is(token, "}");
    if (!token_is(token, "(") || !token_is(before, "&")) before = token;
  }
  return braces != 0 || (has_loop && !word_in(before.text, "; }"));
}

/* Another definition may do anything with the arguments. */
static bool use_matters(const Surroundings *around, const Macro *macro, Lexer arguments) {
  Lexer after = arguments;
  if (macro->takes_arguments) lexer_skip_arguments(&after);
  while (arguments.offset < after.offset)
    if (is_loops_own(around, lexer_next(&arguments).text)) return true;
  return macro->body.count == 0 || macro_names_loops_own(around, macro->name);
}

/* An edit could make any macro mention the loop's variables, unless it stands for a number. */
static void watch_macro(Inquiry *inquiry, const char *name) {
  MacroEvents events = outline_events(inquiry->outline, name);
  if (events.count == 0 || size_named(inquiry, name) || strings_contain(inquiry->result.unchecked, name))
    return;
  FOR_EACH(event, events) {
    Strings inner = event.macro ? macro_names(inquiry->arena, event.macro) : (Strings){0};
    if (!event.macro || (inner.count == 0 && event.macro->body.count > 0)) continue;
    strings_push_unique(inquiry->arena, &inquiry->result.unchecked, name);
    FOR_EACH(word, inner) watch_macro(inquiry, word);
  }
}

static void examine_macro_uses(const Surroundings *around, Span function) {
  Inquiry *inquiry = around->inquiry;
  Lexer lexer = {inquiry->arena, function.begin.file, function.begin.offset};
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END && token.at.offset < function.end;) {
    if (token_starts_directive(token)) lexer_rest_of_line(&lexer);
    if (token.kind != TOKEN_NAME || span_holds(inquiry->subject.statements, token.at)) continue;
    long order = outline_order(inquiry->outline, token.at);
    const Macro *macro = outline_macro(inquiry->outline, token.text, order);
    if (!macro || outline_is_skipped(inquiry->outline, token.at)) continue;
    if (use_matters(around, macro, lexer))
      examine_name(inquiry, token.text, (MacroUse){token.at, order, .is_beside = true});
    else
      watch_macro(inquiry, token.text);
  }
}

void examine_surroundings(Inquiry *inquiry, const Table *names) {
  const Function *function = inquiry->subject.function;
  Span whole = {function->begin, function->end.offset};
  PUSH(inquiry->arena, inquiry->result.surroundings, whole);
  Surroundings around = {inquiry, names, watched_locals(inquiry)};
  FOR_EACH(conditional, inquiry->outline->conditionals)
    FOR_EACH(branch, conditional->branches)
      if (span_holds(whole, branch->text.begin) && branch_matters(&around, branch))
        require_replay(inquiry, branch);
  examine_macro_uses(&around, whole);
}
