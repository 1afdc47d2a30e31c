/* Deferred arrays. In trees one is a pointer to rows whose extents are variables, and a resize is a call of
 * an unknown function. What is here serves the text that stays as the user wrote it: runtime/deferred.h says
 * how.
 */
#pragma once

#include "base/diagnostic.h"
#include "ir/formula.h"

/* As in the runtime. */
enum { MAX_DEFERRED_RANK = 6, MAX_DEFERRED_OPERANDS = 32 };

#define RESIZE_FUNCTION "pragmacc_resize"

typedef enum {
  DEFERRED_AT_FILE_SCOPE,
  DEFERRED_EXTERN_IN_BLOCK,
  DEFERRED_STATIC_IN_BLOCK,
  DEFERRED_AUTOMATIC,
  DEFERRED_PARAMETER,
} DeferredKind;

/* One declaration. */
typedef struct DeferredArray {
  const char *name;
  Location at;
  DeferredKind kind;
  bool is_external, is_definition, has_sizes;
  VEC(const Formula *) extents; /* NULL where none is written */
  int levels;                   /* the dimensions up to the last deferred one */
  int64_t element_size;         /* of what they hold; negative if it varies */
  Span text;                    /* with its semicolon; of a parameter, its function up to the first brace */
  Location start;               /* where its size array is declared too */
  Location scope_end;           /* unless it is at file scope */
  Location body_start;          /* set if a jump passes it by, so that its function must own its memory */
  Var *var;                     /* if a tree has it */
} DeferredArray;

/* Text in which an array's name is not its view. */
typedef struct {
  const char *name;
  const char *meaning; /* what it expands to there, or NULL */
  Span text;
} MacroScope;

/* A `dace fit`; its texts are C. */
typedef struct {
  Span block;
  const char *variable, *step, *most; /* the last two may be NULL */
} Fit;

/* An array that lacks its size array. */
typedef struct {
  const DeferredArray *array;
  const char *declaration; /* that it needs */
} MissingSizes;

typedef struct {
  VEC(MissingSizes) missing_sizes; /* but for parameters */
  VEC(DeferredArray *) arrays;     /* all but the parameters of prototypes */
  VEC(MacroScope) macro_scopes;
  VEC(Fit) fits;
  Strings symbols;     /* external names whose meaning differs from the plain build's */
  Spans buried;        /* uses of macros that must be expanded first */
  Diagnostic *problem; /* why the unit's tree cannot be trusted with them, or NULL */
  bool is_used;
} Deferrals;

/* Whether the pitch of its rows is deferred. */
bool deferred_has_pitch(const DeferredArray *array);
/* Whether its name is a macro. Other parameters are ordinary pointers. */
bool deferred_has_view(const DeferredArray *array);
const char *deferred_extent_name(Arena *arena, const DeferredArray *array, int dimension);
const char *deferred_record_name(Arena *arena, const DeferredArray *array);
/* What the name means at this place in the function, which may be NULL; NULL if it is no deferred array. */
const DeferredArray *deferred_named(const Deferrals *deferrals, const Function *function, Location at,
                                    const char *name);
/* The array that this node resizes, or NULL. Its values are the call's last arguments. */
const DeferredArray *deferred_resized_by(const Deferrals *deferrals, const Node *node);
Node *resize_value(const Node *resize, int dimension);
