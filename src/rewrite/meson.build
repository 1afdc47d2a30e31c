# These need no libclang.
restore_sources = files(
  'changes.c', 'commit.c', 'markers.c', 'restore.c',
)
rewrite_sources = files(
  'blocks.c', 'conditionals.c', 'copies.c', 'deferred.c', 'fingerprints.c', 'layout.c', 'macros.c',
  'namesakes.c', 'outline.c', 'placing.c', 'probes.c', 'reading.c', 'rewrite.c', 'runtime_header.c',
  'sites.c', 'source.c', 'surroundings.c', 'validity.c', 'watch.c',
)
