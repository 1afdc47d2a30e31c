/* What a loop needs for its error paths: its lookahead, and the rows that say how its stores are undone. */
#include "emit/emitter.h"

void emit_lookahead(Emitter *emitter) {
  LINE(emitter, "PRAGMACC_LOOKAHEAD(_%d) {", emitter->id);
  LINE(emitter, "PRAGMACC_AS_WRITTEN");
  LINE(emitter, "PRAGMACC_OPEN_ENVIRONMENT(_%d);", emitter->id);
  start_body(emitter, FAILURE_FALLS_BACK);
  print_statement(&emitter->printer, emitter->launch->lookahead);
  LINE(emitter, "return 0;");
  end_body(emitter);
  LINE(emitter, "}");
}

void emit_stop_openings(Emitter *emitter) {
  for (int i = 0; i < emitter->nest->guards.watched.count; i++) LINE(emitter, "PRAGMACC_OPEN_GAP(%d);", i);
  FOR_EACH(undone, emitter->launch->undos)
    if (undone.undo == UNDO_DEFERRED) LINE(emitter, "PRAGMACC_OPEN_DEFERRAL(%d);", undone_index);
}

void add_stop_rows(Emitter *emitter) {
  static const char *const undos[] = {[UNDO_BY_NOT_MERGING] = "BY_NOT_MERGING",
                                      [UNDO_SPANS] = "SPANS",
                                      [UNDO_DEFERRED] = "DEFERRED",
                                      [UNDO_IMPOSSIBLE] = "IMPOSSIBLE"};
  const Nest *nest = emitter->nest;
  if (emitter->launch->lookahead)
    add_row(emitter, "lookahead", format(emitter->arena, "pragmacc_lookahead_%d", emitter->id));
  if (!may_be_undone(nest)) return;
  const char *kind = kernel_meets_stops(nest) && nest->outlives_stops ? "MAY_BE_END"
                     : nest->guards.watched.count > 0                 ? "IS_CONFLICT"
                     : nest->guards.may_lose_update                   ? "IS_LOST_UPDATE"
                                                                      : "ENDS_PROGRAM";
  LINE(emitter, "pragmacc_stop pcc_stop = {PRAGMACC_STOP_%s};", kind);
  LINE(emitter, "pcc_env->pcc_stop = &pcc_stop;");
  FOR_EACH(undone, emitter->launch->undos)
    add_row(emitter, "undo",
            format(emitter->arena, "{%d, PRAGMACC_UNDO_%s, %d}", INDEX_OF(nest->guards.arrays, undone.array),
                   undos[undone.undo], undone.is_only_output));
}
