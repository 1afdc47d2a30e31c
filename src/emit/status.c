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
  if (launch->tiling) PUSH(arena, options, "PRAGMACC_TILED");
  if (launch->vectors.mixes_stores && !launch->tiling) PUSH(arena, options, "PRAGMACC_ONE_PASS");
  if (launch->vectors.shares_loads) PUSH(arena, options, "\"no-tree-pre\"");
  if (launch->vectors.narrows_and_widens) PUSH(arena, options, "\"no-tree-slp-vectorize\"");
  if (environment->rounds_in_libm) PUSH(arena, options, "PRAGMACC_SCALAR_LIBM");
  if (launch->vectors.alternates)
    PUSH(arena, options, launch->vectors.is_shielded ? "PRAGMACC_SHIELDED" : "PRAGMACC_ALTERNATES");
  if (environment->is_deep && environment->bits_may_vary) PUSH(arena, options, "PRAGMACC_WHOLE_CALLEES");
  if (launch->vectors.is_branchless && !is_scalar && !reads_flags)
    PUSH(arena, options, "\"no-trapping-math\"");
  if (!environment->sets_errno && !reads_flags) PUSH(arena, options, "\"no-math-errno\"");
  if (is_scalar || (reads_flags && environment->compares_floating))
    PUSH(arena, options, "\"no-tree-vectorize\"");
  return join(arena, options, ", ");
}

const char *site_flags(const Emitter *emitter, const char *own) {
  const Environment *environment = &emitter->environment;
  return FLAGS(emitter->arena, own, FLAG_IF(environment->is_deep, DEEP),
               FLAG_IF(environment->reads_unseen, READS_UNSEEN), FLAG_IF(environment->sets_errno, SETS_ERRNO),
               FLAG_IF(environment->orders_errno, ORDERS_ERRNO),
               FLAG_IF(unit_environment(emitter)->reads_flags, KEEPS_FLAGS),
               FLAG_IF(environment->speculates, SPECULATES));
}

void emit_floating_pragmas(Emitter *emitter) {
  LINE(emitter, "PRAGMACC_AS_WRITTEN%s",
       unit_environment(emitter)->reads_flags ? " PRAGMACC_EXACT_FLAGS" : "");
}

/* A rewritten file may have started to read the flags since its code was generated. */
bool emit_parking(Emitter *emitter) {
  const UnitEnvironment *unit = unit_environment(emitter);
  bool checks_text = unit->may_be_rebuilt && !unit->reads_flags;
  if (checks_text)
    LINE(emitter, "PRAGMACC_PARK_ERRNO;");
  else if (unit->may_read_errno || unit->reads_flags)
    LINE(emitter, "PRAGMACC_PARK(pcc_parked, %d);", unit->reads_flags);
  return checks_text || unit->may_read_errno || unit->reads_flags;
}

void emit_openmp_sharing(const Unit *unit, Generated *generated) {
  if (unit->environment.needs_openmp_threads && (unit->has_openmp || unit->environment.may_be_rebuilt))
    text_line(&generated->definitions, "PRAGMACC_SHARE_OPENMP_THREADS(pragmacc_share_threads_%d)",
              ++generated->count);
}
