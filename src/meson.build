subdir('base')
subdir('ir')
subdir('front')
subdir('analysis')
subdir('poly')
subdir('plan')
subdir('emit')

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

compiler_library = static_library(
  'compiler',
  ir_sources + front_sources + pragmas_sources + analysis_sources + poly_sources + plan_sources + emit_sources,
  c_args: [
    '-DRUNTIME_HEADER="@0@"'.format(meson.project_source_root() / 'runtime/pragmacc_rt.h'),
    '-DDEFERRED_HEADER="@0@"'.format(meson.project_source_root() / 'runtime/deferred.h'),
  ],
  dependencies: [base, libclang, isl, jansson],
)
compiler = declare_dependency(link_with: compiler_library, dependencies: [base, libclang, isl, jansson])

subdir('cli')
