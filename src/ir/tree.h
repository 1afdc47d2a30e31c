/* The typed tree of a function. One node type serves expressions and statements. */
#pragma once

#include "base/lexer.h"
#include "base/table.h"
#include "ir/library.h"
#include "ir/type.h"

/* Starts the names that generated functions declare for themselves. */
#define GENERATED_PREFIX "pcc_"

typedef struct Pragma Pragma;
typedef struct Routine Routine;
typedef VEC(Routine *) Routines;
typedef VEC(Node *) Nodes;
typedef VEC(Function *) Functions;

typedef enum { STORAGE_AUTOMATIC, STORAGE_STATIC_LOCAL, STORAGE_FILE } Storage;

typedef struct {
  const char *name;
  Type *type;
  Location at;
  Storage storage;
  const Function *owner;   /* NULL at file scope and for variables that a pass made */
  const char *declaration; /* C text, if it is at file scope but only a block declares it */
  const char *spelling;    /* if the user's code has no name for it: C text that gives its value in scope */
  Routine *routine;        /* if it is another file's: the one whose table has its address */
  const char *address;     /* and C text for that */
  bool is_const, is_restrict, is_register, is_external, is_parameter, is_thread_local;
  struct Symbol *symbol; /* whose value it holds in generated code, or NULL */
  bool is_imported;      /* the linker decides where it lies, perhaps on another such variable */
  bool is_partial;       /* a chunk of a reduction */
  bool has_cleanup;      /* a function reads it when its scope ends */
  bool is_size;          /* a macro: its spelling is a constant */
  bool is_deferred;      /* of a deferred array: its pointer, which C gives another type, or an extent */
  bool is_aligned;       /* beyond what its type needs */
  int64_t alignment;     /* if so, a multiple of what it asks for */
  bool is_on_heap;       /* a variable-length array that may be too large for a stack */
  bool is_file_stream;   /* a FILE pointer that cannot lead to a memory stream */
  bool address_taken;    /* anywhere in its function */
} Var;

typedef VEC(Var *) Vars;

typedef struct {
  const char *name;
  int uses; /* gotos in the whole function */
} Label;

struct Function {
  const char *name;
  Type *type;
  Location begin, end;
  Vars parameters;
  Node *prologue;                 /* declares the pitches of the parameters */
  Node *body;                     /* NULL if not visible */
  const char *problem;            /* why its tree cannot stand for it, or NULL */
  const LibraryFunction *library; /* NULL unless it is one that the C library's table knows */
  Effects effects;                /* of any call; call_effects tells those of one */
  uint64_t const_parameters;      /* a bit for each that points to const */
  Effects ruled_out;              /* by a `const` or `pure` attribute */
  struct ForeignKernel *kernel;   /* if its code is in another language */
  Location prototype;             /* the start of its first one at file scope, if no other name shares that */
  /* If it comes from another file's tree. */
  Routines routines;   /* that must be linked for generated code to use it */
  const char *address; /* C text; NULL if it goes by its name */
  /* If it has no body: why that of another file is of no use. Else NULL. */
  const char *why_unseen;
  int order; /* among the definitions of the unit */
  bool is_noreturn, is_weak, is_inline_only, is_external;
  bool is_named;      /* by an `amt routine` */
  bool is_system;     /* declared in a system header */
  bool at_file_scope; /* declared there, not only in a block or by a call */
};

typedef enum {
  OP_NONE,
  OP_ADD,
  OP_SUB,
  OP_MUL,
  OP_DIV,
  OP_MOD,
  OP_SHL,
  OP_SHR,
  OP_BIT_AND,
  OP_BIT_OR,
  OP_BIT_XOR,
  OP_LT,
  OP_LE,
  OP_GT,
  OP_GE,
  OP_EQ,
  OP_NE,
  OP_AND,
  OP_OR,
  OP_COMMA,
  OP_NEGATE,
  OP_NOT,
  OP_COMPLEMENT,
  OP_REAL,
  OP_IMAGINARY,
} Operator;

typedef enum {
#define INTRINSIC(name, ...) INTRINSIC_##name,
#include "ir/intrinsics.def"
#undef INTRINSIC
} Intrinsic;

/* Each kind's children are in its comment; those in brackets may be NULL. */
typedef enum {
  NODE_INTEGER,
  NODE_LITERAL,   /* any other constant */
  NODE_INTRINSIC, /* a value or a callee that the runtime or the target supplies */
  NODE_VAR,
  NODE_FUNCTION,
  NODE_UNARY,       /* operand */
  NODE_INCREMENT,   /* target */
  NODE_BINARY,      /* left, right */
  NODE_ASSIGN,      /* target, value */
  NODE_CONDITIONAL, /* condition, then, else */
  NODE_CAST,        /* operand, and for an argument the pitches of its variable-length rows... */
  NODE_INDEX,       /* pointer, subscript, [extent of the variable-length row]; *p is p[0] */
  NODE_MEMBER,      /* record */
  NODE_ADDRESS,     /* operand */
  NODE_CALL,        /* callee, arguments... */
  NODE_VALUE_BLOCK, /* statements..., value: a statement expression or an inlined call */
  NODE_INITIALIZER, /* values... */
  NODE_DESIGNATED,  /* value */
  NODE_COMPOUND,    /* initializer */
  NODE_UNSUPPORTED, /* whatever it holds */

  NODE_BLOCK,    /* statements... */
  NODE_SEQUENCE, /* statements..., in the enclosing scope */
  NODE_DECLARE,  /* [initializer], [elements of a variable-length array], and for a parameter's pitch the
                    argument's */
  NODE_IF,       /* condition, then, [else] */
  NODE_LOOP,     /* see LoopPart */
  NODE_SWITCH,   /* value, body */
  NODE_CASE,     /* [low], [high]; marks a place, as a label does */
  NODE_LABEL,
  NODE_GOTO,
  NODE_BREAK,
  NODE_CONTINUE,
  NODE_RETURN, /* [value] */
} NodeKind;

typedef enum { LOOP_INIT, LOOP_TEST, LOOP_STEP, LOOP_BODY } LoopPart; /* all but the body may be NULL */
typedef enum { LOOP_FOR, LOOP_WHILE, LOOP_DO } LoopForm;

/* What the C compiler is told about a loop's iterations. */
typedef enum {
  HINT_NONE,
  HINT_NO_MEMORY_DEPENDENCE,
  HINT_INDEPENDENT, /* and no floating value is carried either */
  HINT_REGISTERS,   /* and they fill a few vectors, which are to be unrolled */
  HINT_ROLLED,      /* nothing but that its body is not to be copied */
} LoopHint;

struct Node {
  NodeKind kind;
  Operator op;
  Intrinsic intrinsic;
  Type *type; /* NULL for statements */
  Nodes kids;
  Location at;
  int64_t value;    /* NODE_INTEGER: its bits */
  const char *text; /* a literal, a designator, what is unsupported, or a user's text for messages */
  Var *var;
  Field *field;
  Function *function; /* also on an inlined call */
  Label *label;
  bool is_postfix, is_implicit;
  LoopForm form;
  LoopHint hint;
  bool is_lane_loop;
  bool is_short_vector;  /* a loop of a few iterations that is to be vectorised, not unrolled */
  bool is_delayed_store; /* it stands for several earlier ones, and may have passed those to other arrays */
  bool is_speculative;   /* a chunk may evaluate it where the serial loop does not */
  bool has_open_order;   /* a block made of the operands of one expression, whose order C leaves open */
  const struct Access *access; /* the one that it makes, in a loop that may run elsewhere */
  struct Reduction *reduction; /* the one that this node accumulates into */

  /* Statements of the source only. */
  Location begin, end;
  Function *owner;
  bool shares_macro; /* its text cannot be told from a neighbour's */
  VEC(Pragma *) pragmas;
};

#define KID(node, index) ((node)->kids.items[index])
#define NODE(arena, kind, type, ...)                                                                         \
  node_new(arena, kind, type, (Node *[]){NULL, __VA_ARGS__} + 1,                                             \
           COUNT_OF(((Node *[]){NULL, __VA_ARGS__})) - 1)

Node *node_new(Arena *arena, NodeKind kind, Type *type, Node **kids, int count);
Node *node_integer(Arena *arena, Type *type, int64_t value);
Node *node_literal(Arena *arena, Type *type, const char *text);
Node *node_var(Arena *arena, Var *var);
Node *node_binary(Arena *arena, Operator op, Type *type, Node *left, Node *right);
Node *node_assign(Arena *arena, Operator op, Node *target, Node *value);
Node *node_not(Arena *arena, Node *operand);
/* Returns the operand itself if it has the type already. */
Node *node_convert(Arena *arena, Type *type, Node *operand);
Node *node_address(Arena *arena, Node *lvalue);
Node *node_deref(Arena *arena, Node *pointer);
Node *node_declare(Arena *arena, Var *var, Node *initializer);
/* The same lvalue, with `otherwise` run first unless it lies within one of the variables. */
Node *node_within(Arena *arena, Node *lvalue, Vars vars, Node *otherwise);
/* Counts from 0, in type_index. */
Node *node_counted_loop(Arena *arena, Var *counter, Node *count, Node *body);

/* intrinsic.c */
Node *node_intrinsic(Arena *arena, Intrinsic intrinsic, int value);
#define CALL(arena, intrinsic, ...)                                                                          \
  node_intrinsic_call(arena, NODE(arena, NODE_CALL, NULL, NULL, __VA_ARGS__), intrinsic)
Node *node_intrinsic_call(Arena *arena, Node *call, Intrinsic intrinsic);
bool node_is_intrinsic_call(const Node *node, Intrinsic intrinsic);
bool intrinsic_takes(Intrinsic intrinsic, int arguments);
const char *intrinsic_text(Arena *arena, const Node *node);

Var *var_new(Arena *arena, const char *name, Type *type);
/* Whether anything but its own name, in its own function, may reach it. */
bool var_is_in_memory(const Var *var);

const char *operator_text(Operator op);
bool operator_compares(Operator op);
/* The comparison that holds with its operands exchanged. */
Operator operator_mirrored(Operator op);
