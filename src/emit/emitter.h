/* What the files that print one construct share. */
#pragma once

#include "emit/emit.h"
#include "ir/print.h"

/* A table of a loop's record. `kind` names its rows: see runtime/launch/launch.h. */
typedef struct {
  const char *kind;
  Strings rows;
} RowTable;

/* Constant tables, and the values that their slots stand for. It starts zeroed. */
typedef struct {
  Strings values;
  Table slots; /* by a value's text */
  VEC(RowTable) all;
  int guarded, guard_values;
} Tables;

/* What a check does if it fails. */
typedef enum {
  FAILURE_FALLS_BACK,
  FAILURE_ENDS_ESTIMATE,
  FAILURE_ASSUMES_TRIPS,
  FAILURE_ORDERS_TASK
} Failure;

/* The function that is being printed. */
typedef struct {
  Failure failure;
  Text *outer; /* where it goes once it is known which variables it uses */
  Table defined, checked;
  Strings copies;   /* declarators of the symbols that are plain variables */
  int computations; /* the other symbols */
  int scans;
  size_t check_end; /* of the latest check, which the next one joins if nothing comes between them */
} Body;

typedef struct {
  Construct *construct;
  Arena *arena;
  Printer printer;
  Text *out;
  int id;
  const Launch *launch; /* NULL unless it is a loop */
  const Nest *nest;     /* of the launch, or of a task's extents */
  Captures captures;
  Environment environment;
  Vars located; /* captured by value, but a guard needs their address */
  Tables tables;
  Body body;
} Emitter;

#define LINE(emitter, ...) text_line((emitter)->out, __VA_ARGS__)

/* emitter.c */

Captures captures_of(const Construct *construct);
/* It prints into `out`, with the construct's id. */
Emitter emitter_for(Construct *construct, Text *out);
/* Sends what is printed from now on to `out`, and returns where it went before. */
Text *redirect(Emitter *emitter, Text *out);
const char *declaration_of(Emitter *emitter, const Type *type, const char *name);
/* Parts joined by commas, without those at the end that are 0, which an initialiser may leave out. */
const char *initialisers(Arena *arena, Strings parts);
/* `names` may hold NULL. The result is 0 if all are. */
const char *flag_list(Arena *arena, const char *const *names, int count);
#define FLAGS(arena, ...)                                                                                    \
  flag_list(arena, (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__})))
#define FLAG_IF(condition, name) ((condition) ? "PRAGMACC_" #name : NULL)
void reserve_names(Emitter *emitter, Node *code);
/* The same for code that uses variables at file scope where they are, so that they must get their own names.
 */
void reserve_all_names(Emitter *emitter, Node *code);
/* Declares the functions that only a block of the user's declares. */
void emit_callees(Emitter *emitter, Node *code);
/* The same, and such variables too. */
void emit_externals(Emitter *emitter, Node *code);
/* It is the whole body of a function, or the rest of it. */
void emit_users_code(Emitter *emitter, const Node *statement);

/* environment.c */

/* The members of `pcc_env` that hold a variable's value, and its address. */
const char *value_field(Emitter *emitter, const Var *var);
const char *address_field(Emitter *emitter, Var *var);
/* The second's name for a variable that is delivered, which has one in any case. */
const char *delivery_field(Emitter *emitter, const Var *var);
/* Whether results go to the variable itself if its address is there, and not only to its member. */
bool is_delivered(const Emitter *emitter, const Capture *capture);
/* Declares the user's variables as locals, from `pcc_env`: those with these names, or all for NULL. */
void emit_unpack(Emitter *emitter, const Table *used);
/* Around code that needs that done for the variables that it names. */
void start_body(Emitter *emitter, Failure failure);
void end_body(Emitter *emitter);
/* The members of the environment's struct, on one line. */
const char *environment_members(Emitter *emitter);
/* What a call site writes for the variable's value, or for its address if it goes by that. */
const char *users_value(Arena *arena, const Capture *capture);
/* Its initialisers at a call site. A group's code has its own. */
const char *site_environment(Emitter *emitter);
/* The statement that adds the variables at file scope, or NULL if there are none; and its function. */
const char *file_scope_capture(const Emitter *emitter);
void emit_file_scope_capture(Emitter *emitter);
/* Reads the variables that the loop sets into `pcc_env`, or writes them from there. */
void emit_fetches(Emitter *emitter);
void emit_deliveries(Emitter *emitter);
/* At a call site: copies the variables that it sets into its environment, or back out of it. */
void emit_site_copies(Emitter *emitter, bool is_inward);

/* loop.c */

void emit_kernel_body(Emitter *emitter);

/* launch.c */

/* The functions that start the loop. Printing them fills the tables. */
void emit_launch(Emitter *emitter);

/* The call by which the entry goes on. */
const char *launch_call(const Emitter *emitter, const char *work);

/* tables.c */

int slot_of(Emitter *emitter, const char *value);
/* Both return the row's index. The second takes an equal row if there is one. */
int add_row(Emitter *emitter, const char *kind, const char *row);
int find_row(Emitter *emitter, const char *kind, const char *row);
/* These first print whatever computes their values. */
/* The whole of the variable that holds the array. */
const char *whole_variable_row(Emitter *emitter, const Array *array);
const char *array_row(Emitter *emitter, const Array *array);
const char *bytes_row(Emitter *emitter, const char *address, const char *size, const char *flags);
/* The least or the greatest subscript of a dimension. */
const char *dimension_end(Emitter *emitter, const Dimension *dimension, bool is_high);
/* As initialisers of a pragmacc_loop, and of the array of values. */
void emit_tables(Emitter *emitter);
const char *value_list(Emitter *emitter);
/* Declares and describes a pragmacc_array that is in no table. */
void emit_array(Emitter *emitter, const Array *array, const char *name);

/* values.c: these first print whatever computes the symbols in their result. */

const char *emit_symbol(Emitter *emitter, Symbol *symbol);
const char *emit_value(Emitter *emitter, Node *node);
const char *emit_poly(Emitter *emitter, Poly *poly);
const char *emit_trips(Emitter *emitter, const Loop *loop);
/* Those of the outermost loop; none if the nest's precondition fails, so that the original loop runs. */
const char *emit_own_trips(Emitter *emitter);

/* guards.c */

/* Leaves the function if `failure` is true. --verify tells the user `what` did not hold. */
void emit_check(Emitter *emitter, const char *failure, const char *what);
/* Prints the checks of scalars, and adds those of arrays to the tables. */
void emit_guards(Emitter *emitter);

/* stops.c */

void emit_lookahead(Emitter *emitter);
/* At the start of a kernel. */
void emit_stop_openings(Emitter *emitter);
void add_stop_rows(Emitter *emitter);

/* inspector.c */

void emit_inspector(Emitter *emitter);
/* Declares `pcc_inspection`, or leaves the function. `failure` is what --verify then says. */
void emit_inspection(Emitter *emitter, const char *trips, const char *failure);
const char *inspected_array_row(Emitter *emitter, const Array *array);

/* terms.c */

/* At the start of a kernel, and at its end. */
void emit_log_openings(Emitter *emitter);
void emit_log_endings(Emitter *emitter);
void emit_replayers(Emitter *emitter);
void add_log_rows(Emitter *emitter);

/* footprints.c */

/* What a queue may take for granted of data of this type, or NULL. */
const char *data_flag(const Type *type);
/* Adds the rows that tell a queue or an offload what the launch touches. */
void add_footprint_rows(Emitter *emitter);

/* partials.c */

void emit_partial_type(Emitter *emitter);
void emit_partials_start(Emitter *emitter);
void emit_partials_finish(Emitter *emitter);
void emit_combine(Emitter *emitter);
/* The function that folds a launch's result into the user's variables. */
void emit_finisher(Emitter *emitter);
void emit_section_functions(Emitter *emitter, const Reduction *reduction, int index);

/* status.c */

const char *compiler_options(const Emitter *emitter, bool is_scalar);
/* A site's flags: `own`, and those for its use of errno, the floating-point state and the stack. */
const char *site_flags(const Emitter *emitter, const char *own);
/* At the start of a kernel. */
void emit_floating_pragmas(Emitter *emitter);
/* Parks the caller's status until the block ends. Returns whether it has declared the ticket `pcc_parked`. */
bool emit_parking(Emitter *emitter);

/* call_site.c */

/* The function by which a call site asks whether the loop has iterations, if its clauses need one. */
void emit_trip_counter(Emitter *emitter, Text *declarations);
/* Empties the text into one line, which a debugger shows as that of `at`. */
const char *take_line(Emitter *emitter, Location at);
/* An expression for the user's own text, where variables keep their names; and whole lines of such, with the
 * user's macros set aside but for sizes. */
const char *print_at_site(Arena *arena, const Node *value);
const char *with_size_macros(const Unit *unit, const char *lines);
/* What goes before the original loop, and after it. */
const char *call_site(Emitter *emitter);
const char *before_original(Emitter *emitter);
const char *site_end(Emitter *emitter);

/* sharing.c */

const char *shared_call_site(Emitter *emitter);
void declare_original(Emitter *emitter, Text *declarations);

/* group.c */

void emit_group(Emitter *emitter);
/* The function that runs a stage's loop as it is written. */
void emit_original(Emitter *stage);

/* graph.c. While a task is described, these wait for the earlier tasks that write what is about to be read.
 */

void emit_need(Emitter *emitter, const char *address, const Type *type);
void emit_need_of_variable(Emitter *emitter, const Var *var);
void emit_need_of_array(Emitter *emitter, const char *array);
const char *task_address_of(Emitter *emitter, const Var *var);

/* variants.c: without --tuned-params these add nothing. */

/* A loop with no variants of its own may still run in a task that has some, perhaps in another file. */
static inline bool is_varied(const Construct *construct) { return construct->unit->tuned_sections.count > 0; }
void emit_loop_variants(Emitter *emitter);
void emit_group_variants(Emitter *emitter);
void emit_start_of_tuning(Emitter *emitter);
void emit_end_of_tuning(Emitter *emitter);

/* offload.c, cuda.c */

/* `kernels` is their symbol, or NULL. */
/* What another rank needs to turn the environment's pointers into its own. */
void add_pointer_rows(Emitter *emitter);
const char *target_constant(Target target);
void emit_remote_record(Emitter *emitter, const char *kernels);
/* Fetches everything, before a loop that cannot say what it touches. */
void emit_recall(Emitter *emitter, const char *trips);
/* Once the host's functions are printed. Returns the symbol of the kernels, or NULL if there are none. */
const char *emit_device_code(const Emitter *host, Text *out);

/* verify.c */

/* Adds what is compared to the tables, and returns the launch's `verification`. */
const char *add_comparison_rows(Emitter *emitter);
