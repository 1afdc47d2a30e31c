front_sources = files(
  'attributes.c', 'bit_fields.c', 'compiler_pragmas.c', 'cursors.c', 'database.c',
  'declarations.c', 'dialects.c', 'directives.c', 'expansions.c', 'expressions.c', 'flags.c', 'front.c',
  'generic.c', 'harmless_flags.c', 'literals.c', 'marks.c', 'parse.c', 'places.c', 'preprocess.c',
  'prototypes.c', 'references.c', 'sizes.c', 'statements.c', 'types.c', 'unmodelled.c', 'deferred/formulas.c',
  'deferred/macro_scopes.c', 'deferred/placing.c', 'deferred/shapes.c', 'deferred/size_arrays.c',
  'deferred/survey.c', 'deferred/trees.c', 'deferred/uses.c',
)
