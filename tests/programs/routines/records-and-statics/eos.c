#include "eos.h"

#include <math.h>

struct fluid {
  double gamma;
  struct fluid *next;
};

double looked_up(int k);
static struct fluid only;
static double offset = 2;

static double scaled(double x) { return x * offset; }

struct fluid *fluid_new(double gamma) {
  only.gamma = gamma;
  return &only;
}

double energy(const struct fluid *fluid, const struct cell *cell) {
  return scaled(sqrt(cell->rho)) * fluid->gamma + gravity * fabs(cell->speed.u) + looked_up(2);
}

struct cell heavier(struct cell cell) {
  cell.rho += cell.speed.v;
  return cell;
}

void retune(void) { offset += 0.5; }
