pragmas_sources = files(
  'clauses.c',
  'deferred_clauses.c',
  'families.c',
  'fit.c',
  'graphs.c',
  'lower.c',
  'openmp.c',
  'parse.c',
  'tuning.c',
)
