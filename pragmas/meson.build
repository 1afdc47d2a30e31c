pragmas_sources = files(
  'clauses.c',
  'families.c',
  'graphs.c',
  'lower.c',
  'openmp.c',
  'parse.c',
  'tuning.c',
)
