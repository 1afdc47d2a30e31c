/* What a call may do beyond returning a value. Every pass asks here. The answers come from the C library's
 * table, from a function's attributes, or from its body (analysis/effects). */
#pragma once

#include "base/arena.h"

typedef struct Function Function;
typedef struct Node Node;

enum {
  EFFECT_READS_ARGUMENTS = 1 << 0, /* the objects that its pointer arguments lead to directly */
  EFFECT_WRITES_ARGUMENTS = 1 << 1,
  EFFECT_READS_MEMORY = 1 << 2, /* variables with static storage, or whatever other pointers lead to */
  EFFECT_WRITES_MEMORY = 1 << 3,
  EFFECT_INPUT_OUTPUT = 1 << 4,
  EFFECT_HIDDEN_STATE = 1 << 5, /* as rand has */
  EFFECT_READS_CLOCK = 1 << 6,
  EFFECT_ALLOCATES = 1 << 7,
  EFFECT_ENDS_PROGRAM = 1 << 8,
  EFFECT_SETS_ERRNO = 1 << 9,
  EFFECT_SETS_SIGNGAM = 1 << 10,
  EFFECT_USES_ERRNO = 1 << 11,  /* reads it, or assigns it by name */
  EFFECT_USES_FENV = 1 << 12,   /* the rounding mode or the status flags */
  EFFECT_USES_THREAD = 1 << 13, /* its identity, its stack or its thread-local objects */
  EFFECT_USES_FRAME = 1 << 14,  /* of its direct caller, as alloca and setjmp do */
  EFFECT_LAUNCHES = 1 << 15,    /* it holds pragmas */
  EFFECT_UNSEEN = 1 << 16,      /* some body is not visible, so even a const call may read a table that the
                                   program has filled earlier */

  /* The runtime keeps these for any code that it runs. */
  EFFECTS_OF_MATH = EFFECT_SETS_ERRNO | EFFECT_SETS_SIGNGAM,
  EFFECTS_ON_ARGUMENTS = EFFECT_READS_ARGUMENTS | EFFECT_WRITES_ARGUMENTS,
  EFFECTS_ON_MEMORY = EFFECT_READS_MEMORY | EFFECT_WRITES_MEMORY,
  EFFECTS_IN_ORDER = EFFECT_INPUT_OUTPUT | EFFECT_HIDDEN_STATE | EFFECT_READS_CLOCK,
  EFFECTS_OF_THREAD = EFFECT_USES_ERRNO | EFFECT_USES_FENV | EFFECT_USES_THREAD,
  EFFECTS_OF_CONST = EFFECTS_OF_MATH | EFFECT_UNSEEN | EFFECT_LAUNCHES,
  EFFECTS_OF_PURE = EFFECTS_OF_CONST | EFFECT_READS_ARGUMENTS | EFFECT_READS_MEMORY,
  /* Other effects are not ruled out, but nothing in the source speaks of them. */
  EFFECTS_OF_UNKNOWN = EFFECTS_ON_ARGUMENTS | EFFECTS_ON_MEMORY | EFFECT_SETS_ERRNO | EFFECT_UNSEEN,
};

typedef unsigned Effects;

/* Their names, for dumps. */
const char *effects_text(Arena *arena, Effects effects);

typedef enum {
  ARGUMENT_UNUSED, /* a value, a stream, or a pointer that is not followed */
  ARGUMENT_READ,
  ARGUMENT_WRITTEN, /* and perhaps read first */
} ArgumentAccess;

typedef enum {
  EXTENT_UNKNOWN, /* a string, or whatever else it stays within */
  EXTENT_ELEMENT,
  EXTENT_STATE,  /* of a generator of random numbers */
  EXTENT_LENGTH, /* as many bytes as other arguments say */
} ArgumentExtent;

typedef struct {
  ArgumentAccess access;
  ArgumentExtent extent;
} ArgumentUse;

/* Those of the callee, narrowed or widened by this call's arguments. */
Effects call_effects(const Node *call);
/* Whether the node is a call that has no effect beyond these. */
bool call_keeps_to(const Node *node, Effects allowed);
/* What the call does through the argument at this position, counted from 1. */
ArgumentUse argument_use(const Node *call, int position);
/* The size of an argument whose extent is EXTENT_STATE. */
int generator_state_bytes(const Node *call);
/* A call of the library that does nothing but copy, fill, or set one element through each pointer. */
bool has_known_extents(const Node *call);
/* A call of the library that threads can make at once on different data: it allocates, frees, or stores
 * through its arguments, and keeps no state. */
bool call_is_reentrant(const Node *call);
/* malloc or its kin, and free. */
bool call_allocates(const Node *node);
bool call_frees(const Node *node);
/* The argument that is a stream of the C library, or NULL. */
Node *call_stream(const Node *call);

/* A function of the C library that computes from values alone, such as sqrt or abs. */
bool is_library_math(const Function *function);
/* memcpy or memmove, and memset. */
bool call_copies_bytes(const Node *node);
bool call_fills_bytes(const Node *node);
/* Whether its tree says all that a call of it does. */
bool has_known_body(const Function *function);
