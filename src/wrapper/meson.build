wrapper_sources = files(
  'auxiliary_units.c', 'contraction_flag.c', 'dependency_files.c', 'edited_build.c', 'foreign_objects.c',
  'hidden_paths.c', 'instrumentation.c', 'job.c', 'keep.c', 'plain_meaning.c', 'runtime_link.c',
  'side_files.c', 'source_scan.c', 'streams.c', 'translation.c', 'wrapper.c',
)
