/* A group: its postponed statements, its clones, and the function that runs in place of its statements. */
#include "ir/group.h"

#include "emit/emitter.h"

static void name_callee(Emitter *emitter, Node *call, const char *name) {
  KID(call, 0) = node_literal(emitter->arena, &type_void, name);
}

static const char *clone_name(Emitter *emitter, const Clone *clone) {
  return format(emitter->arena, "pragmacc_%s_in_%d", clone->function->name, emitter->id);
}

static void name_stage(Emitter *emitter, StageCall launch) {
  int id = launch.stage->id;
  name_callee(emitter, launch.call,
              yields_to_queue(launch.stage) ? "PRAGMACC_OPTIONAL_STAGE" : "PRAGMACC_STAGE");
  KID(launch.call, 1) = node_literal(emitter->arena, &type_void, format(emitter->arena, "_%d", id));
  if (launch.original)
    name_callee(emitter, launch.original, format(emitter->arena, "pragmacc_original_%d", id));
  const char *check = emitter->construct->unit->options.verify
                          ? format(emitter->arena, ", pragmacc_finish_check(&pragmacc_check_%d)", id)
                          : "";
  *launch.ending =
      *node_literal(emitter->arena, &type_void, format(emitter->arena, "PRAGMACC_END(_%d)%s", id, check));
}

static Node *all_code(Arena *arena, const Group *group) {
  Node *code = NODE(arena, NODE_BLOCK, NULL, group->body);
  FOR_EACH(clone, group->clones) PUSH(arena, code->kids, clone->body);
  FOR_EACH(postponed, group->postponed) PUSH(arena, code->kids, postponed->body);
  return code;
}

static void name_everything(Emitter *emitter, Node *code) {
  const Group *group = emitter->construct->group;
  FOR_EACH(launch, group->launches) name_stage(emitter, launch);
  FOR_EACH(clone, group->clones)
    FOR_EACH(call, clone->calls) name_callee(emitter, call, clone_name(emitter, clone));
  FOR_EACH(postponed, group->postponed)
    name_callee(emitter, postponed->call,
                format(emitter->arena, "pragmacc_postpone_%d_%d", emitter->id, postponed_index));
  reserve_all_names(emitter, code);
}

static const char *declared(Emitter *emitter, const Var *var) {
  return declaration_of(emitter, var->type, print_name(&emitter->printer, var));
}

static const char *parameter_list(Emitter *emitter, Vars parameters) {
  Strings parts = {0};
  PUSH(emitter->arena, parts, "pragmacc_group *pcc_group");
  FOR_EACH(parameter, parameters) PUSH(emitter->arena, parts, declared(emitter, parameter));
  return join(emitter->arena, parts, ", ");
}

/* One copy, so that its bits are the same whether it waits or not. */
static void emit_postponed_statement(Emitter *emitter, const Postponed *postponed, const char *name) {
  LINE(emitter, "struct %s {", name);
  FOR_EACH(parameter, postponed->parameters) LINE(emitter, "%s;", declared(emitter, parameter));
  LINE(emitter, "};");
  LINE(emitter,
       "static __attribute__((__noinline__)) void %s(void *pcc_environment, const void *pcc_partial) {",
       name);
  FOR_EACH(parameter, postponed->parameters)
    LINE(emitter, "%s = ((struct %s *)pcc_environment)->%s;", declared(emitter, parameter), name,
         print_name(&emitter->printer, parameter));
  emit_callees(emitter, postponed->body);
  LINE(emitter, "(void)pcc_partial;");
  emit_users_code(emitter, postponed->body);
  LINE(emitter, "}");
}

static void emit_postponed(Emitter *emitter, const Postponed *postponed, int index) {
  const char *name = format(emitter->arena, "pragmacc_statement_%d_%d", emitter->id, index);
  emit_postponed_statement(emitter, postponed, name);
  LINE(emitter, "static __inline__ void pragmacc_postpone_%d_%d(%s) {", emitter->id, index,
       parameter_list(emitter, postponed->parameters));
  LINE(emitter, "struct %s pcc_values;", name);
  FOR_EACH(parameter, postponed->parameters)
    LINE(emitter, "pcc_values.%s = %s;", print_name(&emitter->printer, parameter),
         print_name(&emitter->printer, parameter));
  FOR_EACH(address, postponed->addresses)
    LINE(emitter, "pragmacc_claim(%s, %lld, PRAGMACC_HOST_WRITES);", print_name(&emitter->printer, address),
         (long long)address->type->base->size);
  if (emitter->construct->group->logs_writes) LINE(emitter, "pragmacc_lose_track(pcc_group);");
  LINE(emitter, "if (pcc_group->is_waiting && pragmacc_start_entry(pcc_group, 0)) {");
  FOR_EACH(address, postponed->addresses)
    LINE(emitter, "pragmacc_add_result(pcc_group, %s, %lld, %s);", print_name(&emitter->printer, address),
         (long long)address->type->base->size, FLAGS(emitter->arena, data_flag(address->type->base)));
  LINE(emitter, "pragmacc_postpone(pcc_group, %s, &pcc_values, sizeof pcc_values);", name);
  LINE(emitter, "} else {");
  LINE(emitter, "%s(&pcc_values, 0);", name);
  LINE(emitter, "}");
  LINE(emitter, "}");
}

static const char *clone_head(Emitter *emitter, const Clone *clone) {
  const char *declarator = format(emitter->arena, "%s(%s)", clone_name(emitter, clone),
                                  parameter_list(emitter, clone->function->parameters));
  return format(emitter->arena, "static __inline__ %s",
                declaration_of(emitter, clone->function->type->base, declarator));
}

static void emit_clones(Emitter *emitter) {
  const Group *group = emitter->construct->group;
  FOR_EACH(clone, group->clones) LINE(emitter, "%s;", clone_head(emitter, clone));
  FOR_EACH(clone, group->clones) {
    LINE(emitter, "%s {", clone_head(emitter, clone));
    emit_externals(emitter, clone->body);
    emit_users_code(emitter, clone->body);
    LINE(emitter, "}");
  }
}

static void emit_clauses(Emitter *emitter) {
  const Directive *directive = emitter->construct->directive;
  if (directive->threads) LINE(emitter, "pcc_group->threads = pcc_env->pragmacc_threads;");
  if (directive->time_tile) LINE(emitter, "pcc_group->time_tile = pcc_env->pragmacc_time_tile;");
  if (directive->tile.count)
    LINE(emitter,
         "__builtin_memcpy(pcc_group->tile, pcc_env->pragmacc_tile, sizeof pcc_env->pragmacc_tile);");
  if (directive->block.count)
    LINE(emitter,
         "__builtin_memcpy(pcc_group->block, pcc_env->pragmacc_block, sizeof pcc_env->pragmacc_block);");
}

static void emit_group_entry(Emitter *emitter) {
  const Construct *construct = emitter->construct;
  LINE(emitter, "PRAGMACC_ENTRY(_%d) {", emitter->id);
  LINE(emitter, "PRAGMACC_GROUP(%s);", quoted(emitter->arena, construct->name));
  if (construct->group->logs_writes) LINE(emitter, "PRAGMACC_LOG_WRITES;");
  emit_externals(emitter, construct->group->body);
  emit_clauses(emitter);
  start_body(emitter, FAILURE_FALLS_BACK);
  emit_start_of_tuning(emitter);
  emit_users_code(emitter, construct->group->body);
  emit_end_of_tuning(emitter);
  FOR_EACH(capture, emitter->captures)
    if (capture->is_written)
      LINE(emitter, "pcc_env->%s = %s%s;", value_field(emitter, capture->var),
           capture->var->type->kind == TYPE_POINTER ? "(void *)" : "",
           print_name(&emitter->printer, capture->var));
  end_body(emitter);
  LINE(emitter, "return 1;");
  LINE(emitter, "}");
}

/* The variables that the group captures by address are plain ones in a clone of their own function. */
void emit_group(Emitter *emitter) {
  const Group *group = emitter->construct->group;
  name_everything(emitter, all_code(emitter->arena, group));
  Table indirect = emitter->printer.indirect;
  emitter->printer.indirect = (Table){0};
  FOR_EACH(postponed, group->postponed) emit_postponed(emitter, postponed, postponed_index);
  emit_clones(emitter);
  emitter->printer.indirect = indirect;
  emit_group_variants(emitter);
  emit_group_entry(emitter);
}

static void emit_original_body(Emitter *emitter) {
  Arena *arena = emitter->arena;
  FOR_EACH(capture, emitter->captures) {
    Type *type = capture->var->type;
    const char *name = print_name(&emitter->printer, capture->var);
    if (capture->by_address)
      LINE(emitter, "%s = pcc_at_%s;",
           declaration_of(emitter, type_pointer_to(arena, type_is_array(type) ? type->base : type), name),
           name);
    else
      LINE(emitter, "%s;", declaration_of(emitter, type, name));
    if (!capture->by_address && (capture->is_read || capture->is_written))
      LINE(emitter, "__builtin_memcpy(&%s, pcc_at_%s, sizeof %s);", name, name, name);
  }
  emit_users_code(emitter, emitter->construct->stage.original);
  FOR_EACH(capture, emitter->captures) {
    const char *name = print_name(&emitter->printer, capture->var);
    if (capture->is_written) LINE(emitter, "__builtin_memcpy(pcc_at_%s, &%s, sizeof %s);", name, name, name);
  }
}

void emit_original(Emitter *stage) {
  Emitter emitter = emitter_for(stage->construct, stage->out);
  Strings parameters = {0};
  emitter.printer.mirrored = stage->printer.mirrored;
  emitter.captures = stage->construct->stage.original_variables;
  reserve_all_names(&emitter, stage->construct->stage.original);
  FOR_EACH(capture, emitter.captures)
    if (capture->is_read || capture->is_written)
      PUSH(stage->arena, parameters,
           format(stage->arena, "void *pcc_at_%s", print_name(&emitter.printer, capture->var)));
  LINE(&emitter, "static __attribute__((__noinline__, __unused__)) void pragmacc_original_%d(%s) {",
       stage->id, parameters.count ? join(stage->arena, parameters, ", ") : "void");
  emit_externals(&emitter, stage->construct->stage.original);
  emit_original_body(&emitter);
  LINE(&emitter, "}");
  stage->printer.mirrored = emitter.printer.mirrored;
}
