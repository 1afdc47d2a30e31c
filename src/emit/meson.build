emit_sources = files(
  'call_site.c', 'cuda.c', 'deferred.c', 'emitter.c', 'environment.c', 'following.c', 'footprints.c',
  'foreign.c', 'foreign_script.c', 'graph.c', 'graph_bodies.c', 'graph_site.c', 'group.c', 'guards.c',
  'interface.c', 'launch.c', 'loop.c', 'offload.c', 'partials.c', 'placement.c', 'recursion.c', 'status.c',
  'inspector.c', 'routines.c', 'sharing.c', 'stops.c', 'tables.c', 'terms.c', 'values.c',
  'variants.c', 'verify.c',
)
