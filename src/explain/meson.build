explain_sources = files(
  'construct.c', 'data.c', 'deferred.c', 'dot.c', 'group.c', 'json.c', 'text.c',
)
