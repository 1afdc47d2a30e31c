#include "lake.h"

/* Fresh water is densest near 4 degrees Celsius. */
static const double densest = 3.98;
static const double coefficients[] = {1000, -7.6e-3, 5.3e-5};

double density(double temperature) {
  double excess = temperature - densest;
  return coefficients[0] + excess * excess * (coefficients[1] + excess * coefficients[2]);
}
