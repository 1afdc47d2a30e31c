emit_sources = files(
  'cpu.c',
  'environment.c',
  'explain.c',
  'guards.c',
  'interface.c',
  'partials.c',
  'values.c',
  'verify.c',
)
