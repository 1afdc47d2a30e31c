# The runtime is built without sanitizers, so its parsers are compiled again.
crt_parsers = declare_dependency(sources: files('../runtime/core/ini.c', '../runtime/mpi/platform.c', '../runtime/tuning/crt_syntax.c'), dependencies: [base, runtime])
runtime_on_files = declare_dependency(dependencies: [runtime, base])

# Each unit/FOLDER/NAME.c becomes the program unit_FOLDER_NAME, linked against the dependency that it is listed under.
unit_tests = {
  'base': ['base/lexer', 'base/table', 'base/text', 'base/vec'],
  'driver': ['driver/cc_line', 'rewrite/markers', 'driver/text_scan', 'tune/search', 'driver/words'],
  'compiler': ['analysis/nests', 'emit/records', 'engine/passes', 'plan/normal_forms', 'plan/schedules', 'poly/legality', 'ir/condition', 'ir/effects', 'ir/polynomial', 'pragmas/parse'],
  'crt_parsers': ['runtime/ini_files'],
  'runtime_on_files': ['runtime/budget'],
  'runtime': ['runtime/chunks', 'runtime/ranges', 'runtime/rivals', 'runtime/trials', 'runtime/footprints', 'runtime/items', 'runtime/queue', 'runtime/sets', 'runtime/tiles'],
}

if get_option('unit_tests')
  criterion = dependency('criterion', include_type: 'system')
  foreach subject, names : unit_tests
    if is_variable(subject)
      foreach name : names
        program = executable('unit_' + name.underscorify(), 'unit' / name + '.c', dependencies: [get_variable(subject), criterion])
        # Without abort_on_error, Criterion reports success after a leak.
        test(name.underscorify(), program, env: {'ASAN_OPTIONS': 'abort_on_error=1', 'UBSAN_OPTIONS': 'halt_on_error=1'})
      endforeach
    endif
  endforeach
endif

if get_option('libfuzzer')
  executable('pragma_parser', 'fuzz/pragma_parser.c', dependencies: compiler, link_args: '-fsanitize=fuzzer')
  executable('ini_parsers', 'fuzz/ini_parsers.c', dependencies: crt_parsers, link_args: '-fsanitize=fuzzer')
endif

subdir('cuda/toolkit')
