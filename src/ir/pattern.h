/* The mapping tree's node for an annotated loop. Each stage of the pipeline fills in its own part. */
#pragma once

#include "ir/directive.h"
#include "ir/environment.h"
#include "ir/symbolic.h"

typedef struct Array Array;
typedef struct Loop Loop;

/* A loop inside a pattern, or its own. */
struct Loop {
  Node *node;
  Loop *parent;
  int depth; /* 1 for the pattern's own */
  Symbol *counter;
  Cond *test; /* holds in each iteration */
  /* A counted loop runs while slack - pace * counter >= 0, and has no other exit. */
  Poly *slack;
  int64_t pace;
  Symbol *distance; /* if its stride is not a constant: that times the counter */
  Poly *last;       /* the number of its last iteration */
  Cond *limits;     /* and the part of its test that says so */
  Poly *start;      /* of the variable that it steps by `direction`, 1 or -1, if there is one */
  int direction;
  Vars stepped;       /* changed only by the header, by the same amount each time */
  const char *header; /* its test, as written */
  LoopHint hint;
  int order; /* where it starts, as accesses count */
  int skew;  /* in a wavefront, the iterations by which it trails in each iteration of the loop around it */
  int operations; /* in one iteration, without inner loops */
  bool has_inner_loop, has_unknown_call, carries_scalar, carries_floating;
  bool is_spatial;     /* its counter picks elements that are written */
  bool is_claimed;     /* the pragma says that it is independent */
  bool is_independent; /* as far as memory goes */
  bool owns_scratch;   /* or would be, if each iteration had its own copy of the private arrays */
};

typedef VEC(Loop *) Loops;

/* stride * index bytes, after `level` row pointers have been followed. */
typedef struct {
  int level;
  int64_t stride;
  Poly *index;
} Offset;

typedef VEC(Offset) Offsets;

typedef struct Access {
  Array *array;
  Node *node;
  Loop *loop; /* NULL before the pattern's loop starts */
  Cond *when;
  Cond *path; /* that leads to its node; `when` may add more */
  int order;  /* in the text of an iteration */
  Offsets offsets;
  Polys index; /* one a dimension */
  bool is_write;
  bool is_partial;      /* it may leave bytes of the element as they were */
  bool through_pointer; /* `node` is a library function's argument */
  bool is_reduction;
  bool is_update; /* a read that a write to its array depends on, or a write that cannot happen without one */
  bool stores_invariant;
  Node *store;   /* the assignment or increment that makes this write, or NULL */
  Operator step; /* OP_ADD or OP_SUB for a write that moves an integer by a constant */
} Access;

typedef VEC(Access *) Accesses;

/* When `when` holds, subscripts from `low` to `high` are used. */
typedef struct {
  Node *when, *low, *high;
} Extent;

typedef struct {
  int level;
  Poly *stride; /* in bytes */
  VEC(Extent) extents;
  int side; /* in a footprint, subscripts count from `pace` times the iteration of this loop of the box */
  int64_t pace;
} Dimension;

typedef enum {
  ARRAY_MEMORY, /* shared by the iterations */
  ARRAY_LOCAL,  /* declared inside the loop */
  ARRAY_SCALAR, /* a variable, declared outside, that the loop assigns */
  ARRAY_STREAM, /* the hidden state of I/O or rand */
  ARRAY_VALUES, /* no memory: its subscripts are values whose range matters */
} ArrayKind;

/* Elements reached from one root by one path of members and row pointers. */
struct Array {
  ArrayKind kind;
  const char *name;
  Symbol *root; /* the address it starts from */
  Var *var;     /* the variable that holds it, if one does */
  Array *parent;
  Field *field; /* that leads here from the parent; NULL for the rows of a table */
  int level;
  int64_t offset, element_size;
  Type *element;
  int declared_depth;
  Accesses accesses;
  VEC(Dimension *) dimensions;
  bool is_written;
  bool is_loose;             /* reached by casts or pointer arithmetic that may leave its member */
  bool gave_values;          /* analysis took its elements for constants of the loop */
  bool gave_root, gave_rows; /* a table read at a fixed place, or at a varying one */
  bool has_mixed_sizes;
  bool is_reread;    /* analysis relied on an element not changing */
  bool is_probed;    /* shares read more of it than the serial loop may, so all of that must be readable */
  bool escapes;      /* it is written, and other files can reach it */
  bool is_passed_on; /* to a function whose body is not visible */
  bool is_bounded, bounds_are_known;
  bool is_only_guarded; /* a scalar that pointers might reach */
  bool is_covered;      /* a temporary of which each iteration writes all that it reads */
  bool is_forwarded;    /* a temporary that the leaf no longer touches */
  bool is_private, needs_copy_in;
  bool needs_marks;              /* the last iteration may not write all that the others do */
  const Section *private_clause; /* that names it, or NULL */
  int handed_out; /* where, as accesses count, all iterations first give it to an unknown function; or 0 */
  bool needs_element_each; /* if it has fewer than the loop has iterations, it is scratch that they share */
  bool is_discarded;       /* nothing reads it after the loop */
  Array *scans;            /* set if this is only the part of that array which one load reads */
  Array *halves[2];        /* its writes before and after an iteration that makes none, or NULL */
  Array *known_part; /* if only its `private` clause limits it: the accesses that have bounds, or NULL */
  Type *fits;        /* ARRAY_VALUES: the type that must hold them, or NULL */
  struct Reduction *reduction;
};

typedef VEC(Array *) Arrays;

typedef enum {
  REDUCE_ARITHMETIC, /* + * & | ^ */
  REDUCE_LOGICAL,
  REDUCE_IGNORING_NAN, /* fmin, fmax */
  REDUCE_IF_BEATS,     /* takes e if `e op v` */
  REDUCE_UNLESS_HOLDS, /* takes e unless `v op e`, so a NaN starts it afresh */
  REDUCE_FUNCTION,
} ReductionKind;

/* A value that each share of the iterations has its own of, and its place in the user's program. */
typedef struct {
  Node *target;
  Var *var;
} Partial;

enum { LANES = 16 };

typedef struct Reduction {
  ReductionKind kind;
  Operator op;
  const char *name, *op_text;
  Partial value;
  VEC(Partial) followers; /* set with the winner, as an argmin's index is */
  VEC(Partial) presets;   /* what the loop's header sets the value or a follower to */
  Var *is_set, *is_reset; /* where the kind needs them */
  Function *function;
  bool is_reversed; /* v = f(e, v) */
  Type *compared;   /* of a minimum's or maximum's operands, if they are rounded into it; else NULL */
  bool is_array;
  const Section *section; /* its bounds; may be NULL for a named array */
  Var *lanes;             /* an array of LANES partial results that a vector loop works on, or NULL */
} Reduction;

typedef VEC(Reduction *) Reductions;

/* A variable of the user's that generated code needs. */
typedef struct {
  Var *var;
  bool by_address;
  bool is_read;    /* its value before the loop matters */
  bool is_written; /* and matters afterwards */
  Var *is_set;     /* if it keeps the last value that an iteration gave it */
} Capture;

typedef struct {
  Array *written, *other;
  bool may_coincide; /* the two may also be the very same array */
} Overlap;

/* What must be checked at run time, in the order of the fields. */
typedef struct {
  Symbols sized; /* small enough for the model of them */
  Node *hazard;  /* true for values that give a dependence or break an assumption; NULL if none do */
  Strings hazard_reasons;
  Arrays ranges; /* values that must not wrap */
  Arrays arrays; /* those measured: subscripts must stay within their pitch */
  VEC(Overlap) overlaps;
} Guards;

/* NEAR: the farthest that a stencil's neighbour lies. */
enum { BOX_SIDES = 3, NEAR = 16 };

/* Accesses of one part to one array that differ only in their offsets. */
typedef struct {
  Array *whole, *near; /* their subscripts, and the same relative to the iteration */
  bool is_write;
  bool is_result; /* the target of a reduction */
  int shift;      /* for a temporary, which of the box's shifts leads to its buffer; else -1 */
  bool fills, reads_own, follows_write;
  const Array *array;
} Footprint;

/* Statements of a stage that run as one sweep. */
typedef struct {
  Loops loops;    /* that boxes cut */
  Nodes excluded; /* the other parts' statements */
  VEC(Footprint *) footprints;
  int cut; /* the one among its loops that ranks share */
} Part;

typedef VEC(Part *) Parts;

typedef struct {
  Node *body;      /* runs the iterations in a box */
  Loops band;      /* the loops that boxes cut */
  Arrays sections; /* reduced; their windows follow those of the private groups */
  VEC(struct Hoist) hoisted;
  bool is_ordered; /* blocks and their combining tree are fixed by the iteration space */
  bool is_uneven, has_vector_loop, suits_widest_vectors;
  bool is_branchless; /* the compiler may compute floating values that a condition then discards */
  bool alternates;    /* neighbouring elements may get a product added and subtracted in turn */
  bool uses_fmin_or_fmax;
  Environment environment;
  bool is_serial;
  bool peels_edges, forwards;
  struct Columns *columns;   /* if an outer loop runs in lanes */
  const char *arrangement;   /* of them, for people */
  int interleaved_rows, lag; /* of a wavefront */

  /* For a stage of a group, or an errand. */
  Parts parts;
  int shifts;
  bool can_wait;
  const char *why_alone; /* if it cannot */
} Plan;

/* An invariant that a leaf reads from its environment. */
typedef struct Hoist {
  Var *var;
  Symbol *symbol;
} Hoist;

typedef struct {
  Node *node;
  Symbol *symbol;
  const Array *array;
} InvariantUse;

/* An integer comparison or remainder that varies with its loop. */
typedef struct {
  Node *node;
  Loop *loop;
  Poly *a, *b;
} IndexOperation;

/* Analysis took it that `holds` is true wherever `when` is. */
typedef struct {
  Cond *when, *holds;
  Loop *loop;
  Location at;
  const char *what;
} Assumption;

/* A static variable of which each iteration has its own. That is right if no iteration of `trial`, which
 * calls its function alone, reads what it has not written. */
typedef struct {
  const Var *var; /* as the trial knows it */
  struct Pattern *trial;
} WorkVariable;

/* A line for `explain`, in each of its formats. */
typedef struct {
  const char *label, *text;
  const struct Pattern *after; /* one that must come first, which the graph shows by an arrow; or NULL */
} Finding;

typedef enum { OUTCOME_PROVEN, OUTCOME_GUARDED, OUTCOME_KEPT, OUTCOME_REFUSED } Outcome;

typedef VEC(struct Pattern *) Patterns;

typedef struct Pattern {
  Unit *unit;
  const Directive *directive;
  const Pragma *pragma; /* NULL if it has none of its own */
  const char *name;     /* NULL for a stage that has no pragma */
  int id;               /* of its generated functions */
  Node *site;           /* the user's statement */
  Location begin;       /* where code goes that must run before it */
  Node *loop;           /* a copy that passes change */
  bool is_nest;         /* one of the sweeps or horizontal nests of a pattern */
  Vars discarded;       /* variables whose last value an OpenMP clause throws away */
  Outcome outcome;
  Diagnostic *problem; /* its refusal, or its first obstacle */
  VEC(Diagnostic *) obstacles;
  bool needs_assumption;   /* some obstacle has no other remedy than assume(independent) */
  bool resists_assumption; /* something in the source speaks against that */
  bool is_approximate;     /* it is kept, and analysed only for more obstacles, so it cannot be refused */
  const Array *conflict;   /* that carries the dependence for which it is refused, or NULL */
  Strings contested;       /* arrays that a bare `amt reduce` must reduce, or be refused */
  Patterns nests;          /* they run in its place, if there are any */
  const char *remark;
  struct Group *group; /* set if it stands for one */
  bool is_stage;       /* of any group */
  bool follows_tables; /* a stage before it may fill a table that another file's const function reads */
  Strings temporaries;
  Node *widening_scope; /* of an `extend` region or its group: the statement that its extents follow from */
  VEC(Finding) findings;

  Patterns fuses;       /* the stages that it is tried in place of */
  bool seeks_wavefront; /* its iterations are not claimed to be independent */

  Algebra algebra;
  VEC(Function *) inlined;
  Nodes opaque_calls;   /* those that may use memory which analysis cannot name */
  Node *unseen_call;    /* one that runs code of another file, even if that is const; or NULL */
  Node *unknown_access; /* one through a pointer of which nothing is known, or NULL */
  Poly *stack_bytes;    /* of the arrays that an iteration declares, as far as that is known */
  bool has_nested_reduction, spent_quota;
  bool has_conditional_dependence; /* for some run-time values */
  Reductions reductions;
  Sections unused_reductions;
  Vars unknown_accumulators; /* of a bare `amt reduce`: nothing else needs their running values */
  VEC(Capture *) captures;
  Loops loops;    /* outer ones first */
  Loop *vertical; /* among them, or NULL */
  Arrays arrays;
  VEC(InvariantUse) invariant_uses;
  VEC(IndexOperation) index_operations;
  Loops wavefront;
  VEC(Assumption) assumptions;
  VEC(WorkVariable) work_variables;
  VEC(Arrays) private_groups;
  Guards guards;
  Plan plan;
  struct Remote *remote;       /* in a unit that has a target with memory of its own */
  bool is_only_remote;         /* on the host, the stages that it stands for run instead */
  bool is_optional;            /* if it declines, the code that follows fetches what it needs */
  Node *placed;                /* the statement that its placement goes around */
  int placement;               /* a Placement */
  struct HostCalls *host_uses; /* of PLACEMENT_FOLLOWS */
  struct Recursion *recursion; /* in place of all these, once an `amt recursion` is planned */
  struct Kernel *kernel;
  struct Graph *graph;
  struct Task *task;
  struct Batch *batch; /* set if it stands for some of a graph's tasks */
} Pattern;

Pattern *pattern_new(Unit *unit, const Directive *directive, const char *name);

/* outcome.c. Every reason to keep a pattern is recorded, and the first refusal replaces them. These return
 * the diagnostic, for notes. */
Diagnostic *pattern_keep(Pattern *pattern, Location at, const char *format, ...) PRINTF_LIKE(3);
Diagnostic *pattern_refuse(Pattern *pattern, Location at, const char *format, ...) PRINTF_LIKE(3);
/* Keeps the pattern, unless assume(independent) settles the doubt; then it returns NULL. */
Diagnostic *pattern_doubt(Pattern *pattern, Location at, const char *reason);
/* A doubt that a narrower clause settles too, so only that one is offered. */
void pattern_ask_for_clause(Pattern *pattern, Location at, const char *reason, const char *clause,
                            const char *meaning);
void pattern_suggest_clause(const Pattern *pattern, Diagnostic *problem, const char *clause,
                            const char *meaning);
bool pattern_offers_assumption(const Pattern *pattern);
/* Its refusal, or all its obstacles with their remedies; NULL if it has neither. */
Diagnostic *pattern_diagnostic(const Pattern *pattern);
bool pattern_is_fast(const Pattern *pattern);
/* Whether analysis can stop. That of a kept pattern goes on, to name every obstacle. */
bool pattern_is_decided(const Pattern *pattern);
/* One that has handed its loop to its nests is as good as the worst of them. */
Outcome pattern_overall_outcome(const Pattern *pattern);
const char *outcome_name(Outcome outcome);

void suggest_private(const Pattern *pattern, Diagnostic *problem, const char *name);
/* Whether it is fast, and has not left its loop to its nests or to an outer pattern. */
bool pattern_runs_itself(const Pattern *pattern);
/* Whether the user's text calls it. Other stages are reached only through their groups. */

bool pattern_has_call_site(const Pattern *pattern);
Capture *pattern_capture(const Pattern *pattern, const Var *var);
/* Whether a share of its iterations leaves more behind than what it stores. */
bool pattern_has_partials(const Pattern *pattern);

/* Floating sums and products round differently in another order, and the user's own function may too. */
bool reduction_depends_on_order(const Reduction *reduction);
bool loop_encloses(const Loop *outer, const Loop *inner);
/* The same subscript in both that tells the iterations of `loop` apart, within one of each loop around it. */
bool accesses_share_iteration(Algebra *algebra, const Access *a, const Access *b, const Loop *loop);
/* Whether the write surely comes before the read in one iteration, and has its subscripts. */
bool access_plainly_covers(const Access *write, const Access *read);
bool access_varies_with(const Access *access, const Loop *loop);
const char *access_text(Arena *arena, const Access *access);
/* Whether they lie in two different variables or deferred arrays. */
bool arrays_are_distinct(const Array *a, const Array *b);
/* The section that its `reduce` or `private` clause gives, or NULL. */
const Section *array_section(const Array *array);
/* Whether only that says how far it reaches. */
bool array_needs_ends(const Array *array);
/* Its name, unless it is a table of row pointers, which has the name of its rows. */
const char *array_title(Arena *arena, const Array *array);
