/* One run of plain code on affine values, which collects its claims on memory. */
#pragma once

#include "plan/offload/resident/resident.h"
#include "plan/offload/resident/values.h"

/* What a store may have changed. */
enum { INTEGERS = 1, POINTERS = 2, ALL_SCALARS = INTEGERS | POINTERS };

typedef struct {
  Affine address; /* not known for everything */
  Node *size;
  bool is_write, is_coarse;
  bool is_argument; /* of a call that may launch loops, so it is over before those start */
} Claim;

typedef struct {
  Var *var;
  Affine value;
  Node *by; /* the assignment, if it surely happens where its branch does */
  int branches;
} AffineBinding;

typedef VEC(AffineBinding) Bindings;

/* It only grows, so a copy can take its place to forget what came after. */
typedef struct {
  VEC(Claim) claims;
  Bindings bindings; /* the latest counts */
  Functions callees;
  int launches;
  unsigned changed_memory, changed_variables;
  bool has_called, may_skip, reads_clock;
} Progress;

typedef struct {
  Unit *unit;
  Arena *arena;
  const Function *writer;
  Progress done;
  Vars declared;
  Functions inlined;
  int branches, loops, steps;
} AffineRun;

typedef VEC(Affine) Affines;

/* memory.c */
void claim_everything(AffineRun *run, bool is_write);
Affine index_value(AffineRun *run, Node *value);
void claim_bytes(AffineRun *run, Affine address, Node *size, bool is_write);
void claim_store(AffineRun *run, Affine address, Node *size, const Type *type);
/* A store to one element, if its type has a size. */
void claim_pointee(AffineRun *run, Affine pointer, const Type *pointee);
bool can_name_variable(const AffineRun *run, const Var *var);
bool is_exposed(const Var *var);
const AffineBinding *binding_of(const AffineRun *run, const Var *var);
void bind_value(AffineRun *run, Var *var, Affine value, Node *by);
bool may_have_changed(const AffineRun *run, const Var *var, const Type *type);
bool is_followed_type(const Type *type);
Affine run_address(AffineRun *run, Node *lvalue);
bool is_bit_field(const Node *lvalue);
Affine loaded_value(AffineRun *run, Node *lvalue, Affine address);
Affine read_lvalue(AffineRun *run, Node *lvalue);
void write_lvalue(AffineRun *run, Node *lvalue, Affine address, Affine value, Node *by);

/* uses.c */
Affine run_branch(AffineRun *run, Node *code);
Affines run_operands(AffineRun *run, const Node *node, int first);
Affine run_node(AffineRun *run, Node *node);

/* calls.c */
bool has_coarse_claim(const AffineRun *run, int first);
Affine run_call_node(AffineRun *run, Node *node);
