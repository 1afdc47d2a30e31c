/* The logs of `ordered` reductions, and the functions that add their terms to the totals. */
#include "emit/emitter.h"

void emit_log_openings(Emitter *emitter) {
  for (int i = 0; i < serial_reductions(emitter->nest).count; i++) LINE(emitter, "PRAGMACC_OPEN_LOG(%d);", i);
}

void emit_log_endings(Emitter *emitter) {
  for (int i = 0; i < serial_reductions(emitter->nest).count; i++)
    LINE(emitter, "PRAGMACC_EMPTY_LOG(%d);", i);
}

/* The total starts from the user's variable, which is not read before it has a term. */
static void emit_scalar_replay(Emitter *emitter, const Reduction *reduction, const char *op) {
  const char *total = print_name(&emitter->printer, reduction->value.var),
             *is_set = print_name(&emitter->printer, reduction->is_set);
  LINE(emitter, "const struct pragmacc_environment_%d *pcc_env = pcc_environment;", emitter->id);
  LINE(emitter, "struct pragmacc_partial_%d *pcc_totals = pcc_partial;", emitter->id);
  start_body(emitter, FAILURE_FALLS_BACK);
  LINE(emitter, "%s pcc_total = pcc_totals->%s ? pcc_totals->%s : %s;", reduction->value.var->type->name,
       is_set, total, print_operand(&emitter->printer, reduction->value.target));
  LINE(emitter, "PRAGMACC_REPLAY_TERMS(pcc_total, %s, %s);", op, reduction->term->name);
  LINE(emitter, "pcc_totals->%s = pcc_total;", total);
  LINE(emitter, "pcc_totals->%s = 1;", is_set);
  end_body(emitter);
}

void emit_replayers(Emitter *emitter) {
  FOR_EACH_OF(reduction, serial_reductions(emitter->nest)) {
    const char *op = format(emitter->arena, "%s=", operator_text(reduction->term_op));
    LINE(emitter, "PRAGMACC_REPLAYER(_%d, %d) {", emitter->id, reduction_index);
    emit_floating_pragmas(emitter);
    if (reduction->is_array)
      LINE(emitter, "PRAGMACC_REPLAY_%s(%s, %s, %s);", reduction->logs_singles ? "SINGLES" : "RUNS",
           reduction->value.var->type->name, op, reduction->term->name);
    else
      emit_scalar_replay(emitter, reduction, op);
    LINE(emitter, "}");
  }
}

void add_log_rows(Emitter *emitter) {
  const Nest *nest = emitter->nest;
  FOR_EACH_OF(reduction, serial_reductions(nest)) {
    int inspected = INDEX_OF(nest->guards.inspected, reduced_array(nest, reduction));
    add_row(
        emitter, "log",
        format(emitter->arena, "{pragmacc_replay_%d_%d, %d}", emitter->id, reduction_index, inspected + 1));
  }
}
