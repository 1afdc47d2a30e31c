tune_sources = files('line.c', 'moves.c', 'records.c', 'search.c', 'subjects.c', 'trials.c', 'tune.c')
