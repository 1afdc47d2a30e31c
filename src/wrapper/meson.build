wrapper_sources = files(
  'auxiliary_units.c', 'dependency_files.c', 'edited_build.c', 'extra_flags.c', 'hidden_paths.c', 'job.c',
  'keep.c', 'runtime_link.c', 'source_scan.c', 'streams.c', 'translation.c', 'wrapper.c',
)
