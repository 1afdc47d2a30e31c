plan_sources = files(
  'boxes.c',
  'lifted_calls.c',
  'locals.c',
  'plan.c',
  'tasks.c',
  'vectors.c',
  'views.c',
)
