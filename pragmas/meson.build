pragmas_sources = files(
  'clauses.c',
  'families.c',
  'lower.c',
  'openmp.c',
  'parse.c',
  'tuning.c',
)
