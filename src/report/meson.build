report_sources = files('page.c', 'sources.c', 'style.c')
