# What `meson install` puts in the prefix. Every path in it is relative, so the prefix can be moved.

# The files that pragmacc reads at use, through src/driver/support_files.c, by their folder in the build folder.
# Programs and libraries are not listed: each has `install_dir: support_dir / FOLDER` where it is defined.
support_files = {
  'include': [users_header],
  'runtime': [standalone_header],
}

foreach folder, inputs : support_files
  foreach input : inputs
    custom_target(
      input: input,
      output: '@PLAINNAME@',
      command: ['cp', '@INPUT@', '@OUTPUT@'],
      install: true,
      install_dir: support_dir / folder,
    )
  endforeach
endforeach

install_headers('../include/pragmacc.h')
install_data('completion.bash', rename: 'pragmacc', install_dir: get_option('datadir') / 'bash-completion/completions')
install_subdir('../docs', strip_directory: true, install_dir: get_option('datadir') / 'doc/pragmacc')

lib_to_bin = run_command(relative_path, prefix / get_option('libdir'), prefix / get_option('bindir'), check: true)
values = {'VERSION': meson.project_version(), 'LIB_TO_BIN': lib_to_bin.stdout().strip()}
templates = {
  'pragmacc.1.in': get_option('mandir') / 'man1',
  'pragmacc.pc.in': get_option('libdir') / 'pkgconfig',
  'PragmaccConfig.cmake.in': get_option('libdir') / 'cmake/Pragmacc',
  'PragmaccConfigVersion.cmake.in': get_option('libdir') / 'cmake/Pragmacc',
}
foreach template, folder : templates
  configure_file(input: template, output: '@BASENAME@', configuration: values, format: 'cmake@', install_dir: folder)
endforeach
