emit_sources = files(
  'call_site.c',
  'cpu.c',
  'environment.c',
  'explain.c',
  'guards.c',
  'interface.c',
  'partials.c',
  'recursion.c',
  'values.c',
  'verify.c',
)
