#include "ir/routine.h"

#include "ir/deferred.h"
#include "ir/walk.h"

#define MACROS_OF_ARITHMETIC                                                                                 \
  "__FAST_MATH__", "__FINITE_MATH_ONLY__", "__NO_MATH_ERRNO__", "__NO_SIGNED_ZEROS__",                       \
      "__ASSOCIATIVE_MATH__", "__RECIPROCAL_MATH__", "__ROUNDING_MATH__"

/* One function as the front end made it. */
typedef struct {
  const char *hash, *problem;
  Nodes uses; /* of variables and functions at file scope */
} BodySummary;

typedef struct {
  Arena *arena;
  BodySummary *summary;
  Text text;
  Table numbers, used; /* by variable or function */
} Summariser;

/* A record behind a pointer goes by its name alone. Any use of its members shows the record itself. */
static void add_type(Text *text, const Type *type, bool is_whole) {
  if (!type) return;
  text_add(text, "<%d %s %d %d %lld", type->kind, type->name ? type->name : "", type->is_unsigned,
           type->is_volatile, (long long)type->length);
  if (is_whole) text_add(text, " %lld %lld", (long long)type->size, (long long)type->alignment);
  add_type(text, type->base, is_whole && type->kind != TYPE_POINTER);
  FOR_EACH(parameter, type->parameters) add_type(text, parameter, false);
  for (int i = 0; is_whole && i < type->fields.count; i++) {
    const Field *field = type->fields.items[i];
    text_add(text, "%s %lld %d", field->name, (long long)field->bit_offset, field->bit_width);
    add_type(text, field->type, true);
  }
  text_add(text, ">");
}

static void add_variable(Summariser *summariser, const Var *var) {
  const char *number = table_find_pointer(&summariser->numbers, var);
  if (!number) {
    number = format(summariser->arena, "%zu", summariser->numbers.count);
    table_put_pointer(summariser->arena, &summariser->numbers, var, number);
    text_add(&summariser->text, "%s %d %d %d %d %lld", var->name, var->storage, var->is_const,
             var->is_restrict, var->is_external, (long long)var->alignment);
    add_type(&summariser->text, var->type, true);
  }
  text_add(&summariser->text, "#%s", number);
  if (var->is_thread_local || var->is_deferred)
    summariser->summary->problem =
        format(summariser->arena, "it uses the %s '%s'",
               var->is_deferred ? "deferred array" : "thread-local variable", var->name);
}

static void add_use(Summariser *summariser, Node *node) {
  const void *entity = node->var ? (const void *)node->var : node->function;
  if (table_find_pointer(&summariser->used, entity)) return;
  table_put_pointer(summariser->arena, &summariser->used, entity, entity);
  PUSH(summariser->arena, summariser->summary->uses, node_detach(summariser->arena, node));
}

bool names_own_place(const Node *call, const Node *argument) {
  const Function *callee = call->kind == NODE_CALL ? node_callee(call) : NULL;
  if (!callee || argument == KID(call, 0) || !argument->at.file) return false;
  const Node *value = node_without_casts((Node *)argument);
  if (starts_with(callee->name, "__assert"))
    return value->kind == NODE_LITERAL || value->kind == NODE_INTEGER;
  return (callee->is_noreturn || (callee->effects & EFFECT_INPUT_OUTPUT)) && value->kind == NODE_LITERAL &&
         strstr(value->text, argument->at.file->path);
}

static void add_node(Summariser *summariser, Node *node) {
  Text *text = &summariser->text;
  if (!node) return;
  bool has_text = node->kind == NODE_LITERAL || node->kind == NODE_DESIGNATED;
  text_add(text, "%d %d %d %lld %d %d %s %s %s", node->kind, node->op, node->intrinsic,
           (long long)node->value, node->is_postfix, node->form, has_text ? node->text : "",
           node->field ? node->field->name : "", node->label ? node->label->name : "");
  add_type(text, node->type, true);
  if (node->var) add_variable(summariser, node->var);
  if (node->kind == NODE_FUNCTION)
    text_add(text, "%s %d %d %u", node->function->name, node->function->is_external,
             node->function->is_noreturn, node->function->ruled_out);
  if (node->kind == NODE_FUNCTION || (node->var && node->var->storage == STORAGE_FILE))
    add_use(summariser, node);
  FOR_EACH(pragma, node->pragmas)
    text_add(text, "[%s]", tokens_text(summariser->arena, pragma->tokens.items, pragma->tokens.count));
  FOR_EACH(kid, node->kids) {
    text_add(text, "(");
    if (kid && !names_own_place(node, kid)) add_node(summariser, kid);
    text_add(text, ")");
  }
}

static BodySummary *summarise(Arena *arena, const Function *function) {
  Summariser summariser = {arena, NEW(arena, BodySummary, 0), {.arena = arena}};
  text_add(&summariser.text, "%s %d %d", function->name, function->is_weak, function->problem != NULL);
  add_type(&summariser.text, function->type->base, true);
  FOR_EACH(parameter, function->parameters) add_variable(&summariser, parameter);
  add_node(&summariser, function->prologue);
  add_node(&summariser, function->body);
  if (function->is_inline_only && !function->is_system)
    summariser.summary->problem = format(arena, "'%s' is inline but not static", function->name);
  summariser.summary->hash = text_hash(arena, &summariser.text);
  return summariser.summary;
}

Table summarise_bodies(const Unit *unit) {
  Table summaries = {0};
  Functions all = {0};
  PUSH_ALL(unit->arena, all, unit->functions);
  FOR_EACH(function, all) {
    if (!function->body || table_find_pointer(&summaries, function)) continue;
    const BodySummary *summary = summarise(unit->arena, function);
    table_put_pointer(unit->arena, &summaries, function, summary);
    FOR_EACH(use, summary->uses)
      if (use->function) PUSH(unit->arena, all, use->function);
  }
  return summaries;
}

/* Inlined, the body is compiled under the caller's flags, so those must mean the same. */
static const char *arithmetic_of(const Unit *unit) {
  static const char *const macros[] = {MACROS_OF_ARITHMETIC};
  Text text = {.arena = unit->arena};
  for (int i = 0; i < COUNT_OF(macros); i++) {
    const char *value = table_find_name(&unit->macros, macros[i]);
    text_add(&text, "%s;", value ? value : "");
  }
  text_add(&text, "%d %d %d", unit->signed_overflow_wraps, unit->reorders_floating, unit_may_contract(unit));
  return text.data;
}

/* The compiler may expand these itself, and the program then has no symbol for them. */
static bool has_slot(const Node *use) {
  const Function *function = use->function;
  return !function || !(starts_with(function->name, "__builtin") || starts_with(function->name, "__sync_") ||
                        starts_with(function->name, "__atomic_") || is_library_math(function) ||
                        (function->library && word_in(function->name, "memcpy memmove memset")));
}

Routine *routine_of(const Unit *unit, const Table *summaries, Function *function) {
  Arena *arena = unit->arena;
  Routine *routine = NEW(arena, Routine, function, unit->main->path);
  Text all = text_from(arena, arithmetic_of(unit));
  routine->problem = function->is_weak ? "it is weak, so the linker may replace it" : function->problem;
  PUSH(arena, routine->bodies, function);
  FOR_EACH(reached, routine->bodies) {
    const BodySummary *summary = table_find_pointer(summaries, reached);
    text_add(&all, " %s", summary->hash);
    if (!routine->problem) routine->problem = summary->problem;
    FOR_EACH(use, summary->uses) {
      if (use->function && table_find_pointer(summaries, use->function))
        PUSH_UNIQUE(arena, routine->bodies, use->function);
      if (has_slot(use) &&
          !ANY(slot, routine->slots, slot->var == use->var && slot->function == use->function))
        PUSH(arena, routine->slots, use);
    }
  }
  routine->symbol = format(arena, "pragmacc_body_%s_%s", function->name, text_hash(arena, &all));
  return routine;
}

const char *routine_slot(Arena *arena, const Routine *routine, int slot) {
  return format(arena, "%s[%d]", routine->symbol, slot);
}

Routines routines_needed(Arena *arena, Node *code) {
  Routines needed = {0};
  Nodes bodies = {0};
  PUSH(arena, bodies, code);
  FOR_EACH(body, bodies)
    FOR_EACH_OF(node, nodes_under(arena, body)) {
      if (node->var && node->var->routine) PUSH_UNIQUE(arena, needed, node->var->routine);
      if (node->kind != NODE_FUNCTION) continue;
      FOR_EACH(routine, node->function->routines) PUSH_UNIQUE(arena, needed, routine);
      if (node->function->body) PUSH_UNIQUE(arena, bodies, node->function->body);
    }
  return needed;
}
