/* Runs one iteration of a loop on symbols instead of numbers, and records each access with its address and
 * the condition under which it happens. */
#pragma once

#include "analysis/passes.h"

/* NULL is a pointer of which nothing is known. */
typedef const struct Pointer {
  Array *array; /* NULL for memory that no iteration shares, such as a literal, and for a choice */
  Offsets offsets;
  Cond *bounds;   /* what the declared extents say of its subscripts */
  bool at_member; /* so arithmetic on it leaves its array */
  bool is_loose;
  bool is_part;      /* somewhere inside `array`'s element: in a union or a bit-field */
  int64_t part_size; /* of that element */
  bool is_copy;      /* the node names a local copy of what is here */
  bool is_null;
  Cond *cond; /* a choice between `then` and `otherwise` */
  const struct Pointer *then, *otherwise;
  int alternatives;
} Pointer;

/* A floating value has a number only if it is invariant, and then that is one symbol. A struct's value has
 * the address that it was read from. */
typedef struct {
  Poly *number;
  Pointer *pointer;
  bool is_unset; /* it has been declared, and not yet assigned */
} Value;

typedef VEC(Value) Values;

typedef struct {
  Value value;
  Cond *assigned; /* when this iteration of the nest's loop has set it */
  int fresh;      /* the deepest loop whose current iteration has surely set it */
} Binding;

typedef struct {
  Cond *path;
  Binding *bindings;
  bool owns_bindings;
} State;

/* A jump that has not yet arrived. */
typedef struct {
  const void *destination;
  State state;
} Jump;

typedef VEC(Jump) Jumps;

typedef struct {
  int slot;           /* among the bindings; -1 if it lives in memory or never changes */
  int declared_depth; /* -1 outside the nest */
  bool in_memory, is_changed;
  Array *scalar; /* its accesses, if iterations share it */
  Capture *capture;
  Symbol *address;
  Pointer *copy_of;
} Variable;

/* A variable to which each iteration adds the same amount. */
typedef struct {
  Var *var;
  Value start;
  Poly *delta; /* NULL if it only steps by amounts that vary */
  bool is_stepped, wraps;
} Induction;

typedef VEC(Induction *) Inductions;

/* A comparison of floating data, whose result is the same while its operands are. */
typedef struct {
  Node *node;
  Cond *result, *path;
  const Loop *loop;
  int order;
} FloatingTest;

typedef struct {
  Nest *nest;
  Arena *arena;
  Algebra *algebra;
  Table variables, arrays, values, loads;
  Table changes; /* for each loop node, the variables that it changes */
  Vars all_variables;
  int slots;
  State state;
  Jumps jumps;
  const void *break_to, *continue_to;
  Loop *loop;
  Accesses made;      /* in this run, in order */
  Inductions running; /* what the body of the nest's own loop steps */
  VEC(FloatingTest) tests;
  Cond *survives; /* the first iteration takes none of the error paths so far, as far as parameters decide */
  int trial;      /* above 0 while a loop is only tried, to find what it adds to its variables */
  int in_choice, order, accesses, writes, error_paths, run;
  long steps;
  bool stopped;
} Interpreter;

/* variables.c */
void find_variables(Interpreter *in);
Variable *variable_info(const Interpreter *in, const Var *var);
Vars changed_in(Interpreter *in, const Node *loop);
Binding *binding_to_change(Interpreter *in, const Var *var);
Value initial_value(Interpreter *in, Var *var);
void note_scalar_use(Interpreter *in, Node *node, Value value, bool is_write);
Value read_variable(Interpreter *in, Node *use);
void write_variable(Interpreter *in, Node *use, Value value);
void finish_variables(Interpreter *in);

/* state.c */
int current_depth(const Interpreter *in);
void give_up(Interpreter *in, Location at, const char *reason);
/* The current state, narrowed by a condition. */
State state_fork(Interpreter *in, Cond *cond);
State state_merge(Interpreter *in, State a, State b);
Value value_select(Interpreter *in, Cond *cond, Value then, Value otherwise);

/* numbers.c */
/* Either limit may be NULL. */
Poly *unknown_between(Interpreter *in, Poly *low, Poly *high, Cond *premise);
Poly *unknown_number(Interpreter *in, const Type *type);
Cond *unknown_condition(Interpreter *in);
/* With a new unknown for each comparison that isl cannot express. */
Cond *affine_condition(Interpreter *in, Cond *cond);
/* The node's operator applied to invariant operands; NULL if some vary. */
Poly *invariant_result(Interpreter *in, Node *node, Polys operands);
/* The value that `exact`, a mathematical integer, has as this type. */
Poly *wrap_into(Interpreter *in, Poly *exact, Type *type);
/* Equal to the polynomial modulo 2^(8 size), without the conversions that do not matter for that. */
Poly *modular(Interpreter *in, Poly *poly, int64_t size);
Poly *convert_number(Interpreter *in, Poly *number, const Type *from, Type *to);
Poly *integer_operation(Interpreter *in, Operator op, Type *type, Poly *a, Poly *b);
Cond *compare_numbers(Interpreter *in, Operator op, Poly *a, Poly *b);

/* wraps.c */
typedef struct {
  Symbol *symbol;
  Poly *exact;
} Wrap;
typedef VEC(Wrap) Wraps;
/* The polynomial as it is if no conversion in it wraps. Those conversions are added to `wraps`. */
Poly *without_wraps(Interpreter *in, Poly *poly, Wraps *wraps);
void assume_fits(Interpreter *in, Cond *when, Poly *value, Type *type, Location at);
void assume(Interpreter *in, Cond *when, Cond *holds, Location at, const char *what);
/* A stand-in array with one access, whose range at run time is that of the value. */
Array *values_array(Interpreter *in, Cond *when, Poly *value, Node *node);

/* pointers.c */
extern const struct Pointer harmless_pointer, null_pointer, heap_pointer;
/* Whether it leads only to memory that no other iteration can reach. */
bool is_iterations_own(Pointer *pointer);
Array *array_below(Interpreter *in, Array *parent, Field *field);
Pointer *pointer_to_root(Interpreter *in, Symbol *root);
Pointer *pointer_to_variable(Interpreter *in, Var *var);
Pointer *pointer_select(Interpreter *in, Cond *cond, Pointer *then, Pointer *otherwise);
/* `extent`, which may be NULL, is the declared length of the array that it steps through. */
Pointer *pointer_add(Interpreter *in, Pointer *pointer, int64_t stride, Poly *index, Poly *extent);
Pointer *pointer_member(Interpreter *in, Pointer *pointer, Field *field);
Pointer *pointer_decay(Interpreter *in, Pointer *pointer);
Pointer *pointer_cast(Interpreter *in, Pointer *pointer);
Pointer *pointer_part(Interpreter *in, Pointer *pointer, int64_t size);
Pointer *pointer_copy(Interpreter *in, Pointer *pointer);
/* In bytes from its root, for an address that follows no row pointer. */
Poly *pointer_offset(Interpreter *in, Pointer *pointer);
/* The address as a number, where that is known. */
Poly *pointer_number(Interpreter *in, Pointer *pointer);
/* How many elements `end` lies beyond `start`, if they differ in nothing else. */
Poly *pointer_distance(Interpreter *in, Pointer *start, Pointer *end, int64_t stride);

/* accesses.c */
typedef struct {
  Node *node;
  Type *type;
  bool is_write, is_partial, through_pointer;
  Reduction *reduction;
} AccessSite;
void record_access(Interpreter *in, Pointer *pointer, AccessSite use);
Access *access_new(Interpreter *in, Array *array, Node *node, Cond *when);
/* The accesses from `first` on are one statement's, and those before `decided` lead to its stores. */
void mark_updates(Interpreter *in, int first, int decided);
/* The writes from `first` on are this assignment's or increment's. `operand` is its number, or NULL. */
void mark_stores(Interpreter *in, int first, Node *store, Poly *operand);
/* They store this argument of a library call, or what it leads to. `value` is its number, or NULL. */
void mark_filled(Interpreter *in, int first, Node *node, Poly *value);
/* For each element from 0 to count - 1. */
Poly *each_of(Interpreter *in, Poly *count);
void name_array(Interpreter *in, Array *array, const Node *use);
/* Adds the accesses at an address to an array: one for each choice that its subscripts make. */
void add_accesses(Interpreter *in, Array *array, Pointer *pointer, AccessSite use);

/* loads.c */
Value load(Interpreter *in, Pointer *pointer, Node *node);
/* When the first iteration surely comes to the current place, in terms that are known before the nest. */
Cond *surely_reached(Interpreter *in);

/* reentrant.c. Returns false if the call is none of its own. */
bool call_reentrant(Interpreter *in, Node *call, Values arguments, Value *result);

/* exits.c. `before` holds the bindings with which the loop started. */
void bound_chosen_values(Interpreter *in, const Loop *loop, const Binding *before);
/* For one of several pointers to an iteration's own buffers that the loop exchanges: any of those; else NULL.
 */
Pointer *swapped_pointer(Interpreter *in, Node *loop, Var *var, const Binding *before);

/* evaluate.c, calls.c, opaque.c, statements.c, loops.c */
Value evaluate(Interpreter *in, Node *node);
Cond *evaluate_truth(Interpreter *in, Node *node);
Pointer *evaluate_address(Interpreter *in, Node *lvalue);
Value evaluate_call(Interpreter *in, Node *call);
/* From where an argument points; `bytes` is NULL if it is not known how far. */
void touch_bytes(Interpreter *in, Node *argument, Pointer *pointer, Poly *bytes, bool is_write);
/* Any of the `count` elements from where the argument points. */
Pointer *found_element(Interpreter *in, Node *argument, Pointer *pointer, Poly *count);
void call_opaque(Interpreter *in, Node *call, Values arguments);
Value execute(Interpreter *in, Node *statement);
void arrive_at(Interpreter *in, const void *destination);
void execute_loop(Interpreter *in, Node *node);
/* Makes it the current loop, and forgets the values of all that it changes. */
Loop *enter_loop(Interpreter *in, Node *node);
void execute_body_and_step(Interpreter *in, Node *node);

/* induction.c */
Inductions find_inductions(Interpreter *in, Node *loop);
Value induction_value(Interpreter *in, const Induction *induction, Poly *iterations);
/* Makes the header step a twin of the variable, so that a chunk can start at any iteration. */
void step_in_header(Interpreter *in, const Induction *induction);

/* strides.c */
/* Sets the current loop's test and last iteration, if its stride is not a constant. */
bool read_strided_test(Interpreter *in, Node *test, Inductions inductions);
/* When the comparison surely holds in the loop's first iteration, in terms that are known before the loop. */
Cond *leaf_at_loop_start(Interpreter *in, Cond *leaf, const Loop *loop);
