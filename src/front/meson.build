front_sources = files(
  'cursors.c',
  'declarations.c',
  'directives.c',
  'expressions.c',
  'front.c',
  'generic.c',
  'literals.c',
  'parse.c',
  'places.c',
  'preprocess.c',
  'statements.c',
  'types.c',
)
