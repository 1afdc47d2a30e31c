/* What analysis knows of one loop and all that it holds. No later pass changes it: they work on copies. */
#pragma once

#include "ir/environment.h"
#include "ir/symbolic.h"
#include "ir/verdict.h"

typedef struct Array Array;
typedef struct Loop Loop;

/* The annotated loop, or one inside it. */
struct Loop {
  Node *node;
  Loop *parent;
  int id;    /* its position among the nest's loops */
  int depth; /* 1 for the outermost */
  Symbol *counter;
  Cond *test; /* holds in each iteration */
  /* A counted loop runs while bound - step * counter >= 0, and has no other exit. */
  Poly *bound;
  int64_t step;
  Symbol *distance; /* if its stride is not a constant: that times the counter */
  Poly *last;       /* the number of its last iteration */
  Poly *most;       /* no iteration has a higher number, even if it is not counted; or NULL */
  Cond *limits;     /* the part of its test that `last` comes from */
  Poly *start;      /* of the variable that it steps by `direction`, 1 or -1, if there is one */
  int direction;
  Vars stepped;       /* changed only by the header, by the same amount each time */
  const char *header; /* its test, as written */
  int order;          /* its place in the text, on the scale of Access.order */
  int operations;     /* in one iteration, without inner loops */
  bool has_inner_loop, has_unknown_call, carries_scalar, carries_floating;
  bool is_spatial;     /* its counter picks elements that are written */
  bool is_claimed;     /* the pragma says that it is independent */
  bool is_independent; /* it carries no dependence through memory */
  bool owns_scratch;   /* it carries none once its private arrays are expanded */
};

typedef VEC(Loop *) Loops;

/* stride * index bytes, after `level` row pointers have been followed. */
typedef struct {
  int level;
  int64_t stride;
  Poly *index;
} Offset;

typedef VEC(Offset) Offsets;

typedef struct {
  Poly *elements;
  int rank; /* of the rows that lie this far apart */
} Pitch;

typedef struct Access {
  Array *array;
  Node *node;
  Loop *loop; /* NULL before the nest's loop starts */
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
  bool shares_node; /* in a launch that may be offloaded: its node also has other subscripts, or another array
                     */
  Node *store;      /* the assignment or increment that makes this write, or NULL */
  Operator step;    /* OP_ADD or OP_SUB for a write that moves an integer by a constant */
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
  int side; /* in a footprint, subscripts count from `step` times the iteration of this loop of the box */
  int64_t step;
} Dimension;

typedef enum {
  ARRAY_MEMORY, /* shared by the iterations */
  ARRAY_LOCAL,  /* declared inside the loop */
  ARRAY_SCALAR, /* a variable, declared outside, that the loop assigns */
  ARRAY_STREAM, /* the hidden state of I/O or rand, or a stop */
  ARRAY_VALUES, /* no memory: its subscripts are values whose range matters */
} ArrayKind;

/* What an inspector finds out about an array, before the loop runs. Each includes its extent. */
typedef enum {
  INSPECT_NOTHING,
  INSPECT_EXTENT,
  INSPECT_DISJOINT, /* no iteration touches an element that another writes */
  INSPECT_SCRATCH,  /* each iteration writes an element before it reads it */
} Inspection;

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
  VEC(Pitch) pitches; /* of a variable-length array, as its type declares them */
  bool is_written;
  bool is_loose;             /* reached by casts or pointer arithmetic that may leave its member */
  bool gave_values;          /* analysis took its elements for constants of the loop */
  bool gave_root, gave_rows; /* a table read at a fixed place, or at a varying one */
  bool has_mixed_sizes;
  bool is_reread;            /* analysis relied on an element not changing */
  bool is_written_unordered; /* by a call, while another operand uses memory */
  bool is_probed;    /* chunks read more of it than the serial loop may, so all of that must be readable */
  bool escapes;      /* it is written, and other files can reach it */
  bool is_passed_on; /* to a function whose body is not visible */
  bool is_bounded, bounds_are_known;
  bool is_unscanned;      /* no guard needs its extent, which only a costly scan would give */
  bool is_only_guarded;   /* a scalar that pointers might reach */
  bool is_covered;        /* a temporary of which each iteration writes all that it reads */
  bool is_scratch_inside; /* a local array that each iteration of the next loop writes before it reads it */
  bool is_private, needs_copy_in;
  bool needs_guard;              /* only for some sizes does each iteration write what it reads of it */
  bool needs_marks;              /* the last iteration may not write all that the others do */
  const Section *private_clause; /* that names it, or NULL */
  int handed_out;          /* the `order` of the first unknown call that always gets its address, or 0 */
  bool needs_element_each; /* if it has fewer than the loop has iterations, it is scratch that they share */
  bool is_discarded;       /* nothing reads it after the loop */
  Array *scans;            /* set if this is only the part of that array which one load reads */
  Array *halves[2];        /* its writes before and after an iteration that makes none, or NULL */
  Array *known_part; /* if only its `private` clause limits it: the accesses that have bounds, or NULL */
  Type *fits;        /* ARRAY_VALUES: the type that must hold them, or NULL */
  struct Reduction *reduction;
  Inspection inspection;

  /* Only in a launch's own copy of the nest. */
  bool is_forwarded; /* a temporary that the kernel no longer touches */
  int view;          /* the memory that it moves with, to a GPU or to other ranks */
  int leads_to;      /* of a row table: one more than the view of its rows; else 0 */
  int64_t padding;   /* the bytes after each element that move with it */
};

typedef VEC(Array *) Arrays;

/* Whether a launch may change the user's memory through it, also by copying back or merging. */
static inline bool array_is_stored_to(const Array *array) {
  return array->kind == ARRAY_MEMORY && !array->scans &&
         (array->is_written || array->is_private || array->reduction);
}

typedef enum {
  REDUCE_ARITHMETIC, /* + * & | ^ */
  REDUCE_LOGICAL,
  REDUCE_IGNORING_NAN, /* fmin, fmax */
  REDUCE_IF_BEATS,     /* takes e if `e op v` */
  REDUCE_UNLESS_HOLDS, /* takes e unless `v op e`, so a NaN starts it afresh */
  REDUCE_FUNCTION,
  REDUCE_SATURATING, /* counts up to a limit */
} ReductionKind;

/* A value that each chunk of the iterations has its own of, and its place in the user's program. */
typedef struct {
  Node *target;
  Var *var;
} Partial;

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
  int64_t limit;          /* of a saturating count */
  /* Under `ordered`, terms of this type go into the total in the serial loop's order, by this operator. */
  bool is_serial;
  Type *term;
  Operator term_op;
  bool logs_singles; /* in a launch: each term is logged with its element, or added at once if it need not
                        wait */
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

typedef VEC(Overlap) Overlaps;

/* What must be checked at run time, in the order of the fields. */
typedef struct {
  Symbols sized; /* values that must lie below 2^48, so that guards cannot overflow */
  Node *failure; /* true for values that give a dependence or break an assumption; NULL if none do */
  Strings conditions;
  Arrays ranges; /* values that must not wrap */
  Arrays inspected;
  Arrays arrays; /* those measured: subscripts must stay within their pitch */
  Overlaps overlaps;
  Arrays watched;       /* each read is checked against the undone arrays */
  Arrays undone;        /* are saved, and put back if the kernel stops */
  bool may_lose_update; /* or if an update outside a reduced section hits another of the loop's arrays */
} Guards;

typedef VEC(Capture *) Captures;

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

/* A read or a write of a scalar that the nest declares or changes. */
typedef struct {
  Node *node; /* the variable, or its declaration */
  Loop *loop;
  Cond *when;
  Poly *value; /* of an integer, or NULL */
  int order;
  bool is_write;
} ScalarUse;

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
  struct Nest *trial;
} WorkVariable;

/* Scalars that a few statements carry from each iteration to the next, with no help from the rest. */
typedef struct {
  Var *counter;
  bool counts_down; /* by one */
  Vars carried;
  Nodes statements;
  Node *start, *advance; /* copies of the counter's first value, and of those statements */
} Recurrence;

typedef struct Nest {
  /* The question that is put to analysis. */
  Unit *unit;
  const Directive *directive;
  Node *site;           /* the user's statement */
  Node *loop;           /* a copy of it, which analysis normalises */
  Node *precondition;   /* unless this holds, `loop` may differ from the user's, which then runs; or NULL */
  bool is_respelled;    /* `loop` is in the normal form, and has other loops than the user's */
  bool is_inner;        /* it is one of the sweeps or horizontal nests under the pragma */
  bool seeks_wavefront; /* its iterations are not claimed to be independent */
  bool seeks_tiles;     /* and it need not have the form of a wavefront */
  bool seeks_recurrence;
  Vars discarded;      /* variables whose last value an OpenMP clause throws away */
  Strings conflicting; /* arrays that a bare `amt reduce` must reduce, or be refused */
  Strings temporaries; /* arrays of which it is asked whether each iteration writes all that it reads */
  bool is_fusion;      /* of several loops, whose calls it puts in another order */

  /* The answer. */
  Verdict *verdict;
  Algebra *algebra;
  Cond *entry;          /* the precondition */
  Loops loops;          /* outer ones first */
  Loop *vertical;       /* among them, or NULL */
  Loops wavefront;      /* those that a wavefront can cut, as far as their form goes */
  bool rows_have_state; /* each piece of a wavefront's row goes on from the scalars of the piece before */
  Arrays arrays;
  VEC(Arrays) private_groups;
  Captures captures;
  Reductions reductions;
  Sections unused_reductions;
  Vars unknown_accumulators; /* of a bare `amt reduce`: nothing else needs their running values */
  Functions inlined;
  Nodes opaque_calls;   /* those that may use memory which analysis cannot name */
  Node *unseen_call;    /* one that runs code of another file, even if that is const; or NULL */
  Node *unknown_access; /* one through a pointer of which nothing is known, or NULL */
  Poly *stack_bytes;    /* of the arrays that an iteration declares, as far as that is known */
  bool has_nested_reduction;
  bool has_long_call;  /* an iteration calls a function that may take any time, even if that is const */
  bool may_stop;       /* no guard can rule out all its error paths */
  bool outlives_stops; /* one of them may be the loop's ordinary end, and no failure */
  bool foresees_stops; /* in a launch's copy: a lookahead finds them all, so the kernel has none */
  bool allocates;      /* and frees, within an iteration */
  Poly *pivot;         /* the one iteration that others depend on, which runs alone; or NULL */
  const Recurrence *recurrence;    /* that each chunk replays up to its first iteration, or NULL */
  bool has_conditional_dependence; /* for some run-time values */
  VEC(InvariantUse) invariant_uses;
  VEC(IndexOperation) index_operations;
  VEC(ScalarUse) scalar_uses;
  VEC(Assumption) assumptions;
  VEC(WorkVariable) work_variables;
  Guards guards;
  struct Dependences *dependences; /* see poly/poly.h */
} Nest;

/* The farthest that a stencil's neighbour lies. */
enum { NEAR = 16 };

Nest *nest_new(Unit *unit, const Directive *directive, Node *site, Node *loop);
/* A copy with a tree, loops, arrays, accesses and reductions of its own. Variables and symbols stay the same.
 * `copies` then maps each of the original's to its copy. */
Nest *nest_copy(const Nest *nest, Table *copies);

Capture *find_capture(Captures captures, const Var *var);
/* Whether a chunk of its iterations leaves more behind than what it stores. */
bool nest_has_partials(const Nest *nest);

/* Floating sums and products round differently in another order, and the user's own function may too. */
bool reduction_depends_on_order(const Reduction *reduction);
Reductions serial_reductions(const Nest *nest);
/* NULL for a scalar. */
Array *reduced_array(const Nest *nest, const Reduction *reduction);
/* Whether a block updates the elements at once that no earlier one can share, and logs only the others. */
bool has_inspected_totals(const Nest *nest, const Reduction *reduction);
/* Why it runs by itself, with its loops in their own order; NULL if nothing asks for that. */
const char *why_irregular(const Nest *nest);
/* The same for the reasons that also keep it off a GPU and off other ranks. */
const char *why_on_host(const Nest *nest);
/* Whether it is the stream that stands for an error path. */
bool is_stop(const Array *array);
Nodes nest_stops(const Nest *nest);
bool kernel_meets_stops(const Nest *nest);
/* Whether its kernel may stop, at an error path or at a watched read. */
bool kernel_may_stop(const Nest *nest);
bool may_be_undone(const Nest *nest);
/* A SymbolTest. */
bool is_counter_of(const Symbol *symbol, const void *loop);
bool array_has_constant_strides(const Array *array);
bool loop_encloses(const Loop *outer, const Loop *inner);
/* The same subscript in both that tells the iterations of `loop` apart, within one of each loop around it. */
bool accesses_share_iteration(Algebra *algebra, const Access *a, const Access *b, const Loop *loop);
/* Whether the write surely comes before the read in one iteration, and has its subscripts. */
bool access_plainly_covers(const Access *write, const Access *read);
/* Whether it stores to an array variable whose subscripts no guard bounds, at a place that wrong data could
 * put outside. */
bool may_overrun_variable(const Access *access);
/* For two accesses to one array. */
bool have_same_subscripts(const Access *a, const Access *b);
bool access_varies_with(const Access *access, const Loop *loop);
const char *access_text(Arena *arena, const Access *access);
/* Whether they lie in two different variables or deferred arrays. */
bool arrays_are_distinct(const Array *a, const Array *b);
/* The section that its `reduce` or `private` clause gives, or NULL. */
const Section *array_section(const Array *array);
/* Whether its extent is known only from that section, which the call site then evaluates. */
bool array_needs_ends(const Array *array);
/* Its name, unless it is a table of row pointers, which has the name of its rows. */
const char *array_title(Arena *arena, const Array *array);

/* The loop whose node this is, or NULL. */
Loop *loop_at(const Nest *nest, const Node *node);
Loop *only_inner_loop(const Nest *nest, const Loop *outer);
/* As over the components of a vector, or the sides of a cell. */
bool loop_stays_short(const Loop *loop);
/* The one that nests deeper than all others, or NULL. Short loops count only if there are no others. */
Loop *main_inner_loop(const Nest *nest, const Loop *outer);
/* Its header steps nothing but its counters, each by a small constant. */
bool loop_has_constant_steps(Arena *arena, const Loop *loop);
/* Its header sets all its counters and nothing else, so it may run again. */
bool loop_restarts(Arena *arena, const Loop *loop);
/* Its header may move across any other. */
bool loop_has_own_header(const Nest *nest, const Loop *loop);
bool loop_ends_for_any_data(const Loop *loop);
/* Whether it is an inner loop that may neither end nor fault on invalid data. */
bool loop_may_hang(const Nest *nest, const Loop *loop);
/* It and the loops around it have lengths that are known before the nest starts. */
bool loop_is_rectangular(const Loop *loop);
Poly *loop_trips(Algebra *algebra, const Loop *loop);

/* It stores to more than scalars and what it reduces. */
bool nest_writes_array(const Nest *nest);
/* The kernel stores to the user's own memory through it, and not to partial results. */
bool is_changed_in_place(const Array *array);
/* Whether its guards measure all that it may write. */
bool nest_is_undoable(const Nest *nest);
/* Whether the original loop makes up for a run that read stale values: it does not read the array, and data
 * do not decide where it writes. */
bool is_overwritten_blindly(const Array *array);
/* It is written, or may be one with an array that is. */
bool array_may_change(const Nest *nest, const Array *array);
/* Whether the tables that a guard walks, or the elements that it scans or copies, may hold more than the loop
 * itself reads. */
bool array_may_be_unreadable(const Array *array);
/* Gives a[j*1000 + i] two dimensions. */
void array_split_constant_pitches(Algebra *algebra, Array *array);
/* Every iteration of counted loops makes it. */
bool access_is_unconditional(Algebra *algebra, const Access *access);
/* Every iteration of rectangular loops makes it, and each subscript is fixed or one loop's own. */
bool access_fills_box(Algebra *algebra, const Access *access);
/* The nest writes every element within the array's extents. */
bool array_is_filled(Algebra *algebra, const Array *array);
/* Whether it touches what `leader`, of the same array, touched in the iteration of their loop before. */
bool access_trails(Algebra *algebra, const Access *access, const Access *leader);
/* Whether its address moves by a constant number of bytes in each iteration of the loop, and by how many. */
bool access_step(Algebra *algebra, const Access *access, const Loop *loop, int64_t *step);
/* The iteration in which `write` reaches what `read` always takes, if that is known before the nest; else
 * NULL. */
Poly *meeting_iteration(Algebra *algebra, const Loop *loop, const Access *write, const Access *read);
/* Something reads the last value of a scalar or of scratch after it. */
bool nest_leaves_values(const Nest *nest);
/* Whether, wherever any iteration of `point` writes this scalar or scratch, its very last one does too. */
bool is_left_by_last_point(Algebra *algebra, const Array *array, const Loop *point);
/* The same for all that the nest must leave behind. */
bool last_point_leaves_all(const Nest *nest, const Loop *point);
/* It has no loop, and only sets variables from what the nest does not change. */
bool statement_is_repeatable(const Nest *nest, Node *statement);
/* No later statement depends on the variables that it sets, or on whether it ends normally. */
bool statement_leaves_no_scalar(const Nest *nest, Node *statement);

/* symbolic_text.c. #i stands for the number of an iteration of the loop over i. */
const char *symbolic_text(Arena *arena, const Node *node);
const char *poly_text(Arena *arena, Poly *poly);
/* Its counter's, if it has one. */
const char *loop_name(const Loop *loop);
/* The ranges of each subscript, one by one or in brackets. */
Strings extents_of(Arena *arena, const Array *array);
const char *extents_text(Arena *arena, const Array *array);
