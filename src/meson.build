foreach layer : ['base', 'driver', 'ir', 'front', 'analysis', 'poly', 'plan', 'emit', 'report', 'explain', 'engine',
                 'rewrite', 'suggest', 'trial', 'tune', 'port', 'wrapper']
  subdir(layer)
endforeach

base_library = static_library(
  'base',
  base_sources,
  include_directories: includes,
  dependencies: dependency('inih', include_type: 'system'),
)
base = declare_dependency(link_with: base_library, include_directories: includes)

host_triple = run_command(cc.cmd_array(), '-dumpmachine', check: true).stdout().strip()
bin_to_support = run_command(relative_path, prefix / get_option('bindir'), prefix / support_dir, check: true).stdout().strip()

# All that needs no libclang.
driver_library = static_library(
  'driver',
  driver_sources + wrapper_sources + trial_sources + tune_sources + restore_sources,
  c_args: ['-DHOST_TRIPLE="@0@"'.format(host_triple), '-DBIN_TO_SUPPORT="@0@"'.format(bin_to_support)],
  dependencies: base,
)
driver = declare_dependency(link_with: driver_library, dependencies: base)

# Distributions keep each LLVM in a prefix of its own. Spelling locations inside macros need version 19.
fs = import('fs')
llvm_prefix = get_option('llvm_prefix')
foreach version : ['19', '20', '21', '22']
  if llvm_prefix == '' and fs.exists('/usr/lib/llvm-@0@/include/clang-c/Index.h'.format(version))
    llvm_prefix = '/usr/lib/llvm-' + version
  endif
endforeach
if llvm_prefix == ''
  libclang = cc.find_library('clang', has_headers: 'clang-c/Index.h')
else
  libclang = declare_dependency(
    dependencies: cc.find_library('clang', dirs: llvm_prefix / 'lib'),
    compile_args: ['-isystem', llvm_prefix / 'include'],
  )
endif
isl = dependency('isl', include_type: 'system')
jansson = dependency('jansson', include_type: 'system')

binding_files = files(
  '../runtime/foreign/program/build.sh',
  '../runtime/foreign/program/caller.py',
  '../runtime/foreign/program/check.c',
  '../runtime/foreign/program/compile_form.py',
  '../runtime/foreign/program/embed.py',
  '../runtime/foreign/program/binding.c',
  '../runtime/foreign/program/binding.h',
  '../runtime/foreign/program/halide.c',
  '../runtime/foreign/program/python.c',
  '../runtime/foreign/program/ufl.c',
)

program_files = files(
  '../runtime/gpu/program/driver.cuh',
  '../runtime/gpu/program/kernels.h',
  '../runtime/gpu/program/leaves.cuh',
  '../runtime/gpu/program/skeletons.cuh',
  '../runtime/mpi/program/binding.c',
  '../runtime/mpi/program/endings.c',
  '../runtime/mpi/program/launcher.h',
  '../runtime/mpi/program/network.h',
  '../runtime/mpi/program/start.c',
)

# emit/interface.c includes this header, which changes with the files that the assembler embeds there.
embedded_stamp = custom_target(
  input: [interface_header, binding_files, program_files],
  output: 'embedded_stamp.h',
  command: ['sh', '-c', 'echo "enum { EMBEDDED_STAMP = $(cat "$@" | cksum | cut -c1-8) };"', 'sh', '@INPUT@'],
  capture: true,
)

compiler_library = static_library(
  'compiler',
  ir_sources + front_sources + pragmas_sources + analysis_sources + poly_sources + plan_sources + emit_sources,
  report_sources + explain_sources + engine_sources,
  embedded_stamp,
  c_args: [
    '-DRUNTIME_FOLDER="@0@"'.format(meson.project_source_root() / 'runtime'),
    '-DINTERFACE_HEADER="@0@"'.format(interface_header.full_path()),
  ],
  dependencies: [base, libclang, isl, jansson],
)
# Linked whole, so that two functions of one name are an error.
compiler = declare_dependency(link_whole: compiler_library, dependencies: [driver, libclang, isl, jansson])
