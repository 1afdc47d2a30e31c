/* Prints foreign kernels: their calls in the user's file, and the script that builds their binding. */
#pragma once

#include "emit/emit.h"
#include "ir/foreign.h"

typedef struct {
  const char *name, *text;
} BindingFile;

/* interface.c. The files of runtime/foreign/program: the script first, and a nameless one last. */
extern const BindingFile binding_files[];

/* foreign.c. The first edit opens a C body, or is empty before a prototype, whose definition the second adds.
 */
void emit_kernel_call(Construct *construct, Generated *generated, Edits *edits);

/* foreign_script.c. NULL if there is no kernel. `folder` is where the script will lie, if it is to name the
 * kernels' files from there; NULL gives absolute paths. */
const char *kernel_script(Arena *arena, Constructs constructs, const char *folder);
