/* A printed task calls its constructs by the very text that the user's code has, so that they behave alike in
 * both. Only the variables in that text get their printed names. */
#include "emit/graph.h"
#include "ir/walk.h"

static Node *end_statement(const Construct *construct, bool is_last) {
  if (!construct->group) return construct->site;
  return is_last ? LAST(construct->site->kids) : KID(construct->site, 0);
}

static const char *printed_variable(Emitter *emitter, Var *var) {
  const char *text = print_expression(&emitter->printer, node_var(emitter->arena, var));
  return text[0] == '*' ? format(emitter->arena, "(%s)", text) : text;
}

/* A pitch, which the user's code can only spell with `sizeof`. */
static Var *spelled_at(const Construct *construct, const char *text) {
  FOR_EACH_OF(capture, captures_of(construct)) {
    const char *spelling = capture->var->is_size ? NULL : capture->var->spelling;
    if (spelling && starts_with(text, spelling) && strchr(",);", text[strlen(spelling)])) return capture->var;
  }
  return NULL;
}

static Node *with_printed_names(Emitter *emitter, const Construct *construct, const char *text) {
  Arena *arena = emitter->arena;
  Text out = {.arena = arena};
  Lexer lexer = {arena, source_new(arena, "", text, (int)strlen(text)), 0};
  int copied = 0;
  text_add(&out, "\n");
  for (Token token, before = {.text = ""}; (token = lexer_next(&lexer)).kind != TOKEN_END; before = token) {
    if (token_starts_directive(token)) lexer_rest_of_line(&lexer);
    if (token.kind != TOKEN_NAME || word_in(before.text, ". ->")) continue;
    Var *var = spelled_at(construct, text + token.at.offset);
    if (var) lexer.offset = token.at.offset + (int)strlen(var->spelling);
    if (!var) var = variable_in_scope(construct->unit, end_statement(construct, false), token.text);
    if (!var || var->storage == STORAGE_FILE) continue;
    text_add(&out, "%.*s%s", token.at.offset - copied, text + copied, printed_variable(emitter, var));
    copied = lexer.offset;
  }
  text_add(&out, "%s", text + copied);
  return node_literal(arena, &type_void, out.data);
}

static Node *with_sites(Emitter *emitter, Node *node, InnerSites inner) {
  Arena *arena = emitter->arena;
  if (!node) return NULL;
  Node *copy = node_detach(arena, node), *sequence = NODE(arena, NODE_SEQUENCE, NULL);
  FOR_EACH(kid, node->kids) KID(copy, kid_index) = with_sites(emitter, kid, inner);
  for (int i = inner.count - 1; i >= 0; i--)
    if (end_statement(inner.items[i].construct, false) == node)
      PUSH(arena, sequence->kids,
           with_printed_names(emitter, inner.items[i].construct, inner.items[i].opening));
  PUSH(arena, sequence->kids, copy);
  FOR_EACH(site, inner)
    if (end_statement(site.construct, true) == node)
      PUSH(arena, sequence->kids, with_printed_names(emitter, site.construct, site.closing));
  return sequence->kids.count > 1 ? sequence : copy;
}

Node *task_body(Emitter *emitter, const Task *task, InnerSites inner) {
  return NODE(emitter->arena, NODE_BLOCK, NULL, with_sites(emitter, task->statement, inner));
}
