/* The two sides of a body that one file takes from another. */
#pragma once

#include "emit/emit.h"
#include "ir/routine.h"

/* The table of a function that the unit exports. In a file that may be built again, an edit after the
 * function checks that it is still as it was analysed. */
void emit_export(Construct *construct, Generated *generated, Edits *edits);
/* Declares the tables that the construct's code uses, and makes its call site test that they are linked. */
void emit_imports(const Construct *construct, Routines routines, Generated *generated, Edits edits);
