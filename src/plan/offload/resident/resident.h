/* Plain code that runs while data are resident. Before each statement go calls that tell the runtime which
 * bytes the statement uses, so those return to the host, and the host's become the current ones where it
 * writes. */
#pragma once

#include "ir/offload.h"
#include "plan/group/grouping.h"

/* What a statement or an expression uses. */
typedef struct {
  Nodes calls; /* of the runtime, to run before it */
  bool pins;   /* it calls code whose loops could take some of these bytes to a device again before it ends */
  bool is_coarse;    /* the calls ask for whole arrays, or for everything */
  Functions callees; /* visible ones that the calls leave out, so they must be followed themselves */
  bool calls_out;    /* it has such a callee, or one that is not visible */
} HostUses;

/* uses.c. The calls are to stand in the text of `writer`, or in generated code if that is NULL. */
HostUses find_host_uses(Unit *unit, Node *code, const Function *writer);
HostUses use_of_everything(Arena *arena);

/* calls.c */
bool has_own_text_to_edit(const Unit *unit, const Node *statement);
bool can_be_followed(const Unit *unit, const Function *function);
/* Whether the call may run a loop that goes to another memory. */
bool may_launch(const Node *call);

/* statements.c */
typedef struct {
  Node *statement;
  HostUses uses;
  bool is_after; /* the statement is a loop's body, and these are the uses of the loop's step and test */
  bool in_block, releases_pins;
} HostSite;

typedef struct {
  Unit *unit;
  Constructs constructs;  /* whose statements look after themselves */
  const Function *writer; /* as for find_host_uses */
  VEC(HostSite) sites;    /* inner ones first */
  Functions callees;
} Follower;

/* Adds the sites that make the statement safe. Returns false if no code can be put around it. */
bool follow_statement(Follower *follower, Node *statement, bool in_block);

/* scopes.c: follows the resident scopes, and the functions that may be called inside one. */
void follow_resident_data(Unit *unit, Constructs constructs);

/* groups.c: for the code of a group, once its queue has run. Both add to `callees`. */
Node *with_host_uses(Unit *unit, Node *code, Functions *callees);
/* `code` stands for `statement`, and asks for each access by itself. That comes too early if a call in the
 * same expression then takes the data to a device. */
Node *with_pins(Grouper *grouper, Node *statement, Node *code, Functions *callees);
