port_sources = files(
  'builds.c', 'loops.c', 'page.c', 'port.c', 'runs.c', 'search.c', 'sources.c', 'stacks.c', 'summary.c',
)
