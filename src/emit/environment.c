/* The struct in which the user's variables travel. It holds only arithmetic values and void pointers, so that
 * it can be declared before any of the user's types. */
#include "base/lexer.h"
#include "emit/emitter.h"
#include "ir/group.h"

static bool is_at_file_scope(const Var *var) { return var->storage == STORAGE_FILE; }
static bool has_value(const Capture *capture) { return capture->is_read || capture->is_written; }

/* The printed name of a size is a macro, and so is that of a task's constant. */
const char *value_field(Emitter *emitter, const Var *var) {
  return format(emitter->arena, "%s%s", var->is_size || emitter->construct->batch ? "pcc_in_" : "",
                print_name(&emitter->printer, var));
}

const char *delivery_field(Emitter *emitter, const Var *var) {
  return format(emitter->arena, "pcc_at_%s", print_name(&emitter->printer, var));
}

const char *address_field(Emitter *emitter, Var *var) {
  const Capture *capture = find_capture(emitter->captures, var);
  if (capture->by_address) return value_field(emitter, var);
  if (emitter->construct->stage.is_queued && !capture_passes_address(capture))
    internal_error("a guard needs an address that no group passes");
  PUSH_UNIQUE(emitter->arena, emitter->located, var);
  return delivery_field(emitter, var);
}

bool is_delivered(const Emitter *emitter, const Capture *capture) {
  return capture->is_written && emitter->launch &&
         (emitter->construct->stage.is_queued || is_at_file_scope(capture->var));
}

static bool has_address(const Emitter *emitter, const Capture *capture) {
  return !capture->by_address &&
         (CONTAINS(emitter->located, capture->var) || is_delivered(emitter, capture) ||
          (emitter->construct->stage.is_queued && capture_passes_address(capture)));
}

/* A local variable that has no need of its address may not have one. */
static bool site_passes_address(const Emitter *emitter, const Capture *capture) {
  return CONTAINS(emitter->located, capture->var) ||
         (is_delivered(emitter, capture) && is_at_file_scope(capture->var));
}

void start_body(Emitter *emitter, Failure failure) {
  Text *text = NEW(emitter->arena, Text, .arena = emitter->arena, .indent = emitter->out->indent);
  emitter->body = (Body){failure, redirect(emitter, text)};
}

/* Those that are no members. */
static Table names_in(Arena *arena, const Text *code) {
  Table names = {0};
  Lexer lexer = {arena, source_new(arena, "", text_string(code), (int)code->length), 0};
  for (Token token, before = {.text = ""}; (token = lexer_next(&lexer)).kind != TOKEN_END; before = token)
    if (token.kind == TOKEN_NAME && !word_in(before.text, ". ->"))
      table_put_name(arena, &names, token.text, token.text);
  return names;
}

static void unpack(Emitter *emitter, const Table *used, const Var *var, Type *type, bool is_read) {
  const char *name = print_name(&emitter->printer, var), *declaration = declaration_of(emitter, type, name);
  if (used && !table_find_name(used, name)) return;
  if (!is_read)
    LINE(emitter, "%s%s;", declaration, type_is_scalar(type) ? " = 0" : "");
  else if (type->kind == TYPE_POINTER && emitter->printer.on_device)
    LINE(emitter, "%s = (%s)pcc_env->%s;", declaration, declaration_of(emitter, type, ""),
         value_field(emitter, var));
  else
    LINE(emitter, "%s = pcc_env->%s;", declaration, value_field(emitter, var));
}

void emit_unpack(Emitter *emitter, const Table *used) {
  FOR_EACH(capture, emitter->captures) {
    Type *type = capture->var->type;
    if (capture->var->is_size && !emitter->printer.on_device) continue;
    if (capture->by_address) type = type_pointer_to(emitter->arena, type_is_array(type) ? type->base : type);
    unpack(emitter, used, capture->var, type,
           emitter->construct->group ? has_value(capture) : capture->is_read);
  }
  if (emitter->launch)
    FOR_EACH(hoist, emitter->launch->hoisted) unpack(emitter, used, hoist.var, hoist.var->type, true);
}

void end_body(Emitter *emitter) {
  const Text *code = redirect(emitter, emitter->body.outer);
  Table used = names_in(emitter->arena, code);
  emit_unpack(emitter, &used);
  if (emitter->body.copies.count > 0)
    LINE(emitter, "pragmacc_int %s;", join(emitter->arena, emitter->body.copies, ", "));
  text_append(emitter->out, text_string(code), code->length);
}

static const char *member(Emitter *emitter, const Var *var, bool by_address) {
  const char *name = value_field(emitter, var);
  const char *qualifier =
      emitter->launch && CONTAINS(emitter->launch->unaliased, (Var *)var) ? "__restrict " : "";
  return by_address || var->type->kind == TYPE_POINTER ? format(emitter->arena, "void *%s%s", qualifier, name)
                                                       : declaration_of(emitter, var->type, name);
}

static void add_clause_members(const Emitter *emitter, Strings *members) {
  Arena *arena = emitter->arena;
  const Directive *directive = emitter->construct->directive;
  if (directive->threads) PUSH(arena, *members, "pragmacc_int pragmacc_threads");
  if (directive->time_tile) PUSH(arena, *members, "pragmacc_int pragmacc_time_tile");
  if (directive->tile.count) PUSH(arena, *members, "pragmacc_int pragmacc_tile[3]");
  if (directive->block.count) PUSH(arena, *members, "pragmacc_int pragmacc_block[3]");
  if (!emitter->launch) return;
  if (may_be_undone(emitter->nest)) PUSH(arena, *members, "pragmacc_stop *pcc_stop");
  if (emitter->construct->unit->options.verify) PUSH(arena, *members, "struct pragmacc_check *pcc_check");
  FOR_EACH(array, emitter->nest->arrays)
    if (array_needs_ends(array))
      PUSH(arena, *members, format(arena, "void *pragmacc_section_%d[2]", array_index));
}

/* The variables come first, so that initialisers need no names. An empty struct has another size in C++. */
const char *environment_members(Emitter *emitter) {
  Arena *arena = emitter->arena;
  Strings members = {0};
  FOR_EACH(capture, emitter->captures) {
    if (has_value(capture)) PUSH(arena, members, member(emitter, capture->var, capture->by_address));
    if (has_address(emitter, capture))
      PUSH(arena, members, format(arena, "void *%s", delivery_field(emitter, capture->var)));
  }
  if (members.count == 0) PUSH(arena, members, "char pcc_nothing");
  if (emitter->launch)
    FOR_EACH(hoist, emitter->launch->hoisted) PUSH(arena, members, member(emitter, hoist.var, false));
  if (!emitter->construct->batch) add_clause_members(emitter, &members);
  return format(arena, "%s;", join(arena, members, "; "));
}

const char *users_value(Arena *arena, const Capture *capture) {
  const Var *var = capture->var;
  const char *prefix = capture->by_address && !type_is_array(var->type)         ? "(void *)&"
                       : capture->by_address || var->type->kind == TYPE_POINTER ? "(void *)"
                                                                                : "";
  return format(arena, "%s%s", prefix, var->spelling ? var->spelling : var->name);
}

/* A variable that may be left as it was is captured too, and written back whatever happened. A test would
 * make the compiler warn that it may be uninitialised. */
const char *site_environment(Emitter *emitter) {
  Arena *arena = emitter->arena;
  Strings parts = {0};
  FOR_EACH(capture, emitter->captures) {
    bool is_local = !is_at_file_scope(capture->var);
    if (has_value(capture))
      PUSH(arena, parts,
           is_local ? format(arena, capture->is_read ? "%s" : "PRAGMACC_MAY_BE_UNSET(%s)",
                             users_value(arena, capture))
                    : "0");
    if (has_address(emitter, capture))
      PUSH(arena, parts,
           is_local && site_passes_address(emitter, capture)
               ? format(arena, "(void *)&%s", capture->var->name)
               : "0");
  }
  return initialisers(arena, parts);
}

const char *file_scope_capture(const Emitter *emitter) {
  FOR_EACH(capture, emitter->captures)
    if (is_at_file_scope(capture->var) && construct_has_call_site(emitter->construct))
      return format(emitter->arena, "pragmacc_capture_%d(pcc_env);", emitter->id);
  return NULL;
}

/* The call site cannot name them: they may be hidden there, or declared after it. */
void emit_file_scope_capture(Emitter *emitter) {
  if (!file_scope_capture(emitter)) return;
  LINE(emitter, "PRAGMACC_INLINE void pragmacc_capture_%d(struct pragmacc_environment_%d *pragmacc_env) {",
       emitter->id, emitter->id);
  FOR_EACH(capture, emitter->captures) {
    const Var *var = capture->var;
    if (!is_at_file_scope(var)) continue;
    if (var->declaration) LINE(emitter, "%s;", var->declaration);
    if (has_value(capture))
      LINE(emitter, "pragmacc_env->%s = %s;", value_field(emitter, var),
           users_value(emitter->arena, capture));
    if (site_passes_address(emitter, capture))
      LINE(emitter, "pragmacc_env->%s = (void *)&%s;", delivery_field(emitter, var),
           var->address ? var->spelling : var->name);
  }
  LINE(emitter, "}");
}

void emit_fetches(Emitter *emitter) {
  FOR_EACH(capture, emitter->captures) {
    const char *at = delivery_field(emitter, capture->var), *value = value_field(emitter, capture->var);
    if (is_delivered(emitter, capture)) LINE(emitter, "PRAGMACC_FETCH(pcc_env->%s, pcc_env->%s);", value, at);
  }
}

void emit_deliveries(Emitter *emitter) {
  FOR_EACH(capture, emitter->captures)
    if (is_delivered(emitter, capture))
      LINE(emitter, "PRAGMACC_DELIVER%s(pcc_env->%s, pcc_env->%s);",
           is_at_file_scope(capture->var) ? "_CHANGE" : "", value_field(emitter, capture->var),
           delivery_field(emitter, capture->var));
}

void emit_site_copies(Emitter *emitter, bool is_inward) {
  FOR_EACH(capture, emitter->captures) {
    const char *name = capture->var->name;
    if (!capture->is_written || is_at_file_scope(capture->var) ||
        (is_delivered(emitter, capture) && site_passes_address(emitter, capture)))
      continue;
    const char *field =
        format(emitter->arena, "pragmacc_env_%d.%s", emitter->id, value_field(emitter, capture->var));
    if (is_inward)
      LINE(emitter, "%s = %s;", field, users_value(emitter->arena, capture));
    else
      LINE(emitter, "%s = (__typeof__(%s))%s;", name, name, field);
  }
}
