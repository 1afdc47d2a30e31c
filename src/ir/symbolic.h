/* Values that analysis reasons about: polynomials over symbols, and conditions on them. All are interned, so
 * equal ones are one pointer. A NULL polynomial is a value of which nothing is known; operations pass it on.
 */
#pragma once

#include "ir/tree.h"

typedef struct Symbol Symbol;
typedef const struct Poly Poly;
typedef const struct Cond Cond;
typedef VEC(Symbol *) Symbols;
typedef VEC(Poly *) Polys;

typedef enum {
  SYMBOL_COUNTER,   /* the number of an iteration of `loop`, from 0 */
  SYMBOL_VALUE,     /* `node`, its operands replaced by `operands` if there are any */
  SYMBOL_LOAD,      /* read from memory that the loop does not write */
  SYMBOL_UNKNOWN,   /* anything from a to b; either may be NULL */
  SYMBOL_SELECT,    /* cond ? a : b */
  SYMBOL_QUOTIENT,  /* a / b, as in C */
  SYMBOL_REMAINDER, /* a % b, as in C */
  SYMBOL_FLOOR,     /* a / b rounded down, for a constant b */
  SYMBOL_WRAP,      /* a converted to `type` */
  SYMBOL_PRODUCT,   /* a, which is not linear; if it varies, it is b times the counter of `loop` */
  SYMBOL_LOWEST,    /* the least and greatest value of `source`, found at run time */
  SYMBOL_HIGHEST,
  SYMBOL_DESCENDS, /* whether an element of `source`, which `root` loads, is less than the one before */
} SymbolKind;

struct Symbol {
  SymbolKind kind;
  int id;    /* operands have lower ones */
  int depth; /* of the loop it varies with; 0 if it is known before the annotated loop starts */
  Poly *a, *b;
  Cond *cond; /* for an invariant load: when the original loop is sure to make it */
  Type *type;
  Node *node;
  const char *text; /* a load, as the user wrote it */
  Polys operands;
  struct Loop *loop;
  struct Array *source;  /* a varying load's elements, or a dividend's values */
  Symbol *root;          /* an invariant load reads at this address plus `a` */
  Var *object;           /* the variable that it is the address of */
  Cond *premise;         /* what must hold for the model of it to be right */
  bool from_data;        /* it depends on what arrays hold */
  bool is_only_compared; /* so a guard may take a huge value for a merely large one */
  int run;               /* the pass of the interpreter that set `source` or `cond` */
  int size;              /* of its definition and those below it, written out */
  Var *var;
};

enum {
  MAX_DEGREE = 6,
  MAX_MODEL_SIZE = 64, /* a larger definition or condition counts as unknown */
};

typedef struct {
  int64_t coefficient;
  Symbol *factors[MAX_DEGREE]; /* by rising id, then NULL */
} Term;

struct Poly {
  int count, depth;
  bool from_data;
  Term terms[]; /* highest degree first; the constant is last */
};

typedef enum { COND_TRUE, COND_FALSE, COND_NONNEGATIVE, COND_ZERO, COND_NONZERO, COND_AND, COND_OR } CondKind;

struct Cond {
  CondKind kind;
  Poly *poly;
  Cond *left, *right; /* the condition of a path is a chain of ANDs that leans left */
  int depth, size;
  bool from_data;
};

typedef struct {
  Arena *arena;
  Table polys, conds, negations, symbols;
  int symbol_count;
} Algebra;

#define FOR_EACH_TERM(term, poly)                                                                            \
  for (const Term *term = (poly)->terms; (term) < (poly)->terms + (poly)->count; (term)++)

Poly *poly_constant(Algebra *algebra, int64_t value);
Poly *poly_symbol(Algebra *algebra, Symbol *symbol);
Poly *poly_term(Algebra *algebra, Term term);
Poly *poly_add(Algebra *algebra, Poly *a, Poly *b);
Poly *poly_sub(Algebra *algebra, Poly *a, Poly *b);
Poly *poly_mul(Algebra *algebra, Poly *a, Poly *b);
Poly *poly_scale(Algebra *algebra, Poly *a, int64_t factor);
Poly *poly_plus(Algebra *algebra, Poly *a, int64_t addend);
Poly *poly_substitute(Algebra *algebra, Poly *poly, const Symbol *symbol, Poly *value);
/* What multiplies the symbol; NULL if that involves the symbol again. */
Poly *poly_coefficient(Algebra *algebra, Poly *poly, const Symbol *symbol);
/* poly = quotient * divisor + remainder, where the divisor's leading term divides no term of the remainder.
 */
Poly *poly_divide(Algebra *algebra, Poly *poly, Poly *divisor, Poly **remainder);
bool poly_is_constant(Poly *poly, int64_t *value);
bool poly_equals(Poly *poly, int64_t value);
int64_t poly_constant_term(Poly *poly);
/* The symbol, if the polynomial is nothing else. */
Symbol *poly_as_symbol(Poly *poly);
/* No varying symbol is multiplied by another symbol. */
bool poly_is_affine(Poly *poly);
/* Its own symbols, not their operands. */
Symbols poly_symbols(Arena *arena, Poly *poly);
/* Whether a varying symbol of it, or any below one, passes the test. */
typedef bool SymbolTest(const Symbol *symbol, const void *argument);
bool poly_reaches(Poly *poly, SymbolTest *test, const void *argument);
bool cond_reaches(Cond *cond, SymbolTest *test, const void *argument);
/* Whether it stays far from the limits of 64 bits while its symbols stay below PRAGMACC_LARGEST. */
bool poly_is_moderate(Poly *poly);
int poly_size(Poly *poly);
int size_sum(int a, int b);
bool poly_depends_on(Poly *poly, const Symbol *symbol);
int term_degree(const Term *term);

extern Cond cond_true, cond_false;
Cond *cond_leaf(Algebra *algebra, CondKind kind, Poly *poly);
/* a <= b */
Cond *cond_at_most(Algebra *algebra, Poly *a, Poly *b);
Cond *cond_and(Algebra *algebra, Cond *a, Cond *b);
Cond *cond_or(Algebra *algebra, Cond *a, Cond *b);
Cond *cond_not(Algebra *algebra, Cond *cond);
Cond *cond_choose(Algebra *algebra, Cond *cond, Cond *then, Cond *otherwise);
/* Whether `path` is `prefix` with more conditions added. */
bool cond_extends(Cond *path, Cond *prefix);
/* Whether every term that `terms` joins by AND is one of the condition's, in any order. */
bool cond_has_terms(Cond *cond, Cond *terms);
/* What `path` adds to the longest prefix that it shares with `other`. */
Cond *cond_beyond(Algebra *algebra, Cond *path, Cond *other);
/* Rebuilds it from what `change` makes of each comparison. */
Cond *cond_map(Algebra *algebra, Cond *cond, Cond *(*change)(Cond *leaf, void *), void *argument);

/* Completes the model, and gives it an identity of its own. */
Symbol *symbol_new(Algebra *algebra, Symbol model);
/* For a variable of generated code. isl takes it for a parameter. */
Symbol *symbol_named(Algebra *algebra, const char *name);
/* Gives the same symbol for the same kind, a, b, cond, type and root. */
Symbol *symbol_intern(Algebra *algebra, Symbol model);
Poly *poly_select(Algebra *algebra, Cond *cond, Poly *then, Poly *otherwise);
Poly *poly_floor(Algebra *algebra, Poly *poly, int64_t divisor);
Poly *poly_maximum(Algebra *algebra, Poly *a, Poly *b);
/* -1 if the selection takes the lesser of its two values, 1 if the greater, else 0. */
int select_extremum(Algebra *algebra, const Symbol *select);
/* An affine polynomial, with a symbol for each product of invariants. */
Poly *poly_linearised(Algebra *algebra, Poly *poly);

/* As C that counts in type_index. */
Var *symbol_var(Arena *arena, Symbol *symbol);
Node *poly_node(Arena *arena, Poly *poly);
Node *cond_node(Arena *arena, Cond *cond);
/* sum + coefficient * factor; `sum` and `factor` may be NULL, for 0 and 1. */
Node *node_add_term(Arena *arena, Node *sum, int64_t coefficient, Node *factor);
/* Joins tests by OP_AND or OP_OR; `so_far` may be NULL. */
Node *node_join(Arena *arena, Operator op, Node *so_far, Node *next);
