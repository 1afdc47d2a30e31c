suggest_sources = files(
  'advice.c', 'entries.c', 'gain.c', 'placing.c', 'races.c', 'page.c', 'project.c', 'routines.c',
  'samples.c', 'shapes.c', 'sizes.c', 'suggest.c', 'survey.c', 'wording.c',
  'workers.c',
)
