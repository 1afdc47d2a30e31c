/* A clause is C text, which is evaluated before earlier tasks may have run. This finds the variables and
 * members that it loads, so that it can wait for those that write them. What is not a plain chain is opaque.
 */
#include "ir/graph.h"

enum { DEEPEST_MACRO = 8, MOST_TOKENS = 4000 };

typedef struct {
  const Unit *unit;
  Arena *arena;
  const Node *statement;
  ClauseInputs *found;
  Tokens tokens;
  int next;
  bool has_branches, follows_pointer;
} ClauseReader;

/* An lvalue. Its type is NULL once that is lost. */
typedef struct {
  const char *text;
  const Type *type;
  Var *var;
} Chain;

static void push_token(ClauseReader *reader, Token token) {
  Tokens *tokens = &reader->tokens;
  bool closes_name = token_is(token, ")") && tokens->count >= 2 && LAST(*tokens).kind == TOKEN_NAME &&
                     token_is(tokens->items[tokens->count - 2], "(") &&
                     (tokens->count == 2 || tokens->items[tokens->count - 3].kind != TOKEN_NAME) &&
                     variable_in_scope(reader->unit, reader->statement, LAST(*tokens).text);
  if (closes_name) {
    token = LAST(*tokens);
    tokens->count -= 2;
  }
  PUSH(reader->arena, *tokens, token);
}

/* A macro with parameters gives its body with zeros for them, and then its arguments: the same loads, or
 * something opaque. */
static void expand(ClauseReader *reader, const char *text, int depth) {
  Tokens tokens = tokens_at(reader->arena, text, reader->statement->begin);
  Strings parameters = {0};
  int first = 0;
  for (; depth > 0 && text[0] == '(' && !token_is(tokens.items[first++], ")");)
    PUSH(reader->arena, parameters, tokens.items[first - 1].text);
  for (int i = first; i < tokens.count; i++) {
    Token token = tokens.items[i];
    const char *body = token.kind == TOKEN_NAME ? table_find_name(&reader->unit->macros, token.text) : NULL;
    if (token_is(token, "dace_read_size")) continue;
    if (token.kind == TOKEN_NAME && strings_contain(parameters, token.text))
      push_token(reader, (Token){TOKEN_NUMBER, "0"});
    else if (!body)
      push_token(reader, token);
    else if (depth < DEEPEST_MACRO && reader->tokens.count < MOST_TOKENS)
      expand(reader, body, depth + 1);
    else
      reader->found->is_opaque = true;
  }
  if (first > 0) push_token(reader, (Token){TOKEN_PUNCTUATOR, ","});
}

static bool accept(ClauseReader *reader, const char *text) {
  bool matches = reader->next < reader->tokens.count && token_is(reader->tokens.items[reader->next], text);
  reader->next += matches;
  return matches;
}

/* A deferred array is no lvalue, and a task that resizes one is ordered against all others. */
static void load(ClauseReader *reader, Chain chain) {
  if (!chain.type) reader->found->is_opaque = true;
  if (!chain.type || type_is_array(chain.type) ||
      (chain.var && (chain.var->is_const || chain.var->is_deferred)))
    return;
  if (ANY(input, reader->found->inputs, same(input.text, chain.text))) return;
  PUSH(reader->arena, reader->found->inputs, (ClauseInput){chain.text, chain.var});
}

static const Type *element_of(ClauseReader *reader, Chain chain) {
  load(reader, chain);
  reader->follows_pointer = true;
  return chain.type && (chain.type->kind == TYPE_POINTER || type_is_array(chain.type)) ? chain.type->base
                                                                                       : NULL;
}

/* A bit-field has no address. */
static const Type *member_of(const Type *record, const char *name) {
  if (!record) return NULL;
  FOR_EACH(field, record->fields) {
    const Type *inner = field->name[0] ? NULL : member_of(field->type, name);
    if (inner || same(field->name, name)) return inner ? inner : field->bit_width < 0 ? field->type : NULL;
  }
  return NULL;
}

static void read_until(ClauseReader *reader, const char *closer);

static const char *read_subscript(ClauseReader *reader) {
  Strings words = {0};
  int first = reader->next;
  read_until(reader, "]");
  for (int i = first; i < reader->next - 1; i++) PUSH(reader->arena, words, reader->tokens.items[i].text);
  reader->found->is_opaque |= strings_contain(words, ",");
  return join(reader->arena, words, " ");
}

static Chain read_chain(ClauseReader *reader) {
  if (accept(reader, "*")) {
    Chain pointer = read_chain(reader);
    return (Chain){format(reader->arena, "*%s", pointer.text), element_of(reader, pointer)};
  }
  const Token *name = reader->next < reader->tokens.count ? &reader->tokens.items[reader->next] : NULL;
  Var *var = name ? variable_in_scope(reader->unit, reader->statement, name->text) : NULL;
  if (!var) return (Chain){""};
  reader->next++;
  for (Chain chain = {var->name, var->type, var};;) {
    if (accept(reader, "[")) {
      const char *index = read_subscript(reader);
      chain = (Chain){format(reader->arena, "%s[%s]", chain.text, index), element_of(reader, chain)};
      continue;
    }
    bool is_arrow = accept(reader, "->");
    if ((!is_arrow && !accept(reader, ".")) || reader->next == reader->tokens.count) return chain;
    const char *member = reader->tokens.items[reader->next++].text;
    chain = (Chain){format(reader->arena, "%s%s%s", chain.text, is_arrow ? "->" : ".", member),
                    member_of(is_arrow ? element_of(reader, chain) : chain.type, member)};
  }
}

static void skip_sizeof(ClauseReader *reader) {
  ClauseReader inner = *reader;
  inner.found = &(ClauseInputs){0};
  if (accept(&inner, "("))
    read_until(&inner, ")");
  else
    read_chain(&inner);
  reader->next = inner.next;
}

/* After `)`, a star may follow a cast. */
static bool starts_operand(const ClauseReader *reader) {
  const Token *before = reader->next > 0 ? &reader->tokens.items[reader->next - 1] : NULL;
  if (!before || !token_is(*before, ")"))
    return !before || (before->kind == TOKEN_PUNCTUATOR && !token_is(*before, "]"));
  const Token *after = reader->next + 1 < reader->tokens.count ? before + 2 : NULL;
  ClauseReader ahead = *reader;
  ahead.found = &(ClauseInputs){0};
  ahead.next++;
  const Type *type = after ? read_chain(&ahead).type : NULL;
  return type && (type->kind == TYPE_POINTER || type_is_array(type));
}

static void read_until(ClauseReader *reader, const char *closer) {
  while (reader->next < reader->tokens.count && !accept(reader, closer)) {
    Token token = reader->tokens.items[reader->next];
    bool is_variable =
        token.kind == TOKEN_NAME && variable_in_scope(reader->unit, reader->statement, token.text);
    if (is_variable || (token_is(token, "*") && starts_operand(reader))) {
      load(reader, read_chain(reader));
      reader->found->is_opaque |= accept(reader, "(");
      continue;
    }
    reader->next++;
    reader->has_branches |= word_in(token.text, "? && ||");
    if (token_is(token, "sizeof"))
      skip_sizeof(reader);
    else if (token_is(token, "("))
      read_until(reader, ")");
    else if (word_in(token.text, "-> . [") || (token.kind == TOKEN_NAME && accept(reader, "(")))
      reader->found->is_opaque = true;
  }
}

static ClauseReader reader_of(const Unit *unit, const Node *statement, const char *text,
                              ClauseInputs *inputs) {
  ClauseReader reader = {unit, unit->arena, statement, inputs};
  expand(&reader, text, 0);
  return reader;
}

/* A pointer under a condition may be one that must not be followed. */
static void read_rest(ClauseReader *reader) {
  read_until(reader, ";");
  reader->found->is_opaque |= reader->has_branches && reader->follows_pointer;
}

void add_clause_inputs(const Unit *unit, const Node *statement, const char *expression,
                       ClauseInputs *inputs) {
  ClauseReader reader = reader_of(unit, statement, expression, inputs);
  read_rest(&reader);
}

const Type *add_place_inputs(const Unit *unit, const Node *statement, const char *place,
                             ClauseInputs *inputs) {
  ClauseReader reader = reader_of(unit, statement, place, inputs);
  Chain chain = read_chain(&reader);
  bool is_whole = reader.next == reader.tokens.count;
  read_rest(&reader);
  inputs->is_opaque |= !is_whole || !chain.type;
  return is_whole ? chain.type : NULL;
}
