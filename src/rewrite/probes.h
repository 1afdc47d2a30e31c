/* Conditions by which a compiler can tell that a macro still has a given definition. */
#pragma once

#include "rewrite/outline.h"

/* The names in its body that are not its parameters. */
Strings macro_names(Arena *arena, const Macro *macro);
bool macro_pastes_or_quotes(const Macro *macro);
/* A constant expression for code at `order` in the unit, or NULL if there is no safe one. */
const char *macro_probe(Outline *outline, const Macro *macro, long order);
