# It is linked into users' programs, so it takes none of this build's sanitizers or LTO.
runtime_library = static_library(
  'pragmacc_rt',
  'arrays.c',
  'floating.c',
  'memory.c',
  'overlap.c',
  'privates.c',
  'profile.c',
  'recursion.c',
  'run.c',
  'scan.c',
  'settings.c',
  'stacks.c',
  'tasks.c',
  'verify.c',
  c_args: ['-Wdeclaration-after-statement'],
  dependencies: dependency('openmp'),
  pic: true,
  install: true, # otherwise Meson makes a thin archive, which cannot be copied
  override_options: ['b_sanitize=none', 'b_lto=false', 'b_coverage=false', 'optimization=2', 'debug=false'],
)
