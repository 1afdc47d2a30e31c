/* What the files that print one construct share. */
#pragma once

#include "emit/emit.h"
#include "ir/print.h"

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

  /* For the function being printed. */
  Table defined, checked;
  bool is_estimating;  /* a check that fails gives up the estimate, not the fast code */
  bool describes_task; /* one that fails orders the task against all others */
} Emitter;

#define LINE(emitter, ...) text_line((emitter)->out, __VA_ARGS__)

/* environment.c */
Captures captures_of(const Construct *construct);
/* It prints into `out`, with the construct's id. */
Emitter emitter_for(Construct *construct, Text *out);

/* cpu.c */
void emit_kernel(Emitter *emitter, const char *name, const char *options);
void reserve_names(Emitter *emitter, Node *code);
/* Declares the functions that only a block of the user's declares. */
void emit_callees(Emitter *emitter, Node *code);
void emit_users_code(Emitter *emitter, const Node *statement);
/* What comes before a launch. It returns 0 where the original loop is to run, which for a small loop needs
 * `condition` too. That is empty, or ends in `&& `. */
void emit_preparation(Emitter *emitter, const char *condition);
/* Runs `pcc_launch`, and gives whether it has run. */
const char *run_call(Emitter *emitter);

/* status.c */
const char *compiler_options(const Emitter *emitter, bool is_scalar);
/* For a site's flags: empty, or starting with ` | `. */
const char *environment_flags(const Emitter *emitter);
/* At the start of a kernel. */
void emit_floating_pragmas(Emitter *emitter);
/* Parks the caller's status until the block ends, or until the resumption, which comes before results are
 * folded into the user's variables. */
void emit_parking(Emitter *emitter);
void emit_resumption(Emitter *emitter);
/* Whether that must happen even for a small loop. */
bool parks_early(const Emitter *emitter);
/* Empty, a condition that ends in `&& `, or NULL for never. */
const char *if_original_has_same_bits(const Emitter *emitter);

/* stages.c, group.c */
#define QUEUE "pcc_env->pragmacc_waiting"
/* Whether the queue keeps what the guards found in row tables. */
bool remembers_guards(const Construct *construct);
void emit_finisher(Emitter *emitter);
void emit_wait_for_tables(Emitter *emitter);
void emit_wait_for_indices(Emitter *emitter);
/* What the queue may take for granted of data of this type. */
const char *data_flag(const Type *type);
const char *footprint_flags(Emitter *emitter, const Footprint *footprint);
/* Of each of the three loops of a box. */
const char *trips_of(Emitter *emitter, Loops loops);
/* Computing a symbol may run the queue or fetch data, which must not happen while a launch is described. */
void emit_symbols_of_parts(Emitter *emitter);
void emit_queued_launch(Emitter *emitter);
/* --verify: the function that the group calls after its own copy of the loop. */
void emit_stage_comparison(Emitter *emitter);
void emit_stage_entry(Emitter *emitter);
void emit_group(Emitter *emitter);
/* Declares the variables and functions that only a block of the user's declares. */
void emit_externals(Emitter *emitter, Node *code);

/* graph.c. While a task is described, these wait for the earlier tasks that write what is about to be read.
 */
void emit_need(Emitter *emitter, const char *address, const Type *type);
void emit_need_of_variable(Emitter *emitter, const Var *var);
void emit_need_of_array(Emitter *emitter, const char *array);
const char *task_address_of(Emitter *emitter, const Var *var);

/* variants.c: without --tuned-params these add nothing. */
void emit_loop_variants(Emitter *emitter);
/* Changes `pcc_launch` to suit the variant. Then `picked_site` is its site, and its run goes through the
 * last. */
void emit_pick(Emitter *emitter);
const char *picked_site(Emitter *emitter);
const char *ending_pick(Emitter *emitter, const char *run);
void emit_group_variants(Emitter *emitter);
void emit_start_of_tuning(Emitter *emitter);
void emit_end_of_tuning(Emitter *emitter);

/* errands.c, cuda.c */
/* `kernels` is their symbol, or NULL. */
void emit_remote_record(Emitter *emitter, const char *kernels);
/* Fetches everything, before a loop that cannot say what it touches. */
void emit_recall(Emitter *emitter);
/* Describes the launch, and sets `pcc_has_run`. The next two test that. */
void emit_errand(Emitter *emitter);
const char *unless_sent(Emitter *emitter, const char *run);
const char *if_not_sent(const Emitter *emitter);
/* Once the host's functions are printed. Returns the symbol of the kernels, or NULL if there are none. */
const char *emit_device_code(const Emitter *host, Text *out);

/* environment.c */
const char *value_field(Emitter *emitter, const Var *var);
const char *address_field(Emitter *emitter, Var *var);
/* The same for an address that only a group passes. */
const char *passed_address_field(Emitter *emitter, const Capture *capture);
const char *declaration_of(Emitter *emitter, const Type *type, const char *name);
void start_function(Emitter *emitter, bool is_estimating);
/* Declares the user's variables as locals, from `pcc_env`. */
void emit_unpack(Emitter *emitter, bool with_hoisted);
void emit_environment(Emitter *emitter, Text *out);
/* Copies variables into the environment `to`, or back out of it; those at file scope, or the others. */
void emit_capture(Emitter *emitter, const char *to, bool at_file_scope);
void emit_release(Emitter *emitter, const char *from, bool at_file_scope);

/* call_site.c */
/* The function by which a call site asks whether the loop has iterations, if its clauses need one. */
void emit_trip_counter(Emitter *emitter, Text *declarations);
/* Empties the text into one line, which a debugger shows as that of `at`. */
const char *take_line(Emitter *emitter, Location at);
/* What goes before the original loop, and after it. */
const char *call_site(Emitter *emitter);
const char *site_end(Emitter *emitter);

/* values.c: these first print whatever computes the symbols in their result. */
const char *emit_symbol(Emitter *emitter, Symbol *symbol);
const char *emit_value(Emitter *emitter, Node *node);
const char *emit_poly(Emitter *emitter, Poly *poly);
const char *emit_trips(Emitter *emitter, const Loop *loop);

/* guards.c */
/* Leaves the function if `failure` is true. --verify tells the user `what` did not hold. */
void emit_check(Emitter *emitter, const char *failure, const char *what);
/* Fills in the descriptor `*pointer`. */
void emit_array(Emitter *emitter, const Array *array, const char *pointer);
void emit_guards(Emitter *emitter);

/* partials.c */
void emit_partial_type(Emitter *emitter);
void emit_partials_start(Emitter *emitter);
void emit_partials_finish(Emitter *emitter);
void emit_combine(Emitter *emitter);
/* Folds `pcc_result` into the user's variables. */
void emit_results(Emitter *emitter);
void emit_section_functions(Emitter *emitter, const Reduction *reduction, int index);

/* verify.c */
void emit_verified_launch(Emitter *emitter);
/* The function that compares the results after the original loop, and its call there. */
void emit_verification(Emitter *emitter, Text *declarations);
void emit_verification_call(Emitter *emitter);
