/* The steps of analyse_accesses. Those that return bool return false if analysis cannot go on. */
#pragma once

#include "analysis/analysis.h"
#include "analysis/queries.h"

bool inline_calls(Nest *nest);
void replace_error_paths(Nest *nest);
bool check_constructs(Nest *nest);
/* For a loop that the interpreter cannot run. */
void name_opaque_calls(Nest *nest);
void localise_statics(Nest *nest);
void spell_out_signgam(Nest *nest);
void normalise_subscripts(Nest *nest);
void normalise_headers(Nest *nest);
void normalise_selects(Nest *nest);
void normalise_toggles(Nest *nest);
void normalise_recurrence(Nest *nest);
/* After the interpreter has run. */
void check_recurrence(Nest *nest);
bool extract_reductions(Nest *nest);
/* Finds the arrays that must be probed, and keeps the loop if speculative code may not end. */
void check_speculation(Nest *nest);
void check_evaluation_order(Nest *nest);
void find_wavefront(Nest *nest);
void mark_privates(Nest *nest);
/* Keeps the loop if its iterations share a buffer that an unknown function fills. */
void check_shared_buffers(Nest *nest);
/* Turns byte offsets into index vectors. */
void delinearise(Nest *nest, Array *array);

/* Whether it holds a `continue` of the loop around it. */
bool continues_loop(const Node *code);
/* The counter of `for (i = start; ...; i++)`, if nothing else changes it; else NULL. */
Var *plain_counter(Arena *arena, Node *loop);
/* Append to a loop's header. */
void loop_add_init(Arena *arena, Node *loop, Node *statement);
void loop_add_step(Arena *arena, Node *loop, Node *step);
/* Whether the block goes on to end the program. */
bool is_error_path(const Node *block);
/* Keeps the nest, and returns false, if a part of the type cannot be analysed. */
bool check_type(Verdict *verdict, const Type *type, Location at);
/* Whether it is a live OpenMP directive that starts or uses a team, and that no pragma of ours replaces. */
bool needs_own_team(const Unit *unit, const Pragma *pragma);
/* Keeps the nest if the node names something that generated code would hide. */
void check_spelling(Verdict *verdict, const Node *node);
/* Why the effects of a call cannot be seen. `function` is NULL for a call through a pointer. */
const char *why_opaque(Arena *arena, const Function *function);

/* Keeps the nest, or doubts it, for a call that may have effects. */
void report_opaque_call(Nest *nest, const Node *call);
/* The section of a `private` clause that names the array or scalar, or NULL. */
const Section *private_clause(const Nest *nest, const Array *array);

/* Once dependences and ranges are known: groups the private arrays, and chooses the guards. */
void analyse_guards(Nest *nest);
/* Steps of that. */
void group_privates(Nest *nest);
void check_later_iterations(Nest *nest);
void settle_inspections(Nest *nest);
/* Whether a guard can find its extent; the second has it inspected if need be. */
bool is_measurable(const Array *array);
bool can_measure(Nest *nest, Array *array);
/* Has it inspected only if the inspector then reads no floating data. */
void inspect_if_cheap(Nest *nest, Array *array);
/* Whether the kernel could check each of its reads against all that the nest writes. */
bool may_watch(Nest *nest, const Array *array);
/* Several times for each element that the nest stores, so that saving those costs little beside it. */
bool is_read_often(const Nest *nest, const Array *array);
/* Whether only a scan of as many indices as it has reads gives its extent, and only guards need that. */
bool has_costly_scan(const Nest *nest, const Array *array);
void watch(Nest *nest, Array *array);
bool are_separate_allocations(const Nest *nest, const Array *a, const Array *b);
/* A step of analyse_recursion. */
void find_sharing(Construct *construct, struct Recursion *recursion);
