/* The one C printer: trees and types to text, for generated code and for messages. */
#pragma once

#include "base/text.h"
#include "ir/tree.h"

typedef struct {
  Arena *arena;
  Text *out;       /* receives statements */
  bool for_people; /* leaves out implicit conversions, and keeps names even where they clash */
  bool on_device;  /* for CUDA C++: names end in `_`, so none is a keyword there, and all records are mirrored
                    */
  bool marks_lines;   /* #line points each statement back to the source */
  Location marked;    /* by the latest of those */
  Table indirect;     /* variables whose name is a pointer to them, or for an array, to its first element */
  const char *prefix; /* starts the tags of mirrored records */
  int vector_size, unroll; /* that a variant asks of innermost loops, or 0 */
  Table names, taken;
  VEC(const Type *) mirrored; /* unnameable records that were printed: see print_mirrors */
} Printer;

/* Keeps variables from taking the name of something that the code refers to. */
void print_reserve(Printer *printer, const char *name);
const char *print_name(Printer *printer, const Var *var);
const char *print_function(Printer *printer, const Function *function);
const char *print_field(Printer *printer, const Field *field);
const char *print_label(Printer *printer, const Label *label);
/* `declarator` may be empty, as in a cast. */
const char *print_declaration(Printer *printer, const Type *type, const char *declarator);
const char *print_expression(Printer *printer, const Node *node);
/* Parenthesised unless it binds as tightly as a cast. */
const char *print_operand(Printer *printer, const Node *node);
/* Parenthesised if it is a comma expression. */
const char *print_argument(Printer *printer, const Node *node);
void print_statement(Printer *printer, const Node *node);
/* The same without a block's own braces. */
void print_body(Printer *printer, const Node *node);
/* Defines a twin of each record in printer->mirrored. */
void print_mirrors(Printer *printer, Text *out);

/* An expression as the user would write it. */
const char *node_text(Arena *arena, const Node *node);
/* An access without its final subscripts: `g->u` for `g->u[j][i]`. */
const char *node_array_text(Arena *arena, const Node *access);
