/* Foreign kernels: their pragma, their parameters and their variants. */
#pragma once

#include "ir/foreign.h"
#include "pragmas/grammar.h"

/* kernels.c */
bool parse_halide(Parser *parser);
bool parse_python(Parser *parser);
bool parse_ufl(Parser *parser);
/* Gives the construct its kernel, or reports why not. */
void lower_kernel(Construct *construct, const Pragma *pragma);

/* kernel_parameters.c. Decides how each goes across. Returns false after an error. */
bool classify_parameters(const ForeignKernel *kernel);

/* kernel_variants.c */
void find_kernel_variants(ForeignKernel *kernel);
