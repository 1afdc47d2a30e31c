host_triple = run_command(cc.cmd_array(), '-dumpmachine', check: true).stdout().strip()
bin_to_support = run_command(relative_path, prefix / get_option('bindir'), prefix / support_dir, check: true).stdout().strip()

# All of the command line that needs no libclang.
driver_library = static_library(
  'driver',
  'cc_line.c',
  'cc_options.c',
  'dependency_files.c',
  'edited_build.c',
  'engine_line.c',
  'hidden_paths.c',
  'job.c',
  'keep.c',
  'messages.c',
  'own_options.c',
  'real_compiler.c',
  'rewrite/changes.c',
  'rewrite/commit.c',
  'rewrite/line.c',
  'rewrite/markers.c',
  'rewrite/restore.c',
  'runtime_link.c',
  'source_scan.c',
  'support_files.c',
  'text_scan.c',
  'translation.c',
  'tune/line.c',
  'tune/moves.c',
  'tune/profile.c',
  'tune/records.c',
  'tune/search.c',
  'tune/shell.c',
  'tune/subjects.c',
  'tune/timings.c',
  'tune/trials.c',
  'tune/tune.c',
  'words.c',
  'workspace.c',
  'wrapper.c',
  c_args: ['-DHOST_TRIPLE="@0@"'.format(host_triple), '-DBIN_TO_SUPPORT="@0@"'.format(bin_to_support)],
  dependencies: base,
)
driver = declare_dependency(link_with: driver_library, dependencies: base)

# The part of rewriting that needs the compiler.
rewrite_sources = files(
  'rewrite/conditionals.c',
  'rewrite/copies.c',
  'rewrite/layout.c',
  'rewrite/macros.c',
  'rewrite/outline.c',
  'rewrite/placing.c',
  'rewrite/probes.c',
  'rewrite/reading.c',
  'rewrite/rewrite.c',
  'rewrite/sites.c',
  'rewrite/source.c',
  'rewrite/surroundings.c',
  'rewrite/validity.c',
)

suggest_sources = files(
  'suggest/advice.c',
  'suggest/entries.c',
  'suggest/insertion.c',
  'suggest/line.c',
  'suggest/placing.c',
  'suggest/shapes.c',
  'suggest/suggest.c',
  'suggest/survey.c',
  'suggest/wording.c',
  'suggest/workers.c',
)
