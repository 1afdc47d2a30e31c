/* The code above a batch's statements, which describes its tasks one by one. It stands there because sections
 * are C text that only the user's scope and macros give a meaning. */
#include "emit/graph.h"

static void emit_use(Emitter *emitter, const char *address, const char *bytes, const char *use) {
  LINE(emitter, "pragmacc_use_bytes(&pragmacc_batch_%d, (pragmacc_int)(%s), %s, %s);", emitter->id, address,
       bytes, use);
}

static void emit_object_use(Emitter *emitter, const char *lvalue, const char *use) {
  emit_use(emitter, format(emitter->arena, "&(%s)", lvalue),
           format(emitter->arena, "(pragmacc_int)sizeof(%s)", lvalue), use);
}

/* Nothing can write a variable that is captured by value, or not at all. */
static void emit_needs(Emitter *emitter, const ClauseInputs *needs) {
  if (needs->is_opaque) LINE(emitter, "pragmacc_run_pending(&pragmacc_batch_%d);", emitter->id);
  FOR_EACH(input, needs->inputs) {
    const Capture *capture = input.var ? find_capture(emitter->captures, input.var) : NULL;
    bool may_change = !input.var || var_is_in_memory(input.var) || (capture && capture->by_address);
    if (may_change && !needs->is_opaque) emit_object_use(emitter, input.text, "PRAGMACC_NEEDS");
  }
}

/* Row by row, so that neighbouring columns of one array are apart. */
static void emit_range(Emitter *emitter, const TaskSection *section, const char *array, int level) {
  Arena *arena = emitter->arena;
  SectionRange range = section->section.ranges.items[level];
  const char *at = format(arena, "pragmacc_at%d", level), *left = format(arena, "pragmacc_left%d", level);
  bool is_last = level + 1 == section->section.ranges.count;
  LINE(emitter, "{ pragmacc_int %s = (pragmacc_int)(%s), %s = (pragmacc_int)(%s);", at, range.first, left,
       range.count);
  if (is_last || (section->tables >> level & 1)) {
    LINE(emitter, "if (%s > 0)", left);
    emit_use(emitter, format(arena, "%s + %s", array, at),
             format(arena, "%s * (pragmacc_int)sizeof *%s", left, array),
             !is_last            ? "PRAGMACC_NEEDS"
             : section->is_write ? "PRAGMACC_WRITES"
                                 : "PRAGMACC_READS");
  }
  if (!is_last) {
    LINE(emitter, "for (; %s > 0; %s--, %s++)", left, left, at);
    emit_range(emitter, section, format(arena, "%s[%s]", array, at), level + 1);
  }
  LINE(emitter, "}");
}

static const char *thread_limit(const Batch *batch, const Task *task) {
  const char *threads = task && task->construct->directive->threads ? task->construct->directive->threads
                                                                    : batch->graph->directive->threads;
  return threads ? threads : "0";
}

static void emit_task(Emitter *emitter, const Task *task, int index) {
  emit_needs(emitter, &task->needs);
  FOR_EACH(section, task->sections) {
    if (section.section.ranges.count > 0)
      emit_range(emitter, &section, format(emitter->arena, "(%s)", section.section.path), 0);
    else
      emit_object_use(emitter, section.section.path, section.is_write ? "PRAGMACC_WRITES" : "PRAGMACC_READS");
  }
  LINE(emitter, "pragmacc_add_%d_%d(&pragmacc_batch_%d, (%s));", emitter->id, index, emitter->id,
       thread_limit(emitter->construct->batch, task));
}

/* The test is a constant, so that the statements as written add nothing to the function's stack frame. */
const char *batch_site(Emitter *emitter) {
  const Construct *construct = emitter->construct;
  const Batch *batch = construct->batch;
  Text text = {.arena = emitter->arena}, site = {.arena = emitter->arena};
  int id = emitter->id;
  emitter->out = &text;
  LINE(emitter, "{ pragmacc_batch pragmacc_batch_%d; pragmacc_job pragmacc_jobs_%d[%d];", id, id,
       batch->tasks.count);
  LINE(emitter, "PRAGMACC_QUIET PRAGMACC_CAPTURE(_%d, %s);", id, site_environment(emitter));
  text_add(&site, "%s", without_users_macros(construct->unit, take_line(emitter, construct->directive->at)));
  LINE(emitter,
       "if (" AS_ANALYSED
       " && 1) { pragmacc_open_%d(&pragmacc_batch_%d, &pragmacc_env_%d, pragmacc_jobs_%d, (%s));",
       id, id, id, id, thread_limit(batch, NULL));
  FOR_EACH(task, batch->tasks) {
    FOR_EACH(constant, task->constants)
      LINE(emitter, "pragmacc_env_%d.%s = (%s);", id, value_field(emitter, constant), constant->name);
    emit_task(emitter, task, task_index);
    text_add(&site, "%s", take_line(emitter, task->construct->directive->at));
  }
  LINE(emitter, "pragmacc_close_batch(&pragmacc_batch_%d); } else { PRAGMACC_LOUD", id);
  text_add(&site, "%s", take_line(emitter, construct->directive->at));
  return site.data;
}

/* The statement may be left by a jump. */
const char *lone_task_site(Emitter *emitter) {
  const Batch *batch = emitter->construct->batch;
  Text text = {.arena = emitter->arena};
  emitter->out = &text;
  LINE(emitter,
       "{ pragmacc_turn pragmacc_turn_%d __attribute__((__cleanup__(pragmacc_end_turn))) = {0}; "
       "PRAGMACC_QUIET",
       emitter->id);
  LINE(emitter, "if (" AS_ANALYSED " && pragmacc_start_%d(&pragmacc_turn_%d, (%s))) {} PRAGMACC_LOUD {",
       emitter->id, emitter->id, thread_limit(batch, batch->tasks.items[0]));
  return take_line(emitter, emitter->construct->directive->at);
}
