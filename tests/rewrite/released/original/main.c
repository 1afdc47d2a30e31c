#include "scale.h"
#include <stdio.h>

static double now[POINTS], next[POINTS];

int main(void) {
	int i;
	for (i = 0; i < POINTS; i++) now[i] = i % 7;
	scale(POINTS, now, 16);
	diffuse(4, now, next);
	printf("%g %g\n", now[100], logged(30));
	return 0;
}
