/* A translation unit as the front end delivers it, and the edits that turn it into generated code. */
#pragma once

#include "base/options.h"
#include "base/tuned_params.h"
#include "ir/deferred.h"
#include "ir/environment.h"
#include "ir/origins.h"
#include "ir/tree.h"

#define PRAGMA_FAMILIES "amt sir dace casper"

/* An active pragma of any family, not yet parsed. */
struct Pragma {
  Tokens tokens;      /* those after `pragma` */
  Location at;        /* its `#`, or the `_Pragma` or macro that gave it */
  int end;            /* offset past its text */
  bool is_operator;   /* it came from `_Pragma` */
  Node *statement;    /* the one it stands directly above, or NULL */
  Function *function; /* the one it stands in, or NULL */
  Function *above_function;
  struct Prototype *prototype; /* of the function that a casper pragma stands above, or NULL */
  Function *declared;          /* the one that an `amt routine` stands above, or NULL */
  const char *problem;         /* why its loop cannot be transformed, or NULL */
  const struct Directive *directive;
};

typedef VEC(Pragma *) Pragmas;

typedef struct {
  Location at; /* of its `#` */
  int end;
  const char *quoted_name; /* NULL if it is in angle brackets */
  SourceFile *included;
} Include;

/* Replaces the bytes from `at` to `end`. Later text keeps its line and column. */
typedef struct {
  Location at;
  int end;
  const char *text;
  bool is_generated; /* the user's warning flags do not apply to it */
} Edit;

typedef VEC(Edit) Edits;

typedef struct {
  Arena *arena;
  Options options;
  TunedSections tuned_sections;
  Table variants;     /* by name, once they are asked for */
  Table kernel_names; /* whose sections have keys of their own */
  Diagnostics diagnostics;
  SourceFile *main;
  Pragmas pragmas;
  VEC(Include) includes;
  VEC(Function *) functions;   /* those with a body, in source order */
  Table macros;                /* for the name of each macro, what follows it in its last definition */
  Table identifiers;           /* every name that is declared anywhere */
  Table own_names;             /* those that the project declares at file scope */
  Table records;               /* the named ones that its trees use */
  struct OtherSources *others; /* where bodies from other files come from; or NULL */
  Strings exports;             /* functions that other sources of the command line import */
  Routines imports;
  Strings imported_files;      /* those that were read for them */
  Table globals;               /* the variables at file scope by name, if a casper pragma may name them */
  bool wants_all_obstacles;    /* even where every loop is tried */
  Table second_names;          /* of objects that an alias or the linker may give another name */
  Table names_in_initializers; /* at file scope: those that one holds, and the variables that it sets */
  Var *signgam;                /* the C library's, if a header declares it */
  bool names_signgam;
  struct PointsTo *points_to;
  struct Solver *solver; /* while its loops are analysed and planned */
  Deferrals deferrals;
  Origins origins;            /* only for rewriting */
  bool edits_forced_includes; /* then `includes` has them, as empty spans at the start of the main file */
  bool wants_all_loops;       /* it is read even if it has no annotation */
  bool has_openmp, signed_overflow_wraps, reorders_floating;
  const char *contraction; /* the value of -ffp-contract, or NULL for the compiler's default */
  UnitEnvironment environment;
  unsigned targets;    /* 1 << Target for each that a pragma is compiled for */
  bool ends_residence; /* some of its annotated code cannot say what it needs of resident data */
  VEC(struct Construct *) followers; /* plain statements that say it; inner ones first */
} Unit;

/* Whether data may be on a GPU or on other ranks. */
static inline bool unit_has_remote_target(const Unit *unit) {
  return unit->targets & (1U << TARGET_CUDA | 1U << TARGET_MPI);
}

/* Whether its first word is one of `words`. */
bool pragma_is(const Pragma *pragma, const char *words);
bool pragma_is_ours(const Pragma *pragma);
bool pragma_is_routine(const Pragma *pragma);
/* The tree was printed after macros were expanded, so none of the user's may apply to it again. The text must
 * be whole lines. */
const char *without_users_macros(const Unit *unit, const char *text);
bool pragma_sets_floating_options(const Pragma *pragma);
/* Other tools' pragmas must stay directly above the loop, so generated code goes before them. */
Location statement_insertion_point(const Node *site);
/* Whether includes that can be redirected lead to the file. */
bool unit_can_edit(const Unit *unit, const SourceFile *file);
static inline bool unit_defines(const Unit *unit, const char *macro) {
  return table_find_name(&unit->macros, macro);
}
/* Whether its flags let the compiler fuse a product and a sum. */
bool unit_may_contract(const Unit *unit);
bool pragma_has_word(const Pragma *pragma, const char *word);
