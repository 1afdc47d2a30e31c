/* Prints planned constructs as C. It decides nothing. */
#pragma once

#include "base/auxiliary_names.h"
#include "ir/construct.h"
#include "ir/variants.h"

/* A call site tests this before it runs anything that was printed from a tree. A rewritten file has a check
 * of its macros there. */
#define AS_ANALYSED "PRAGMACC_AS_ANALYSED"
/* Starts the name of the function that tests it for a routine which a rewritten file exports. */
#define CURRENT_EXPORT_PREFIX "pragmacc_is_current"

typedef struct {
  Text declarations; /* go before the user's code, and name none of it */
  Text definitions;  /* go after it */
  int count;
  Text kernels; /* CUDA C++, for a file of its own */
} Generated;

/* Adds the construct's functions to `generated`, and the edits that call them in its place. */
void emit_loop_or_group(Construct *construct, Generated *generated, Edits *edits);
void emit_recursion(Construct *construct, Generated *generated, Edits *edits);
/* Defines `table` at file scope, and hands it to the pragmacc_site named `site` at start-up. */
void emit_variants(Text *out, const char *table, const Variants *variants, const char *site);
/* The header that all generated code needs first. */
const char *runtime_interface(void);
/* The texts of CUDA_HEADER, of a .cu file, and of MPI_FILE. */
const char *cuda_header(Arena *arena);
const char *cuda_file(Arena *arena, const char *name, const Text *kernels);
const char *mpi_binding(Arena *arena);
/* The code of a construct that has a placement. Returns the text that it stands around. */
Span emit_placement(const Construct *construct, Generated *generated, Edits *edits);
/* The same for a plain statement that may use resident data. */
Span emit_following(const Construct *construct, Generated *generated, Edits *edits);
/* What must happen before the program starts, if the unit has a target with memory of its own. */
void emit_start_up(const Unit *unit, Generated *generated);
/* A unit with OpenMP directives of its own runs its loops on OpenMP's threads. */
void emit_openmp_sharing(const Unit *unit, Generated *generated);
