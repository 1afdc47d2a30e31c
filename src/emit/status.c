/* What generated code does so that errno, the floating-point flags and the bits of results are the serial
 * program's: the options of its kernels, the flags of its sites, and the parking of the caller's status. */
#include "emit/emitter.h"

static const UnitEnvironment *unit_environment(const Emitter *emitter) {
  return &emitter->construct->unit->environment;
}

/* A compiler evaluates a call itself once unrolling has made its argument constant, and may round it
 * otherwise than the library. So such a loop is unrolled only as far as the user's own level does. gcc
 * vectorises a floating-point select only if it may compute both arms, and its vector comparisons raise a
 * flag for any NaN. */
const char *compiler_options(const Emitter *emitter, bool is_scalar) {
  Arena *arena = emitter->arena;
  const Launch *launch = emitter->construct->launch;
  const Environment *environment = &launch->environment;
  bool reads_flags = unit_environment(emitter)->reads_flags;
  Strings options = {0};
  PUSH(arena, options, environment->may_fold_libm ? "\"vect-cost-model=dynamic\"" : "\"O3\"");
  if (environment->rounds_in_libm) PUSH(arena, options, "PRAGMACC_SCALAR_LIBM");
  if (launch->vectors.alternates) PUSH(arena, options, "PRAGMACC_ALTERNATES");
  if (environment->is_deep && environment->bits_may_vary) PUSH(arena, options, "PRAGMACC_WHOLE_CALLEES");
  if (launch->vectors.is_branchless && !is_scalar && !reads_flags)
    PUSH(arena, options, "\"no-trapping-math\"");
  if (!environment->sets_errno && !reads_flags) PUSH(arena, options, "\"no-math-errno\"");
  if (is_scalar || (reads_flags && environment->compares_floating))
    PUSH(arena, options, "\"no-tree-vectorize\"");
  return format(arena, "PRAGMACC_OPTIONS(%s)", join(arena, options, ", "));
}

const char *environment_flags(const Emitter *emitter) {
  const Environment *environment = &emitter->environment;
  return format(emitter->arena, "%s%s%s%s%s%s", environment->is_deep ? " | PRAGMACC_DEEP" : "",
                environment->reads_unseen ? " | PRAGMACC_READS_UNSEEN" : "",
                environment->sets_errno ? " | PRAGMACC_SETS_ERRNO" : "",
                environment->orders_errno ? " | PRAGMACC_ORDERS_ERRNO" : "",
                unit_environment(emitter)->reads_flags ? " | PRAGMACC_KEEPS_FLAGS" : "",
                environment->speculates ? " | PRAGMACC_SPECULATES" : "");
}

void emit_floating_pragmas(Emitter *emitter) {
  LINE(emitter, "PRAGMACC_AS_WRITTEN%s",
       unit_environment(emitter)->reads_flags ? " PRAGMACC_EXACT_FLAGS" : "");
}

static bool parks(const Emitter *emitter) {
  return unit_environment(emitter)->may_read_errno || unit_environment(emitter)->reads_flags;
}

/* The estimate of the work evaluates the loop's invariants too. */
bool parks_early(const Emitter *emitter) {
  return unit_environment(emitter)->reads_flags || emitter->environment.hoists_status;
}

/* A rewritten file may have started to read the flags since its code was generated. */
void emit_parking(Emitter *emitter) {
  const UnitEnvironment *unit = unit_environment(emitter);
  if (parks(emitter)) LINE(emitter, "PRAGMACC_PARK(pcc_parked, %d);", unit->reads_flags);
  if (!unit->may_be_rebuilt || unit->reads_flags) return;
  LINE(emitter, "#ifdef FE_ALL_EXCEPT");
  LINE(emitter, "return 0;");
  LINE(emitter, "#endif");
}

void emit_resumption(Emitter *emitter) {
  if (parks(emitter) && nest_has_partials(emitter->construct->launch->nest))
    LINE(emitter, "PRAGMACC_RESUME();");
}

/* Where the compiler may fuse or reorder, the original loop has other bits than the kernel. */
const char *if_original_has_same_bits(const Emitter *emitter) {
  if (!emitter->environment.bits_may_vary) return "";
  return unit_environment(emitter)->may_be_rebuilt ? "PRAGMACC_ROUNDS_AS_WRITTEN && " : NULL;
}

void emit_openmp_sharing(const Unit *unit, Generated *generated) {
  if (unit->environment.needs_openmp_threads && (unit->has_openmp || unit->environment.may_be_rebuilt))
    text_line(&generated->definitions, "PRAGMACC_SHARE_OPENMP_THREADS(pragmacc_share_threads_%d)",
              ++generated->count);
}
