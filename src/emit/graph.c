/* For each task of a batch: a function that runs it, and one that describes what its code uses. */
#include "emit/graph.h"

#include "ir/variants.h"
#include "ir/walk.h"

#define BATCH "pcc_batch"

static const char *use_name(bool is_write) { return is_write ? "PRAGMACC_WRITES" : "PRAGMACC_READS"; }

static bool is_indirect(const Emitter *emitter, const Var *var) {
  return table_find_pointer(&emitter->printer.indirect, var);
}

const char *task_address_of(Emitter *emitter, const Var *var) {
  if (var->address) return var->address;
  return format(emitter->arena, "%s%s", is_indirect(emitter, var) ? "" : "&",
                print_name(&emitter->printer, var));
}

void emit_need(Emitter *emitter, const char *address, const Type *type) {
  if (emitter->body.failure == FAILURE_ORDERS_TASK)
    LINE(emitter, "pragmacc_use_bytes(" BATCH ", (pragmacc_int)(%s), %lld, PRAGMACC_NEEDS);", address,
         (long long)type->size);
}

void emit_need_of_variable(Emitter *emitter, const Var *var) {
  if (emitter->body.failure == FAILURE_ORDERS_TASK && var && !var->is_size && !var->is_const &&
      (var->storage == STORAGE_FILE || is_indirect(emitter, var)))
    emit_need(emitter, task_address_of(emitter, var), var->type);
}

static void emit_array_use(Emitter *emitter, const char *array, const char *use) {
  emit_check(emitter, format(emitter->arena, "!pragmacc_use_array(" BATCH ", &%s, %s)", array, use), "");
}

void emit_need_of_array(Emitter *emitter, const char *array) {
  if (emitter->body.failure == FAILURE_ORDERS_TASK) emit_array_use(emitter, array, "PRAGMACC_NEEDS");
}

/* A scalar that no pointer reaches has a copy while its task runs, which the compiler keeps in a register. */
static bool is_copied(const Capture *capture) {
  return capture->by_address && !var_is_in_memory(capture->var);
}

/* Pointers are copied as bytes, since the user's may point to a type with other qualifiers. */
static void emit_copy(Emitter *emitter, const Var *var, bool is_inward) {
  const char *own = format(emitter->arena, "&%s", print_name(&emitter->printer, var)),
             *shared = format(emitter->arena, "pcc_env->%s", value_field(emitter, var));
  LINE(emitter, "__builtin_memcpy(%s, %s, sizeof %s);", is_inward ? own : shared, is_inward ? shared : own,
       own + 1);
}

static void emit_variables(Emitter *emitter, const Task *task, bool makes_copies) {
  Captures all = emitter->captures, own = {0};
  Vars copied = {0};
  emitter->printer.indirect = (Table){0};
  FOR_EACH(capture, all) {
    if (!CONTAINS(task->variables, capture->var) && !CONTAINS(task->constants, capture->var)) continue;
    if (makes_copies && is_copied(capture)) {
      PUSH(emitter->arena, copied, capture->var);
      continue;
    }
    PUSH(emitter->arena, own, capture);
    if (capture->by_address)
      table_put_pointer(emitter->arena, &emitter->printer.indirect, capture->var, capture);
  }
  emitter->captures = own;
  emit_unpack(emitter, NULL);
  emitter->captures = all;
  FOR_EACH(var, copied)
    LINE(emitter, "%s = 0;", declaration_of(emitter, var->type, print_name(&emitter->printer, var)));
  FOR_EACH(var, copied)
    if (task_touches(task, var, false)) emit_copy(emitter, var, true);
}

static void emit_runner(Emitter *emitter, const Task *task, int index, InnerSites inner) {
  LINE(emitter, "static void pragmacc_task_%d_%d(const void *pcc_environment) {", emitter->id, index);
  LINE(emitter, "const struct pragmacc_environment_%d *pcc_env = pcc_environment;", emitter->id);
  emit_externals(emitter, task->statement);
  emit_variables(emitter, task, true);
  emit_users_code(emitter, task_body(emitter, task, inner));
  FOR_EACH(var, task->variables)
    if (is_copied(find_capture(emitter->captures, var)) && task_touches(task, var, true))
      emit_copy(emitter, var, false);
  LINE(emitter, "}");
}

static const char *size_of_variable(Emitter *emitter, const Var *var) {
  if (var->storage == STORAGE_FILE && !var->address)
    return format(emitter->arena, "sizeof %s", print_name(&emitter->printer, var));
  if (var->type->kind != TYPE_VLA) return format(emitter->arena, "%lld", (long long)var->type->size);
  return format(emitter->arena, "%s * %lld", print_operand(&emitter->printer, var->type->count),
                (long long)type_fixed_element(var->type)->size);
}

/* The others have edges by their names. */
static void emit_touch(Emitter *emitter, Touch touch) {
  Arena *arena = emitter->arena;
  if (touch.var->storage != STORAGE_FILE && !is_indirect(emitter, touch.var)) return;
  if (touch.var->declaration) LINE(emitter, "%s;", touch.var->declaration);
  LINE(emitter, "pragmacc_use_bytes(" BATCH ", (pragmacc_int)%s%s, %s, %s);",
       task_address_of(emitter, touch.var),
       touch.offset ? format(arena, " + %lld", (long long)touch.offset) : "",
       touch.size ? format(arena, "%lld", (long long)touch.size) : size_of_variable(emitter, touch.var),
       use_name(touch.is_write));
}

static void emit_task_guards(Emitter *emitter) {
  emitter->tables = (Tables){0};
  emit_guards(emitter);
  if (!emitter->tables.guarded) return;
  LINE(emitter, "const pragmacc_loop pcc_guards = {");
  LINE(emitter, "{0}, %d,", emitter->tables.guarded);
  emit_tables(emitter);
  LINE(emitter, "};");
  emit_check(emitter,
             format(emitter->arena, "!pragmacc_guards_hold(&pcc_guards, (const pragmacc_int[])%s)",
                    value_list(emitter)),
             "");
}

/* A table of rows is walked only once it is final. */
static void emit_extents(Emitter *emitter, const Nest *trial) {
  Captures all = emitter->captures;
  emitter->nest = trial;
  emitter->captures = trial->captures;
  emitter->body = (Body){FAILURE_ORDERS_TASK};
  emit_externals(emitter, trial->loop);
  emit_task_guards(emitter);
  for (int level = 0, left = 1; left > 0; level++) {
    left = 0;
    FOR_EACH(array, trial->arrays) {
      left += array->level > level;
      if (!is_described(array) || array->level != level) continue;
      const char *name = format(emitter->arena, "pcc_array_%d", array_index);
      emit_array(emitter, array, name);
      emit_array_use(emitter, name, array->gave_rows ? "PRAGMACC_NEEDS" : use_name(array->is_written));
    }
  }
  emitter->captures = all;
}

static void emit_describer(Emitter *emitter, const Task *task, int index) {
  LINE(emitter, "static __inline__ int pragmacc_describe_%d_%d(pragmacc_batch *" BATCH ") {", emitter->id,
       index);
  LINE(emitter, "const struct pragmacc_environment_%d *pcc_env = " BATCH "->environment;", emitter->id);
  emit_variables(emitter, task, false);
  FOR_EACH(touch, task->effects.touches) emit_touch(emitter, touch);
  if (task->extents) emit_extents(emitter, task->extents);
  LINE(emitter, "return %s;", task->extents ? "PRAGMACC_DERIVED" : "0");
  LINE(emitter, "}");
}

static const char *site_initialiser(Emitter *emitter, const Construct *construct) {
  return format(emitter->arena, "{.name = %s, .flags = %s, .kind = \"%s\"}",
                quoted(emitter->arena, construct->name),
                construct->directive->target == TARGET_SERIAL ? "PRAGMACC_SERIAL" : "0",
                construct->task ? "task" : "graph");
}

static void emit_own_variants(Emitter *emitter, const Construct *construct, const char *table,
                              const char *site) {
  const Variants *variants = construct->directive->tuning ? construct->directive->tuning->own : NULL;
  if (variants) emit_variants(emitter->out, format(emitter->arena, "%s_variants", table), variants, site);
}

/* Returns its name. */
static const char *emit_task_site(Emitter *emitter, const Task *task, int index) {
  const char *site = format(emitter->arena, "pragmacc_site_%d_%d", emitter->id, index);
  LINE(emitter, "static pragmacc_site %s = %s;", site, site_initialiser(emitter, task->construct));
  emit_own_variants(emitter, task->construct, site, site);
  return site;
}

static void start_entry(Emitter *emitter, Text *declarations, const char *head) {
  text_line(declarations, "static __inline__ %s;", head);
  LINE(emitter, "static __inline__ %s {", head);
}

static void emit_adder(Emitter *emitter, const Task *task, int index, Text *declarations) {
  unsigned long after = 0;
  int id = emitter->id;
  const char *site = emit_task_site(emitter, task, index);
  FOR_EACH(earlier, task->after) after |= 1UL << INDEX_OF(emitter->construct->batch->tasks, earlier);
  start_entry(emitter, declarations,
              format(emitter->arena,
                     "void pragmacc_add_%d_%d(pragmacc_batch *" BATCH ", pragmacc_int pcc_threads)", id,
                     index));
  LINE(emitter,
       "pragmacc_add_job(" BATCH ", &%s, pragmacc_task_%d_%d, 0x%lxUL, pragmacc_describe_%d_%d(" BATCH
       "), pcc_threads);",
       site, id, index, after, id, index);
  LINE(emitter, "}");
}

/* Devices and ranks serve one thread, and --verify puts memory back while it compares. */
static void emit_opener(Emitter *emitter, Text *declarations) {
  const Batch *batch = emitter->construct->batch;
  const Options *options = &emitter->construct->unit->options;
  const char *graph = format(emitter->arena, "pragmacc_graph_%d", emitter->id);
  LINE(emitter, "static pragmacc_graph %s = {%s, %d, %d};", graph, site_initialiser(emitter, batch->graph),
       batch->is_first, options->verify || unit_has_remote_target(emitter->construct->unit));
  emit_own_variants(emitter, batch->graph, graph, format(emitter->arena, "%s.site", graph));
  start_entry(emitter, declarations,
              format(emitter->arena,
                     "void pragmacc_open_%d(pragmacc_batch *" BATCH
                     ", const void *pcc_env, pragmacc_job *pcc_jobs, pragmacc_int pcc_threads)",
                     emitter->id));
  LINE(emitter, "pragmacc_open_batch(" BATCH ", &%s, pcc_env, pcc_jobs, pcc_threads);", graph);
  LINE(emitter, "}");
}

static void emit_lone_task(Emitter *emitter, Text *declarations) {
  const char *site = emit_task_site(emitter, emitter->construct->batch->tasks.items[0], 0);
  start_entry(emitter, declarations,
              format(emitter->arena,
                     "int pragmacc_start_%d(pragmacc_turn *pcc_turn, pragmacc_int pcc_threads)",
                     emitter->id));
  LINE(emitter, "return pragmacc_start_turn(pcc_turn, &%s, pcc_threads);", site);
  LINE(emitter, "}");
}

/* Variables at file scope are used where they are, so they get their names first. */
static void name_everything(Emitter *emitter) {
  Node *code = NODE(emitter->arena, NODE_BLOCK, NULL, emitter->construct->site);
  FOR_EACH(task, emitter->construct->batch->tasks) {
    if (task->extents) PUSH(emitter->arena, code->kids, task->extents->loop);
    FOR_EACH(touch, task->effects.touches)
      PUSH(emitter->arena, code->kids, node_var(emitter->arena, touch.var));
  }
  FOR_EACH(task, emitter->construct->batch->tasks)
    FOR_EACH(constant, task->constants)
      table_put_pointer(emitter->arena, &emitter->printer.names, constant, constant->name);
  reserve_all_names(emitter, code);
}

static void emit_tasks(Emitter *emitter, InnerSites inner, Text *declarations) {
  name_everything(emitter);
  text_line(declarations, "struct pragmacc_environment_%d { %s };", emitter->id,
            environment_members(emitter));
  FOR_EACH(task, emitter->construct->batch->tasks) {
    emit_runner(emitter, task, task_index, inner);
    emit_describer(emitter, task, task_index);
    emit_adder(emitter, task, task_index, declarations);
  }
  emit_opener(emitter, declarations);
}

void emit_batch(Construct *construct, InnerSites inner, Generated *generated, Edits *edits) {
  Arena *arena = construct->unit->arena;
  Text functions = {.arena = arena};
  construct->id = ++generated->count;
  Emitter emitter = emitter_for(construct, &functions);
  bool is_lone = construct->batch->tasks.count == 1;
  if (is_lone)
    emit_lone_task(&emitter, &generated->declarations);
  else
    emit_tasks(&emitter, inner, &generated->declarations);
  text_line(&generated->definitions, "\n/* %s: casper graph */", construct->batch->graph->name);
  print_mirrors(&emitter.printer, &generated->definitions);
  text_add(&generated->definitions, "%s", functions.data);
  PUSH(arena, *edits,
       (Edit){construct->begin, construct->begin.offset, (is_lone ? lone_task_site : batch_site)(&emitter),
              true});
  PUSH(arena, *edits, (Edit){construct->site->end, construct->site->end.offset, "}}"});
}
