/* A drop falls into a basin with a sloping floor: the shallow-water equations on a staggered grid.
 * The pragmas are all that pragmacc needs, and any C compiler builds the file as it is.
 *
 * usage: shallow_water [STEPS]
 */
#include <stdio.h>
#include <stdlib.h>

#define AT(i, j) ((i) + nx * (j))

enum { POINTS_X = 320, POINTS_Y = 240, DEFAULT_STEPS = 12000, REPORTS = 4 };

static const float gravity = 9.81f, spacing = 1, friction = 0.002f, time_step = 0.05f;

/* The outermost points are walls: no water crosses them. */
typedef struct {
  int nx, ny;
  float *depth;           /* of the water at rest */
  float *height;          /* of the surface above rest */
  float *u, *v;           /* velocities on each cell's east and north faces */
  float *flux_x, *flux_y; /* volume that crosses those faces */
} Basin;

/* Water runs down the slope of the surface, and carries the mean depth of the two cells with it. */
static void accelerate(const Basin *b) {
  const int nx = b->nx, ny = b->ny;
  const float pull = gravity * time_step / spacing, damping = 1 - friction * time_step;
#pragma amt stencil
  for (int j = 1; j < ny - 1; j++)
    for (int i = 1; i < nx - 2; i++) {
      int here = AT(i, j), east = AT(i + 1, j);
      b->u[here] = damping * b->u[here] - pull * (b->height[east] - b->height[here]);
      b->flux_x[here] = 0.5f * (b->depth[here] + b->depth[east]) * b->u[here];
    }
#pragma amt stencil
  for (int j = 1; j < ny - 2; j++)
    for (int i = 1; i < nx - 1; i++) {
      int here = AT(i, j), north = AT(i, j + 1);
      b->v[here] = damping * b->v[here] - pull * (b->height[north] - b->height[here]);
      b->flux_y[here] = 0.5f * (b->depth[here] + b->depth[north]) * b->v[here];
    }
}

/* The surface rises by what flows in. */
static void fill_cells(const Basin *b) {
  const int nx = b->nx, ny = b->ny;
#pragma amt stencil
  for (int j = 1; j < ny - 1; j++)
    for (int i = 1; i < nx - 1; i++) {
      float outflow = b->flux_x[AT(i, j)] - b->flux_x[AT(i - 1, j)];
      outflow += b->flux_y[AT(i, j)] - b->flux_y[AT(i, j - 1)];
      b->height[AT(i, j)] -= time_step / spacing * outflow;
    }
}

static void report(const Basin *b, int step) {
  const int points = b->nx * b->ny;
  float crest = 0;
  int where = 0;
#pragma amt reduce(max : crest)
  for (int point = 0; point < points; point++)
    if (b->height[point] > crest) {
      crest = b->height[point];
      where = point;
    }
  printf("after %5.0f s the highest crest is %.9f m, at (%d, %d)\n", (float)step * time_step, crest,
         where % b->nx, where / b->nx);
}

static void release_drop(const Basin *b) {
  const int nx = b->nx, ny = b->ny;
#pragma amt map
  for (int j = 0; j < ny; j++)
    for (int i = 0; i < nx; i++) {
      float x = (float)i - 0.3f * (float)nx, y = (float)j - 0.4f * (float)ny;
      b->depth[AT(i, j)] = 2 + 6 * (float)i / (float)nx;
      b->height[AT(i, j)] = 0.5f / (1 + (x * x + y * y) / 50);
    }
}

static void report_checksum(const float *values, size_t count) {
  const unsigned char *bytes = (const unsigned char *)values;
  unsigned hash = 2166136261u;
  for (size_t i = 0; i < count * sizeof *values; i++) hash = (hash ^ bytes[i]) * 16777619u;
  printf("checksum of every bit of the surface: %08x\n", hash);
}

int main(int argc, char **argv) {
  const int steps = argc > 1 ? (int)strtol(argv[1], NULL, 10) : DEFAULT_STEPS;
  const size_t n = (size_t)POINTS_X * POINTS_Y;
  float *fields = calloc(6 * n, sizeof *fields);
  if (!fields) {
    perror("shallow_water");
    return 1;
  }
  Basin basin = {POINTS_X,       POINTS_Y,       fields,         fields + n,
                 fields + 2 * n, fields + 3 * n, fields + 4 * n, fields + 5 * n};
  release_drop(&basin);
  for (int part = 1, step = 0; part <= REPORTS; part++) {
    for (; step < (long)steps * part / REPORTS; step++) {
      accelerate(&basin);
      fill_cells(&basin);
    }
    report(&basin, step);
  }
  report_checksum(basin.height, n);
  free(fields);
  return 0;
}
