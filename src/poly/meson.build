poly_sources = files(
  'definitions.c',
  'dependences.c',
  'hazards.c',
  'model.c',
  'nodes.c',
  'offsets.c',
  'poly.c',
  'ranges.c',
  'scratch.c',
  'skews.c',
)
