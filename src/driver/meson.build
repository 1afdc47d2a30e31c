driver_sources = files(
  'cc_line.c', 'cc_options.c', 'engine_line.c', 'messages.c', 'own_options.c', 'precompiled.c',
  'real_compiler.c', 'support_files.c', 'text_scan.c', 'toolchains.c', 'words.c', 'workspace.c',
)
