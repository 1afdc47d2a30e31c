pragmas_sources = files(
  'clauses.c', 'deferred_clauses.c', 'families.c', 'fit.c', 'graphs.c', 'kernel_parameters.c',
  'kernel_variants.c', 'kernels.c', 'lower.c', 'openmp.c', 'parse.c', 'tuning.c',
)
