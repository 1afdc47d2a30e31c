"""Seeded random loop programs that are free of undefined behaviour and know whether their pragmas are true.

The modules, each using only earlier ones:

  language                           what the flags allow
  dice, datatypes, space, scenario   choices and grammars; C types; sizes and indices; one run's inputs
  unit, layouts                      the C file being assembled; the ways to store an array
  scope, arrays, loops               what is known at a place in the code; choosing arrays; loop headers
  subscripts, accesses               which element is read or written
  values, functions, expressions     arithmetic within bounds; outlined callees; the expression grammar
  scalars, reductions, flaws         scratch variables; accumulations; false and undecidable claims
  statements, sites, nests           loop bodies; the place of a hazard in one; the loops around them
  pragmas, patterns                  pragma text; whole annotated constructs
  inputs, program                    ordinary and hostile scenarios; `generate`

To cover a new idiom, add a rule to the grammar of its level: PATTERNS, STATEMENTS, REDUCTIONS, FLAWS,
EXPRESSIONS, SUBSCRIPTS, LOOP_FORMS, LAYOUTS or HOSTILITIES. A rule returns None where it does not apply.
"""
