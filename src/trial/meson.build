trial_sources = files('line.c', 'profile.c', 'results.c', 'session.c', 'timings.c')
