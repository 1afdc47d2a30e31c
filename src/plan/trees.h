/* The pieces of trees that the planner builds most often, and the questions that several of its parts ask. */
#pragma once

#include "ir/nest.h"
#include "ir/walk.h"

#define BLOCK(arena, ...) NODE(arena, NODE_BLOCK, NULL, __VA_ARGS__)
#define SEQUENCE(arena, ...) NODE(arena, NODE_SEQUENCE, NULL, __VA_ARGS__)

Node *int_constant(Arena *arena, int64_t value);
Node *index_constant(Arena *arena, int64_t value);
Node *index_operation(Arena *arena, Operator op, Node *left, Node *right);
Node *compare(Arena *arena, Operator op, Node *left, Node *right);
Node *cast_to(Arena *arena, Type *type, Node *value);
Node *as_pointer_to(Arena *arena, Type *pointee, Node *value);
Node *element_of(Arena *arena, Node *array, Type *type, Node *index);
Node *assign_to(Arena *arena, Var *var, Node *value);
Node *if_then(Arena *arena, Node *test, Node *statement);
Type *array_of(Arena *arena, Type *element, int length);
/* Overwrites the node, which keeps its place in the source. */
void replace_node(Node *node, const Node *replacement);
Var *declare_new(Arena *arena, Node *block, const char *name, Type *type, Node *value);
Node *loop_over(Arena *arena, Var *counter, Node *first, Operator test, Node *limit, Node *body);
Node *counting_loop(Arena *arena, Var *counter, Node *end, Node *step, Node *body);
Node *count_down(Arena *arena, Var *left, int by, Node *step, Node *body);
/* Repeats the block, which runs `length` iterations, until none are left. */
Node *in_pieces(Arena *arena, Var *left, Node *length, Node *piece);
/* These declare copies of variables in `block`, for node_clone: the loop's counters a few iterations on, and
 * whatever else the code assigns. */
void declare_stepped(Arena *arena, const Loop *loop, const Node *iterations, Table *renamed, Node *block);
void declare_own_scratch(Arena *arena, Node *code, Table *renamed, Node *block);

/* Whether an evaluation of the expression may leave out that operand. */
bool is_skippable(const Node *node, int kid);
/* The nodes that every evaluation of it reaches, without those inside its blocks. */
Nodes sure_parts(Arena *arena, Node *expression);

bool is_statement_list(const Node *node);
/* Also removes the blocks that this leaves empty. */
void remove_statement(Node *block, const Node *statement);
/* The code, which `end` follows, with `else` in place of its jumps there where that is simple. It shares its
 * parts with the original. */
Node *without_jumps(Arena *arena, Node *code, const Label *end);
Node *header_of(Arena *arena, const Node *loop);
/* The first jump other than a goto that leaves the code, or a case by which a switch enters it; else NULL. */
const Node *find_exit(const Node *code);
/* Those that it assigns, and then those that it only declares. */
Vars changed_variables(Arena *arena, Node *code);
bool has_name(Vars vars, const char *name);

/* A lone semicolon. */
bool is_empty_statement(const Node *node);
/* Its text lies in one file, and can be told from that of its neighbours. */
bool has_own_text(const Node *statement);
Span span_of(const Node *statement);
bool has_token(Arena *arena, Span text, const char *word);
