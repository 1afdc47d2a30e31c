suggest_sources = files(
  'advice.c', 'entries.c', 'gain.c', 'placing.c', 'races.c', 'routines.c', 'shapes.c', 'suggest.c', 'survey.c', 'wording.c',
  'workers.c',
)
