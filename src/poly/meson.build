poly_sources = files(
  'carried.c', 'conditions.c', 'conflicts.c', 'definitions.c', 'dependences.c', 'legality.c', 'model.c',
  'nodes.c', 'offsets.c', 'poly.c', 'ranges.c', 'scanning.c', 'scratch.c', 'statements.c',
)
