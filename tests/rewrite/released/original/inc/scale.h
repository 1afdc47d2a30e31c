#ifndef SCALE_H
#define SCALE_H
#define POINTS 200

static inline double mean(double a, double b) { return (a + b) / 2; }

static inline void scale(int n, double *values, double factor) {
#pragma amt map name(scale)
  for (int i = 0; i < n; i++) values[i] *= factor;
}

void diffuse(int steps, double *now, double *next);
double logged(int count);
#endif
