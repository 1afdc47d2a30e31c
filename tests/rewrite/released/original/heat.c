#include "scale.h"

void diffuse(int steps, double *now, double *next) {
  for (int t = 0; t < steps; t++) {
#pragma amt stencil name(smooth)
    for (int i = 1; i < POINTS - 1; i++) next[i] = mean(now[i - 1], now[i + 1]);
#pragma amt map name(back)
    for (int i = 1; i < POINTS - 1; i++) now[i] = next[i];
  }
}
