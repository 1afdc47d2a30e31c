/* What the files that form groups share. */
#pragma once

#include "ir/group.h"
#include "plan/plan.h"
#include "plan/trees.h"

typedef struct {
  Unit *unit;
  Arena *arena;
  Constructs constructs, groups;
  Table stages;            /* by statement: annotated loops that run fast */
  Table unannotated;       /* by statement: its Construct, fast or not */
  Table verdicts;          /* by function: why it cannot be cloned, or "" */
  Table holders;           /* by function: whether it reaches a stage */
  VEC(Function *) entered; /* by the search for scopes, which must not follow a recursion */
} Grouper;

/* groups.c */
bool can_be_group(Grouper *grouper, Node *statement, const Function *owner);

/* obstacles.c */
/* The annotated loops in it, a call that reaches some counted as one. */
int count_stages(Grouper *grouper, const Node *node);
/* Why generated code cannot stand in for the statement; `reason` is NULL if it can. */
Wait find_obstacle(Grouper *grouper, Node *statement, const Function *owner);
/* The same for a statement that must have a group, even one that gains nothing. */
Wait find_printing_obstacle(Arena *arena, Node *statement);
/* The function if a group may call a clone of it, else NULL. */
Function *cloneable_callee(Grouper *grouper, const Node *call);
/* A call that reads and writes nothing. */
bool is_harmless_call(const Node *call);
/* Output of plain values or a look at a clock, in a unit whose data may be elsewhere: loops must finish, but
 * only the elements that it sets need move. */
bool leaves_data_on_device(const Grouper *grouper, const Node *call);
/* A call before which all queued loops must finish, and all data return to the host. */
bool ends_every_wait(Grouper *grouper, const Node *node);
/* Names a call that makes the loops before it finish, for people. */
const char *describe_call(Arena *arena, const Node *call);
/* The directive of a construct that stands above the statement, or NULL. */
const Directive *directive_above(const Node *statement);

/* timers.c */
bool is_timer(Arena *arena, Function *function);
/* Those at file scope that it may read or write. */
Vars variables_of_timer(Arena *arena, Function *timer);
/* Of a call of a timer or of the C library: beside a clock, output and a timer's variables, it uses one
 * element behind each pointer. */
bool touches_only_elements(Arena *arena, const Node *call);

/* unannotated.c: the loop or store as a stage, or NULL if it cannot be one. */
Construct *unannotated_stage(Grouper *grouper, Node *statement, const Function *owner);
/* A copy or a fill in a unit whose data may be elsewhere. As plain code it fetches only its own bytes. */
bool moves_own_bytes(const Unit *unit, Node *call);

/* fusion.c */
void fuse_stages(Grouper *grouper, Construct *group, Strings temporaries);
/* Whether one header can serve both loops. */
bool can_merge(Arena *arena, const Node *first, const Node *second);
/* Notes, for node_clone, that the counters which `loop` declares become those of `model`. */
void share_counters(Arena *arena, const Node *loop, const Node *model, Table *renamed);
/* A stage with no loop yet, to be tried in place of these. */
Construct *stand_in_for(Grouper *grouper, const Construct *group, Constructs stages, const char *title);

/* levels.c: adds to the group's fused stages. Each has its region as its site. */
void find_columns(Grouper *grouper, Construct *group, Strings temporaries);

/* host_statements.c: finds the stages and clones of a group, and then makes its code. */
void survey_group(Grouper *grouper, Group *group, Node *node, const Function *owner, bool is_statement);
void write_host_code(Grouper *grouper, Construct *construct);

/* outlining.c */
/* The local variables that `code` takes from outside. It stands for the user's `statements`, which end with
 * `last`. */
Captures outside_variables(const Unit *unit, Node *code, Node *statements, const Node *last);
/* A loop that several groups fall back to becomes one function, so that it is compiled only once more. */
void outline_originals(Arena *arena, Constructs groups);

/* A variable as a function takes it by address: a pointer to void. */
Node *untyped_address(Arena *arena, Node *use);

/* postponed.c. Late variables are those whose values wait for the queue. */
Vars find_late_variables(Arena *arena, Nodes bodies, Constructs stages);
bool can_postpone(Arena *arena, Node *statement, Vars late);
/* The call's arguments are still the user's expressions. */
Postponed *postpone(Arena *arena, Node *statement, Vars late);
