poly_sources = files(
  'carried.c', 'definitions.c', 'dependences.c', 'hazards.c', 'model.c', 'nodes.c', 'offsets.c', 'poly.c',
  'ranges.c', 'scratch.c', 'skews.c',
)
