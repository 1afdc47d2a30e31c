/* Questions about trees, and copies of them. All accept NULL for an absent node. */
#pragma once

#include "ir/tree.h"

/* The node and all below it, parents first. */
Nodes nodes_under(Arena *arena, Node *root);
int node_count(const Node *root);
bool node_contains_kind(const Node *root, NodeKind kind);
bool node_contains(const Node *root, const Node *wanted);
bool node_mentions(const Node *root, const Var *var);
bool node_mentions_any(const Node *root, Vars vars);
/* Up to the names that they declare, as two inlined calls differ. */
bool node_equal(const Node *a, const Node *b);

static inline bool node_is_for(const Node *node) {
  return node && node->kind == NODE_LOOP && node->form == LOOP_FOR;
}
/* As `do ... while (0)` does. */
bool node_runs_once(const Node *loop);
bool node_is_lvalue(const Node *node);
bool node_passes_pointer(const Node *call);

/* Whether C leaves it to the compiler which of its operands is evaluated first. */
bool operands_are_unordered(const Node *node);

/* The lvalue that an assignment or an increment changes, else NULL. */
Node *node_target(const Node *node);
/* Whether the variable is the target of an assignment or an increment. */
bool node_assigns(const Node *root, const Var *var);
/* Whether evaluating it changes anything that is declared outside it. Calls count unless they only read. */
bool node_has_effects(Arena *arena, Node *root);
/* The same, but a stop does not count: whichever comes first, the original loop runs. */
bool node_changes_state(Arena *arena, Node *root);
/* A `goto` or a label among the nodes whose other end is not; else NULL. */
const Node *node_crossing_jump(Nodes all);
/* The variable whose own storage holds this lvalue, else NULL. */
Var *node_storage(const Node *lvalue);
/* The variable that a chain of subscripts, members and pointer arithmetic starts from, else NULL. */
Var *node_root(const Node *node);
/* The function that a call names, else NULL. */
Function *node_callee(const Node *call);

/* Matches v++, v--, v += e, v -= e, v = v + e, v = e + v and v = v - e. `amount` is NULL for ++ and --. */
typedef struct {
  Var *var;
  Operator op;
  Node *amount;
} Step;
bool node_is_step(Node *node, Step *step);

Node *node_without_casts(Node *node);
Node *node_without_implicit_casts(Node *node);
Vars assigned_variables(Arena *arena, Node *code);
Vars mentioned_variables(Arena *arena, Node *code);
Vars declared_variables(Arena *arena, Node *code);
/* The statements of nested blocks in a row, and those of an inlined call that holds a loop. */
Nodes node_statements(Arena *arena, Node *statement);
/* The only statement of a block, however deeply wrapped; any other statement itself. */
Node *node_sole_statement(Node *statement);
/* The value of an integer literal, perhaps negated or converted. */
bool node_constant(const Node *node, int64_t *value);
/* The operands of a chain of one binary operator. */
Nodes node_operands(Arena *arena, Node *node, Operator op);

/* A deep copy with variables and labels of its own. `renamed` maps each Var and Label to its copy; variables
 * that it holds beforehand are replaced too. */
Node *node_clone(Arena *arena, const Node *root, Table *renamed);
Node *node_copy(Arena *arena, const Node *root);
/* In place, for its uses and its declaration. */
void node_rename(Node *root, const Var *old, Var *renamed);
/* A shallow copy, so that the node can be overwritten where it stands by one that holds it. */
Node *node_detach(Arena *arena, const Node *node);

/* What a pass has left malformed in the tree, or NULL. */
const char *node_problem(const Node *root);
