/* Statements, and the text that each has in the source. */
#include "front/context.h"

#include <limits.h>

static Label *label_named(Front *front, CXCursor statement) {
  /* A label is known by its place, which also tells the local labels of two uses of a macro apart. */
  unsigned key = clang_getCursorLocation(statement).int_data;
  Label *label = table_find(&front->labels, &key, sizeof key);
  if (!label) {
    label = NEW(front->arena, Label, .name = cursor_name(front, statement));
    table_put(front->arena, &front->labels, &key, sizeof key, label);
  }
  return label;
}

/* Labels and cases mark a place between statements, so they join the enclosing block. */
static void append(Front *front, Node *block, Node *statement) {
  if (statement->kind == NODE_SEQUENCE && statement->is_implicit)
    PUSH_ALL(front->arena, block->kids, statement->kids);
  else
    PUSH(front->arena, block->kids, statement);
}

static Node *convert_case_value(Front *front, CXCursor value) {
  const char *unmodelled = unmodelled_constant(front, value, "");
  return unmodelled ? unsupported(front, value, unmodelled) : convert_literal(front, value);
}

static Node *convert_marked(Front *front, CXCursor cursor, Cursors children) {
  Node *mark = NODE(front->arena, NODE_CASE, NULL, NULL, NULL);
  for (int i = 0; i < children.count - 1 && cursor.kind == CXCursor_CaseStmt; i++)
    KID(mark, i) = convert_case_value(front, children.items[i]);
  if (cursor.kind == CXCursor_LabelStmt)
    mark = NEW(front->arena, Node, .kind = NODE_LABEL, .label = label_named(front, cursor));
  mark->at = cursor_location(front, cursor);
  Node *sequence = NODE(front->arena, NODE_SEQUENCE, NULL, mark);
  sequence->is_implicit = true;
  append(front, sequence, convert_statement(front, LAST(children)));
  return sequence;
}

static Node *convert_declarations(Front *front, Cursors children) {
  Node *sequence = NODE(front->arena, NODE_SEQUENCE, NULL);
  FOR_EACH(child, children) {
    declare_identifiers(front, child);
    if (child.kind == CXCursor_VarDecl) convert_declaration(front, child, sequence);
    if (child.kind == CXCursor_TypedefDecl) convert_typedef(front, child, sequence);
  }
  return sequence;
}

/* libclang omits the parts that a `for` omits, so its text must say which are there. */
static int present_parts(Front *front, CXCursor cursor, bool present[3]) {
  Lexer lexer = spelling_lexer(front, cursor);
  if (!lexer.file || !token_is(lexer_next(&lexer), "for") || !token_is(lexer_next(&lexer), "(")) return -1;
  int part = 0;
  for (int depth = 1; part < 3;) {
    Token token = lexer_next(&lexer);
    depth += token_is(token, "(") - token_is(token, ")");
    if (depth == 0 || token.kind == TOKEN_END) break;
    if (depth == 1 && token_is(token, ";"))
      part++;
    else
      present[part] = true;
  }
  return part == 2 ? present[0] + present[1] + present[2] : -1;
}

static Node *convert_header_part(Front *front, CXCursor cursor) {
  return clang_isExpression(cursor.kind) ? convert_expression(front, cursor)
                                         : convert_declarations(front, cursor_children(front, cursor));
}

static Node *convert_for(Front *front, CXCursor cursor, Cursors children) {
  bool all = children.count == 4, present[3] = {all, all, all};
  bool is_known = all || children.count == 1 || present_parts(front, cursor, present) == children.count - 1;
  Node *loop = NODE(front->arena, NODE_LOOP, NULL, NULL, NULL, NULL, NULL);
  for (int part = 0, next = 0; part < 3 && is_known; part++)
    if (present[part]) KID(loop, part) = convert_header_part(front, children.items[next++]);
  if (!is_known)
    KID(loop, LOOP_TEST) = unsupported(front, cursor, "a loop header from a macro that omits a part");
  KID(loop, LOOP_BODY) = convert_statement(front, LAST(children));
  return loop;
}

static Node *convert_while(Front *front, Cursors children, LoopForm form) {
  Node *loop = NODE(front->arena, NODE_LOOP, NULL, NULL, NULL, NULL, NULL);
  loop->form = form;
  KID(loop, LOOP_TEST) = convert_expression(front, children.items[form == LOOP_DO]);
  KID(loop, LOOP_BODY) = convert_statement(front, children.items[form != LOOP_DO]);
  return loop;
}

/* A value, then statements. */
static Node *convert_choice(Front *front, NodeKind kind, Cursors children) {
  Node *node = NODE(front->arena, kind, NULL, convert_expression(front, children.items[0]));
  for (int i = 1; i < children.count; i++)
    PUSH(front->arena, node->kids, convert_statement(front, children.items[i]));
  if (kind == NODE_IF && children.count == 2) PUSH(front->arena, node->kids, NULL);
  return node;
}

static Node *convert_block(Front *front, Cursors children) {
  Node *block = NODE(front->arena, NODE_BLOCK, NULL);
  FOR_EACH(child, children) append(front, block, convert_statement(front, child));
  return block;
}

static Node *convert_goto(Front *front, Cursors children) {
  Label *label = label_named(front, clang_getCursorReferenced(children.items[0]));
  label->uses++;
  return NEW(front->arena, Node, .kind = NODE_GOTO, .label = label);
}

static Node *convert_by_kind(Front *front, CXCursor cursor) {
  if (clang_isExpression(cursor.kind)) return convert_expression(front, cursor);
  Arena *arena = front->arena;
  Cursors children = cursor_children(front, cursor);
  switch (cursor.kind) {
  case CXCursor_CompoundStmt: return convert_block(front, children);
  case CXCursor_DeclStmt: return convert_declarations(front, children);
  case CXCursor_NullStmt: return NODE(arena, NODE_SEQUENCE, NULL);
  case CXCursor_IfStmt: return convert_choice(front, NODE_IF, children);
  case CXCursor_SwitchStmt: return convert_choice(front, NODE_SWITCH, children);
  case CXCursor_ForStmt: return convert_for(front, cursor, children);
  case CXCursor_WhileStmt: return convert_while(front, children, LOOP_WHILE);
  case CXCursor_DoStmt: return convert_while(front, children, LOOP_DO);
  case CXCursor_CaseStmt:
  case CXCursor_DefaultStmt:
  case CXCursor_LabelStmt: return convert_marked(front, cursor, children);
  case CXCursor_GotoStmt: return convert_goto(front, children);
  case CXCursor_BreakStmt: return NODE(arena, NODE_BREAK, NULL);
  case CXCursor_ContinueStmt: return NODE(arena, NODE_CONTINUE, NULL);
  case CXCursor_ReturnStmt:
    return NODE(arena, NODE_RETURN, NULL,
                children.count ? convert_expression(front, children.items[0]) : NULL);
  case CXCursor_GCCAsmStmt: return unsupported(front, cursor, "'asm'");
  default: return unsupported(front, cursor, "this statement");
  }
}

static bool ends_in_brace(const Node *statement) {
  if (statement->kind == NODE_IF) return ends_in_brace(KID(statement, KID(statement, 2) ? 2 : 1));
  if (statement->kind == NODE_SWITCH || (statement->kind == NODE_LOOP && statement->form != LOOP_DO))
    return ends_in_brace(LAST(statement->kids));
  if (statement->kind == NODE_SEQUENCE)
    return !statement->is_implicit || ends_in_brace(LAST(statement->kids));
  return statement->kind == NODE_BLOCK;
}

/* libclang's extent stops short of a final semicolon. */
static Location statement_end(Front *front, CXCursor cursor, const Node *statement) {
  Location end = end_of(front, cursor);
  if (!end.file || ends_in_brace(statement)) return end;
  Token next = lexer_next(&(Lexer){front->arena, end.file, end.offset});
  return token_is(next, ";") ? (Location){end.file, next.end} : end;
}

Node *convert_statement(Front *front, CXCursor cursor) {
  if (!descend(front)) return NODE(front->arena, NODE_BLOCK, NULL);
  while (cursor.kind == CXCursor_UnexposedStmt && cursor_children(front, cursor).count > 0) {
    Cursors wrapped = cursor_children(front, cursor); /* a statement with an attribute or a loop hint */
    cursor = LAST(wrapped);
  }
  Node *statement = convert_by_kind(front, cursor);
  front->depth--;
  if (!clang_isExpression(cursor.kind)) statement->at = cursor_location(front, cursor);
  statement->begin = begin_of(front, cursor);
  statement->end = statement_end(front, cursor, statement);
  statement->owner = front->function;
  place_put(front->arena, &front->statements, statement->begin, statement);
  return statement;
}

/* A statement's text is its own if it lies within [floor, ceiling) of its file. */
static void mark_within(Node *node, Location floor, int ceiling) {
  if (node->begin.file) {
    bool comparable = node->begin.file == floor.file;
    if (!comparable) ceiling = INT_MAX;
    node->shares_macro = node->begin.file != node->end.file ||
                         (comparable && node->begin.offset < floor.offset) || node->end.offset > ceiling;
    floor = (Location){node->begin.file, node->begin.offset + 1};
    if (node->kind == NODE_BLOCK || node->form == LOOP_DO) ceiling = node->end.offset - 1;
  }
  for (int i = 0; i < node->kids.count; i++) {
    Node *kid = KID(node, i), *next = i + 1 < node->kids.count ? KID(node, i + 1) : NULL;
    if (!kid) continue;
    mark_within(kid, floor,
                next && next->begin.file && next->begin.file == floor.file ? next->begin.offset : ceiling);
    if (kid->end.file && kid->end.file == floor.file) floor = kid->end;
  }
}

void mark_shared_macros(Node *body) { mark_within(body, (Location){0}, INT_MAX); }
