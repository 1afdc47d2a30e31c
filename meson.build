project(
  'pragmacc',
  'c',
  version: '0.1.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wmissing-prototypes',
  '-Wno-missing-field-initializers',
  language: 'c',
)

# Headers are named by layer: "base/text.h", "pragmas/pragma.h".
includes = include_directories('src', '.')

subdir('include')
subdir('runtime')
subdir('src')
subdir('tests')
