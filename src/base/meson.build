inih = dependency('inih', include_type: 'system')

base_library = static_library(
  'base',
  'arena.c',
  'diagnostic.c',
  'files.c',
  'ini_file.c',
  'lexer.c',
  'options.c',
  'process.c',
  'source.c',
  'table.c',
  'text.c',
  'tuned_params.c',
  'utf8.c',
  'vec.c',
  include_directories: includes,
  dependencies: inih,
)
base = declare_dependency(link_with: base_library, include_directories: includes)
