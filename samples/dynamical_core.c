/* A puff of smoke in a sheared, turning wind: advection, horizontal diffusion and implicit vertical mixing.
 * It draws the smoke as seen from above, and writes the same picture to smoke.pgm.
 *
 * usage: dynamical_core [STEPS]
 */
#include <stdio.h>
#include <stdlib.h>

enum { NX = 132, NY = 100, NZ = 16, HALO = 2, DEFAULT_STEPS = 600 };

typedef double Field[NZ][NY][NX];

/* Winds are in cells a step. The halo stays clean air. */
static Field smoke, moved, wind_x, wind_y;
static Field laplacian, flux_x, flux_y, upper, rest;
static double mixing[NZ + 1]; /* across the face below each level; none at the ground or the lid */
static const double smoothing = 0.02;

static void start(void) {
  for (int k = 0; k < NZ; k++) {
    mixing[k] = 0.02 * k * (NZ - k) / NZ;
    for (int j = HALO; j < NY - HALO; j++)
      for (int i = HALO; i < NX - HALO; i++) {
        double x = (i - NX / 2.0) / NY, y = (j - NY / 2.0) / NY, spin = 0.15 + 0.45 * k / NZ;
        double distance = ((x - 0.25) * (x - 0.25) + y * y) / 0.01;
        wind_x[k][j][i] = -spin * y;
        wind_y[k][j][i] = spin * x;
        smoke[k][j][i] = distance < 1 ? 1 - distance : 0;
      }
  }
}

/* Each point looks upwind. */
static void advect(void) {
#pragma sir vertical_region
  for (int k = 0; k < NZ; k++)
    for (int j = HALO; j < NY - HALO; j++)
      for (int i = HALO; i < NX - HALO; i++) {
        double u = wind_x[k][j][i], v = wind_y[k][j][i], here = smoke[k][j][i];
        double slope_x = u > 0 ? here - smoke[k][j][i - 1] : smoke[k][j][i + 1] - here;
        double slope_y = v > 0 ? here - smoke[k][j - 1][i] : smoke[k][j + 1][i] - here;
        moved[k][j][i] = here - u * slope_x - v * slope_y;
      }
}

/* A flux that would sharpen the field is dropped. */
static double limited(double flux, double gradient) { return flux * gradient > 0 ? 0 : flux; }

/* Fourth order. Each nest covers what the next one reads. */
static void diffuse(void) {
#pragma sir vertical_region temporary(laplacian, flux_x, flux_y)
  for (int k = 0; k < NZ; k++) {
    for (int j = HALO - 1; j < NY - HALO + 1; j++)
      for (int i = HALO - 1; i < NX - HALO + 1; i++)
        laplacian[k][j][i] = 4 * moved[k][j][i] - moved[k][j][i - 1] - moved[k][j][i + 1] -
                             moved[k][j - 1][i] - moved[k][j + 1][i];
    for (int j = HALO - 1; j < NY - HALO; j++)
      for (int i = HALO - 1; i < NX - HALO; i++) {
        flux_x[k][j][i] =
            limited(laplacian[k][j][i + 1] - laplacian[k][j][i], moved[k][j][i + 1] - moved[k][j][i]);
        flux_y[k][j][i] =
            limited(laplacian[k][j + 1][i] - laplacian[k][j][i], moved[k][j + 1][i] - moved[k][j][i]);
      }
    for (int j = HALO; j < NY - HALO; j++)
      for (int i = HALO; i < NX - HALO; i++)
        smoke[k][j][i] = moved[k][j][i] - smoothing * (flux_x[k][j][i] - flux_x[k][j][i - 1] +
                                                       flux_y[k][j][i] - flux_y[k][j - 1][i]);
  }
}

/* A tridiagonal system in each column, by the Thomas algorithm: up to eliminate, then down to substitute. */
static void mix(void) {
#pragma amt pipeline temporary(upper, rest)
  {
#pragma sir vertical_region
    for (int k = 0; k < NZ; k++) {
      double below = mixing[k], above = mixing[k + 1];
      for (int j = HALO; j < NY - HALO; j++)
        for (int i = HALO; i < NX - HALO; i++) {
          double pivot = 1 + below + above - (k > 0 ? below * upper[k - 1][j][i] : 0);
          upper[k][j][i] = above / pivot;
          rest[k][j][i] = (smoke[k][j][i] + (k > 0 ? below * rest[k - 1][j][i] : 0)) / pivot;
        }
    }
#pragma sir vertical_region
    for (int k = NZ - 1; k >= 0; k--)
      for (int j = HALO; j < NY - HALO; j++)
        for (int i = HALO; i < NX - HALO; i++)
          smoke[k][j][i] = rest[k][j][i] + (k < NZ - 1 ? upper[k][j][i] * smoke[k + 1][j][i] : 0);
  }
}

static double column(int j, int i) {
  double sum = 0;
  for (int k = 0; k < NZ; k++) sum += smoke[k][j][i];
  return sum > 0 ? sum : 0;
}

static double thickest_column(void) {
  double most = 0;
  for (int j = 0; j < NY; j++)
    for (int i = 0; i < NX; i++)
      if (column(j, i) > most) most = column(j, i);
  return most;
}

/* From 0 to `shades` - 1. */
static int shade(int j, int i, double most, int shades) {
  return most > 0 ? (int)(column(j, i) / most * (shades - 0.5)) : 0;
}

static void draw(double most) {
  static const char shades[] = " .:-=+*#%@";
  for (int j = 0; j < NY; j += 4) {
    for (int i = 0; i < NX; i += 2) putchar(shades[shade(j, i, most, sizeof shades - 1)]);
    putchar('\n');
  }
}

static int write_picture(const char *path, double most) {
  FILE *file = fopen(path, "wb");
  if (!file) return 0;
  fprintf(file, "P5 %d %d 255\n", NX, NY);
  for (int j = 0; j < NY; j++)
    for (int i = 0; i < NX; i++) fputc(shade(j, i, most, 256), file);
  return fclose(file) == 0;
}

int main(int argc, char **argv) {
  long steps = argc > 1 ? strtol(argv[1], NULL, 10) : DEFAULT_STEPS;
  start();
  for (long step = 0; step < steps; step++) {
    advect();
    diffuse();
    mix();
  }
  double most = thickest_column();
  draw(most);
  printf("after %ld steps the thickest column holds %.17g\n", steps, most);
  if (write_picture("smoke.pgm", most)) return 0;
  perror("smoke.pgm");
  return 1;
}
