/* What printing any construct needs: names, declarations, and the user's own statements. */
#include "emit/emitter.h"
#include "ir/graph.h"
#include "ir/group.h"
#include "ir/recursion.h"
#include "ir/walk.h"

Captures captures_of(const Construct *construct) {
  if (construct->launch) return construct->launch->nest->captures;
  return construct->group   ? construct->group->captures
         : construct->batch ? construct->batch->captures
                            : (Captures){0};
}

Emitter emitter_for(Construct *construct, Text *out) {
  Arena *arena = construct->unit->arena;
  const Launch *launch = construct->launch;
  Emitter emitter = {construct,
                     arena,
                     {arena, out, .prefix = format(arena, "pragmacc_%d", construct->id)},
                     out,
                     construct->id,
                     launch,
                     launch ? launch->nest : NULL,
                     captures_of(construct)};
  if (launch || construct->recursion)
    emitter.environment = launch ? launch->environment : construct->recursion->environment;
  return emitter;
}

Text *redirect(Emitter *emitter, Text *out) {
  Text *before = emitter->out;
  emitter->out = emitter->printer.out = out;
  return before;
}

const char *declaration_of(Emitter *emitter, const Type *type, const char *name) {
  return print_declaration(&emitter->printer, type, name);
}

const char *initialisers(Arena *arena, Strings parts) {
  while (parts.count > 0 && word_in(LAST(parts), "0 {0}")) parts.count--;
  return parts.count > 0 ? join(arena, parts, ", ") : "0";
}

const char *flag_list(Arena *arena, const char *const *names, int count) {
  Strings flags = {0};
  for (int i = 0; i < count; i++)
    if (names[i] && !same(names[i], "0")) PUSH(arena, flags, names[i]);
  return flags.count ? join(arena, flags, " | ") : "0";
}

static void reserve_type_names(Emitter *emitter, const Type *type) {
  for (; type; type = type->base)
    if (type->kind == TYPE_RECORD && type->name) print_reserve(&emitter->printer, type->name);
}

void reserve_names(Emitter *emitter, Node *code) {
  FOR_EACH_OF(node, nodes_under(emitter->arena, code)) {
    if (node->kind == NODE_FUNCTION) print_reserve(&emitter->printer, node->function->name);
    reserve_type_names(emitter, node->var ? node->var->type : node->type);
  }
  FOR_EACH(capture, emitter->captures) reserve_type_names(emitter, capture->var->type);
  FOR_EACH(capture, emitter->captures) {
    print_name(&emitter->printer, capture->var);
    if (capture->by_address)
      table_put_pointer(emitter->arena, &emitter->printer.indirect, capture->var, capture);
  }
}

void reserve_all_names(Emitter *emitter, Node *code) {
  FOR_EACH_OF(node, nodes_under(emitter->arena, code))
    if (node->var && node->var->storage == STORAGE_FILE && !node->var->address)
      print_name(&emitter->printer, node->var);
  reserve_names(emitter, code);
}

void emit_callees(Emitter *emitter, Node *code) {
  VEC(Function *) declared = {0};
  FOR_EACH_OF(node, nodes_under(emitter->arena, code)) {
    if (node->kind != NODE_FUNCTION || node->function->at_file_scope ||
        starts_with(node->function->name, "__builtin") || CONTAINS(declared, node->function))
      continue;
    PUSH(emitter->arena, declared, node->function);
    LINE(emitter, "extern %s;", declaration_of(emitter, node->function->type, node->function->name));
  }
}

void emit_externals(Emitter *emitter, Node *code) {
  Vars declared = {0};
  FOR_EACH_OF(node, nodes_under(emitter->arena, code))
    if (node->var && node->var->declaration) PUSH_UNIQUE(emitter->arena, declared, node->var);
  FOR_EACH(var, declared) LINE(emitter, "%s;", var->declaration);
  emit_callees(emitter, code);
}

void emit_users_code(Emitter *emitter, const Node *statement) {
  emitter->printer.marks_lines = true;
  print_body(&emitter->printer, statement);
  emitter->printer.marks_lines = false;
  LINE(emitter, "#line 1 \"<pragmacc>\"");
}
