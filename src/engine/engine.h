/* Runs the passes over a unit, and turns their result into the files that the real compiler reads. */
#pragma once

#include "emit/emit.h"
#include "front/database.h"
#include "ir/construct.h"

/* passes.c. The passes between the front end and the emitter. run_passes lists them in order. */

/* What they work on. */
typedef struct {
  Unit *unit;
  Constructs constructs; /* those of the pragmas in source order, and then those that the planner makes */
  Constructs exports;    /* they join those after the last pass */
  Edits edits;           /* take the pragmas out of the text */
  Strings passes;        /* so far */
  Table checksums;       /* by nest, for the verifier */
  Text dump;             /* of the pass that --dump names */
} Compilation;

/* Gives each pragma its verdict, reports those that are kept or refused, and plans the rest. */
Compilation run_passes(Unit *unit);
/* What would become of the loop with `#pragma TEXT` above it; nothing is planned. NULL if that is malformed.
 * Its nest is empty if it was not analysed. */
Construct *try_pragma(Unit *unit, Node *loop, const char *text);
/* Keeps the result of that if it is under an `omp for` that cannot be shared. */
void try_sharing(Construct *trial);

/* verify.c. Checks what every pass must leave true. */

/* The first thing that does not hold, or NULL. */
const char *find_inconsistency(Compilation *compilation);
/* Stops with an internal error that names the pass. The wrapper then compiles the original. */
void verify_compilation(Compilation *compilation, const char *pass);

/* dump.c. What --dump prints after each pass. docs/architecture.md shows how to read it. */

typedef void Dumper(const Compilation *compilation, Text *out);

/* The trees of the functions that hold pragmas. */
Dumper dump_functions;
/* Those that the unit exports and imports, with the names of their tables. */
Dumper dump_routines;
Dumper dump_effects;
/* Each construct with its loop, before analysis. */
Dumper dump_constructs;
Dumper dump_nests;
Dumper dump_groups;
Dumper dump_launches;
Dumper dump_findings;

/* remedies.c */

/* Adds notes to a refusal that a dependence caused, also to those of the construct's nests. */
void suggest_remedies(const Construct *construct);
/* Adds its warning or error to the unit's, and those of its delegates. */
void report_outcome(const Construct *construct);
/* As a pragma would name them. */
const char *reduce_clauses(Arena *arena, Reductions reductions);

/* replacements.c. The generated code of a unit, in pieces that the wrapper joins and a rewritten file guards
 * one by one. */

typedef VEC(struct Replacement *) Replacements;

/* Code that runs in place of some of the user's statements. Those of two replacements are apart, or the later
 * holds the earlier. */
typedef struct Replacement {
  Span text; /* from the edit that opens its call site to the one that closes it */
  Function *function;
  const Construct *construct;
  Replacements needs; /* earlier ones whose definitions it uses; their text is its own, or a callee's */
  Routines routines;  /* of other files, whose bodies it relies on */
  Generated generated;
  Edits edits;         /* the first opens its call site; none if it only serves others */
  bool only_places;    /* the statements still run, inside a scope or after a move */
  bool is_always_used; /* it has only definitions, which run at start-up */
} Replacement;

/* The names of each hold a number of its own, from after `first_number`. */
Replacements emit_replacements(Unit *unit, Constructs constructs, int first_number);
Text kernels_of(Arena *arena, Replacements replacements);

/* coverage.c. A coverage report should count the user's own lines, so under it loops run as they are written.
 */

/* Of a unit that has been planned: false if its loops must be transformed all the same. */
bool may_run_as_written(const Unit *unit);
/* Of a unit that has only been read: leaves the pragmas without which it would compute something else. */
void drop_optional_pragmas(Unit *unit);
/* The text of an `extend` region never runs. This makes it no code at all, rather than code that was missed.
 */
void disable_replaced_regions(Arena *arena, Replacements replacements);

/* shadow.c. Edited copies of the user's files, for the real compiler. */

/* Reports its own errors. */
bool shadow_write(Unit *unit, Edits edits, const Generated *generated, const char *folder);

/* builds.c. How the verbs that take several sources learn the command for each. Each function reports its
 * errors. */

/* From its compile_commands.json. */
bool read_build_commands(Arena *arena, const char *build_folder, CompileCommands *commands);
CompileCommands commands_for_source(Arena *arena, CompileCommands commands, const char *build_folder,
                                    const char *source);
bool enter_build_folder(CompileCommand command);

/* The real compiler, with those of the words and the flags that bear on parsing. `words` may start with the
 * compiler's name. Empty on an error. */
Strings parsing_command(Arena *arena, Strings words, Strings flags);
/* Shows the compiler's messages if it does not. */
bool source_compiles(Arena *arena, const char *source, Strings command);
