/* A parsed pragma. */
#pragma once

#include "ir/unit.h"

typedef enum {
  DIRECTIVE_MAP,
  DIRECTIVE_REDUCE,
  DIRECTIVE_STENCIL,
  DIRECTIVE_VERTICAL_REGION,
  DIRECTIVE_PIPELINE,
  DIRECTIVE_DP,
  DIRECTIVE_RECURSION,
  DIRECTIVE_MOVE,
  DIRECTIVE_FIT,
  DIRECTIVE_GRAPH,
  DIRECTIVE_TASK,
  DIRECTIVE_KERNEL,
  DIRECTIVE_ROUTINE,
} DirectiveKind;

/* Both are C text, for the real compiler to expand and evaluate. */
typedef struct {
  const char *first, *count;
} SectionRange;

/* `s`, `stats.energy`, `hist[0:n]` */
typedef struct {
  Location at;
  const char *path; /* without spaces, and without the ranges */
  VEC(SectionRange) ranges;
  bool is_whole_deferred; /* it has only a name, and the ranges are those of the array's present size */
} Section;

typedef VEC(Section) Sections;

typedef struct {
  const char *op; /* as written: an operator, min, max or a function's name */
  Section target;
} ReduceClause;

typedef struct Directive {
  DirectiveKind kind;
  const char *title; /* "amt map" */
  Location at;
  Location end; /* where one more clause would go */
  const char *name;
  Target target;
  unsigned more_targets;           /* 1 << Target for each other one that a variant asks for */
  struct Tuning *tuning;           /* NULL without --tuned-params */
  const char *threads, *time_tile; /* C text, or NULL */
  Strings tile, block;
  bool has_target; /* by a clause */
  bool assumes_noalias, assumes_independent, infers_reductions, extends;
  bool is_ordered; /* its reductions keep the serial loop's bits */
  VEC(ReduceClause) reductions;
  Sections privates, temporaries, residents, to_host, to_device, entered, exited;
  Sections inputs, outputs; /* of a task; `inout` gives outputs */
  Tokens after;
  const Token *file; /* of a foreign kernel or a routine */
  const Token *kernel_entry;
  int kernel_language;
  const Token *vertical_counter, *fit_variable;
  const char *fit_step, *fit_most; /* C text; NULL for doubling, and for no limit */
  Tokens names;                    /* the identifiers in its expressions */
} Directive;

/* Whether the loop is compiled for the target, by its clause or for a variant. */
static inline bool directive_wants(const Directive *directive, Target target) {
  return (target_bits(directive->target) | directive->more_targets) >> target & 1;
}

static inline bool directive_wants_remote(const Directive *directive) {
  return directive_wants(directive, TARGET_CUDA) || directive_wants(directive, TARGET_MPI);
}
