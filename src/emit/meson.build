emit_sources = files(
  'call_site.c', 'cpu.c', 'cuda.c', 'deferred.c', 'environment.c', 'following.c', 'foreign.c',
  'foreign_script.c', 'graph.c', 'graph_bodies.c', 'graph_site.c', 'group.c', 'guards.c', 'interface.c',
  'offload.c', 'partials.c', 'placement.c', 'recursion.c', 'stages.c', 'status.c', 'values.c', 'variants.c',
  'verify.c',
)
