engine_sources = files(
  'builds.c', 'coverage.c', 'dump.c', 'passes.c', 'remedies.c', 'replacements.c', 'shadow.c', 'translate.c',
  'verify.c', 'routines/blame.c', 'routines/imports.c', 'routines/linking.c', 'routines/sources.c',
)
