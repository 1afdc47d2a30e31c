#include "ir/print.h"

#include <limits.h>

typedef enum {
  LEVEL_COMMA,
  LEVEL_ASSIGN,
  LEVEL_CONDITIONAL,
  LEVEL_OR,
  LEVEL_AND,
  LEVEL_BIT_OR,
  LEVEL_BIT_XOR,
  LEVEL_BIT_AND,
  LEVEL_EQUALITY,
  LEVEL_ORDER,
  LEVEL_SHIFT,
  LEVEL_SUM,
  LEVEL_PRODUCT,
  LEVEL_UNARY,
  LEVEL_POSTFIX,
} Level;

typedef struct {
  const char *text;
  Level level;
} Printed;

static Printed printed(Printer *printer, const Node *node);

static const char *at_level(Printer *printer, const Node *node, Level level) {
  Printed result = printed(printer, node);
  return result.level < level ? format(printer->arena, "(%s)", result.text) : result.text;
}

static Printed integer(Printer *printer, const Node *node) {
  Arena *arena = printer->arena;
  const Type *type = node->type;
  long long value = node->value;
  bool is_int = type->size == 4 && !type->is_unsigned;
  if (printer->for_people || (is_int && value > INT_MIN))
    return (Printed){format(arena, "%lld", value), value < 0 ? LEVEL_UNARY : LEVEL_POSTFIX};
  if (type->size == 4 && type->is_unsigned)
    return (Printed){format(arena, "%uU", (unsigned)value), LEVEL_POSTFIX};
  if (type->is_unsigned && type->size == 8) return (Printed){format(arena, "%lluUL", value), LEVEL_POSTFIX};
  if (type->size == 8 && value >= 0) return (Printed){format(arena, "%lldL", value), LEVEL_POSTFIX};
  if (value == LLONG_MIN) return (Printed){format(arena, "(-%lldL - 1)", LLONG_MAX), LEVEL_POSTFIX};
  return (Printed){format(arena, "(%s)%lld", print_declaration(printer, type, ""), value), LEVEL_UNARY};
}

static Level binary_level(Operator op) {
  static const Level levels[] = {
      [OP_ADD] = LEVEL_SUM,     [OP_SUB] = LEVEL_SUM,         [OP_MUL] = LEVEL_PRODUCT,
      [OP_DIV] = LEVEL_PRODUCT, [OP_MOD] = LEVEL_PRODUCT,     [OP_SHL] = LEVEL_SHIFT,
      [OP_SHR] = LEVEL_SHIFT,   [OP_BIT_AND] = LEVEL_BIT_AND, [OP_BIT_OR] = LEVEL_BIT_OR,
      [OP_LT] = LEVEL_ORDER,    [OP_BIT_XOR] = LEVEL_BIT_XOR, [OP_LE] = LEVEL_ORDER,
      [OP_GT] = LEVEL_ORDER,    [OP_GE] = LEVEL_ORDER,        [OP_EQ] = LEVEL_EQUALITY,
      [OP_NE] = LEVEL_EQUALITY, [OP_AND] = LEVEL_AND,         [OP_OR] = LEVEL_OR,
      [OP_COMMA] = LEVEL_COMMA};
  return levels[op];
}

/* Long sums lean left, so the spine is walked in a loop: joining strings level by level is quadratic. */
static Printed binary(Printer *printer, const Node *node) {
  Level level = binary_level(node->op);
  VEC(const Node *) spine = {0};
  for (; node->kind == NODE_BINARY && binary_level(node->op) == level; node = KID(node, 0))
    PUSH(printer->arena, spine, node);
  Text text = {.arena = printer->arena};
  text_add(&text, "%s", at_level(printer, node, level));
  while (spine.count > 0) {
    node = spine.items[--spine.count];
    text_add(&text, "%s%s %s", node->op == OP_COMMA ? "" : " ", operator_text(node->op),
             at_level(printer, KID(node, 1), level + 1));
  }
  return (Printed){text_string(&text), level};
}

static Printed prefixed(Printer *printer, const char *prefix, const Node *operand) {
  const char *text = at_level(printer, operand, LEVEL_UNARY);
  bool would_merge = text[0] == prefix[0] && (text[0] == '-' || text[0] == '+' || text[0] == '&');
  return (Printed){format(printer->arena, "%s%s%s", prefix, would_merge ? " " : "", text), LEVEL_UNARY};
}

static Printed cast(Printer *printer, const Node *node) {
  const Node *operand = KID(node, 0);
  bool decays = node->is_implicit && (type_is_array(operand->type) || operand->type->kind == TYPE_FUNCTION);
  if (decays || (node->is_implicit && printer->for_people) || node->type->kind == TYPE_VLA)
    return printed(printer, operand);
  return prefixed(printer, format(printer->arena, "(%s)", print_declaration(printer, node->type, "")),
                  operand);
}

static bool is_deref(const Node *node) { return node->kind == NODE_INDEX && node->is_implicit; }

static bool is_indirect(const Printer *printer, const Node *node) {
  return node->kind == NODE_VAR && table_find_pointer(&printer->indirect, node->var);
}

static bool has_rows_of_sizes(const Printer *printer, const Node *node) {
  return node->kind == NODE_VAR && node->var->storage == STORAGE_FILE &&
         (type_has_sized_level(node->var->type) ||
          (node->var->is_deferred && node->type->kind == TYPE_POINTER)) &&
         !printer->for_people && !is_indirect(printer, node);
}

static Printed address(Printer *printer, const Node *node) {
  bool has_rows = has_rows_of_sizes(printer, KID(node, 0));
  if (!has_rows && !is_indirect(printer, KID(node, 0))) return prefixed(printer, "&", KID(node, 0));
  return (Printed){format(printer->arena, "(%s)%s%s", print_declaration(printer, node->type, ""),
                          has_rows ? "&" : "", print_name(printer, KID(node, 0)->var)),
                   LEVEL_UNARY};
}

static Printed member(Printer *printer, const Node *node) {
  const Node *record = KID(node, 0);
  while (record->kind == NODE_MEMBER && !record->field->name[0]) record = KID(record, 0);
  if (is_indirect(printer, record))
    return (Printed){
        format(printer->arena, "%s->%s", print_name(printer, record->var), print_field(printer, node->field)),
        LEVEL_POSTFIX};
  const char *base = at_level(printer, is_deref(record) ? KID(record, 0) : record, LEVEL_POSTFIX);
  return (Printed){format(printer->arena, "%s%s%s", base, is_deref(record) ? "->" : ".",
                          print_field(printer, node->field)),
                   LEVEL_POSTFIX};
}

static const char *list(Printer *printer, const Node *node, int first) {
  Strings parts = {0};
  for (int i = first; i < node->kids.count; i++)
    PUSH(printer->arena, parts, at_level(printer, KID(node, i), LEVEL_ASSIGN));
  return join(printer->arena, parts, ", ");
}

static const char *value_block(Printer *printer, const Node *node) {
  if (printer->for_people)
    return node->function ? format(printer->arena, "%s(...)", node->function->name) : "({...})";
  Text *outer = printer->out, inner = {.arena = printer->arena, .indent = (outer ? outer->indent : 0) + 1};
  printer->out = &inner;
  FOR_EACH(statement, node->kids) print_statement(printer, statement);
  printer->out = outer;
  const char *origin = node->function ? format(printer->arena, " /* %s */", node->function->name) : "";
  return format(printer->arena, "__extension__({%s\n%s%*s})", origin, text_string(&inner),
                2 * inner.indent - 2, "");
}

static const char *postfix(Printer *printer, const Node *node) {
  Arena *arena = printer->arena;
  switch (node->kind) {
  case NODE_LITERAL: return node->text;
  case NODE_INTRINSIC:
    return printer->on_device && node->intrinsic == INTRINSIC_FMA    ? "fma"
           : printer->on_device && node->intrinsic == INTRINSIC_FMAF ? "fmaf"
                                                                     : intrinsic_text(arena, node);
  case NODE_VAR:
    return node->var->is_size && !printer->for_people && !printer->on_device ? node->var->spelling
                                                                             : print_name(printer, node->var);
  case NODE_FUNCTION:
    return printer->on_device && node->function->library ? library_name_on_gpu(arena, node->function)
                                                         : print_function(printer, node->function);
  case NODE_INDEX:
    return format(arena, "%s[%s]", at_level(printer, KID(node, 0), LEVEL_POSTFIX),
                  print_expression(printer, KID(node, 1)));
  case NODE_INCREMENT:
    return format(arena, "%s%s", at_level(printer, KID(node, 0), LEVEL_POSTFIX),
                  node->op == OP_ADD ? "++" : "--");
  case NODE_CALL:
    return format(arena, "%s(%s)", at_level(printer, KID(node, 0), LEVEL_POSTFIX), list(printer, node, 1));
  case NODE_VALUE_BLOCK: return value_block(printer, node);
  case NODE_INITIALIZER: return format(arena, "{%s}", list(printer, node, 0));
  case NODE_DESIGNATED: return format(arena, "%s = %s", node->text, list(printer, node, 0));
  case NODE_COMPOUND:
    return format(arena, "(%s)%s", print_declaration(printer, node->type, ""), list(printer, node, 0));
  default: return "...";
  }
}

/* C gives it rows, and the tree counts in elements. */
static Printed flattened(Printer *printer, const Var *var) {
  Type *pointer =
      var->type->kind == TYPE_POINTER ? var->type : type_pointer_to(printer->arena, var->type->base);
  return (Printed){
      format(printer->arena, "(%s)%s", print_declaration(printer, pointer, ""), print_name(printer, var)),
      LEVEL_UNARY};
}

static const char *assigned(Printer *printer, const Node *target) {
  return has_rows_of_sizes(printer, target) ? print_name(printer, target->var)
                                            : at_level(printer, target, LEVEL_UNARY);
}

/* A variable or a function of another file, unless generated code has declared one of its own for it. */
static const char *imported_address(const Printer *printer, const Node *node) {
  if (printer->for_people || printer->on_device) return NULL;
  if (node->kind == NODE_FUNCTION) return node->function->address;
  return node->kind == NODE_VAR && !table_find_pointer(&printer->names, node->var) ? node->var->address
                                                                                   : NULL;
}

static Printed printed(Printer *printer, const Node *node) {
  if (imported_address(printer, node))
    return (Printed){format(printer->arena, "*(%s)%s", print_declaration(printer, node->type, "*"),
                            imported_address(printer, node)),
                     LEVEL_UNARY};
  if (has_rows_of_sizes(printer, node)) return flattened(printer, node->var);
  Arena *arena = printer->arena;
  if (printer->for_people && node->text && node->kind != NODE_DESIGNATED)
    return (Printed){node->text, LEVEL_POSTFIX};
  if (is_deref(node)) return prefixed(printer, "*", KID(node, 0));
  if (is_indirect(printer, node) && !type_is_array(node->type))
    return (Printed){format(arena, "*%s", print_name(printer, node->var)), LEVEL_UNARY};
  if (node->kind == NODE_INCREMENT && !node->is_postfix)
    return prefixed(printer, node->op == OP_ADD ? "++" : "--", KID(node, 0));
  switch (node->kind) {
  case NODE_INTEGER: return integer(printer, node);
  case NODE_UNARY: return prefixed(printer, operator_text(node->op), KID(node, 0));
  case NODE_ADDRESS: return address(printer, node);
  case NODE_CAST: return cast(printer, node);
  case NODE_BINARY: return binary(printer, node);
  case NODE_MEMBER: return member(printer, node);
  case NODE_ASSIGN:
    return (Printed){format(arena, "%s %s= %s", assigned(printer, KID(node, 0)), operator_text(node->op),
                            at_level(printer, KID(node, 1), LEVEL_ASSIGN)),
                     LEVEL_ASSIGN};
  case NODE_CONDITIONAL:
    return (Printed){format(arena, "%s ? %s : %s", at_level(printer, KID(node, 0), LEVEL_OR),
                            at_level(printer, KID(node, 1), LEVEL_OR),
                            at_level(printer, KID(node, 2), LEVEL_CONDITIONAL)),
                     LEVEL_CONDITIONAL};
  default: return (Printed){postfix(printer, node), LEVEL_POSTFIX};
  }
}

const char *print_expression(Printer *printer, const Node *node) {
  return at_level(printer, node, LEVEL_COMMA);
}
const char *print_operand(Printer *printer, const Node *node) { return at_level(printer, node, LEVEL_UNARY); }
const char *print_argument(Printer *printer, const Node *node) {
  return at_level(printer, node, LEVEL_ASSIGN);
}

const char *node_text(Arena *arena, const Node *node) {
  return print_expression(&(Printer){.arena = arena, .for_people = true}, node);
}

const char *node_array_text(Arena *arena, const Node *access) {
  while (access->kind == NODE_INDEX || access->kind == NODE_CAST || access->kind == NODE_BINARY ||
         access->kind == NODE_ADDRESS)
    access = KID(access, 0);
  if (access->kind != NODE_MEMBER) return node_text(arena, access);
  const Node *record = KID(access, 0);
  return format(arena, "%s%s%s", node_array_text(arena, record),
                is_deref(record)             ? "->"
                : record->kind == NODE_INDEX ? "[]."
                                             : ".",
                access->field->name);
}
