CFLAGS = -O2 -fopenmp -Wall -Wextra -Wno-unknown-pragmas
OBJECTS = main.o sweeps.o water.o layers.o

lake: $(OBJECTS)
	$(CC) $(CFLAGS) $(OBJECTS) -o $@

%.o: %.c
	$(CC) $(CFLAGS) $(CPPFLAGS) -MMD -c $<

clean:
	$(RM) lake $(OBJECTS) $(OBJECTS:.o=.d)

-include $(OBJECTS:.o=.d)
.PHONY: clean
