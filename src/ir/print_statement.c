#include "ir/print.h"
#include "ir/walk.h"

/* A generated statement counts as part of the user's one before it. Left alone it would take the numbers of
 * the lines that follow, and their breakpoints. */
static void mark_line(Printer *printer, const Node *node) {
  if (!printer->marks_lines) return;
  if (node->at.file) printer->marked = node->at;
  if (printer->marked.file) text_line(printer->out, "%s", line_directive(printer->arena, printer->marked));
}

/* It declares nothing, so its braces can go. */
static bool is_plain_block(const Node *node) {
  return !ANY(kid, node->kids,
              kid->kind != NODE_BLOCK && kid->kind != NODE_LOOP && kid->kind != NODE_IF &&
                  kid->kind != NODE_ASSIGN);
}

void print_body(Printer *printer, const Node *node) {
  if (node->kind != NODE_BLOCK) {
    print_statement(printer, node);
    return;
  }
  FOR_EACH(statement, node->kids)
    (statement->kind == NODE_BLOCK && is_plain_block(statement) ? print_body : print_statement)(printer,
                                                                                                statement);
}

static const char *optional(Printer *printer, const Node *node) {
  return node ? print_expression(printer, node) : "";
}

static void print_on_heap(Printer *printer, const Node *node) {
  const char *pointer = format(printer->arena, "*%s", print_name(printer, node->var));
  text_line(printer->out, "PRAGMACC_OWNS_PLANE %s = pragmacc_plane(%s, sizeof %s);",
            print_declaration(printer, node->var->type->base, pointer), print_argument(printer, KID(node, 1)),
            pointer);
}

static void print_declare(Printer *printer, const Node *node) {
  const Var *var = node->var;
  const char *declarator = print_name(printer, var), *aligned = "";
  if (KID(node, 1))
    declarator = format(printer->arena, "%s[%s]", declarator, print_expression(printer, KID(node, 1)));
  if (var->is_aligned && !printer->on_device)
    aligned = format(printer->arena, "__attribute__((__aligned__(%lld))) ", (long long)var->alignment);
  text_line(printer->out, "%s%s%s%s%s;", aligned,
            var->storage == STORAGE_AUTOMATIC || printer->on_device ? "" : "static ",
            print_declaration(printer, var->type, declarator), KID(node, 0) ? " = " : "",
            KID(node, 0) ? print_argument(printer, KID(node, 0)) : "");
}

static void print_if(Printer *printer, const Node *node) {
  text_line(printer->out, "if (%s) {", print_expression(printer, KID(node, 0)));
  print_body(printer, KID(node, 1));
  if (KID(node, 2)) {
    text_line(printer->out, "} else {");
    print_body(printer, KID(node, 2));
  }
  text_line(printer->out, "}");
}

/* gcc warns that it ignores a hint on such a loop. */
static bool has_two_exits(const Node *loop) {
  const Node *test = KID(loop, LOOP_TEST);
  return test && (test->op == OP_AND || test->op == OP_OR) && node_contains_kind(test, NODE_INDEX);
}

/* A loop over lanes becomes straight vector code. */
static bool has_inner_loop(Arena *arena, const Node *loop) {
  return ANY(node, nodes_under(arena, KID(loop, LOOP_BODY)), node->kind == NODE_LOOP && !node->is_lane_loop);
}

/* To clang, interleaving or a vector size above 1 also permits the reordering of floating sums. gcc unrolls
 * only a loop with one test. */
static void print_variant_hints(Printer *printer, const Node *loop) {
  const Node *test = KID(loop, LOOP_TEST);
  bool is_vector = loop->hint == HINT_INDEPENDENT && !has_two_exits(loop) && printer->vector_size != 1;
  if ((!printer->vector_size && !printer->unroll) || has_inner_loop(printer->arena, loop)) return;
  if (printer->vector_size == 1 || (printer->vector_size && is_vector))
    text_line(printer->out, "PRAGMACC_VECTOR_SIZE(%d)", printer->vector_size);
  if (printer->unroll && !loop->is_lane_loop && test && test->kind == NODE_BINARY &&
      operator_compares(test->op))
    text_line(printer->out, is_vector ? "PRAGMACC_INTERLEAVE(%d)" : "PRAGMACC_UNROLL(%d)", printer->unroll);
}

static void print_hints(Printer *printer, const Node *loop) {
  static const char *const macros[] = {[HINT_NO_MEMORY_DEPENDENCE] = "IVDEP",
                                       [HINT_INDEPENDENT] = "INDEPENDENT",
                                       [HINT_REGISTERS] = "REGISTERS",
                                       [HINT_ROLLED] = "ROLLED"};
  if (loop->hint < HINT_REGISTERS) print_variant_hints(printer, loop);
  if (loop->is_lane_loop) text_line(printer->out, "PRAGMACC_LANES");
  if (loop->hint != HINT_NONE && !has_two_exits(loop) && printer->vector_size != 1)
    text_line(printer->out, "PRAGMACC_%s", macros[loop->hint]);
  if (loop->is_short_vector && loop->hint != HINT_NONE && !printer->unroll && !printer->on_device)
    text_line(printer->out, "PRAGMACC_SHORT");
}

static bool declares_counter(const Node *loop) { return KID(loop, LOOP_INIT) && !KID(loop, LOOP_INIT)->type; }

/* The one assignment or plain loop that a body consists of, or NULL. */
static const Node *only_statement(const Node *body) {
  while (body->kind == NODE_BLOCK && body->kids.count == 1) body = KID(body, 0);
  bool is_plain_loop =
      body->kind == NODE_LOOP && body->hint == HINT_NONE && !body->is_lane_loop && !declares_counter(body);
  return body->kind == NODE_ASSIGN || is_plain_loop ? body : NULL;
}

static void print_for(Printer *printer, const Node *node, const Node *init) {
  const Node *only = printer->vector_size || printer->unroll ? NULL : only_statement(KID(node, LOOP_BODY));
  text_line(printer->out, "for (%s; %s; %s)%s", optional(printer, init),
            optional(printer, KID(node, LOOP_TEST)), optional(printer, KID(node, LOOP_STEP)),
            only ? "" : " {");
  printer->out->indent += only != NULL;
  print_body(printer, only ? only : KID(node, LOOP_BODY));
  printer->out->indent -= only != NULL;
  if (!only) text_line(printer->out, "}");
}

/* C89 has no declarations in a `for`, so they go in a block around it. */
static void print_loop(Printer *printer, const Node *node) {
  const Node *init = KID(node, LOOP_INIT);
  bool declares = declares_counter(node);
  if (declares) {
    text_line(printer->out, "{");
    print_statement(printer, init);
  }
  print_hints(printer, node);
  mark_line(printer, node);
  if (node->form == LOOP_DO) {
    text_line(printer->out, "do {");
    print_body(printer, KID(node, LOOP_BODY));
    text_line(printer->out, "} while (%s);", print_expression(printer, KID(node, LOOP_TEST)));
  } else {
    print_for(printer, node, declares ? NULL : init);
  }
  if (declares) text_line(printer->out, "}");
}

static void print_case(Printer *printer, const Node *node) {
  if (!KID(node, 0))
    text_line(printer->out, "default:;");
  else
    text_line(printer->out, "case %s%s%s:;", print_operand(printer, KID(node, 0)),
              KID(node, 1) ? " ... " : "", optional(printer, KID(node, 1)));
}

static void print_braced(Printer *printer, const char *opening, const Node *body) {
  text_line(printer->out, "%s{", opening);
  print_body(printer, body);
  text_line(printer->out, "}");
}

void print_statement(Printer *printer, const Node *node) {
  Text *out = printer->out;
  if (node->kind != NODE_BLOCK && node->kind != NODE_SEQUENCE && node->kind != NODE_LOOP)
    mark_line(printer, node);
  switch (node->kind) {
  case NODE_VALUE_BLOCK:
    if (node->type->kind == TYPE_VOID)
      print_braced(printer, "",
                   node_new(printer->arena, NODE_BLOCK, NULL, node->kids.items, node->kids.count));
    else
      text_line(out, "%s;", print_expression(printer, node));
    break;
  case NODE_BLOCK: print_braced(printer, "", node); break;
  case NODE_SEQUENCE:
    FOR_EACH(statement, node->kids) print_statement(printer, statement);
    break;
  case NODE_DECLARE: (node->var->is_on_heap ? print_on_heap : print_declare)(printer, node); break;
  case NODE_IF: print_if(printer, node); break;
  case NODE_LOOP: print_loop(printer, node); break;
  case NODE_SWITCH:
    print_braced(printer, format(printer->arena, "switch (%s) ", print_expression(printer, KID(node, 0))),
                 KID(node, 1));
    break;
  case NODE_CASE: print_case(printer, node); break;
  case NODE_LABEL: text_line(out, "%s:;", print_label(printer, node->label)); break;
  case NODE_GOTO: text_line(out, "goto %s;", print_label(printer, node->label)); break;
  case NODE_BREAK: text_line(out, "break;"); break;
  case NODE_CONTINUE: text_line(out, "continue;"); break;
  case NODE_RETURN: text_line(out, "return %s;", optional(printer, KID(node, 0))); break;
  default: text_line(out, "%s;", print_expression(printer, node));
  }
}
