/* A launch as an errand: what the runtime needs to send it to a GPU or to other ranks, or else to fetch what
 * it touches. */
#include "ir/offload.h"
#include "emit/emitter.h"

static bool is_errand(const Construct *construct) {
  return construct->launch && construct->launch->offload && construct->launch->offload->is_described;
}

static void emit_relocation(Emitter *emitter) {
  const Construct *construct = emitter->construct;
  Vars pointers = {0};
  FOR_EACH(capture, construct->launch->nest->captures)
    if (capture->is_read && (capture->by_address || capture->var->type->kind == TYPE_POINTER))
      PUSH(emitter->arena, pointers, capture->var);
  FOR_EACH(hoist, construct->launch->hoisted)
    if (hoist.var->type->kind == TYPE_POINTER) PUSH(emitter->arena, pointers, hoist.var);
  LINE(emitter, "static void pragmacc_relocate_%d(void *pcc_environment) {", emitter->id);
  LINE(emitter, "struct pragmacc_environment_%d *pcc_env = pcc_environment;", emitter->id);
  FOR_EACH(var, pointers)
    LINE(emitter, "pcc_env->%s = pragmacc_turned(pcc_env->%s);", value_field(emitter, var),
         value_field(emitter, var));
  LINE(emitter, "}");
}

void emit_remote_record(Emitter *emitter, const char *kernels) {
  const Construct *construct = emitter->construct;
  if (!is_errand(construct)) return;
  Arena *arena = emitter->arena;
  int id = emitter->id;
  bool on_ranks = construct->launch->offload->on_ranks;
  Target target = construct->directive->target;
  if (kernels) LINE(emitter, "extern PRAGMACC_LINKED const struct pragmacc_kernels %s;", kernels);
  if (on_ranks) LINE(emitter, "extern PRAGMACC_LINKED struct pragmacc_network " NETWORK_SYMBOL ";");
  if (on_ranks) emit_relocation(emitter);
  LINE(emitter, "static const pragmacc_remote pragmacc_remote_%d = {", id);
  LINE(emitter, "&pragmacc_site_%d, %s, %s, %s, %s,", id,
       target == TARGET_CUDA  ? "PRAGMACC_ON_CUDA"
       : target == TARGET_MPI ? "PRAGMACC_ON_MPI"
                              : "0",
       kernels ? format(arena, "PRAGMACC_IF_CUDA(%s)", kernels) : "0",
       on_ranks ? "PRAGMACC_IF_MPI(" NETWORK_SYMBOL ")" : "0",
       on_ranks ? format(arena, "pragmacc_relocate_%d", id) : "0");
  LINE(emitter, "sizeof(struct pragmacc_environment_%d), %d", id,
       construct->launch->offload->orders_addresses);
  LINE(emitter, "};");
  if (!kernels) return;
  /* CUDA's own first constructor has the priority 150. */
  LINE(emitter, "static __attribute__((__constructor__(151))) void pragmacc_offer_%d(void) {", id);
  LINE(emitter, "pragmacc_offer(&pragmacc_remote_%d);", id);
  LINE(emitter, "}");
}

/* runtime/mpi/start.c calls the function. */
void emit_start_up(const Unit *unit, Generated *generated) {
  Text *out = &generated->definitions;
  int id = ++generated->count;
  if (unit->ends_residence) text_line(out, "PRAGMACC_NO_RESIDENCE(pragmacc_no_residence_%d)", id);
  if (!(unit->targets >> TARGET_MPI & 1)) return;
  text_line(out, "extern PRAGMACC_LINKED struct pragmacc_network " NETWORK_SYMBOL ";");
  text_line(out, "#ifndef PRAGMACC_STARTS_MPI\n#define PRAGMACC_STARTS_MPI");
  text_line(out, "__attribute__((__weak__, __visibility__(\"default\"))) void " START_SYMBOL "(void);");
  text_line(out, "void " START_SYMBOL "(void) {");
  text_line(out, "static const pragmacc_remote pcc_ranks = {0, 0, 0, PRAGMACC_IF_MPI(" NETWORK_SYMBOL
                 "), 0, 0, 0};");
  text_line(out, "pragmacc_offer(&pcc_ranks);");
  text_line(out, "}");
  text_line(out, "#endif");
}

/* A zero-trip loop still runs its header, which may set a reduction's target. */
void emit_recall(Emitter *emitter) {
  const Construct *construct = emitter->construct;
  bool presets = false;
  FOR_EACH(reduction, construct->launch->nest->reductions) presets |= reduction->presets.count > 0;
  if (construct->launch->offload && construct->launch->nest->opaque_calls.count > 0)
    LINE(emitter, "PRAGMACC_AT_HOME(pcc_home);");
  /* An errand does not describe a table that another file's const function reads. */
  bool needs_all =
      !is_errand(construct) || (construct->launch->nest->unseen_call && construct->stage.follows_tables);
  if (needs_all || presets)
    LINE(emitter, "%spragmacc_need(PRAGMACC_HOST_RUNS);", needs_all ? "" : "if (pcc_trips == 0) ");
}

static void emit_use(Emitter *emitter, const Footprint *footprint) {
  const Array *array = footprint->array;
  bool is_temporary = footprint->shift < 0 && array->name && !array->gave_rows &&
                      strings_contain(emitter->construct->launch->offload->temporaries, array->name);
  emit_array(emitter, footprint->whole, "&pcc_whole");
  if (!footprint->is_result) emit_array(emitter, footprint->near, "&pcc_near");
  /* A store of the member alone leaves the padding, so the loop need not fill all that is described. */
  int64_t padding = array->padding;
  Footprint padded = *footprint;
  if (padding) {
    LINE(emitter, "pcc_whole.size += %lld;", (long long)padding);
    padded.fills = padded.reads_own = padded.follows_write = false;
    footprint = &padded;
  }
  LINE(emitter, "pragmacc_add_errand_use(pcc_errand, &pcc_whole, %s, %s%s%s, %d);",
       footprint->is_result ? "0" : "&pcc_near", footprint_flags(emitter, footprint),
       is_temporary ? " | PRAGMACC_TEMPORARY" : "",
       footprint->follows_write ? " | PRAGMACC_FOLLOWS_WRITE" : "", footprint->array->view);
}

/* A later loop may read such a variable through its address. */
static void emit_written_variables(Emitter *emitter) {
  FOR_EACH(capture, emitter->captures) {
    if (!capture->is_written || !var_is_in_memory(capture->var) || !emitter->construct->stage.is_queued)
      continue;
    LINE(emitter, "if (" QUEUE ") pragmacc_claim(pcc_env->%s, %lld, PRAGMACC_HOST_WRITES);",
         passed_address_field(emitter, capture), (long long)capture->var->type->size);
  }
}

static void emit_errand_description(Emitter *emitter) {
  const Construct *construct = emitter->construct;
  LINE(emitter, "pragmacc_array pcc_whole, pcc_near;");
  FOR_EACH(part, construct->launch->parts) {
    LINE(emitter, "pragmacc_add_part(pcc_errand, %d, %s);", part->cut, trips_of(emitter, part->loops));
    FOR_EACH(footprint, part->footprints) emit_use(emitter, footprint);
  }
  if (construct->launch->offload->on_gpu)
    FOR_EACH(kernel, construct->launch->offload->kernels)
      LINE(emitter, "pragmacc_add_grid(pcc_errand, %s);",
           kernel->kind == KERNEL_WAVE ? "pcc_trips, 1, 1" : trips_of(emitter, kernel->loops));
}

void emit_errand(Emitter *emitter) {
  const Construct *construct = emitter->construct;
  if (!is_errand(construct)) return;
  emit_symbols_of_parts(emitter);
  FOR_EACH(kernel, construct->launch->offload->kernels)
    if (kernel->kind != KERNEL_WAVE) trips_of(emitter, kernel->loops);
  LINE(emitter, "int pcc_has_run = 0;");
  LINE(
      emitter,
      "struct pragmacc_errand *pcc_errand = pragmacc_start_errand(&pragmacc_remote_%d, %s, &pcc_launch, %s);",
      emitter->id, picked_site(emitter),
      construct->stage.is_queued && !construct->unit->options.verify ? QUEUE : "0");
  LINE(emitter, "if (pcc_errand) {");
  emit_errand_description(emitter);
  LINE(emitter, "pcc_has_run = pragmacc_run_errand(pcc_errand, %s);",
       construct->launch->nest->seeks_wavefront ? "&pcc_wave" : "0");
  emit_written_variables(emitter);
  LINE(emitter, "}");
  if (construct->stage.is_only_remote) LINE(emitter, "if (!pcc_has_run) return 0;");
}

const char *unless_sent(Emitter *emitter, const char *run) {
  return is_errand(emitter->construct) ? format(emitter->arena, "(pcc_has_run || %s)", run) : run;
}

const char *if_not_sent(const Emitter *emitter) {
  return is_errand(emitter->construct) ? "!pcc_has_run && " : "";
}
