plan_sources = files(
  'boxes.c',
  'plan.c',
  'vectors.c',
  'views.c',
)
