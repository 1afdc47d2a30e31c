tune_sources = files(
  'line.c', 'moves.c', 'profile.c', 'records.c', 'search.c', 'shell.c', 'subjects.c', 'timings.c', 'trials.c',
  'tune.c',
)
