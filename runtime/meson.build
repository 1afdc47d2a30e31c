runtime_sources = files(
  'arrays.c', 'axes.c', 'bands.c', 'batches.c', 'budget.c', 'buffers.c', 'contests.c', 'crt.c',
  'crt_syntax.c', 'deferred.c', 'elements.c', 'fit.c', 'floating.c', 'footprints.c', 'foreign.c',
  'formulas.c', 'graphs.c', 'in_order.c', 'known_rows.c', 'links.c', 'memory.c', 'overlap.c', 'planes.c',
  'pool.c', 'privates.c', 'profile.c', 'queue.c', 'recursion.c', 'reservations.c', 'run.c', 'scan.c',
  'settings.c', 'spans.c', 'stacks.c', 'status.c', 'strays.c', 'tables.c', 'tasks.c', 'team.c',
  'thread_locals.c', 'tiles.c', 'trace.c', 'tuned_groups.c', 'variants.c', 'verify.c', 'waiting.c',
  'wavefront.c', 'workers.c', 'cuda/device.c', 'cuda/gpu.c', 'cuda/grids.c', 'cuda/mirrors.c',
  'cuda/workroom.c', 'mpi/halos.c', 'mpi/orders.c', 'mpi/ranks.c', 'mpi/reports.c', 'mpi/slabs.c',
  'mpi/space.c', 'mpi/steps.c', 'remote/costs.c', 'remote/covers.c', 'remote/directory.c', 'remote/errands.c',
  'remote/host_uses.c', 'remote/placement.c', 'remote/reaches.c', 'remote/resizes.c', 'remote/sets.c',
  'remote/writes.c', 'standalone/dialect.c', 'standalone/items.c', 'standalone/staleness.c',
  'standalone/tokens.c',
)

# It is linked into users' programs, so it takes none of this build's sanitizers or LTO.
runtime_library = static_library(
  'pragmacc_rt',
  runtime_sources,
  c_args: ['-Wdeclaration-after-statement'],
  dependencies: dependency('openmp'),
  pic: true,
  install: true,
  install_dir: support_dir / 'runtime',
  override_options: ['b_sanitize=none', 'b_lto=false', 'b_coverage=false', 'optimization=2', 'debug=false'],
)

# What a program starts with under the target mpi.
static_library(
  'pragmacc_start',
  'mpi/start.c',
  c_args: ['-Wdeclaration-after-statement', '-DPRAGMACC_STARTS_PROGRAM'],
  pic: true,
  install: true,
  install_dir: support_dir / 'runtime',
  override_options: ['b_sanitize=none', 'b_lto=false', 'b_coverage=false', 'optimization=2', 'debug=false'],
)

runtime = declare_dependency(link_with: runtime_library, include_directories: includes, dependencies: dependency('openmp'))

# The same sources as one header, which `pragmacc rewrite` copies beside its output as pragmacc_rt.h.
standalone_header = custom_target(
  input: runtime_sources,
  output: 'standalone.h',
  depfile: 'standalone.d',
  command: [find_program('python3'), files('standalone/amalgamate.py'), '@OUTPUT@', '@DEPFILE@', '@INPUT@'],
)

# If this fails, the runtime uses something of the C library that standalone/libc.h must declare.
custom_target(
  input: standalone_header,
  output: 'declare-it-in-standalone-libc.h',
  command: [
    cc.cmd_array(),
    ['-fsyntax-only', '-fopenmp', '-DPRAGMACC_SHOW_WARNINGS', '-Werror=implicit-function-declaration', '@INPUT@'],
  ],
  capture: true,
  build_by_default: true,
)
