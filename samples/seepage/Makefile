CFLAGS = -O2 -std=c89 -pedantic -Wall -Wextra -Wno-unknown-pragmas
LDLIBS = -lm
SOURCES = main.c soil.c relax.c
OBJECTS = $(SOURCES:.c=.o)
PRAGMACC = pragmacc

seepage: $(OBJECTS)
	$(CC) $(CFLAGS) $(OPENMP) $(OBJECTS) -o $@ $(LDLIBS)

%.o: %.c grid.h
	$(CC) $(CFLAGS) $(OPENMP) $(CPPFLAGS) -c $<

rewrite:
	$(PRAGMACC) rewrite --strict $(SOURCES) -- $(CFLAGS) $(CPPFLAGS)

check:
	$(PRAGMACC) rewrite --check $(SOURCES) -- $(CFLAGS) $(CPPFLAGS)

restore:
	$(PRAGMACC) restore $(SOURCES)
	$(RM) pragmacc_rt.h

clean:
	$(RM) seepage $(OBJECTS)

.PHONY: rewrite check restore clean
