runtime_sources = files(
  'core/floating.c', 'core/ini.c', 'core/lists.c', 'core/memory.c', 'core/settings.c', 'core/status.c',
  'core/system_files.c', 'core/waiting.c', 'deferred/budget.c', 'deferred/deferred.c', 'deferred/elements.c',
  'deferred/fit.c', 'deferred/formulas.c', 'deferred/reservations.c', 'foreign/foreign.c', 'gpu/device.c',
  'gpu/directory.c', 'gpu/estimates.c', 'gpu/gpu.c', 'gpu/cuda_graphs.c', 'gpu/grids.c', 'gpu/logs.c',
  'gpu/memory_pool.c', 'gpu/mirrors.c', 'gpu/resizes.c', 'gpu/slabs.c', 'gpu/staging.c', 'gpu/time_tiles.c',
  'gpu/workspace.c', 'guards/arrays.c', 'guards/guards.c', 'guards/overlap.c', 'guards/rows.c',
  'guards/scan.c', 'guards/verdicts.c', 'inspect/inspect.c', 'inspect/ranges.c', 'inspect/shadows.c',
  'inspect/snapshots.c', 'launch/choices.c', 'launch/launch.c', 'launch/rivals.c', 'launch/sharing.c',
  'loops/borrowing.c', 'loops/deferred_stores.c', 'loops/faults.c', 'loops/lookahead.c', 'loops/leaves.c',
  'loops/pivots.c', 'loops/planes.c', 'loops/privates.c', 'loops/run.c', 'loops/stops.c', 'loops/strays.c',
  'loops/strips.c', 'loops/tiler.c', 'loops/turns.c', 'loops/undo.c', 'loops/verify.c', 'loops/wavefront.c',
  'mpi/blocks.c', 'mpi/boxes.c', 'mpi/events.c', 'mpi/halos.c', 'mpi/interior.c', 'mpi/layouts.c',
  'mpi/parcels.c', 'mpi/plans.c', 'mpi/platform.c', 'mpi/pointers.c', 'mpi/ranks.c', 'mpi/results.c',
  'mpi/space.c', 'mpi/speeds.c', 'mpi/steps.c', 'offload/costs.c', 'offload/covers.c',
  'offload/description.c', 'offload/host_uses.c', 'offload/launches.c', 'offload/placement.c',
  'offload/recall.c', 'offload/regions.c', 'offload/residence.c', 'offload/sets.c', 'offload/writes.c',
  'report/profile.c', 'report/trace.c', 'standalone/dialect.c', 'standalone/items.c',
  'standalone/staleness.c', 'standalone/tokens.c', 'tasks/batches.c', 'tasks/graphs.c', 'tasks/recursion.c',
  'tasks/spans.c', 'tasks/tasks.c', 'threads/chunks.c', 'threads/keeping.c', 'threads/pool.c',
  'threads/stacks.c', 'threads/team.c', 'threads/thread_locals.c', 'threads/workers.c', 'tiling/axes.c',
  'tiling/bands.c', 'tiling/buffers.c', 'tiling/entries.c', 'tiling/footprints.c', 'tiling/links.c',
  'tiling/queue.c', 'tiling/replay.c', 'tiling/rims.c', 'tiling/row_tables.c', 'tiling/scopes.c',
  'tiling/scratch.c', 'tiling/stores.c', 'tiling/stretches.c', 'tiling/tiles.c', 'tuning/crt.c',
  'tuning/crt_syntax.c', 'tuning/trials.c', 'tuning/tuned_groups.c', 'tuning/variants.c',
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
  'mpi/program/start.c',
  c_args: ['-Wdeclaration-after-statement', '-DPRAGMACC_STARTS_PROGRAM'],
  pic: true,
  install: true,
  install_dir: support_dir / 'runtime',
  override_options: ['b_sanitize=none', 'b_lto=false', 'b_coverage=false', 'optimization=2', 'debug=false'],
)

runtime = declare_dependency(link_with: runtime_library, include_directories: includes, dependencies: dependency('openmp'))

# What the compiler puts before generated code, and the whole runtime as one header for `pragmacc rewrite`.
joined_headers = custom_target(
  'joined_headers',
  input: runtime_sources,
  output: ['interface.h', 'standalone.h'],
  depfile: 'joined_headers.d',
  depend_files: files('standalone/c_tokens.py', 'standalone/short_names.py'),
  command: [find_program('python3'), '-B', files('standalone/amalgamate.py'), '@OUTPUT@', '@DEPFILE@', '@INPUT@'],
)
interface_header = joined_headers[0]
standalone_header = joined_headers[1]

# If this fails, the runtime uses something of the C library that standalone/program/libc.h must declare.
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
