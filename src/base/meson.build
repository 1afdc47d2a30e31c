base_sources = files(
  'arena.c', 'diagnostic.c', 'files.c', 'ini_file.c', 'lexer.c', 'options.c', 'process.c', 'source.c',
  'table.c', 'text.c', 'tuned_params.c', 'vec.c',
)
