/* Integers and addresses as they can be computed before the code that uses them. */
#pragma once

#include "ir/tree.h"

enum { MOST_TERMS = 4 };

/* It runs from 0 to before `count`. A negative count means that there is no known end. */
typedef struct {
  Node *count;
} Counter;

/* The base, plus each step times its counter. All are expressions of type_index that cannot fault. */
typedef struct {
  Node *base; /* NULL if the value is not known */
  int rank;
  const Counter *counters[MOST_TERMS];
  Node *steps[MOST_TERMS];
  Var *object;     /* the variable that it points into, or NULL */
  bool is_private; /* it points to memory that cannot be resident */
} Affine;

Affine affine_constant(Arena *arena, int64_t value);
/* Known, and the same in all iterations. */
bool affine_is_invariant(Affine value);
/* Offsets leave a pointer in its object, so the sum keeps that of `a`. */
Affine affine_add(Arena *arena, Affine a, Affine b);
Affine affine_multiply(Arena *arena, Affine a, Affine b);
Affine affine_with_term(Arena *arena, Affine start, const Counter *counter, Affine step);
/* Any of C's binary operators on integers, with a result of this type. */
Affine affine_apply(Arena *arena, Operator op, Affine a, Affine b, const Type *type);
Affine affine_convert(Arena *arena, Affine value, const Type *from, const Type *to);
/* How often `left op right` holds in a row as the counter rises, or NULL if that is not known. */
Node *affine_trips(Arena *arena, Operator op, Affine left, Affine right, const Type *type,
                   const Counter *counter);
