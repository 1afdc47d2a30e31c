/* One construct on the GPU: its leaves as CUDA C++, and the table by which the runtime launches them. The
 * kernels around the leaves are in runtime/gpu/program/skeletons.cuh. */
#include "emit/emitter.h"
#include "ir/offload.h"

static const char *callee_head(Emitter *emitter, const Function *callee) {
  Strings parameters = {0};
  FOR_EACH(parameter, callee->parameters)
    PUSH(emitter->arena, parameters,
         declaration_of(emitter, parameter->type, print_name(&emitter->printer, parameter)));
  return declaration_of(emitter, callee->type->base,
                        format(emitter->arena, "%s(%s)", print_function(&emitter->printer, callee),
                               join(emitter->arena, parameters, ", ")));
}

static void emit_device_functions(Emitter *emitter) {
  Functions callees = emitter->construct->launch->offload->callees;
  FOR_EACH(callee, callees) LINE(emitter, "__device__ %s;", callee_head(emitter, callee));
  FOR_EACH(callee, callees) {
    LINE(emitter, "__device__ %s {", callee_head(emitter, callee));
    print_statement(&emitter->printer, callee->body);
    LINE(emitter, "}");
  }
}

/* It hides the pointer to the original. */
static void emit_local_scratch(Emitter *emitter, const Var *var) {
  const char *name = print_name(&emitter->printer, var);
  LINE(emitter, "%s;",
       declaration_of(emitter, var->type,
                      type_is_array(var->type) ? name : format(emitter->arena, "%s[1]", name)));
}

static void emit_leaf_body(Emitter *emitter, const GpuKernel *kernel) {
  const Construct *construct = emitter->construct;
  for (int i = 0; i < window_count(construct->launch); i++)
    if (!(construct->launch->offload->local_privates >> i & 1))
      LINE(emitter,
           "const pragmacc_window pcc_window_%d = pragmacc_open_window(pcc_domain, %d, pcc_box.slot);", i, i);
  start_body(emitter, FAILURE_FALLS_BACK);
  emit_partials_start(emitter);
  for (int i = 0; i < construct->launch->offload->logs.count; i++)
    LINE(emitter, "pragmacc_log_cursor pcc_log_%d = pragmacc_open_log(pcc_domain, %d, pcc_box);", i, i);
  if (construct->launch->environment.sets_errno) LINE(emitter, "int pcc_error = 0;");
  if (construct->launch->offload->local_privates) LINE(emitter, "{");
  Vars scratch = {0};
  FOR_EACH(group, construct->launch->nest->private_groups)
    if (construct->launch->offload->local_privates >> group_index & 1)
      PUSH_UNIQUE(emitter->arena, scratch, group.items[0]->var);
  FOR_EACH(var, scratch) emit_local_scratch(emitter, var);
  print_statement(&emitter->printer, kernel->body);
  if (construct->launch->offload->local_privates) LINE(emitter, "}");
  if (nest_has_partials(construct->launch->nest)) emit_partials_finish(emitter);
  if (construct->launch->environment.sets_errno)
    LINE(emitter, "pragmacc_report(pcc_domain, pcc_box, pcc_error);");
  end_body(emitter);
}

static int views_of(const Offload *offload) { return offload->view_count > 0 ? offload->view_count : 1; }

static void emit_taking_of_sums(Emitter *emitter) {
  LINE(emitter, "PRAGMACC_DEVICE void take_sums(partial *pcc_to, const partial *pcc_from) {");
  FOR_EACH(reduction, emitter->nest->reductions) {
    const char *name = print_name(&emitter->printer, reduction->value.var);
    if (!reduction->is_array && reduction_depends_on_order(reduction))
      LINE(emitter, "pcc_to->%s = pcc_from->%s;", name, name);
  }
  LINE(emitter, "}");
}

static void emit_leaf(Emitter *emitter, const GpuKernel *kernel, int number) {
  const Construct *construct = emitter->construct;
  bool has_partials = nest_has_partials(construct->launch->nest);
  LINE(emitter, "struct leaf_%d {", number);
  LINE(emitter, "typedef pragmacc_environment_%d environment;", emitter->id);
  LINE(emitter, "typedef pragmacc_shifts<%d> shifts;", views_of(construct->launch->offload));
  LINE(emitter, "typedef %s partial;",
       has_partials ? format(emitter->arena, "pragmacc_partial_%d", emitter->id) : "char");
  if (has_partials)
    LINE(emitter,
         "PRAGMACC_DEVICE void combine(partial *left, const partial *right) { pragmacc_combine_%d(left, "
         "right); }",
         emitter->id);
  if (kernel->kind == KERNEL_SUMMING) emit_taking_of_sums(emitter);
  LINE(emitter, "PRAGMACC_DEVICE void run(const environment *pcc_env, const long *pcc_views, const "
                "pragmacc_domain &pcc_domain,");
  LINE(emitter, "                         const pragmacc_box &pcc_box, partial *pcc_partial) {");
  emit_leaf_body(emitter, kernel);
  LINE(emitter, "}");
  LINE(emitter, "};");
}

static const char *skeleton_of(Emitter *emitter, const GpuKernel *kernel, int number) {
  Arena *arena = emitter->arena;
  const int *axes = kernel->axes;
  switch (kernel->kind) {
  case KERNEL_POINTS:
  case KERNEL_RIM:
    return format(arena, "pragmacc_points<leaf_%d, %d, %d, %d, %d, %d>", number, kernel->loops.count, axes[0],
                  axes[1], axes[2], kernel->repeat);
  case KERNEL_FOLDING:
    return format(arena, "pragmacc_folding<leaf_%d, %d, %s>", number, kernel->loops.count,
                  emitter->construct->launch->offload->commutes ? "true" : "false");
  case KERNEL_SUMMING:
    return format(arena, "pragmacc_summing<leaf_%d, %d, %d, %d>", number, kernel->loops.count,
                  kernel->has_lanes, emitter->launch->offload->commutes);
  case KERNEL_LANE_THREADS: return format(arena, "pragmacc_lanes<leaf_%d>", number);
  case KERNEL_PANELS:
    return format(arena, "pragmacc_panels<leaf_%d, %d, %d, %d>", number, axes[0], axes[1], axes[2]);
  case KERNEL_CHUNKS:
    return format(arena, "pragmacc_chunks<leaf_%d, %d>", number, window_count(emitter->construct->launch));
  default: return format(arena, "pragmacc_wave<leaf_%d>", number);
  }
}

static void emit_kernel_list(Emitter *emitter) {
  static const char *const kinds[] = {"POINTS", "FOLDING", "SUMMING", "LANE_THREADS",
                                      "CHUNKS", "WAVE",    "PANELS",  "RIM"};
  LINE(emitter, "const pragmacc_kernel parts[] = {");
  FOR_EACH(kernel, emitter->construct->launch->offload->kernels)
    LINE(emitter, "{PRAGMACC_%s, %d, {%d, %d, %d}, %d, %d, %d, PRAGMACC_LAUNCHER(leaf_%d, %s)},",
         kinds[kernel->kind], kernel->loops.count, kernel->axes[0], kernel->axes[1], kernel->axes[2],
         kernel->repeat, kernel->part, kernel->shared, kernel_index,
         skeleton_of(emitter, kernel, kernel_index));
  LINE(emitter, "};");
}

static void emit_log_row(Emitter *emitter, GpuLog log) {
  const Reduction *reduction = log.reduction;
  const char *element = declaration_of(emitter, reduction->value.var->type, ""),
             *term = declaration_of(emitter, log.term, "");
  LINE(emitter, "{sizeof(%s), sizeof(%s), %d, %s, %d, %d},", term, element, log.terms,
       log.array ? format(emitter->arena, "PRAGMACC_LAUNCHER(leaf_0, pragmacc_apply<leaf_0, %s, %s, %d, %d>)",
                          element, term, log.multiplies, !reduction->is_serial)
                 : "0",
       log.array ? log.array->view : INDEX_OF(serial_reductions(emitter->nest), reduction),
       log.array && array_needs_ends(log.array));
}

static void emit_table(Emitter *emitter) {
  const Construct *construct = emitter->construct;
  const Offload *offload = construct->launch->offload;
  bool has_partials = nest_has_partials(construct->launch->nest);
  if (offload->logs.count > 0) LINE(emitter, "const pragmacc_kernel_log logs[] = {");
  FOR_EACH(log, offload->logs) emit_log_row(emitter, log);
  if (offload->logs.count > 0) LINE(emitter, "};");
  LINE(emitter, "constexpr pragmacc_kernels table = {");
  LINE(emitter, "&pragmacc_driver, sizeof(leaf_0::environment), %s, %d, %#x, %#x, %d, %d,",
       has_partials ? "sizeof(leaf_0::partial)" : "0", views_of(offload), offload->local_privates,
       offload->atomic_privates, offload->keeps_blocks, offload->has_own_libm);
  LINE(emitter, "%s, %s, parts, %d, %s",
       has_partials && !construct->launch->nest->seeks_wavefront
           ? "PRAGMACC_LAUNCHER(leaf_0, pragmacc_fold<leaf_0>)"
           : "0",
       has_partials && construct->launch->nest->seeks_wavefront
           ? "PRAGMACC_LAUNCHER(leaf_0, pragmacc_chunks<leaf_0, 0>)"
           : "0",
       offload->logs.count, offload->logs.count > 0 ? "logs" : "0");
  LINE(emitter, "};");
}

static void emit_functions(Emitter *emitter) {
  const Construct *construct = emitter->construct;
  emit_device_functions(emitter);
  FOR_EACH(capture, construct->launch->nest->captures)
    if (capture->by_address)
      table_put_pointer(emitter->arena, &emitter->printer.indirect, capture->var, capture);
  LINE(emitter, "struct pragmacc_environment_%d { %s };", emitter->id, environment_members(emitter));
  if (nest_has_partials(construct->launch->nest)) emit_partial_type(emitter);
  if (nest_has_partials(construct->launch->nest)) emit_combine(emitter);
  FOR_EACH(kernel, construct->launch->offload->kernels) emit_leaf(emitter, kernel, kernel_index);
  emit_kernel_list(emitter);
  emit_table(emitter);
}

/* The symbol follows from the code, so files that are linked together cannot clash, and a stale .cu file does
 * not link. */
const char *emit_device_code(const Emitter *host, Text *out) {
  const Construct *construct = host->construct;
  Arena *arena = host->arena;
  if (!construct->launch || !construct->launch->offload || !construct->launch->offload->on_gpu) return NULL;
  Text functions = {.arena = arena}, code = {.arena = arena};
  Emitter emitter = emitter_for(host->construct, &functions);
  emitter.id = 0;
  emitter.located = host->located;
  emitter.printer.prefix = "pragmacc";
  emitter.printer.on_device = true;
  FOR_EACH(callee, construct->launch->offload->callees)
    print_reserve(&emitter.printer, print_function(&emitter.printer, callee));
  emit_functions(&emitter);
  print_mirrors(&emitter.printer, &code);
  text_add(&code, "%s", text_string(&functions));
  const char *hash = text_hash(arena, &code), *symbol = format(arena, KERNELS_SYMBOL "%s", hash);
  text_add(out, "\n/* %s: %s */\n#ifndef PRAGMACC_HAS_%s\n#define PRAGMACC_HAS_%s\n",
           construct->name ? construct->name : construct->site->owner->name, construct->directive->title,
           hash, hash);
  text_add(out, "namespace {\nnamespace loop_%s {\n%s}\n}\n", hash, text_string(&code));
  text_add(out, "extern \"C\" __attribute__((weak)) const pragmacc_kernels %s = loop_%s::table;\n#endif\n",
           symbol, hash);
  return symbol;
}
