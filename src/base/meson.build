base_library = static_library(
  'base',
  'arena.c',
  'files.c',
  'options.c',
  'process.c',
  'table.c',
  'text.c',
  'vec.c',
  include_directories: includes,
)
base = declare_dependency(link_with: base_library, include_directories: includes)
