/* What the runtime needs, beside its footprints, to send a launch to a GPU or to other ranks. */
#include "ir/offload.h"
#include "emit/emitter.h"

static Vars pointers_in_environment(const Emitter *emitter) {
  Vars pointers = {0};
  FOR_EACH(capture, emitter->nest->captures)
    if (capture->is_read && (capture->by_address || capture->var->type->kind == TYPE_POINTER))
      PUSH(emitter->arena, pointers, capture->var);
  FOR_EACH(hoist, emitter->launch->hoisted)
    if (hoist.var->type->kind == TYPE_POINTER) PUSH(emitter->arena, pointers, hoist.var);
  return pointers;
}

void add_pointer_rows(Emitter *emitter) {
  const Table *sets = &emitter->launch->offload->pointer_sets;
  Vars pointers = pointers_in_environment(emitter);
  FOR_EACH(var, pointers) {
    const Var *set = table_find_pointer(sets, var);
    const Var *first = set ? FIND(other, pointers, table_find_pointer(sets, other) == set) : var;
    add_row(emitter, "pointer",
            format(emitter->arena, "{__builtin_offsetof(struct pragmacc_environment_%d, %s), %d}",
                   emitter->id, value_field(emitter, var), INDEX_OF(pointers, first)));
  }
  FOR_EACH(array, emitter->nest->arrays)
    if (array->view >= 0 && array->level == 0 && array->root && !array->is_forwarded)
      find_row(emitter, "root",
               format(emitter->arena, "{%d, %d}", array->view,
                      slot_of(emitter, emit_symbol(emitter, array->root))));
}

void emit_remote_record(Emitter *emitter, const char *kernels) {
  const Construct *construct = emitter->construct;
  if (!launch_is_offloaded(construct->launch)) return;
  int id = emitter->id;
  bool on_ranks = construct->launch->offload->on_ranks;
  Target target = construct->directive->target;
  if (kernels) LINE(emitter, "extern PRAGMACC_LINKED const struct pragmacc_kernels %s;", kernels);
  if (on_ranks) LINE(emitter, "extern PRAGMACC_LINKED struct pragmacc_network " NETWORK_SYMBOL ";");
  LINE(emitter, "static const pragmacc_remote pragmacc_remote_%d = {", id);
  LINE(emitter, "PRAGMACC_SITE(_%d), %s, %s, %s, sizeof(struct pragmacc_environment_%d)", id,
       target >= TARGET_CUDA ? target_constant(target) : "0",
       kernels ? format(emitter->arena, "PRAGMACC_IF_CUDA(%s)", kernels) : "0, 0",
       on_ranks ? "PRAGMACC_IF_MPI(" NETWORK_SYMBOL ")" : "0, 0", id);
  LINE(emitter, "};");
  if (!kernels) return;
  /* CUDA's own first constructor has the priority 150, and runtime/gpu/program/driver.cuh uses 151. */
  LINE(emitter, "static __attribute__((__constructor__(152))) void pragmacc_offer_%d(void) {", id);
  LINE(emitter, "pragmacc_offer(&pragmacc_remote_%d);", id);
  LINE(emitter, "}");
}

/* runtime/mpi/program/start.c calls the function. */
void emit_start_up(const Unit *unit, Generated *generated) {
  Text *out = &generated->definitions;
  int id = ++generated->count;
  if (unit->ends_residence) text_line(out, "PRAGMACC_NO_RESIDENCE(pragmacc_no_residence_%d)", id);
  if (!(unit->targets >> TARGET_MPI & 1)) return;
  text_line(out, "extern PRAGMACC_LINKED struct pragmacc_network " NETWORK_SYMBOL ";");
  text_line(out, "#ifndef PRAGMACC_STARTS_MPI\n#define PRAGMACC_STARTS_MPI");
  text_line(out, "__attribute__((__weak__, __visibility__(\"default\"))) void " START_SYMBOL "(void);");
  text_line(out, "void " START_SYMBOL "(void) {");
  text_line(out,
            "static const pragmacc_remote pcc_ranks = {0, 0, 0, 0, PRAGMACC_IF_MPI(" NETWORK_SYMBOL "), 0};");
  text_line(out, "pragmacc_offer(&pcc_ranks);");
  text_line(out, "}");
  text_line(out, "#endif");
}

/* A zero-trip loop still runs its header, which may set a reduction's target. */
void emit_recall(Emitter *emitter, const char *trips) {
  const Construct *construct = emitter->construct;
  bool presets = ANY(reduction, construct->launch->nest->reductions, reduction->presets.count > 0);
  if (construct->launch->offload && construct->launch->nest->opaque_calls.count > 0)
    LINE(emitter, "PRAGMACC_ON_HOST(pcc_on_host);");
  /* An offload launch does not describe a table that another file's const function reads. */
  bool needs_all = !launch_is_offloaded(construct->launch) ||
                   (construct->launch->nest->unseen_call && construct->stage.follows_tables);
  if (needs_all || presets)
    LINE(emitter, "%spragmacc_need(PRAGMACC_HOST_RUNS);",
         needs_all ? "" : format(emitter->arena, "if (%s == 0) ", trips));
}
