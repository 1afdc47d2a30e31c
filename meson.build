project(
  'pragmacc',
  'c',
  version: '0.1.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized', 'libdir=lib'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-Wformat-security',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wmissing-prototypes',
  '-Wno-missing-field-initializers',
  language: 'c',
)

# Headers are named by layer: "base/text.h", "pragmas/lower.h".
includes = include_directories('src', '.')

# Installed, the engine and the files that it needs lie in this folder as they do in the build folder.
prefix = get_option('prefix')
support_dir = get_option('libdir') / 'pragmacc'
relative_path = [find_program('realpath'), '--canonicalize-missing', '--no-symlinks', '--relative-to']

subdir('include')
if not get_option('libfuzzer') # that build is clang's, and the runtime needs gcc's OpenMP
  subdir('runtime')
endif
subdir('pragmas')
subdir('src')
subdir('tests')

# Defined here so that they land at the top of the build folder, beside include/ and runtime/.
pragmacc = executable(
  'pragmacc',
  'src/cli/main.c',
  c_args: '-DPRAGMACC_VERSION="@0@"'.format(meson.project_version()),
  dependencies: driver,
  install: true,
)
executable(
  'pragmacc-engine',
  'src/cli/engine_main.c',
  'runtime/standalone/items.c',
  'runtime/standalone/tokens.c',
  rewrite_sources,
  suggest_sources,
  port_sources,
  dependencies: [driver, compiler, dependency('threads')],
  install: true,
  install_dir: support_dir,
  install_rpath: llvm_prefix == '' ? '' : llvm_prefix / 'lib',
)
if not get_option('libfuzzer')
  # They are loaded into users' programs, so they take none of this build's sanitizers.
  foreach probe : ['compilers', 'sampler', 'clocks']
    shared_module(
      'probe-' + probe,
      'src/probes/@0@.c'.format(probe),
      name_prefix: '',
      include_directories: includes,
      install: true,
      install_dir: support_dir,
      override_options: ['b_sanitize=none', 'b_lto=false', 'b_coverage=false', 'debug=false'],
    )
  endforeach
  subdir('packaging')
endif
