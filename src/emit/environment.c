/* The struct in which the user's variables travel. It holds only arithmetic values and void pointers, so that
 * it can be declared before any of the user's types. */
#include "emit/emitter.h"
#include "ir/graph.h"
#include "ir/group.h"
#include "ir/recursion.h"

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

const char *value_field(Emitter *emitter, const Var *var) {
  return format(emitter->arena, "pcc_in_%s", print_name(&emitter->printer, var));
}

const char *passed_address_field(Emitter *emitter, const Capture *capture) {
  return capture->by_address
             ? value_field(emitter, capture->var)
             : format(emitter->arena, "pcc_at_%s", print_name(&emitter->printer, capture->var));
}

const char *address_field(Emitter *emitter, Var *var) {
  const Capture *capture = find_capture(emitter->captures, var);
  if (!capture->by_address) PUSH_UNIQUE(emitter->arena, emitter->located, var);
  return passed_address_field(emitter, capture);
}

const char *declaration_of(Emitter *emitter, const Type *type, const char *name) {
  return print_declaration(&emitter->printer, type, name);
}

void start_function(Emitter *emitter, bool is_estimating) {
  emitter->defined = emitter->checked = (Table){0};
  emitter->is_estimating = is_estimating;
}

static void unpack(Emitter *emitter, const Var *var, Type *type, bool has_value) {
  const char *declaration = declaration_of(emitter, type, print_name(&emitter->printer, var));
  if (!has_value)
    LINE(emitter, "%s;", type_is_scalar(type) ? format(emitter->arena, "%s = 0", declaration) : declaration);
  else if (type->kind == TYPE_POINTER)
    LINE(emitter, "%s = (%s)pcc_env->%s;", declaration, declaration_of(emitter, type, ""),
         value_field(emitter, var));
  else
    LINE(emitter, "%s = pcc_env->%s;", declaration, value_field(emitter, var));
}

void emit_unpack(Emitter *emitter, bool with_hoisted) {
  FOR_EACH(capture, emitter->captures) {
    Type *type = capture->var->type;
    if (capture->var->is_size && !emitter->printer.on_device) continue;
    if (capture->by_address) type = type_pointer_to(emitter->arena, type_is_array(type) ? type->base : type);
    unpack(emitter, capture->var, type, capture->is_read);
  }
  if (with_hoisted)
    FOR_EACH(hoist, emitter->launch->hoisted) unpack(emitter, hoist.var, hoist.var->type, true);
}

static void emit_field(Emitter *emitter, const Var *var, bool by_address, Text *out) {
  const char *name = value_field(emitter, var);
  if (by_address || var->type->kind == TYPE_POINTER)
    text_line(out, "void *%s;", name);
  else
    text_line(out, "%s;", declaration_of(emitter, var->type, name));
}

void emit_environment(Emitter *emitter, Text *out) {
  const Construct *construct = emitter->construct;
  text_line(out, "struct pragmacc_environment_%d {", emitter->id);
  text_line(out, "pragmacc_int pragmacc_threads, pragmacc_tile;");
  if (construct->group) text_line(out, "pragmacc_int pragmacc_time_tile, pragmacc_tiles[PRAGMACC_AXES];");
  if (construct->stage.is_queued) text_line(out, "struct pragmacc_queue *pragmacc_waiting;");
  if (unit_has_remote_target(construct->unit)) text_line(out, "pragmacc_int pragmacc_block[3];");
  if (construct->unit->options.verify) text_line(out, "struct pragmacc_check *pcc_check;");
  FOR_EACH(capture, emitter->captures)
    if (capture->is_read || capture->is_written) emit_field(emitter, capture->var, capture->by_address, out);
  if (emitter->launch)
    FOR_EACH(hoist, construct->launch->hoisted) emit_field(emitter, hoist.var, false, out);
  FOR_EACH(capture, emitter->captures)
    if (CONTAINS(emitter->located, capture->var) ||
        (construct->stage.is_queued && !capture->by_address && capture_passes_address(capture)))
      text_line(out, "void *%s;", passed_address_field(emitter, capture));
  if (emitter->launch)
    FOR_EACH(array, construct->launch->nest->arrays)
      if (array_needs_ends(array)) text_line(out, "void *pragmacc_section_%d[2];", array_index);
  text_line(out, "};");
}

static bool is_at_file_scope(const Var *var) { return var->storage == STORAGE_FILE; }

/* A variable that may be left as it was is captured too, and written back whatever happened. A test here
 * would make the compiler warn that it may be uninitialised. */
void emit_capture(Emitter *emitter, const char *to, bool at_file_scope) {
  FOR_EACH(capture, emitter->captures) {
    const Var *var = capture->var;
    if (var->declaration && at_file_scope) LINE(emitter, "%s;", var->declaration);
    if (is_at_file_scope(var) != at_file_scope || !(capture->is_read || capture->is_written)) continue;
    const char *prefix = capture->by_address && !type_is_array(var->type)         ? "(void *)&"
                         : capture->by_address || var->type->kind == TYPE_POINTER ? "(void *)"
                                                                                  : "";
    LINE(emitter, "%s%s = %s%s;", to, value_field(emitter, var), prefix,
         var->spelling ? var->spelling : var->name);
  }
  FOR_EACH(var, emitter->located)
    if (is_at_file_scope(var) == at_file_scope)
      LINE(emitter, "%s%s = (void *)&%s;", to, address_field(emitter, var), var->name);
}

void emit_release(Emitter *emitter, const char *from, bool at_file_scope) {
  FOR_EACH(capture, emitter->captures) {
    const char *name = capture->var->name;
    if (is_at_file_scope(capture->var) != at_file_scope || !capture->is_written) continue;
    const char *field = format(emitter->arena, "%s%s", from, value_field(emitter, capture->var));
    const char *test = at_file_scope ? format(emitter->arena, "if (__builtin_memcmp(&%s, &%s, sizeof %s)) ",
                                              name, field, name)
                                     : "";
    LINE(emitter, "%s%s = (__typeof__(%s))%s;", test, name, name, field);
  }
}
