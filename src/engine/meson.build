engine_sources = files(
  'builds.c', 'coverage.c', 'passes.c', 'remedies.c', 'replacements.c', 'shadow.c', 'translate.c',
)
