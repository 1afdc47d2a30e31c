explain_sources = files(
  'construct.c', 'data.c', 'dot.c', 'group.c', 'guards.c', 'json.c', 'page.c', 'text.c',
)
