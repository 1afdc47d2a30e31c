pragmas_sources = files(
  'deferred_clauses.c', 'fit.c', 'graphs.c', 'kernel_parameters.c', 'kernels.c', 'lower.c', 'openmp.c',
  'parse.c', 'tuning.c',
)
